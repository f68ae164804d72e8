"""Looks beyond a folder's reading limit for known mail, which the user may have moved there in bulk."""

from gnusmail.storage.state import State

_READ_PER_MISSING = 10  # since mail that we never knew may have been moved along with it


class OverflowSearch:
    """Searches beyond a folder's limit for known mail that has vanished.

    Without it, filed mail that did not fit within the limit would count as deleted unfiled.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self._missing = 0

    def widen(self) -> bool:
        """Has more of the overflow read, while that finds missing messages. Call before updating lessons."""
        copies = self._state.copies
        missing = self._state.messages.count_missing() if copies.has_overflow() else 0
        is_worthwhile = missing not in (0, self._missing)
        self._missing = missing
        if is_worthwhile:
            with self._state.db:
                copies.promote_overflow(_READ_PER_MISSING * missing)
        return is_worthwhile
