"""The `keywords` command."""

from pathlib import Path
from typing import TypeAlias
from unicodedata import normalize

from gnusmail.cli.mailbox_options import check_options
from gnusmail.cli.options import AccountName, Json, output_file
from gnusmail.cli.output import print_json, print_table, progress, say, warn
from gnusmail.cli.phrases import PhrasesByWord, phrases_by_word
from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_spelling import find_name
from gnusmail.storage.home import Home
from gnusmail.storage.settings import did_you_mean, load_settings

ByFolder: TypeAlias = dict[str, list[tuple[str, float]]]

_LISTED = 10
_IN_CLOUD = 40


def keywords(
    folder: str | None = None,
    /,
    *,
    top: int | None = None,
    phrases: bool = False,
    cloud: Path | None = None,
    path: Path | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> None:
    """Show what each folder is about.

    Parameters
    ----------
    folder
        Show only this folder.
    top
        How many words a folder. The default is 10, and 40 in a cloud.
    phrases
        Read the mail for phrases, and show them in place of their words. An account remembers them.
    cloud
        Also draw the words, into this SVG file.
    path
        Read this mailbox on disk instead of an account.
    """
    check_options(path, account, top)
    cloud = cloud and output_file(cloud, "cloud", ".svg")

    found = _of_path(path, 2 * (top or _IN_CLOUD)) if path else _of_account(account)
    found = _with_phrases(found, phrases_by_word(path, account, afresh=phrases))
    if folder is not None:
        found = _only(folder, found)
    listed = _first(top or _LISTED, found)
    if cloud:
        _draw(_first(top or _IN_CLOUD, found), cloud)
    if as_json:
        print_json(
            {name: [{"term": w, "weight": round(x, 4)} for w, x in words] for name, words in listed.items()}
        )
    elif any(listed.values()):
        _print(listed)
    elif path:
        say("No keywords: there is too little filed mail.")
    else:
        say("No keywords yet. They come from filed mail, which it reads on: gnusmail run --once")


def _of_account(name: str | None) -> ByFolder:
    from gnusmail.storage.state import State

    home = Home.find()
    with State.read(home, load_settings(home).account(name).name) as state:
        return state.keywords.by_folder()


def _of_path(path: Path, top: int) -> ByFolder:
    """In a directory of several people's mailboxes, a folder's name starts with its mailbox's."""
    from gnusmail.mail.archives import find_archives
    from gnusmail.replay.keywords import keywords_of_stream
    from gnusmail.replay.stream import load_stream

    archives = find_archives([path])
    found: ByFolder = {}
    with progress("Reading") as advance:
        for archive in archives:
            prefix = f"{archive.name}/" if len(archives) > 1 else ""
            by_folder = keywords_of_stream(load_stream(archive, min_folder_size=1), top, advance)
            found |= {prefix + folder: words for folder, words in by_folder.items()}
    return found


def _with_phrases(found: ByFolder, bound: PhrasesByWord) -> ByFolder:
    """A phrase takes the place and the weight of the best of its words."""
    merged: dict[str, dict[str, float]] = {folder: {} for folder in found}
    for folder, words in found.items():
        for word, weight in words:
            merged[folder].setdefault(bound.get(folder, {}).get(word.lower(), word), weight)
    return {folder: list(terms.items()) for folder, terms in merged.items()}


def _only(folder: str, found: ByFolder) -> ByFolder:
    if exact := find_name(folder, found):
        return {exact: found[exact]}
    if alike := {name: words for name, words in found.items() if _loosely(name) == _loosely(folder)}:
        return alike
    remedy = did_you_mean(folder, found) if found else "Keywords come from mail that has been filed and read."
    raise GnusmailError(f'There is no filed mail in a folder called "{folder}".', remedy)


def _loosely(name: str) -> str:
    return normalize("NFC", name).strip("/ ").casefold()


def _first(count: int, found: ByFolder) -> ByFolder:
    return {folder: words[:count] for folder, words in sorted(found.items())}


def _draw(found: ByFolder, file: Path) -> None:
    from gnusmail.replay.cloud import word_clouds

    file.write_text(word_clouds({name: words for name, words in found.items() if words}), "utf-8")
    warn(f"Drew {file}.")


def _print(found: ByFolder) -> None:
    if len(found) == 1:
        ((folder, words),) = found.items()
        print_table([folder, "Weight"], [(word, f"{weight:.2f}") for word, weight in words], right=[1])
    else:
        rows = [(folder, ", ".join(word for word, _ in words)) for folder, words in found.items()]
        print_table(["Folder", "Keywords"], rows)
