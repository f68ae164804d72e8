"""Finds the messages that a person names, in whichever accounts hold them."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.daemon.overview import Overview
from gnusmail.storage.state import State

# A Message-ID or a fingerprint may name mail that has not been fetched yet. An id cannot.
_MAY_BE_UNFETCHED = re.compile(r"@|^<|^[0-9a-f]{32}$")


def find_messages(
    overview: Overview, names: Sequence[str], catch_up: Callable[[], Mapping[str, GnusmailError]]
) -> tuple[dict[str, list[str]], list[GnusmailError]]:
    """Gives the ids by account, and why some names have none. `catch_up` gives the accounts that failed."""
    matches = _matches(overview, names)
    failures = dict(overview.failures)
    if any(_MAY_BE_UNFETCHED.search(name) and not matches[name] for name in names):
        failures |= catch_up()
        matches = _matches(overview, names)
    failure = next(iter(failures.values()), None)  # its account may hold a message which the others lack
    found: defaultdict[str, dict[str, None]] = defaultdict(dict)
    refused = []
    for name in names:
        match matches[name]:
            case [(owner, message)]:
                found[owner][message] = None
            case []:
                unknown = GnusmailError(f"There is no message {name}.", "See the ids: gnusmail suggestions")
                refused.append(failure or unknown)
            case several:
                listed = ", ".join(f"{message} (--account {owner})" for owner, message in several)
                refused.append(UsageError(f"{name} names several messages.", f"Give one of these: {listed}"))
    return {owner: list(ids) for owner, ids in found.items()}, refused


def _matches(overview: Overview, names: Sequence[str]) -> dict[str, list[tuple[str, str]]]:
    """The account and id of each message that a name fits."""
    matches: dict[str, list[tuple[str, str]]] = {name: [] for name in names}

    def look_up(state: State) -> None:
        for name, found in matches.items():
            found += [(state.account, message.id) for message in state.messages.find_by_name(name)]

    overview.each(look_up)
    return matches
