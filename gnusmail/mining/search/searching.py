"""One search from start to end: update the index, rank the matches, and purge the index if that is due."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gnusmail.core.errors import GnusmailError, SignInError, UnreachableError, did_you_mean
from gnusmail.core.mailbox import ReadableMailbox
from gnusmail.core.progress import ProgressBar
from gnusmail.core.text import words
from gnusmail.mining.search.connecting import OpenedMailbox
from gnusmail.mining.search.filters import folders_meant
from gnusmail.mining.search.index import find_pending, index_pending, open_index
from gnusmail.mining.search.prefixes import prefix_expression
from gnusmail.mining.search.purging import purge_if_due
from gnusmail.mining.search.query import Query
from gnusmail.mining.search.ranking import SearchResult, search
from gnusmail.mining.search.upgrading import read_addresses
from gnusmail.storage.digest_log import DigestLog


class Findings(NamedTuple):
    """What a search found in one mailbox."""

    results: list[SearchResult]
    reading: int  # which reading of the query gave them
    folders: list[str]  # all that the index has
    known_folders: set[str]  # the values of `in:` that name some of them
    offline: GnusmailError | None  # what kept the index from being updated


def search_mailbox(
    opened: OpenedMailbox,
    file: Path,
    readings: Sequence[Query],
    top: int,
    progress: ProgressBar,
) -> Findings:
    """Updates a mailbox's index, and tries each reading of the query until one has results."""
    offline = None
    with open_index(file) as index:
        try:
            with opened as mailbox:
                if pending := find_pending(index, mailbox):
                    with progress() as advance:
                        index_pending(index, mailbox, pending, advance)
                _complete_senders(index, mailbox, readings[-1], progress)
        except (UnreachableError, SignInError) as error:
            if not index.execute("SELECT 1 FROM places").fetchone():
                raise
            offline = error
        _hide_rewritten_digests(index, file.parent)
        tried = ((search(index, query, top), place) for place, query in enumerate(readings))
        results, reading = next((each for each in tried if each[0]), ([], len(readings)))
        folders = [name for (name,) in index.execute("SELECT name FROM folders")]
        known = {name for query in readings for name in query.filters.folders if folders_meant(index, name)}
    purge_if_due(file)
    return Findings(results, reading, folders, known, offline)


def check_folders(readings: Sequence[Query], findings: Collection[Findings]) -> None:
    """Refuses an `in:` that names no folder of any mailbox."""
    known = {name for each in findings for name in each.known_folders}
    unknown = [[name for name in query.filters.folders if name not in known] for query in readings]
    if all(unknown):
        hint = did_you_mean(unknown[0][0], [name for each in findings for name in each.folders])
        raise GnusmailError(
            f'There is no folder "{unknown[0][0]}" to search.',
            hint
            if hint.endswith("?")
            else "Excluded folders are not searched. See them all: gnusmail folders",
        )


def merge(findings: Mapping[str, Findings], top: int) -> list[tuple[str, SearchResult]]:
    """The best of several mailboxes, each with its mailbox's name.

    A word weighs more in a large index than in a small one, so each score becomes a share of its own best.
    """
    reading = min((each.reading for each in findings.values()), default=0)
    lists = {
        name: each.results for name, each in findings.items() if each.results and each.reading == reading
    }
    merged = []
    for name, results in lists.items():
        best = results[0].score if len(lists) > 1 else 1
        for result in results:
            share = result.score / (best or 1)
            merged.append(((share, result.score, result.date or ""), name, result._replace(score=share)))
    merged.sort(key=lambda entry: entry[0], reverse=True)
    return [(name, result) for _, name, result in merged[:top]]


def _hide_rewritten_digests(index: sqlite3.Connection, directory: Path) -> None:
    """Hides digests that the server altered on storing them, which only the account's log recognises."""
    index.executemany(
        "UPDATE places SET message = 0 WHERE message = (SELECT id FROM messages WHERE fingerprint = ?)",
        [(bytes.fromhex(each),) for each in DigestLog.load(directory).rewritten],
    )


def _complete_senders(
    index: sqlite3.Connection, mailbox: ReadableMailbox, query: Query, progress: ProgressBar
) -> None:
    """Fetches the addresses that a `from:` needs and that an upgraded index lacks."""
    for sender in query.filters.senders:
        for word in words(sender)[:1]:
            read_addresses(index, mailbox, f"people: ({prefix_expression(word)})", progress)
