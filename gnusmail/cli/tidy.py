"""`gnusmail tidy`: the inbox, pile by pile."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import App, Parameter

from gnusmail.cli.connection import client, print_result, report_failures
from gnusmail.cli.dialogue import has_terminal
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import abridged_list, print_json, print_table, progress, say, warn
from gnusmail.core.errors import UsageError
from gnusmail.core.figures import count
from gnusmail.views.pile_wording import HELD_HINT, held_remark, keeps_filing

if TYPE_CHECKING:
    from gnusmail.daemon.tidying import Tidying
    from gnusmail.views.piles import PileView

app = App(name="tidy", help="Sort the inbox into a few piles, and file each in one step.")

Without = Annotated[tuple[str, ...], Parameter(name="--except", consume_multiple=True)]
Only = Annotated[tuple[str, ...], Parameter(consume_multiple=True)]


@app.default
def tidy(
    *,
    only_list: Annotated[bool, Parameter(name="--list")] = False,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """Go through the inbox, with one decision a pile. With --json, or in a pipe, only list the piles.

    Parameters
    ----------
    only_list
        List the piles, and change nothing.
    """
    if has_terminal() and not (only_list or as_json):
        from gnusmail.cli.tidy_dialogue import TidyDialogue

        status = (dialogue := TidyDialogue(account)).run()
        if dialogue.session.is_filing_on and not client().overview().status()["running"]:
            say("That happens while the service runs. To start it: gnusmail service install")
        return status
    tidying = _tidying(account)
    with progress("Sorting the inbox"):
        piles, failures = tidying.piles()
    if as_json:
        print_json(piles)
    elif piles:
        print_table(("Pile", "Messages", "Goes to", "From"), [_row(pile) for pile in piles], {1})
        say()
        say("To file a pile: gnusmail tidy accept PILE. To keep its kind here: gnusmail tidy leave PILE")
    elif not failures:
        say("There is nothing to tidy.")
    if not as_json and (held := tidying.count_held()):
        say(f"{held_remark(held)} {HELD_HINT}")
    return report_failures(failures)


@app.command
def show(pile: str, /, *, account: AccountName = None, as_json: Json = False) -> None:
    """List the messages of a pile.

    Parameters
    ----------
    pile
        An id from "gnusmail tidy --list".
    """
    members = _tidying(account).members(pile)
    if as_json:
        print_json(members)
    else:
        print_table(
            ("ID", "From", "Subject"), [(each["id"], each["from"], each["subject"]) for each in members]
        )


@app.command
def accept(
    *piles: str,
    folder: str | None = None,
    without: Without = (),
    only: Only = (),
    archive: bool = False,
    auto: bool = False,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """File piles as they were listed, as one batch, making their folders. It does not ask.

    Parameters
    ----------
    piles
        Ids from "gnusmail tidy --json".
    folder
        File to this folder instead.
    without
        Leave out these messages, by id, or these senders, by address.
    only
        File only these messages or senders.
    archive
        File only what is read and over 30 days old, under the archive. It teaches nothing.
    auto
        Keep doing this: turn automatic filing on for these folders, on arrival for bulk mail.
    """
    _require(piles)
    if folder is not None and not folder.strip():
        raise UsageError("--folder needs the name of a folder.", "Write: --folder NAME")
    if archive and auto:
        raise UsageError("Mail is never archived automatically.", "Leave out --auto.")
    tidying = _tidying(account)
    with progress("Filing") as advance:
        accepted = tidying.accept(
            piles,
            without=without,
            only=only,
            folder=folder and folder.strip(),
            archive=archive,
            on_progress=advance,
        )
    times = tidying.keep_filing(accepted) if auto else {}
    status = print_result(accepted.result, "Filed in", as_json=as_json)
    if accepted.unsynchronised:
        warn(
            f"Waiting for the server to have {abridged_list(accepted.unsynchronised)}. "
            "Synchronise your mail, then run the same command again."
        )
    if not as_json:
        if not accepted.result.done and not status:
            say("There was nothing to file.")
        if times:
            say(keeps_filing(times))
    return status


@app.command
def leave(
    *piles: str, without: Without = (), only: Only = (), account: AccountName = None, as_json: Json = False
) -> int:
    """Keep piles in the inbox, and later mail of their kind.

    Parameters
    ----------
    piles
        Ids from "gnusmail tidy --json".
    without
        Leave out these messages, by id, or these senders, by address.
    only
        Keep only these messages or senders.
    """
    _require(piles)
    return print_result(
        _tidying(account).leave(piles, without=without, only=only), "Left in", as_json=as_json
    )


@app.command
def reset(*, account: AccountName = None) -> None:
    """Forget what tidying has decided about later mail. No mail is moved."""
    _tidying(account).reset()
    say("Later mail will be suggested by what has been learned, and piled afresh.")


def _tidying(account: str | None) -> "Tidying":
    from gnusmail.daemon.tidying import Tidying
    from gnusmail.storage.home import Home

    return Tidying(Home.find(), account)


def _require(piles: tuple[str, ...]) -> None:
    if not piles:
        raise UsageError("No pile was named.", "Give an id from: gnusmail tidy --json")


def _row(pile: "PileView") -> tuple[str, int, str, str]:
    note = " (new)" if pile["is_new"] else " (doubtful)" if pile["is_doubtful"] else ""
    first, *others = pile["senders"]
    senders = first["from"] + (f" and {count(len(others), 'other')}" if others else "")
    return pile["id"], len(pile["ids"]), (pile["folder"] or "stays in the inbox") + note, senders
