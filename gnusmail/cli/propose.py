"""The `propose` command: the piles that would get a new folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

from cyclopts import Parameter

from gnusmail.cli.mailbox_options import check_options, open_chosen_mailbox
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_error, print_json, progress, say, warn
from gnusmail.core import shell
from gnusmail.core.errors import GnusmailError, UsageError, did_you_mean
from gnusmail.core.figures import count
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings
from gnusmail.views.piles import sample_subjects

if TYPE_CHECKING:
    from gnusmail.daemon.tidying import Tidying

_EXAMPLES = 3
_SUBJECT_WIDTH = 76


class _Offer(NamedTuple):
    name: str
    message_ids: list[str | None]
    subjects: list[str]


def propose(
    name: str | None = None,
    /,
    *,
    accept: str | None = None,
    rename: Annotated[str | None, Parameter(name="--as")] = None,
    path: Path | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """Offer new folders for groups of mail in the inbox. Nothing changes until you accept one.

    Parameters
    ----------
    name
        List every message of this proposal.
    accept
        Create this proposal's folder, and file its messages there.
    rename
        With --accept, give the folder this name instead.
    path
        Read this mailbox on disk instead of an account.
    """
    check_options(path, account)
    if rename is not None and (accept is None or not rename.strip()):
        raise UsageError("--as needs a proposal and a folder's name.", "Write: --accept NAME --as FOLDER")
    if accept is not None:
        if path:
            raise UsageError(
                "A mailbox given with --path is only read.", "Add it first: gnusmail account add"
            )
        return _accept(accept, rename, account, as_json)
    offers = _in_archive(path) if path else _in_account(account)
    if name is not None:
        name = _find_name(name, [one.name for one in offers])
        offers = [one for one in offers if one.name == name]
    if as_json:
        print_json(
            [{"name": one.name, "message_ids": one.message_ids, "examples": _examples(one)} for one in offers]
        )
    elif not offers:
        say("No new folder to propose: the inbox has no tight group of mail that lacks one.")
    else:
        for one in offers:
            _print(one, in_full=name is not None)
        if not path:
            _print_next_steps(offers[0].name, account)
    return 0


def _in_account(account: str | None) -> list[_Offer]:
    tidying = _tidying(account)
    with progress("Finding groups"):
        piles, _ = tidying.piles(thoroughly=True)
        return [
            _Offer(
                pile["folder"], pile["message_ids"], [each["subject"] for each in tidying.members(pile["id"])]
            )
            for pile in piles
            if pile["folder"] and pile["is_new"]
        ]


def _in_archive(path: Path) -> list[_Offer]:
    """A mailbox that is no account has no state, so it is read, and clustered for topics alone."""
    from gnusmail.mining.grouping import proposals

    with open_chosen_mailbox(path, None) as mailbox, progress("Reading") as advance:
        folders = mailbox.folders()
        unfiled, filed = proposals.read_mail(mailbox, folders, advance)
    with progress("Finding groups"):
        return [
            _Offer(name, [each.message_id for each in members], [each.message.subject for each in members])
            for name, members in proposals.propose(unfiled, filed, [folder.name for folder in folders])
        ]


def _accept(name: str, rename: str | None, account: str | None, as_json: bool) -> int:
    tidying = _tidying(account)
    shown = {pile.folder: pile.id for _, pile in reversed(tidying.listed()) if pile.folder and pile.is_new}
    name = _find_name(name, list(shown))
    folder = (rename or name).strip()
    with progress("Filing") as advance:
        result = tidying.accept([shown[name]], folder=folder, on_progress=advance).result
    for refusal in result.refused[:_EXAMPLES]:
        print_error(refusal)
    if result.refused[_EXAMPLES:]:
        warn(f"{count(len(result.refused[_EXAMPLES:]), 'more message')} could not be filed either.")
    if as_json:
        print_json({"folder": folder, "filed": len(result.done), "batch": result.batch})
    elif result.done:
        filed = count(len(result.done), "message")
        say(f"Filed {filed} in {folder}. To put them back: gnusmail undo --batch {result.batch}")
    return 1 if result.refused else 0


def _tidying(account: str | None) -> "Tidying":
    from gnusmail.daemon.tidying import Tidying

    home = Home.find()
    return Tidying(home, load_settings(home).account(account).name)


def _find_name(typed: str, names: list[str]) -> str:
    for name in names:
        if name.casefold() == typed.strip().casefold():
            return name
    remedy = did_you_mean(typed, names) if names else "See what there is: gnusmail propose"
    raise GnusmailError(f'There is no proposal called "{typed}".', remedy)


def _examples(offer: _Offer) -> list[str]:
    from gnusmail.core.text import topic

    return sample_subjects(map(topic, offer.subjects), _EXAMPLES)


def _print(offer: _Offer, *, in_full: bool) -> None:
    say(f"{offer.name} ({count(len(offer.message_ids), 'message')})", bold=True)
    for subject in offer.subjects if in_full else _examples(offer):
        say(f"  {subject[:_SUBJECT_WIDTH] or '(no subject)'}")
    say()


def _print_next_steps(name: str, account: str | None) -> None:
    command = "gnusmail propose" + (f" --account {shell.quote(account)}" if account else "")
    say(f"To see all of a group: {command} {shell.quote(name)}")
    say(f"To create its folder and file it: {command} --accept {shell.quote(name)} [--as OTHER]")
