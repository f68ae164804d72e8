"""Finds the messages that a person names, in whichever accounts hold them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.daemon.overview import Overview
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

if TYPE_CHECKING:
    from gnusmail.daemon.piped_message import PipedMessage

_Match: TypeAlias = tuple[str, KnownMessage]  # with its account
_CatchUp: TypeAlias = Callable[[], Mapping[str, GnusmailError]]  # gives the accounts that failed

# A Message-ID or a fingerprint may name mail that has not been fetched yet. So may an id from a search.
_MAY_BE_UNFETCHED = re.compile(r"@|^<|^[0-9a-f]{32}$")
_ID = re.compile(r"[A-Za-z2-7]{6}|[A-Za-z2-7]{16}")


def find_messages(
    overview: Overview, names: Sequence[str], catch_up: _CatchUp
) -> tuple[dict[str, list[str]], list[GnusmailError]]:
    """Gives the ids by account, and why some names have none."""
    matches = _matches(overview, names)
    failures = dict(overview.failures)
    unknown = {name.lower() for name in names if not matches[name] and _ID.fullmatch(name)}
    indexed = overview.indexed(unknown) if unknown else {}
    if indexed or any(_MAY_BE_UNFETCHED.search(name) and not _inboxed(matches[name]) for name in names):
        failures |= catch_up()
        matches = _matches(overview, names)
    failure = next(iter(failures.values()), None)  # its account may hold a message which the others lack
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    refused = []
    for name in names:
        match _inboxed(matches[name]) or matches[name]:
            case [(owner, message)]:
                found[owner][message.id] = None
            case [] if listed := indexed.get(name.lower()):
                refused.append(failures.get(listed.account) or _only_indexed(name, listed.folder))
            case []:
                missing = GnusmailError(f"There is no message {name}.", "See the ids: gnusmail suggestions")
                refused.append(failure or missing)
            case several:
                refused.append(_ambiguity(f"{name} names several messages.", several))
    return {owner: list(ids) for owner, ids in found.items()}, refused


def find_piped(overview: Overview, piped: "PipedMessage", catch_up: _CatchUp) -> tuple[str, str]:
    """Gives a piped message's account and id. It goes by headers only once all new mail is known."""

    def look_up(find: Callable[[State], list[KnownMessage]]) -> list[_Match]:
        def present(state: State) -> list[_Match]:
            return [(state.account, message) for message in find(state) if state.copies.of(message.number)]

        return [match for matches in overview.each(present) for match in matches]

    if not (found := look_up(piped.exact_match)):
        failures = catch_up()
        if not (found := look_up(piped.exact_match)):
            for failure in failures.values():  # its account may hold the very message
                raise failure
            found = look_up(piped.header_matches)
    if len(found) > 1:
        raise _ambiguity("The piped message could be any of several.", found)
    if not found:
        raise GnusmailError(
            "The piped message is not in your inbox, or in a folder that mail is filed to.",
            "Pipe one whole message, with its headers. For mail from elsewhere: gnusmail classify -",
        )
    return found[0][0], found[0][1].id


def _matches(overview: Overview, names: Sequence[str]) -> dict[str, list[_Match]]:
    matches: dict[str, list[_Match]] = {name: [] for name in names}

    def look_up(state: State) -> None:
        for name, found in matches.items():
            found += [(state.account, message) for message in state.messages.find_by_name(name)]

    overview.each(look_up)
    return matches


def _inboxed(matches: list[_Match]) -> list[_Match]:
    return [(account, message) for account, message in matches if message.inboxed]


def _only_indexed(name: str, folder: str) -> GnusmailError:
    return GnusmailError(
        f'Search found message {name} in "{folder}", but gnusmail does not sort it. It follows only the '
        "inbox and the folders that mail is filed to, and only the newest mail of a very large one.",
        "Move it in your mail program. Once it is in the inbox, the same id works.",
    )


def _ambiguity(cause: str, matches: list[_Match]) -> UsageError:
    listed = ", ".join(f"{message.id} (--account {account})" for account, message in matches)
    return UsageError(cause, f"Give one of these: {listed}")
