"""Stores what is kept of a fetched copy: which message it is, that message's headers, and its example."""

import time
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from gnusmail.core.dates import DAY, EARLIEST
from gnusmail.core.hold import Hold
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Fetched, Flag, Role
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Address, Message
from gnusmail.engine.digest.recognition import recognise_digest
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.spelling import KeywordSpeller
from gnusmail.engine.policy.lessons import forget_lessons
from gnusmail.engine.policy.screener import record_origin
from gnusmail.engine.sync.old_mail import OldMail, source_of
from gnusmail.engine.sync.provenance import Provenance
from gnusmail.engine.sync.recognition import Recogniser
from gnusmail.mail.origins import receivers_of
from gnusmail.mail.parsing import parse_unguarded
from gnusmail.mail.placeholders import is_placeholder
from gnusmail.mail.time_sensitive import is_time_sensitive
from gnusmail.storage.copies import Copy, UnfetchedCopy
from gnusmail.storage.departures import ERASED_SUBJECT
from gnusmail.storage.examples import BLANK
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.messages import MessageRow
from gnusmail.storage.state import State
from gnusmail.views.history import timestamp

_HEADER_LIMIT = 1_000


def plausible_time(message: Message, received: float) -> float:
    received = min(received, time.time())
    sent = message.date.timestamp() if message.date else 0
    return sent if EARLIEST < sent < received + DAY else received


def invalidate_copies(state: State, folder: Label, keys: Iterable[str]) -> None:
    """Forgets these copies, so that the next poll fetches again those that are still there."""
    state.copies.remove(folder, keys)
    state.folders.update(folder, stamp=None)


class FetchBatch(NamedTuple):
    """Where some copies come from, and how closely they are read."""

    folder: KnownFolder
    is_new_mail: bool = False
    old_mail: OldMail | None = None  # without which every message gets an example
    skipped_filters: Collection[str] = ()


class _Parsed(NamedTuple):
    """A stored message, as `FeatureExtractor.examples` takes it."""

    message: Message
    number: int
    time: float


