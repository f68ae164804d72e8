"""How commands reach the accounts, and tell what became of the mail."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from gnusmail.cli.output import print_error, print_json, say
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count

if TYPE_CHECKING:
    from gnusmail.daemon.client import Client, CommandResult

_LISTED = 20


def client() -> "Client":
    from gnusmail.daemon.client import Client
    from gnusmail.storage.home import Home

    return Client(Home.find())


def report_failures(failures: Mapping[str, GnusmailError]) -> int:
    """Names the accounts that a command had to pass over. Returns the exit status."""
    for error in failures.values():
        print_error(error)
    return 1 if failures else 0


def print_result(result: "CommandResult", verb: str, *, as_json: bool) -> int:
    """`verb` reads "Filed in", or the like. Returns the exit status."""
    if as_json:
        refused = [" ".join(error.args) for error in result.refused]
        left = {"left": result.left} if result.left else {}
        print_json({"done": result.done, "refused": refused, "batch": result.batch, **left})
    elif len(result.done) <= _LISTED:
        for done in result.done:
            say(f"{verb} {done['folder']}: {done['subject'] or '(no subject)'} [{done['id']}]")
    else:
        folders = [done["folder"] for done in result.done]
        for folder in sorted(set(folders)):
            say(f"{verb} {folder}: {count(folders.count(folder), 'message')}")
    if not as_json:
        for each in result.left:
            say(
                f"Left in {each['folder']}: {each['subject'] or '(no subject)'} [{each['id']}]. {each['why']}"
            )
        for folder in result.deleted_folders:
            say(f"Removed the empty folder {folder}, which had been made for this mail.")
        if result.batch:
            say(f"This is batch {result.batch}. To take it back: gnusmail undo --batch {result.batch}")
    for error in result.refused[:_LISTED]:
        print_error(error)
    return 1 if result.refused else 0
