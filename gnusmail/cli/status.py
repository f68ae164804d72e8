"""`gnusmail status`: prints how the service and each account are doing."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from gnusmail.cli.connection import client
from gnusmail.cli.options import AccountName, Json, duration
from gnusmail.cli.output import abridged_list, print_json, print_table, say
from gnusmail.cli.suggestions import NO_FILED_MAIL, NOTHING_LEARNED
from gnusmail.core.dates import local_time
from gnusmail.core.figures import count

if TYPE_CHECKING:
    from gnusmail.daemon.overview import ServiceStatus
    from gnusmail.views.status import AccountStatus, FolderStatus

_FOLDERS_SHOWN = 6  # which leaves an account within 24 lines
_FAILURES_SHOWN = 5


def status(
    *,
    in_full: Annotated[
        bool, Parameter(name="--all", help="List every folder, and why it is not automatic.")
    ] = False,
    account: AccountName = None,
    as_json: Json = False,
) -> None:
    """Show what is waiting, what has been learned, and how well it does on your mail."""
    found, broken = client().status(account)
    if as_json:
        print_json(found)
    else:
        _print_status(found, in_full=in_full)
    if broken:
        raise broken


def _print_status(found: "ServiceStatus", *, in_full: bool) -> None:
    if not found["accounts"]:
        say("There is no account yet. Add one: gnusmail setup")
        return
    say(
        "The service is running."
        if found["running"]
        else "The service is not running. Start it: gnusmail run"
    )
    if found["paused"]:
        say("Paused: no automatic moves and no notifications until: gnusmail resume")
    for each in found["accounts"]:
        say()
        _print_account(each, in_full=in_full, is_running=found["running"])


def print_preview(account: "AccountStatus", *, in_full: bool = True, with_hint: bool = True) -> None:
    from gnusmail.views.preview_verdict import ENOUGH_TO_JUDGE

    learned = [folder["learned"] for folder in account["folders"] if folder["learned"]]
    preview = account["preview"]
    is_filing = any(folder["automatic"] for folder in account["folders"])
    if not learned:
        say(NOTHING_LEARNED if with_hint else NO_FILED_MAIL)
        return
    say(f"Learned from {count(sum(learned), 'message')} in {count(len(learned), 'folder')}.")
    if account["preview_pending"]:
        if not preview:
            say(
                "The folders' track records are being worked out afresh, and new mail waits for that."
                if is_filing
                else "How well it does on your mail is still being worked out."
            )
            return
        say("Your oldest mail is still being read, so these figures may change a little.")
    if not preview or preview["messages"] < ENOUGH_TO_JUDGE:
        say(
            "Figures on how well it does will follow as you file more."
            if is_filing
            else "That is too little to tell how well it does, so expect low confidence at first."
        )
        return
    say(
        f"On your last {count(preview['messages'], 'filed message')}, the first suggestion would have "
        f"been right {preview['top1']:.0%} of the time, and one of the first three {preview['top3']:.0%}."
    )
    asked = f"Automatic filing at {100 * preview['asked']:g}% precision would"
    if preview["precision"] is None:
        say(f"{asked} not yet have moved anything.")
    else:
        moves = preview["moves"]
        say(
            f"{asked} have filed {preview['coverage']:.0%} of them, "
            f"with {round(preview['precision'] * moves):,} of its {count(moves, 'move')} right"
            + (f" ({preview['precision']:.1%})." if moves >= ENOUGH_TO_JUDGE else ": too few to judge by.")
        )
    if not in_full:
        return
    if preview["confusions"]:
        mixed = (
            f"{right} taken for {guess} ({times} times)" for right, guess, times in preview["confusions"]
        )
        say(f"Mixed up most: {'; '.join(mixed)}.")
    if preview["left_out"]:
        say(f"Not counted, since a mail filter seems to fill them: {abridged_list(preview['left_out'])}.")


def describe_policy(policy: Mapping[str, Any]) -> str:
    moment = "it is read" if policy["when"] == "read" else "it arrives"
    wait = f"{duration(policy['after'])} after" if policy["after"] else "as soon as"
    return f"mail moves {wait} {moment}, at {100 * policy['precision']:g}% precision"


def print_unfetched(account: "AccountStatus") -> None:
    """Says which mail has not been read, and why."""
    if account["postponed"]:
        say(account["postponed"])
    failures = account["failures"]
    for failure in failures[:_FAILURES_SHOWN]:
        what = f"message {failure['message'] or failure['key']} in" if failure["key"] else "the folder"
        say(f'Passing over {what} "{failure["folder"]}", to try again later. {failure["cause"]}')
    if more := len(failures[_FAILURES_SHOWN:]):
        say(f"See {more:,} more: gnusmail status --json")


def _print_account(account: "AccountStatus", *, in_full: bool, is_running: bool) -> None:
    # An account whose state cannot be read has the figures of a new one.
    is_unknown = account["error"] and not (account["synced"] or account["folders"] or account["waiting"])
    say(account["name"] + ("" if is_unknown else f": {account['waiting']:,} waiting"), bold=True)
    if account["error"]:
        say(f"Trouble: {account['error']}")
        if since := account["failing_since"]:
            retrying = ", and the service keeps trying" if is_running else ""
            say(f"It has been failing since {local_time(since):%Y-%m-%d %H:%M}{retrying}.")
    print_unfetched(account)
    if account["notice"]:
        say(account["notice"])
    if account["progress"]:
        say("{}: {:,} of {:,} messages.".format(*account["progress"]))
    if is_unknown:
        return
    if not account["synced"]:
        say(
            "The first sync has not finished."
            + (
                ""
                if account["progress"] or account["postponed"] or account["failures"]
                else " It goes on with: gnusmail run"
            )
        )
        if account["preview"]:
            print_preview(account, in_full=in_full)
        return
    folders = account["folders"]
    _print_automatic_filing(account)
    if in_full or len(folders) <= _FOLDERS_SHOWN:
        print_preview(account)
        _print_folders(sorted(folders, key=lambda folder: folder["name"].casefold()))
        _print_reasons(folders)
        return
    print_preview(account, in_full=False)
    busiest = sorted(folders, key=lambda folder: (-folder["suggested"], -folder["learned"]))[:_FOLDERS_SHOWN]
    _print_folders(busiest)
    _print_reasons([folder for folder in busiest if folder["switched_on"] and folder["why"]][:1])
    say(f"These are the busiest of {len(folders):,} folders. See them all: gnusmail status --all")


def _print_automatic_filing(account: "AccountStatus") -> None:
    switched_on = sum(folder["switched_on"] for folder in account["folders"])
    automatic = sum(folder["automatic"] for folder in account["folders"])
    earned = f"Earned by {automatic:,} of {count(switched_on, 'folder')}."
    if automatic:
        earned += " Only the surest suggestions move."
    if account["auto"]:
        terms = describe_policy(account["auto"])
        say(f"Automatic filing is on: {terms}. {earned}")
    elif switched_on:
        if switched_on == len(account["folders"]):
            say(f"Automatic filing is on for each folder. {earned}")
        else:
            say(f"Automatic filing is on for some folders. {earned} For the others: gnusmail auto on")
    else:
        say("Automatic filing is off. Turn it on: gnusmail auto on")
    if account["caution"]:
        say(account["caution"], bold=True)


def _print_folders(folders: "list[FolderStatus]") -> None:
    rows = [
        (
            folder["name"],
            f"{folder['learned']:,}",
            f"{folder['correct']} of {folder['suggested']}" if folder["suggested"] else "",
            "yes" if folder["automatic"] else "not earned" if folder["switched_on"] else "off",
        )
        for folder in folders
    ]
    if rows:
        say()
        print_table(("Folder", "Learned", "Right when suggested", "Automatic"), rows, {1, 2})


def _print_reasons(folders: "list[FolderStatus]") -> None:
    """Says why each folder that is switched on is not automatic. Those with the same reason share it."""
    names_by_reason: dict[str, list[str]] = {}
    for folder in folders:
        if folder["switched_on"] and folder["why"]:
            names_by_reason.setdefault(folder["why"], []).append(folder["name"])
    for reason, names in names_by_reason.items():
        say()
        say(f"{', '.join(names)}: {reason}")