class Recorder:
    """Turns fetched copies into messages and examples. Transactions are the caller's."""

    def __init__(
        self,
        state: State,
        recogniser: Recogniser,
        extractor: Callable[[], FeatureExtractor],
        speller: KeywordSpeller,
        provenance: Provenance,
        version: Callable[[], int],
    ) -> None:
        self._state = state
        self._recogniser = recogniser
        self._extractor = extractor
        self._speller = speller
        self._provenance = provenance
        self._version = version
        self.refetched = 0  # how many known messages it has given a new example

    def record(self, batch: FetchBatch, copies: Sequence[Fetched]) -> None:
        """Records copies that are read for the first time."""
        self._put_examples([*filter(None, (self._record(batch, fetched) for fetched in copies))], batch)

    def record_by_server_id(self, batch: FetchBatch, copy: UnfetchedCopy) -> bool:
        """False if the copy has to be fetched."""
        number = copy.server_id and self._state.messages.recognise(copy.server_id)
        if not number or self._needs_reading(number, batch, copy.key):
            return False
        self._found_again(batch.folder, Copy(copy.folder, copy.key, copy.flags), number)
        return True

    def record_again(self, folder: KnownFolder, fetched: Fetched, number: int) -> None:
        """Reads a known message afresh, if this copy still is that message."""
        state, batch = self._state, FetchBatch(folder)
        known = state.messages.get(number)
        if self._recogniser.confirms(folder.label, fetched, number):
            self._put_examples([self._put(batch, fetched, known.fingerprint, known=number)], batch)
            return
        invalidate_copies(state, folder.label, [fetched.key])
        if not (known.sender_address or known.subject):  # a compressed file, once learned as it stood
            forget_lessons(state, known)
            state.messages.update(number, inboxed=False)

    def _record(self, batch: FetchBatch, fetched: Fetched) -> _Parsed | None:
        """Gives the message, if it needs an example."""
        state, folder = self._state, batch.folder
        copy = Copy(folder.label, fetched.key, fetched.flags)
        if recognise_digest(state, fetched):
            state.copies.identify(copy, None)
            return None
        number, its_fingerprint = self._recogniser.recognise(folder.label, fetched)
        if not number:
            return self._record_new(batch, fetched, its_fingerprint, copy)
        self._found_again(folder, copy, number)
        if self._needs_reading(number, batch, copy.key):
            return self._put(batch, fetched, its_fingerprint, known=number)
        if folder.offered and state.messages.get(number).waiting:
            self._speller.note_filed(folder.label, number)
        return None

    def _record_new(
        self, batch: FetchBatch, fetched: Fetched, its_fingerprint: bytes, copy: Copy
    ) -> _Parsed | None:
        old_mail = batch.old_mail if batch.old_mail and batch.old_mail.is_old(fetched.raw) else None
        parsed = self._put(batch, fetched, its_fingerprint, headers_only=bool(old_mail))
        self._state.copies.identify(copy, parsed.number)
        if old_mail and old_mail.is_redundant(copy.key, source_of(parsed.message)):
            self._state.examples.put(parsed.number, BLANK, self._version())
            return None
        return parsed

    def _needs_reading(self, number: int, batch: FetchBatch, key: str) -> bool:
        """Whether a known message lacks something that its copy in this batch would give."""
        state = self._state
        if state.examples.is_outdated(number, self._version()):
            return True
        message, old_mail = state.messages.get(number), batch.old_mail
        if state.examples.is_blank(number) and not (old_mail and old_mail.stays_blank(key, message)):
            return True
        # Sent mail whose subject was erased gets it back when it turns up in another folder.
        return batch.folder.role is not Role.SENT and message.subject == ERASED_SUBJECT

    def _found_again(self, folder: KnownFolder, copy: Copy, number: int) -> None:
        self._state.copies.identify(copy, number)
        if folder.role is Role.INBOX:
            # It may have been away and put back, so it is no longer ours to move.
            self._state.messages.update(number, inboxed=True, arrived=None)

    def _put(
        self,
        batch: FetchBatch,
        fetched: Fetched,
        its_fingerprint: bytes,
        *,
        headers_only: bool = False,
        known: int = 0,
    ) -> _Parsed:
        """Stores a new message, or the `known` one afresh."""
        state, folder = self._state, batch.folder
        # A failure is named by `status`.
        message, message_id = parse_unguarded(fetched.raw, fetched.size, headers_only=headers_only)
        sender = message.sender or Address("", "")
        in_inbox, now = folder.role is Role.INBOX, time.time()
        just_delivered = batch.is_new_mail and not fetched.flags & Flag.SEEN and fetched.received > now - DAY
        row = MessageRow(
            fingerprint=its_fingerprint,
            server_id=fetched.server_id,
            message_id=message_id and message_id[:_HEADER_LIMIT],
            sender_name=sender.name[:_HEADER_LIMIT],
            sender_address=sender.address[:_HEADER_LIMIT],
            mailing_list=mailing_list(message).id,
            receivers="\n".join(receivers_of(message)),
            subject=message.subject[:_HEADER_LIMIT],
            date=message.date.isoformat() if message.date else timestamp(min(max(fetched.received, 0), now)),
            time=plausible_time(message, fetched.received),
            received=min(fetched.received, now),
            inboxed=in_inbox,
            direct=just_delivered and not in_inbox and not folder.is_new,
            arrived=now if in_inbox and batch.is_new_mail else None,
        )
        if known:
            state.messages.replace_headers(known, row)
            self.refetched += 1
        number = known or state.messages.add(state.account, row)
        if is_placeholder(fetched.raw):
            state.messages.hold(number, Hold.PLACEHOLDER)
        if in_inbox and (batch.is_new_mail or known):  # other mail never moves by itself
            state.messages.update(number, time_sensitive=is_time_sensitive(message))
        if in_inbox and not known:
            self._provenance.note_inbox_mail(number, fetched, message, is_arrival=batch.is_new_mail)
        state.threads.put(number, message)
        record_origin(state, number, message)
        return _Parsed(message, number, row.time)

    def _put_examples(self, parsed: Sequence[_Parsed], batch: FetchBatch) -> None:
        for example in self._extractor().examples(parsed, batch.skipped_filters) if parsed else ():
            self._state.examples.put(example.key, example.pack(), self._version())
