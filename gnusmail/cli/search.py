"""The `search` command."""

import re
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gnusmail.cli.mailbox_options import account_dir, check_options, open_chosen_mailbox
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, progress, say, warn
from gnusmail.core.dates import local_time
from gnusmail.core.errors import UsageError
from gnusmail.storage.home import INDEX_FILE, Home

if TYPE_CHECKING:
    from gnusmail.mining.search.ranking import SearchResult

_FLAG = re.compile(r"--[a-z][a-z-]*(=.*)?")


def search(
    *query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    top: int = 10,
    forget: bool = False,
    path: Path | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> None:
    """Find mail, and see which folder it is in.

    Parameters
    ----------
    query
        Words from the subject, the text, the people or an attachment's name. What is in "quotes" must appear.
    top
        How many results.
    forget
        Erase the index that searching built: that of --account or --path, or else every one.
    path
        Search this mailbox on disk instead of an account.
    """
    from gnusmail.mining.search.index import erase_indexes
    from gnusmail.mining.search.searching import search_mailbox

    check_options(path, account, top)
    if forget == bool(query):
        raise UsageError("Give either something to look for, or --forget.", "Such as: gnusmail search budget")
    # A query may start with hyphens, so the parser takes a mistyped flag for one more word.
    if flag := next(filter(_FLAG.fullmatch, query[1:]), None):
        raise UsageError(f"Unknown option: {flag}.", "To look for that word, leave out its hyphens.")
    if forget:
        _report_erased(
            erase_indexes(Home.find(), _index_file(path, account) if path or account else None), as_json
        )
        return
    with open_chosen_mailbox(path, account) as mailbox:
        results, offline = search_mailbox(
            mailbox, _index_file(path, account), " ".join(query), top, lambda: progress("Indexing")
        )
    if offline:
        warn(offline.cause)
        warn("These results are from the index, which lacks any change since the last search.")
    if as_json:
        print_json([_document(result) for result in results])
    elif results:
        rows = [(found.folder, _day(found.date), found.sender, found.subject) for found in results]
        print_table(["Folder", "Date", "From", "Subject"], rows)
    else:
        say("No message matches.")


def _index_file(path: Path | None, account: str | None) -> Path:
    from gnusmail.mining.search.index import index_of_path

    return index_of_path(Home.find(), path) if path else account_dir(account) / INDEX_FILE


def _report_erased(number: int, as_json: bool) -> None:
    if as_json:
        print_json({"erased": number})
    elif number:
        say("Erased the search index." if number == 1 else f"Erased {number} search indexes.")
    else:
        say("There was no search index.")


def _document(result: "SearchResult") -> dict[str, object]:
    document = result._asdict() | {"score": round(result.score, 9)}
    document["from"] = document.pop("sender")
    return document


def _day(date: str | None) -> str:
    return local_time(datetime.fromisoformat(date).timestamp()).date().isoformat() if date else ""
