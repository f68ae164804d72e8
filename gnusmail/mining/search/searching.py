"""One search from start to end: update the index, rank the matches, and purge the index if that is due."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from gnusmail.core.errors import GnusmailError, SignInError, UnreachableError
from gnusmail.core.mailbox import ReadableMailbox
from gnusmail.mining.reading import Progress
from gnusmail.mining.search.index import find_pending, index_pending, open_index
from gnusmail.mining.search.purging import purge_if_due
from gnusmail.mining.search.query import Query
from gnusmail.mining.search.ranking import SearchResult, search


def search_mailbox(
    mailbox: ReadableMailbox,
    file: Path,
    typed: str,
    top: int,
    progress: Callable[[], AbstractContextManager[Progress]],
) -> tuple[list[SearchResult], GnusmailError | None]:
    """The results, and the error that kept the index in `file` from being updated, if one did."""
    offline = None
    with open_index(file) as index:
        try:
            if pending := find_pending(index, mailbox):
                with progress() as advance:
                    index_pending(index, mailbox, pending, advance)
        except (UnreachableError, SignInError) as error:
            if not index.execute("SELECT 1 FROM places").fetchone():
                raise
            offline = error
        results = search(index, Query.parse(typed), top)
    purge_if_due(file)
    return results, offline
