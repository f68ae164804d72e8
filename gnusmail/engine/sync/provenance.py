"""Tells mail that was delivered to the inbox from mail that came there in another way.

Only the first may move by itself. The evidence gathers while a poll is recorded, and is weighed at its end.
"""

import os
from dataclasses import asdict, dataclass, field

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.core.hold import Hold
from gnusmail.core.mailbox import (
    INBOX,
    Changes,
    Fetched,
    FolderSurvey,
    Mailbox,
    Role,
    Trait,
    delivery_signature,
)
from gnusmail.core.message import Message
from gnusmail.engine.sync.passages import Passages, out_of_order
from gnusmail.mail.parsing import fingerprint
from gnusmail.storage.auto_file import active_policies
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_UNFETCHED_ROLES = (Role.JUNK, Role.TRASH, Role.ARCHIVE, Role.DRAFTS, Role.EXCLUDED)
_DRAFT_HEADERS = {  # Thunderbird's, Outlook's and Apple Mail's, and what each holds in a draft
    "X-Mozilla-Draft-Info": "draft",
    "X-Unsent": "1",
    "X-Uniform-Type-Identifier": "draft",
}
_MARKER_FILE = "surveyed"  # no backup can restore its status change time
_DELIVERY_SLACK = 600  # a server may show a message this long after its received time


@dataclass
class _ArrivalEvidence(Passages):
    """What the polls since the last conclusion have shown."""

    first_arrival: int | None = None  # a message number
    unbroken: int | None = None  # as in `FolderSurvey`, for the inbox, if the state has been restored
    is_watching: bool = False  # so that mail is seen as soon as it is in the inbox
    is_other_inbox: bool = False
    rekeyed: list[tuple[int, float]] = field(default_factory=list)  # waiting mail, and when each arrived
    is_resync: bool = False


