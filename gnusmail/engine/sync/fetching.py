"""Fetches the copies that scanning found, and tells which message each one is."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby, islice

from gnusmail.core.dates import DAY
from gnusmail.core.errors import BusyError, GnusmailError, RefusedError
from gnusmail.core.fields import Field
from gnusmail.core.hold import Hold
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Fetched, Flag, Mailbox, Role
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Address, Message
from gnusmail.engine.digest.recognition import recognise_digest
from gnusmail.engine.failures import is_item_failure, record_failure, savepoint
from gnusmail.engine.model.features import BATCH, FeatureExtractor
from gnusmail.engine.policy.lessons import forget_lessons
from gnusmail.engine.policy.screener import record_origin
from gnusmail.engine.sync.old_mail import old_before
from gnusmail.engine.sync.provenance import Provenance
from gnusmail.engine.sync.recognition import Recogniser
from gnusmail.mail.parsing import parse, parse_unguarded, sent_date
from gnusmail.mail.placeholders import is_placeholder
from gnusmail.mail.time_sensitive import is_time_sensitive
from gnusmail.sketches.frequencies import HORIZON
from gnusmail.storage.copies import Copy, UnfetchedCopy, Urgency
from gnusmail.storage.departures import ERASED_SUBJECT
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.messages import MessageRow
from gnusmail.storage.state import State
from gnusmail.views.history import timestamp

_FETCHED_AT_ONCE = 500
_STEP_SECONDS = 0.2  # after which no further folder is begun, since a command may be waiting
_HEADER_LIMIT = 1_000
_EARLIEST = 10 * 365 * DAY  # dates before 1980 come from unset clocks

log = logging.getLogger(__name__)


def plausible_time(message: Message, received: float) -> float:
    received = min(received, time.time())
    sent = message.date.timestamp() if message.date else 0
    return sent if _EARLIEST < sent < received + DAY else received


def invalidate_copies(state: State, folder: Label, keys: Iterable[str]) -> None:
    """Forgets these copies, so that the next poll fetches again those that are still there."""
    state.copies.remove(folder, keys)
    state.folders.update(folder, stamp=None)


@contextmanager
def _skipping_failure() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not (is_item_failure(error) or isinstance(error, BusyError)):
            raise
        log.info("Some mail could not be read again (%s), and keeps its features.", type(error).__name__)


class Fetcher:
    """Fetches unfetched copies in batches, and stores their messages and examples."""

    def __init__(
        self,
        state: State,
        mailbox: Mailbox,
        extractor: Callable[[], FeatureExtractor],
        provenance: Provenance,
        version: Callable[[], int],
    ) -> None:
        self._state = state
        self._mailbox = mailbox
        self._extractor = extractor
        self._provenance = provenance
        self._recogniser = Recogniser(state, mailbox)
        self._version = version
        self.refetched = 0  # how many known messages it has given a new example
        self._unextracted: list[tuple[Message, int, float]] = []
        self._old_before = 0.0  # worked out when the oldest mail is reached

    def fetch_next(self, urgency: Urgency) -> bool:
        """Reads one batch: from one folder, or from several small ones while that is quick."""
        unfetched = self._state.copies.unfetched(urgency, _FETCHED_AT_ONCE)
        if not unfetched:
            return False
        batches = [(label, list(copies)) for label, copies in groupby(unfetched, lambda copy: copy.folder)]
        if len(unfetched) == _FETCHED_AT_ONCE and len(batches) > 1:
            batches.pop()  # which may be cut short, so that its folder would be opened twice
        if urgency is Urgency.OLD_BACKFILL:
            del batches[1:]  # the next folder may have reached old mail
        deadline = time.monotonic() + _STEP_SECONDS
        interruption = None
        with self._state.db:
            for label, batch in batches:
                interruption = self._fetch_batch(self._state.folders.get(label), batch, urgency)
                if interruption or time.monotonic() > deadline:
                    break
        if interruption:
            raise interruption
        return True

    def _fetch_batch(
        self, folder: KnownFolder, batch: list[UnfetchedCopy], urgency: Urgency
    ) -> GnusmailError | None:
        # Keywords follow the newest mail, and would add a quarter to the first sync of a large mailbox.
        is_stale = urgency is Urgency.OLDEST or (
            urgency is Urgency.OLD_BACKFILL and self._state.messages.count() >= HORIZON
        )
        without: list[str] = [Field.OWN_WORDS] if is_stale else []
        wanted = [copy.key for copy in batch if not self._known_by_server_id(folder, copy)]
        return self._fetch(folder, wanted, urgency, without)

    def refetch(self, numbers: Iterable[int], *, bulk: bool) -> None:
        """Describes known messages afresh. It passes over those that cannot be read."""
        by_folder: defaultdict[Label, dict[str, int]] = defaultdict(dict)
        for number in numbers:
            for copy in self._state.copies.of(number)[-1:]:
                by_folder[copy.folder][copy.key] = number
        for label, by_key in by_folder.items():
            folder = self._state.folders.get(label)
            with self._state.db, _skipping_failure():
                for fetched in self._mailbox.fetch(folder.name, list(by_key), bulk=bulk):
                    with _skipping_failure(), savepoint(self._state.db):
                        self._take_again(folder, fetched, by_key[fetched.key])

    def _take_again(self, folder: KnownFolder, fetched: Fetched, number: int) -> None:
        if not self._recogniser.confirms(folder.label, fetched, number):
            invalidate_copies(self._state, folder.label, [fetched.key])
            known = self._state.messages.get(number)
            if not (known.sender_address or known.subject):  # a compressed file, once learned as it stood
                forget_lessons(self._state, known)
                self._state.messages.update(number, inboxed=False)
            return
        self._unextracted.clear()
        self._put(folder, fetched, self._state.messages.get(number).fingerprint, known=number)
        self._extract_features([])

    def _fetch(
        self, folder: KnownFolder, keys: list[str], urgency: Urgency, without: list[str]
    ) -> GnusmailError | None:
        """Gives the error that cut the download short, so that what came before it can be kept."""
        missing = dict.fromkeys(keys)
        failure: Exception = RefusedError("The mailbox did not give its text.", "")
        try:
            downloads = iter(self._mailbox.fetch(folder.name, keys, bulk=urgency >= Urgency.BACKFILL))
            while some := list(islice(downloads, BATCH)):
                self._store(folder, some, urgency, without)
                for fetched in some:
                    missing.pop(fetched.key, None)
        except BusyError as error:  # so none was given
            self._mailbox.folders()  # fails too if the fault is the whole mailbox's
            failure = error
        except GnusmailError as error:
            if not is_item_failure(error) or folder.role is Role.INBOX:
                return error
            failure = error
        except Exception as error:
            if not is_item_failure(error):
                raise
            if len(keys) > 1:  # asking for each alone finds the one that is at fault
                return next(
                    filter(None, (self._fetch(folder, [key], urgency, without) for key in missing)), None
                )
            failure = error
        for key in missing:  # if it has merely gone, the next poll will tell
            record_failure(
                self._state, folder, key, self._mailbox.why_unreadable(folder.name, key) or failure
            )
        return None

    def _store(self, folder: KnownFolder, some: list[Fetched], urgency: Urgency, without: list[str]) -> None:
        self._unextracted.clear()
        try:
            with savepoint(self._state.db):
                for fetched in some:
                    self._take(folder, fetched, urgency)
                self._extract_features(without)
        except Exception as error:
            if not is_item_failure(error):
                raise
            if len(some) == 1:
                record_failure(self._state, folder, some[0].key, error)
            else:
                for fetched in some:
                    self._store(folder, [fetched], urgency, without)

    def _known_by_server_id(self, folder: KnownFolder, copy: UnfetchedCopy) -> bool:
        number = copy.server_id and self._state.messages.recognise(copy.server_id)
        if not number or self._needs_describing(number, folder):
            return False
        self._found_again(folder, Copy(copy.folder, copy.key, copy.flags), number)
        return True

    def _take(self, folder: KnownFolder, fetched: Fetched, urgency: Urgency) -> None:
        copy = Copy(folder.label, fetched.key, fetched.flags)
        if recognise_digest(self._state, fetched):
            self._state.copies.identify(copy, None)
            return
        number, its_fingerprint = self._recogniser.recognise(folder.label, fetched)
        if number:
            self._found_again(folder, copy, number)
            if self._needs_describing(number, folder):
                self._put(folder, fetched, its_fingerprint, known=number)
            elif folder.offered and self._state.messages.get(number).waiting:
                # Its words may now become keywords, and an earlier process may have been the one to see them.
                self._extractor().example(parse(fetched.raw, fetched.size).message, number, 0)
        else:
            is_old = urgency is Urgency.OLDEST and self._is_old(fetched)
            number = self._put(
                folder, fetched, its_fingerprint, is_new_mail=urgency is Urgency.NEW, headers_only=is_old
            )
            self._state.copies.identify(copy, number)

    def _is_old(self, fetched: Fetched) -> bool:
        self._old_before = self._old_before or old_before(self._state)
        sent = sent_date(fetched.raw)
        return sent is not None and _EARLIEST < sent.timestamp() < self._old_before

    def _needs_describing(self, number: int, folder: KnownFolder) -> bool:
        """Sent mail whose subject was erased gets it back when it turns up in another folder."""
        if self._state.examples.is_outdated(number, self._version()):
            return True
        return folder.role is not Role.SENT and self._state.messages.get(number).subject == ERASED_SUBJECT

    def _found_again(self, folder: KnownFolder, copy: Copy, number: int) -> None:
        self._state.copies.identify(copy, number)
        if folder.role is Role.INBOX:
            # It may have been away and put back, so it is no longer ours to move.
            self._state.messages.update(number, inboxed=True, arrived=None)

    def _put(
        self,
        folder: KnownFolder,
        fetched: Fetched,
        its_fingerprint: bytes,
        *,
        is_new_mail: bool = False,
        headers_only: bool = False,
        known: int = 0,
    ) -> int:
        """Stores a new message, or the `known` one afresh, and gives its number."""
        # A failure is named by `status`.
        message, message_id = parse_unguarded(fetched.raw, fetched.size, headers_only=headers_only)
        sender = message.sender or Address("", "")
        in_inbox, now = folder.role is Role.INBOX, time.time()
        just_delivered = is_new_mail and not fetched.flags & Flag.SEEN and fetched.received > now - DAY
        row = MessageRow(
            fingerprint=its_fingerprint,
            server_id=fetched.server_id,
            message_id=message_id and message_id[:_HEADER_LIMIT],
            sender_name=sender.name[:_HEADER_LIMIT],
            sender_address=sender.address[:_HEADER_LIMIT],
            mailing_list=mailing_list(message).id,
            subject=message.subject[:_HEADER_LIMIT],
            date=message.date.isoformat() if message.date else timestamp(min(max(fetched.received, 0), now)),
            time=plausible_time(message, fetched.received),
            received=min(fetched.received, now),
            inboxed=in_inbox,
            direct=just_delivered and not in_inbox and not folder.is_new,
            arrived=now if in_inbox and is_new_mail else None,
        )
        if known:
            self._state.messages.replace_headers(known, row)
            self.refetched += 1
        number = known or self._state.messages.add(self._state.account, row)
        if is_placeholder(fetched.raw):
            self._state.messages.hold(number, Hold.PLACEHOLDER)
        if in_inbox and (is_new_mail or known):  # other mail never moves by itself
            self._state.messages.update(number, time_sensitive=is_time_sensitive(message))
        if in_inbox and not known:
            self._provenance.note_inbox_mail(number, fetched, message, is_arrival=is_new_mail)
        self._state.threads.put(number, message)
        self._unextracted.append((message, number, row.time))
        return number

    def _extract_features(self, without: list[str]) -> None:
        if self._unextracted:
            for message, number, _ in self._unextracted:
                record_origin(self._state, number, message)
            for example in self._extractor().examples(self._unextracted, without):
                self._state.examples.put(example.key, example.pack(), self._version())
            self._unextracted.clear()
