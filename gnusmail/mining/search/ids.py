"""The ids of search results. The index also has mail that the account's state does not, such as Sent."""

import sqlite3
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from gnusmail.core.errors import GnusmailError
from gnusmail.mining.search.ranking import SearchResult
from gnusmail.storage.home import INDEX_FILE, Home
from gnusmail.storage.messages import long_id
from gnusmail.storage.state import State


class IndexedMessage(NamedTuple):
    """A message that a search has listed, and where it was then."""

    account: str
    folder: str


def result_ids(home: Home, results: Sequence[tuple[str, SearchResult]]) -> list[str | None]:
    """The id of each pair of an account and a result, or None where that account's state is damaged."""
    ids: list[str | None] = [None] * len(results)
    for account in {account for account, _ in results}:
        with suppress(GnusmailError, sqlite3.DatabaseError), State.read(home, account) as state:
            for place, (owner, result) in enumerate(results):
                if owner == account:
                    ids[place] = _result_id(state, result)
    return ids


def _result_id(state: State, result: SearchResult) -> str | None:
    """The id that the message has in the state, or would be given there."""
    if state.aliases.is_shared(result.fingerprint):  # only its place tells it from its twin
        for folder in state.folders.all().values():
            if folder.present and folder.name == result.folder:
                number = state.copies.message_at(folder.label, result.key)
                return state.messages.get(number).id if number else None
    number = state.messages.recognise(result.server_id, result.fingerprint)
    if number := number or state.aliases.message(result.fingerprint):
        return state.messages.get(number).id
    return state.messages.new_id(state.account, result.fingerprint)


def find_indexed(home: Home, account: str, ids: Collection[str]) -> dict[str, IndexedMessage]:
    """Looks up ids in the account's index, if it has one, without waiting for a search's lock."""
    found = {}
    uri = f"{(home.account_dir(account) / INDEX_FILE).absolute().as_uri()}?mode=ro"
    select = """
        SELECT fingerprint, folder, min(standing)
        FROM messages JOIN places ON message = id JOIN folders ON name = folder GROUP BY id"""
    lengths = set(map(len, ids))
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as index:
        for fingerprint, folder, _ in index.execute(select):
            whole = long_id(account, fingerprint)
            for length in lengths:
                if whole[:length] in ids:
                    found[whole[:length]] = IndexedMessage(account, folder)
    return found
