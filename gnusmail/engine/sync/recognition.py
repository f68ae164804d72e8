"""Tells which message a copy is.

A fingerprint covers only a message's start. Different messages that share one are told apart by the
digests of all their bytes, so a whole message is downloaded only when its start is found in two places.
"""

from contextlib import suppress
from typing import NamedTuple

from gnusmail.core.errors import RefusedError
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Fetched, Mailbox
from gnusmail.mail.parsing import fingerprint, outlasts_fingerprint, parse, whole_digest
from gnusmail.storage.state import State


class Recognition(NamedTuple):
    """Which message a copy is."""

    message: int | None  # None if it is new
    fingerprint: bytes  # to store a new message under


class Recogniser:
    """Matches copies to messages, by the server's id, by content, and by what a move said of its copy."""

    def __init__(self, state: State, mailbox: Mailbox) -> None:
        self._state = state
        self._mailbox = mailbox

    def recognise(self, folder: Label, fetched: Fetched) -> Recognition:
        """Recognises a copy that is read for the first time. Call it within a transaction."""
        state = self._state
        if fetched.server_id and (number := state.messages.recognise(fetched.server_id)):
            return Recognition(number, b"")
        found = self._look_up(folder, fetched)
        if found.message and outlasts_fingerprint(fetched.raw) and self._is_twin(folder, fetched, found):
            found = self._look_up(folder, fetched)
        if not found.message and (moved := self._moved_here(folder, fetched)):
            state.aliases.add(found.fingerprint, moved)
            return found._replace(message=moved)
        return found

    def confirms(self, folder: Label, fetched: Fetched, message: int) -> bool:
        """Whether a copy that was read before is still this message."""
        by_server_id = fetched.server_id and self._state.messages.recognise(fetched.server_id)
        try:
            return (by_server_id or self._look_up(folder, fetched).message) == message
        except RefusedError:
            return False

    def digest(self, folder: Label, key: str, *, with_header: bool = True) -> bytes:
        """The digest of all of a copy. Raises `RefusedError` if it has gone or cannot be read to its end."""
        pieces = self._mailbox.stream(self._state.folders.get(folder).name, key)
        return whole_digest(pieces, with_header=with_header)

    def _look_up(self, folder: Label, fetched: Fetched) -> Recognition:
        state, its_fingerprint = self._state, fingerprint(fetched.raw)
        if state.aliases.is_shared(its_fingerprint):
            its_fingerprint = self._digest_of(folder, fetched)
        return Recognition(
            state.messages.recognise(None, its_fingerprint) or state.aliases.message(its_fingerprint),
            its_fingerprint,
        )

    def _digest_of(self, folder: Label, fetched: Fetched) -> bytes:
        is_whole = len(fetched.raw) == fetched.size
        return whole_digest([fetched.raw]) if is_whole else self.digest(folder, fetched.key)

    def _is_twin(self, folder: Label, fetched: Fetched, found: Recognition) -> bool:
        """Whether another copy with this fingerprint differs further on. If so, that is recorded."""
        state, message = self._state, found.message
        if not message or found.fingerprint != fingerprint(fetched.raw):  # it was found by its digest
            return False
        for other in state.copies.of(message):
            theirs = None
            with suppress(RefusedError):
                theirs = self.digest(other.folder, other.key)
            if not theirs:
                continue
            if (own := self._digest_of(folder, fetched)) == theirs:
                return False
            state.aliases.share(found.fingerprint)
            if other.folder == folder and self._is_result_of_move(folder, fetched, message):
                state.copies.refetch(other.folder, other.key)  # it was read first, and taken for this one
                theirs = own
            state.aliases.add(theirs, message)
            return True
        return False

    def _is_result_of_move(self, folder: Label, fetched: Fetched, message: int) -> bool:
        return any(
            move.target_key == fetched.key if move.target_key else move.size == fetched.size
            for move in self._state.journal.open()
            if (move.message, move.target) == (message, folder)
        )

    def _moved_here(self, folder: Label, fetched: Fetched) -> int | None:
        """The message that an unfinished move has brought here, with other bytes than it had."""
        state = self._state
        if not (moves := [move for move in state.journal.open() if move.target == folder]):
            return None
        mail = parse(fetched.raw, fetched.size)
        namesakes = state.messages.find_by_name(mail.message_id) if mail.message_id else []
        same_id = {namesake.number for namesake in namesakes}
        for move in sorted(moves, key=lambda move: not move.target_key):
            if move.target_key not in (None, fetched.key):
                continue
            likeness = (
                move.message in same_id,
                state.messages.get(move.message).subject == mail.message.subject,
            )
            locations = [copy.folder for copy in state.copies.of(move.message)]
            is_missing = (
                locations.count(move.source) < move.source_copies
                and locations.count(folder) <= move.target_copies
            )
            # Without the server's word, only a message that is missing from both folders can be this one.
            if any(likeness) if move.target_key else all(likeness) and is_missing:
                return move.message
        return None
