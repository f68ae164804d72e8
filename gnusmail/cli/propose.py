"""The `propose` command."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gnusmail.cli.mailbox_options import account_dir, check_options, open_chosen_mailbox
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_error, print_json, progress, say, warn
from gnusmail.core.errors import UsageError
from gnusmail.core.figures import count
from gnusmail.mining.grouping.shown import find_proposal, last_shown, save_shown
from gnusmail.storage.home import Home

if TYPE_CHECKING:
    from gnusmail.mining.grouping.proposals import Proposal

_EXAMPLES = 3
_SUBJECT_WIDTH = 76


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
    proposals = _find(path, account)
    if name is not None:
        name = find_proposal(name, [one.name for one in proposals])
        proposals = [one for one in proposals if one.name == name]
    if not path:
        shown = {one.name: [item.fingerprint.hex() for item in one.members] for one in proposals}
        save_shown(account_dir(account), shown, keep_others=name is not None)
    if as_json:
        print_json([_document(one) for one in proposals])
    elif not proposals:
        say("No new folder to propose: the inbox has no tight group of mail that lacks one.")
    else:
        for one in proposals:
            _print(one, in_full=name is not None)
        if not path:
            _print_next_steps(proposals[0].name, account)
    return 0


def _find(path: Path | None, account: str | None) -> list["Proposal"]:
    from gnusmail.mining.grouping import proposals

    with open_chosen_mailbox(path, account) as mailbox, progress("Reading") as advance:
        folders = mailbox.folders()
        unfiled, filed = proposals.read_mail(mailbox, folders, advance)
    with progress("Finding groups"):
        return proposals.propose(unfiled, filed, [folder.name for folder in folders])


def _accept(name: str, rename: str | None, account: str | None, as_json: bool) -> int:
    from gnusmail.daemon.client import Client

    shown = last_shown(account_dir(account))
    name = find_proposal(name, list(shown))
    folder = (rename or name).strip()
    with progress("Filing"):
        result = Client(Home.find()).accept(shown[name], folder=folder, create=True, account=account)
    for refusal in result.refused[:_EXAMPLES]:
        print_error(refusal)
    if result.refused[_EXAMPLES:]:
        warn(f"{count(len(result.refused[_EXAMPLES:]), 'more message')} could not be filed either.")
    if as_json:
        print_json({"folder": folder, "filed": len(result.done)})
    elif result.done:
        say(f"Filed {count(len(result.done), 'message')} in {folder}. To put them back: gnusmail undo")
    return 1 if result.refused else 0


def _document(proposal: "Proposal") -> dict[str, object]:
    return {
        "name": proposal.name,
        "message_ids": [item.message_id for item in proposal.members],
        "examples": proposal.examples(_EXAMPLES),
    }


def _print(proposal: "Proposal", *, in_full: bool) -> None:
    say(f"{proposal.name} ({count(len(proposal.members), 'message')})", bold=True)
    subjects = [one.message.subject for one in proposal.members] if in_full else proposal.examples(_EXAMPLES)
    for subject in subjects:
        say(f"  {subject[:_SUBJECT_WIDTH] or '(no subject)'}")
    say()


def _print_next_steps(name: str, account: str | None) -> None:
    command = "gnusmail propose" + (f" --account {shlex.quote(account)}" if account else "")
    say(f"To see all of a group: {command} {shlex.quote(name)}")
    say(f"To create its folder and file it: {command} --accept {shlex.quote(name)} [--as OTHER]")
