"""`gnusmail suggestions` and `gnusmail classify`."""

import sys
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gnusmail.cli.connection import client, report_failures
from gnusmail.cli.message_input import read_start
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, say, warn
from gnusmail.core.dates import local_time
from gnusmail.core.errors import UsageError
from gnusmail.core.figures import count, percent
from gnusmail.core.hold import held_notice
from gnusmail.core.plain import plain as plain_text
from gnusmail.core.sender_names import short_sender
from gnusmail.views.pile_wording import TIDY_HINT
from gnusmail.views.suggestion_wording import doubt, in_place_of_folder

if TYPE_CHECKING:
    from gnusmail.daemon.overview import Overview
    from gnusmail.views.suggestions import SuggestionView

NO_FILED_MAIL = "Nothing has been learned yet, as no folder holds mail to learn from."
NOTHING_LEARNED = f"{NO_FILED_MAIL} {TIDY_HINT}"
ALL_HELP = "Add inbox mail that is older than 30 days, or has no likely folder."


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
    warn_of_outages(overview)
    return report_failures(overview.failures)


def warn_of_outages(overview: "Overview") -> None:
    """Names each account whose waiting mail is only known as it was before an outage."""
    for name, since in overview.outages().items():
        warn(
            f"{name} has been failing since {local_time(since):%Y-%m-%d %H:%M}, so its inbox may have "
            "changed. See why: gnusmail status"
        )


def print_suggestions(waiting: "list[SuggestionView]", *, with_account: bool = False) -> None:
    rows = [
        (
            each["id"],
            _day(each["received"]),
            each["from"] if each["held"] else short_sender(each["from"]),
            each["subject"] or "(no subject)",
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
    day, now = local_time(moment or 0), datetime.now(UTC)
    return f"{day.day} {day:%b}" if (now - day).days < 300 else f"{day:%b %Y}"


def _print_holds(waiting: "list[SuggestionView]") -> None:
    ids_by_reason: dict[str, list[str]] = {}
    for each in waiting:
        if each["held"]:
            ids_by_reason.setdefault(each["held"], []).append(each["id"] or "")
    if ids_by_reason:
        say()
        say("These are held back from automatic filing:")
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
        return f"No folder is likely for {count(unsure, 'message')}. To see all, add --all. {TIDY_HINT}"
    if not backlog and overview.suggestions(backlog=True, limit=1):
        return f"Nothing from the last 30 days is waiting. For older mail, add --all. {TIDY_HINT}"
    return "Nothing is waiting."


def classify(
    file: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    plain: bool = False,
    account: AccountName = None,
    as_json: Json = False,
) -> None:
    """Suggest folders for one message. This learns nothing and moves nothing.

    Parameters
    ----------
    file
        The message, or - for standard input.
    plain
        Print only the names of the folders, one a line, likeliest first.
    """
    if plain and as_json:
        raise UsageError("Both --plain and --json were given.", "Give one or the other.")
    suggestion = client().classify(*read_start(file), account=account)
    if as_json:
        print_json(suggestion)
    elif plain:
        for folder in suggestion["folders"]:
            print(plain_text(folder["name"]))
    elif suggestion["folders"]:
        rows = ((each["name"], percent(each["probability"])) for each in suggestion["folders"])
        print_table(("Folder", "Sure"), rows, {1})
        if note := doubt(suggestion):
            say(note)
        if suggestion["held"]:
            say(held_notice(suggestion["held"]))
    else:
        say("A rule keeps it in the inbox." if suggestion["filed"] == 0 else NOTHING_LEARNED)
