"""Tells which known message a mail program has piped, although it may have decoded it or left headers out."""

from collections.abc import Iterator
from datetime import datetime
from itertools import chain
from typing import NamedTuple, Self

from gnusmail.mail.digests import refuse_digest
from gnusmail.mail.parsing import fingerprint, parse, whole_digest
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_DATE_SLACK = 60  # seconds, since a date that was written out for display may lack them


class PipedMessage(NamedTuple):
    """What a piped message can be known by."""

    fingerprint: bytes
    digest: bytes
    message_id: str | None
    sender: str
    subject: str
    date: datetime | None

    @classmethod
    def read(cls, start: bytes, rest: Iterator[bytes]) -> Self:
        message, message_id = parse(start)
        sender = message.sender.address if message.sender else ""
        digest = whole_digest(chain([start], rest))
        refuse_digest(start)  # only now that the pipe has been read to its end
        return cls(fingerprint(start), digest, message_id, sender, message.subject, message.date)

    def exact_match(self, state: State) -> list[KnownMessage]:
        """The message with these very bytes, but for the headers that mail programs add."""
        own = self.digest if state.aliases.is_shared(self.fingerprint) else self.fingerprint
        number = state.messages.recognise(None, own) or state.aliases.message(own)
        return [state.messages.get(number)] if number else []

    def header_matches(self, state: State) -> list[KnownMessage]:
        """The messages whose headers agree best with those that were piped."""
        found = state.messages.with_message_id(self.message_id) if self.message_id else []
        # Some senders use one Message-ID for everything, so it needs a second header on its side.
        found = [each for each in found if self._has_subject(each) or self._has_date(each)]
        if not found and self.sender:
            found = [
                each
                for each in state.messages.from_sender(self.sender)
                if self._has_subject(each)
                and (not self.date or self._has_date(each))
                and not (self.message_id and each.message_id)
            ]
        best = max(map(self._likeness, found), default=None)
        return [each for each in found if self._likeness(each) == best]

    def _likeness(self, known: KnownMessage) -> tuple[bool, ...]:
        return (
            known.sender_address == self.sender,
            self._has_subject(known),
            self._has_date(known),
            self.date == datetime.fromisoformat(known.date),
        )

    def _has_subject(self, known: KnownMessage) -> bool:
        """Compares subjects without their spaces, which move when a header is folded again."""
        return "".join(known.subject.split()) == "".join(self.subject.split())

    def _has_date(self, known: KnownMessage) -> bool:
        if not self.date:
            return False
        return abs(self.date - datetime.fromisoformat(known.date)).total_seconds() < _DATE_SLACK
