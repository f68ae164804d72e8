"""The `phrases` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from gnusmail.cli.mailbox_options import account_dir, check_options, open_source
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, progress, say
from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import PHRASES_FILE, replace_text
from gnusmail.storage.text_files import read_text

if TYPE_CHECKING:
    from gnusmail.mining.autophrase import Phrase

PhrasesByWord: TypeAlias = dict[str, dict[str, str]]  # by folder: words, and the phrases that they stand in

MESSAGE_LIMIT = 20_000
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
    found, _ = _mine(path, account, _lines_of(known.expanduser()) if known else [])
    found = found[:top]
    if as_json:
        print_json([{"phrase": one.text, "quality": one.quality, "count": one.count} for one in found])
    elif found:
        rows = [(one.text, f"{one.quality:.2f}", f"{one.count:,}") for one in found]
        print_table(["Phrase", "Quality", "Count"], rows, right=[1, 2])
    else:
        say("No phrases recur in this mail. Quotes are left out, and a repeated line counts once.")


def phrases_by_word(path: Path | None, account: str | None, *, afresh: bool) -> PhrasesByWord:
    """Unless mined afresh, they are those of an account's last mining, which takes no time."""
    if afresh:
        return _mine(path, account, [])[1]
    if path or not (file := account_dir(account) / PHRASES_FILE).exists():
        return {}
    kept: PhrasesByWord = json.loads(file.read_text(encoding="utf-8"))
    return kept


def _mine(path: Path | None, account: str | None, known: list[str]) -> tuple[list["Phrase"], PhrasesByWord]:
    from gnusmail.core.mailbox import Role
    from gnusmail.mining import folder_phrases
    from gnusmail.mining.phrases import mailbox_phrases
    from gnusmail.mining.sources import read_newest

    kept = (Role.INBOX, Role.TOPIC, Role.SHELVED, Role.ARCHIVE, Role.SENT)
    with open_source(path, account) as source, progress("Reading") as advance:
        roles = {name: role for name, role in source.folders() if role in kept}
        members = read_newest(source, list(roles), MESSAGE_LIMIT, advance)
    with progress("Finding phrases"):
        found = mailbox_phrases([item.message for item in members], roles, known, tagged=True)
        filed = ((item.message, item.folder) for item in members if roles[item.folder].takes_mail)
        bound = folder_phrases.phrases_by_word(filed, found)
    if not path:
        replace_text(account_dir(account) / PHRASES_FILE, json.dumps(bound))
    return found, bound


def _lines_of(file: Path) -> list[str]:
    try:
        return read_text(file, _KNOWN_MEGABYTES).splitlines()
    except OSError as error:
        raise GnusmailError(
            f"{file} cannot be read: {error.strerror}.", "Give --known a text file with one phrase a line."
        ) from error