class Provenance:
    """Holds drafts and mail that was moved into the inbox, and keeps re-synced mail waiting."""

    def __init__(self, state: State, mailbox: Mailbox, account: Account) -> None:
        self._state = state
        self._mailbox = mailbox
        self._account = account
        self._has_concluded = False

    def check_mailbox(self) -> None:
        """Forgets every key if the account now points at another mailbox. Call within a transaction."""
        state, address = self._state, _address(self._account)
        if state.metadata.get("mailbox", address) != address:
            for move in state.journal.open():
                state.journal.abandon(move.number)
            for label in state.folders.all():
                state.copies.clear(label)
                state.folders.update(label, stamp=None)
            state.surveys.clear()
            state.metadata.set("other mailbox", True)
        state.metadata.set("mailbox", address)

    def survey(self, changed: set[int]) -> None:
        """Surveys the folders that are not read, and these topics. Only automatic filing needs that."""
        state, cursors = self._state, self._state.surveys.cursors()
        if not active_policies(state):
            if cursors:
                with state.db:
                    state.surveys.clear()
            return
        present = state.folders.present()
        unfetched = {folder.name: folder for folder in present if folder.role in _UNFETCHED_ROLES}
        due = unfetched | {
            folder.name: folder
            for folder in present
            if folder.offered and (folder.label in changed or folder.label not in cursors)
        }
        try:
            surveys = self._mailbox.survey(
                {name: cursors.get(each.label) for name, each in due.items()}, unfetched
            )
        except GnusmailError:
            self._mailbox.folders()  # fails too if the fault is the whole mailbox's
            return
        new_surveys = {
            due[name]: each for name, each in surveys.items() if each.cursor != cursors.get(due[name].label)
        }
        if new_surveys:
            self._record(new_surveys)

    def note_listing(self, folder: KnownFolder, changes: Changes) -> None:
        """Call before a folder's new listing is recorded, within that transaction."""
        state, is_inbox = self._state, folder.role is Role.INBOX
        if changes.renumbered:
            state.journal.forget_keys(folder.label)
        evidence = self._evidence()
        if is_inbox and state.metadata.get("other mailbox"):
            evidence.is_other_inbox = True
            state.metadata.set("other mailbox", None)
        elif (is_inbox or evidence.rekeyed) and self._has_all_new_keys(folder, changes):
            if is_inbox:
                evidence.rekeyed = [(each.number, each.arrived or 0) for each in state.messages.arrivals()]
            # A user can take all mail out of the inbox and put it back, but hardly out of a folder too.
            evidence.is_resync |= changes.renumbered or not is_inbox
        self._keep(evidence)

    def note_inbox_mail(self, number: int, fetched: Fetched, message: Message, *, is_arrival: bool) -> None:
        """Call for each message that is first read in the inbox, within that transaction."""
        state = self._state
        state.messages.update(number, not_junk=Trait.NOT_JUNK in fetched.traits)
        if Trait.DRAFT in fetched.traits or _has_draft_header(message):
            state.messages.hold(number, Hold.DRAFT)
        if not is_arrival:
            return
        if Trait.MOVED_BEFORE in fetched.traits:
            state.messages.hold(number, Hold.PUT_BACK)
        elif self._was_surveyed(fetched):
            state.messages.hold(number, Hold.RESCUED)
        if not (evidence := self._evidence()).first_arrival:
            evidence.first_arrival = number
            self._keep(evidence)

    def conclude(self) -> None:
        """Weighs the evidence. Call when all changes are fetched, and before lessons are updated."""
        state, evidence = self._state, self._evidence()
        self._has_concluded = True
        if evidence == _ArrivalEvidence():
            return
        with state.db:
            first = evidence.first_arrival
            arrivals = list(map(state.messages.get, state.surveys.arrivals_from(first))) if first else []
            if evidence.is_other_inbox:  # it was all there before, like the inbox of a first sync
                for message in arrivals:
                    state.messages.update(message.number, arrived=None)
            elif first:
                self._hold_moved_in(arrivals, first, evidence)
            if evidence.is_resync and not (
                evidence.through_topics or evidence.through_junk or evidence.through_trash
            ):
                for number, arrived in evidence.rekeyed:
                    state.messages.update(number, arrived=arrived)
            state.metadata.set("provenance", None)

    def _hold_moved_in(self, arrivals: list[KnownMessage], first: int, evidence: _ArrivalEvidence) -> None:
        state, last_received = self._state, self._state.surveys.last_received_before(first)
        # Some mail programs give the keyword to all good mail, and then it tells nothing.
        if not state.surveys.is_not_junk_usual(first):
            for number in state.surveys.not_junk_from(first):
                state.messages.hold(number, Hold.NOT_JUNK)
        vanished = state.departures.count_new()
        moved = [*evidence.rescued(arrivals, last_received, vanished, is_watching=evidence.is_watching)]
        if evidence.unbroken is not None:
            known = sum(each.hold == Hold.PUT_BACK for each in arrivals)
            moved += evidence.put_back(arrivals, evidence.unbroken, known)
        if self._mailbox.has_labels:  # where archived mail is in no folder that could be surveyed
            moved += out_of_order(arrivals, last_received, _DELIVERY_SLACK)
        for message in moved:
            state.messages.hold(message.number, Hold.MOVED_IN)

    def _record(self, new_surveys: dict[KnownFolder, FolderSurvey]) -> None:
        state, evidence, marker = self._state, self._evidence(), self._state.directory / _MARKER_FILE
        for folder, survey in new_surveys.items():
            evidence.add(folder.role, survey)
        evidence.is_watching = self._has_concluded
        surveyed_at = state.metadata.get("surveyed at")
        is_restored = not marker.exists() or marker.stat().st_ctime_ns != surveyed_at
        if is_restored and evidence.through_topics:
            inbox = self._mailbox.survey({INBOX: None}, [INBOX]).get(INBOX)
            evidence.unbroken = inbox.unbroken if inbox else 0
        with state.db:
            state.surveys.advance({folder.label: survey.cursor for folder, survey in new_surveys.items()})
            state.surveys.add_signatures(
                signature for survey in new_surveys.values() for signature in survey.signatures
            )
            self._keep(evidence)
            marker.touch(0o600)
            state.metadata.set("surveyed at", marker.stat().st_ctime_ns)

    def _was_surveyed(self, fetched: Fetched) -> bool:
        """Exchange only estimates sizes. The time alone tells too, once other mail of that second is in."""
        has_signature = self._state.surveys.has_signature
        return (
            has_signature(fingerprint(fetched.raw))
            or has_signature(delivery_signature(fetched.received, fetched.size))
            or has_signature(delivery_signature(fetched.received), older_than=_DELIVERY_SLACK)
        )

    def _has_all_new_keys(self, folder: KnownFolder, changes: Changes) -> bool:
        if changes.renumbered:
            return True
        known = self._state.copies.flags_in(folder.label).keys()
        return 0 < len(known) <= len(changes.keys) and known.isdisjoint(changes.keys)

    def _evidence(self) -> _ArrivalEvidence:
        return _ArrivalEvidence(**self._state.metadata.get("provenance", {}))

    def _keep(self, evidence: _ArrivalEvidence) -> None:
        self._state.metadata.set("provenance", None if evidence == _ArrivalEvidence() else asdict(evidence))


def _has_draft_header(message: Message) -> bool:
    return any(mark in message.header(name) for name, mark in _DRAFT_HEADERS.items())


def _address(account: Account) -> str:
    """Names the account's mailbox, the same however its path or host is spelled."""
    if account.maildir:
        return os.path.realpath(os.path.expanduser(account.maildir))  # noqa: PTH111 - Path's raises on "~name"
    host = (account.imap or "").lower().removesuffix(":993").removesuffix(":143")
    return f"{account.user} at {host}"
