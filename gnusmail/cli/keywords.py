"""The `keywords` command."""

from pathlib import Path

from gnusmail.cli.mailbox_options import account_dir, check_options
from gnusmail.cli.options import AccountName, Json, output_file
from gnusmail.cli.output import print_json, print_table, progress, say, warn
from gnusmail.cli.phrases import mine
from gnusmail.mining.keywords import ByFolder, best_words, only_folder, saved_phrases, with_phrases
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings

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

    found = _load(path, account, 2 * (top or _IN_CLOUD))
    if phrases:
        found = with_phrases(found, mine(path, account, [])[1])
    else:
        found = with_phrases(found, {} if path else saved_phrases(account_dir(account)))
    if folder is not None:
        found = only_folder(folder, found)
    listed = best_words(top or _LISTED, found)
    if cloud:
        _draw(best_words(top or _IN_CLOUD, found), cloud)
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


def _load(path: Path | None, account: str | None, top: int) -> ByFolder:
    if path:
        from gnusmail.replay.keywords import keywords_of_path

        with progress("Reading") as advance:
            return keywords_of_path(path, top, advance)
    from gnusmail.storage.state import State

    home = Home.find()
    with State.read(home, load_settings(home).account(account).name) as state:
        return state.keywords.by_folder()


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
