"""The `phrases` command."""

from pathlib import Path
from typing import TYPE_CHECKING

from gnusmail.cli.mailbox_options import account_dir, check_options, open_chosen_mailbox
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, progress, say
from gnusmail.core.errors import GnusmailError
from gnusmail.mining.keywords import PhrasesByWord
from gnusmail.storage.text_files import read_text

if TYPE_CHECKING:
    from gnusmail.mining.autophrase import Phrase

_KNOWN_MEGABYTES = 20  # about a million phrases


def phrases(
    *,
    top: int = 30,
    known: Path | None = None,
    path: Path | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> None:
    """List the terms of several words that a mailbox uses, best first.

    Parameters
    ----------
    top
        How many phrases.
    known
        A text file of good phrases to learn from, one a line.
    path
        Read this mailbox on disk instead of an account.
    """
    check_options(path, account, top)
    found, _ = mine(path, account, _lines_of(known.expanduser()) if known else [])
    found = found[:top]
    if as_json:
        print_json([{"phrase": one.text, "quality": one.quality, "count": one.count} for one in found])
    elif found:
        rows = [(one.text, f"{one.quality:.2f}", f"{one.count:,}") for one in found]
        print_table(["Phrase", "Quality", "Count"], rows, right=[1, 2])
    else:
        say("No phrases recur in this mail. Quotes are left out, and a repeated line counts once.")


def mine(path: Path | None, account: str | None, known: list[str]) -> tuple[list["Phrase"], PhrasesByWord]:
    """Mines the mailbox that the options name, and shows progress."""
    from gnusmail.mining.folder_phrases import mine_phrases, read_mail

    with open_chosen_mailbox(path, account) as mailbox, progress("Reading") as advance:
        mail, roles = read_mail(mailbox, advance)
    with progress("Finding phrases"):
        return mine_phrases(mail, roles, known, save_in=None if path else account_dir(account))


def _lines_of(file: Path) -> list[str]:
    try:
        return read_text(file, _KNOWN_MEGABYTES).splitlines()
    except OSError as error:
        raise GnusmailError(
            f"{file} cannot be read: {error.strerror}.", "Give --known a text file with one phrase a line."
        ) from error
