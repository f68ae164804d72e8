"""The `search` command."""

import re
from collections.abc import Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from gnusmail.cli.connection import report_failures
from gnusmail.cli.mailbox_options import account_dir, check_options, open_chosen_mailbox
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, progress, say, warn
from gnusmail.core.dates import local_time
from gnusmail.core.errors import UsageError
from gnusmail.storage.home import INDEX_FILE, Home
from gnusmail.storage.settings import load_settings

if TYPE_CHECKING:
    from gnusmail.mining.search.ranking import SearchResult
    from gnusmail.mining.search.searching import Findings

_FLAG = re.compile(r"--[a-z][a-z-]*(=.*)?")


def search(
    *query: Annotated[str, Parameter(allow_leading_hyphen=True)],
    top: int = 10,
    forget: bool = False,
    path: Path | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """Find mail, and see which folder it is in.

    Parameters
    ----------
    query
        Words from the subject, the text, the people or an attachment's name. What is in "quotes" must appear.
        Narrow it with from:NAME, in:FOLDER, after:DATE and before:DATE. A word's beginning is enough.
    top
        How many results.
    forget
        Erase the index that searching built: that of --account or --path, or else every one.
    path
        Search this mailbox on disk instead of the accounts.
    """
    from gnusmail.mining.search.index import erase_indexes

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
        return 0
    return _find(query, top, path, account, as_json=as_json)


def _find(query: Sequence[str], top: int, path: Path | None, account: str | None, *, as_json: bool) -> int:
    from gnusmail.daemon.isolation import for_each_account
    from gnusmail.mining.search.connecting import connect_in_background
    from gnusmail.mining.search.ids import result_ids
    from gnusmail.mining.search.query import readings
    from gnusmail.mining.search.searching import check_folders, merge, search_mailbox

    home, queries = Home.find(), readings(query)
    names = [""] if path else [each.name for each in load_settings(home).at_least_one(account)]

    openers = {name: partial(open_chosen_mailbox, path, name) for name in names}
    opened = {name: connect_in_background(each) if names[1:] else each() for name, each in openers.items()}

    def search_one(name: str) -> "Findings":
        bar = partial(progress, f"Indexing {name}".strip())
        return search_mailbox(opened[name], _index_file(path, name), queries, top, bar)

    findings, failures = for_each_account(names, search_one)
    for name, found in findings.items():
        if found.offline:
            warn(f"{name}: {found.offline.cause}" if len(names) > 1 else found.offline.cause)
            warn("Its results are from the index, which lacks any change since the last search.")
    if not failures:  # the folder may be one of theirs
        check_folders(queries, findings.values())
    results = merge(findings, top)
    ids = [None] * len(results) if path else result_ids(home, results)
    documents = [_document(*result, its_id) for result, its_id in zip(results, ids, strict=True)]
    if as_json:
        print_json(documents)
    elif documents:
        _print_results(documents, has_ids=not path, has_accounts=len(names) > 1)
    elif findings:
        say("No message matches.")
    return report_failures(failures)


def _print_results(documents: list[dict[str, Any]], *, has_ids: bool, has_accounts: bool) -> None:
    headings = [*["ID"] * has_ids, *["Account"] * has_accounts, "Folder", "Date", "From", "Subject"]
    rows = [document | {"date": _day(document["date"])} for document in documents]
    print_table(headings, [[row[heading.lower()] or "" for heading in headings] for row in rows])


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


def _document(account: str, result: "SearchResult", its_id: str | None) -> dict[str, Any]:
    return {
        "id": its_id,
        "account": account or None,
        "message_id": result.message_id,
        "folder": result.folder,
        "subject": result.subject,
        "date": result.date,
        "score": round(result.score, 9),
        "from": result.sender,
    }


def _day(date: str | None) -> str:
    return local_time(datetime.fromisoformat(date).timestamp()).date().isoformat() if date else ""
