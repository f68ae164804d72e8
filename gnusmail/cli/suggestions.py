"""`gnusmail suggestions` and `gnusmail classify`."""

import os
import stat
import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, BinaryIO

from cyclopts import Parameter

from gnusmail.cli.connection import client, report_failures
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, say
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count, percent
from gnusmail.core.hold import held_notice
from gnusmail.core.sender_names import short_sender
from gnusmail.views.suggestion_wording import doubt, in_place_of_folder

if TYPE_CHECKING:
    from gnusmail.daemon.overview import Overview
    from gnusmail.views.suggestions import SuggestionView

NOTHING_LEARNED = "Nothing has been learned yet. gnusmail learns from the mail that you keep in folders."
ALL_HELP = "Add inbox mail that is older than 30 days, or has no likely folder."

_START = 128 * 1024  # more than the parser reads
_LARGEST_PIPED = 1_000_000_000


def suggestions(
    *,
    backlog: Annotated[bool, Parameter(name="--all", help=ALL_HELP)] = False,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """List the inbox mail that has a suggestion, newest first."""
    overview = client().overview(account)
    waiting = overview.suggestions(backlog=backlog)
    listed = [each for each in waiting if backlog or each["suggested"]]
    if as_json:
        print_json(waiting)
    elif listed:
        print_suggestions(listed, with_account=len(overview.accounts) > 1)
        if sys.stdout.isatty():
            say()
            if left_out := len(waiting) - len(listed):
                say(f"Not shown: {count(left_out, 'message')} with no likely folder. To see all, add --all.")
            say("File one: gnusmail accept ID. Go through them: gnusmail review")
    else:
        say(why_none(overview, backlog=backlog))
    return report_failures(overview.failures)


def print_suggestions(waiting: "list[SuggestionView]", *, with_account: bool = False) -> None:
    rows = [
        (
            each["id"],
            _day(each["received"]),
            each["from"] if each["held"] else short_sender(each["from"]),
            each["subject"],
            each["folders"][0]["name"] if each["suggested"] else f"({in_place_of_folder(each)})",
            percent(each["folders"][0]["probability"]) if each["suggested"] else "",
            each["account"],
        )
        for each in waiting
    ]
    headings = ("ID", "Date", "From", "Subject", "Folder", "Sure", *["Account"] * with_account)
    print_table(headings, (row[: len(headings)] for row in rows), {1, 5})
    _print_holds(waiting)


def _day(moment: float | None) -> str:
    day, now = datetime.fromtimestamp(moment or 0, UTC).astimezone(), datetime.now(UTC)
    return f"{day.day} {day:%b}" if (now - day).days < 300 else f"{day:%b %Y}"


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
        if all(each["synced"] for each in accounts):
            return NOTHING_LEARNED
        return "Your folders have not been read yet. See how far it has come: gnusmail status"
    if not backlog and (unsure := len(overview.suggestions())):
        return f"No folder is likely for {count(unsure, 'message')} in the inbox. To see all, add --all."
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
        if note := doubt(suggestion):
            say(note)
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
