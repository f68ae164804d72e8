"""`gnusmail suggestions` and `gnusmail classify`."""

import os
import stat
import sys
from typing import TYPE_CHECKING, Annotated, BinaryIO

from cyclopts import Parameter

from gnusmail.cli.connection import client, report_failures
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, say
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import percent
from gnusmail.core.hold import held_notice
from gnusmail.core.sender_names import short_sender

if TYPE_CHECKING:
    from gnusmail.daemon.overview import Overview
    from gnusmail.views.suggestions import SuggestionView

NOTHING_LEARNED = "Nothing has been learned yet. File some mail into folders, and run: gnusmail run"

_START = 128 * 1024  # more than the parser reads
_LARGEST_PIPED = 1_000_000_000


def suggestions(
    *,
    backlog: Annotated[bool, Parameter(name="--all", help="Add inbox mail older than 30 days.")] = False,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """List the inbox mail that has a suggestion, newest first."""
    overview = client().overview(account)
    waiting = overview.suggestions(backlog=backlog)
    if as_json:
        print_json(waiting)
    elif waiting:
        print_suggestions(waiting, with_account=len(overview.accounts) > 1)
        if sys.stdout.isatty():
            say()
            say("File one: gnusmail accept ID. Go through them: gnusmail review")
    else:
        say(why_none(overview, backlog=backlog))
    return report_failures(overview.failures)


def print_suggestions(waiting: "list[SuggestionView]", *, with_account: bool = False) -> None:
    rows = [
        (
            each["id"],
            each["from"] if each["held"] else short_sender(each["from"]),
            each["subject"],
            each["folders"][0]["name"],
            percent(each["folders"][0]["probability"]),
            each["account"],
        )
        for each in waiting
    ]
    shown = 6 if with_account else 5
    print_table(
        ("ID", "From", "Subject", "Folder", "Sure", "Account")[:shown], (row[:shown] for row in rows), {4}
    )
    _print_holds(waiting)


def _print_holds(waiting: "list[SuggestionView]") -> None:
    ids_by_reason: dict[str, list[str]] = {}
    for each in waiting:
        if each["held"]:
            ids_by_reason.setdefault(each["held"], []).append(each["id"] or "")
    if ids_by_reason:
        say()
        say("These are held, and will not move by themselves:")
    for reason, ids in ids_by_reason.items():
        say(f"{', '.join(ids)}: {reason}", lead="  ")


def why_none(overview: "Overview", *, backlog: bool) -> str:
    accounts = overview.status()["accounts"]
    if not accounts:
        return "There is no account yet. Add one: gnusmail setup"
    if not any(folder["learned"] for each in accounts for folder in each["folders"]):
        return NOTHING_LEARNED
    if not backlog and overview.suggestions(backlog=True, limit=1):
        return "Nothing from the last 30 days is waiting. For older mail, add --all."
    return "Nothing is waiting."


def classify(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    account: AccountName = None,
    as_json: Json = False,
) -> None:
    """Suggest folders for one message. This learns nothing and moves nothing.

    Parameters
    ----------
    file
        The message, or - for standard input.
    """
    with open(sys.stdin.fileno() if file == "-" else file, "rb") as stream:  # noqa: PTH123
        start = stream.read(_START)
        size = len(start) + _length_of_rest(stream)
    if not start.strip():
        raise GnusmailError("The message is empty.", "Give a file that holds one message, or pipe one in.")
    suggestion = client().classify(start, size, account=account)
    if as_json:
        print_json(suggestion)
    elif suggestion["folders"]:
        rows = ((each["name"], percent(each["probability"])) for each in suggestion["folders"])
        print_table(("Folder", "Sure"), rows, {1})
        if suggestion["held"]:
            say(held_notice(suggestion["held"]))
    else:
        say("A rule keeps it in the inbox." if suggestion["filed"] == 0 else NOTHING_LEARNED)


def _length_of_rest(stream: BinaryIO) -> int:
    """A pipe is read to its end, or the program that writes to it would fail."""
    if stat.S_ISREG((found := os.fstat(stream.fileno())).st_mode):
        return max(0, found.st_size - stream.tell())
    length = 0
    while piece := stream.read(1 << 20):
        if (length := length + len(piece)) > _LARGEST_PIPED:
            raise GnusmailError("The input is larger than the limit of 1 GB.", "Pipe in a single message.")
    return length
