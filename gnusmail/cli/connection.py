"""How commands reach the accounts, and tell what became of the mail."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gnusmail.cli.output import print_error, print_json, say
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count

if TYPE_CHECKING:
    from gnusmail.daemon.client import Client
    from gnusmail.views.results import CommandResult, HandledMessage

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
        refused = [error.one_line for error in result.refused]
        others = {key: mail for key, mail in (("left", result.left), ("replies", result.replies)) if mail}
        print_json({"done": result.done, "refused": refused, "batch": result.batch, **others})
    else:
        _say_done([each for each in result.done if not each.get("waits_again")], verb)
        _say_done([each for each in result.done if each.get("waits_again")], "Waiting again in")
        _say_the_rest(result)
    for error in result.refused[:_LISTED]:
        print_error(error)
    return 1 if result.refused else 0


def _say_done(done: Sequence["HandledMessage"], verb: str) -> None:
    if len(done) <= _LISTED:
        for message in done:
            say(f"{verb} {_describe(message)}")
    else:
        for folder, messages in _by_folder(done):
            say(f"{verb} {folder}: {count(messages, 'message')}")


def _say_the_rest(result: "CommandResult") -> None:
    for folder, replies in _by_folder(result.replies):
        say(f"{replies:,} of your replies went along to {folder}.")
    for message in result.left:
        say(f"Left in {_describe(message)}. {message['why']}")
    for folder in result.deleted_folders:
        say(f"Removed the empty folder {folder}, which had been made for this mail.")
    if result.batch:
        say(f"This is batch {result.batch}. To take it back: gnusmail undo --batch {result.batch}")


def _describe(message: "HandledMessage") -> str:
    return f"{message['folder']}: {message['subject'] or '(no subject)'} [{message['id']}]"


def _by_folder(messages: Sequence["HandledMessage"]) -> list[tuple[str, int]]:
    return sorted(Counter(message["folder"] for message in messages).items())
