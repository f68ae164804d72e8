"""One pile as the user looks through it: its senders, their messages, and what is taken out."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gnusmail.core.sender_names import short_sender
from gnusmail.views.pile_wording import pile_actions, pile_advice
from gnusmail.views.piles import OLD_AFTER, PileMember, PileView


class PileRow(NamedTuple):
    """A sender, or one message. `message` is the one to show: for a sender, the newest."""

    name: str  # the sender's address or the message's id, as `without` and `only` take them
    sender: str
    message: PileMember
    size: int
    is_nested: bool  # it is a message below its sender
    is_open: bool
    is_out: bool

    @property
    def subject(self) -> str:
        return self.message["subject"] or "(no subject)"

    @property
    def detail(self) -> str:
        """The subject or, above the messages that are listed with theirs, the address."""
        if not self.is_open:
            return self.subject
        return "" if self.sender == self.message["address"] else self.message["address"]

    @property
    def description(self) -> str:
        is_sender = self.name != self.message["id"]
        return f"the mail from {self.sender}" if is_sender else f"“{self.subject}”"


class PileSelection:
    """A pile's members by sender, the most frequent first. `out` holds the names of the rows taken out."""

    def __init__(
        self, pile: PileView, members: Sequence[PileMember], out: Iterable[str], *, is_sequel: bool
    ) -> None:
        self.pile = pile
        self.advice = pile_advice(pile, is_sequel=is_sequel)
        self.is_in_doubt = pile["is_doubtful"] or is_sequel
        by_sender: dict[str, list[PileMember]] = {}
        for each in sorted(members, key=lambda each: -each["received"]):
            by_sender.setdefault(each["address"] or each["id"], []).append(each)
        self._senders = dict(sorted(by_sender.items(), key=lambda item: -len(item[1])))
        self.out = set(out) & {*self._senders, *(each["id"] for each in members)}
        self._open = set(self._senders) if self.is_in_doubt or len(self._senders) == 1 else set()

    def rows(self) -> list[PileRow]:
        rows = []
        for sender, messages in self._senders.items():
            is_open = sender in self._open and len(messages) > 1
            is_out = all(map(self._is_out, messages))
            shown = _sender_name(messages)
            rows.append(PileRow(sender, shown, messages[0], len(messages), False, is_open, is_out))
            if is_open:
                rows += (
                    PileRow(each["id"], shown, each, 1, True, False, self._is_out(each)) for each in messages
                )
        return rows

    def chosen(self) -> list[PileMember]:
        return [each for messages in self._senders.values() for each in messages if not self._is_out(each)]

    def actions(self) -> dict[str, str]:
        chosen, limit = self.chosen(), time.time() - OLD_AFTER
        old = sum(each["is_read"] and each["received"] < limit for each in chosen)
        return pile_actions(self.pile, len(chosen), old)

    def toggle(self, row: PileRow) -> None:
        """Takes the row out of the pile, or puts it back."""
        sender = _sender_of(row)
        siblings = {each["id"] for each in self._senders[sender]}
        if not row.is_out:
            self.out.add(row.name)
        elif not row.is_nested:
            self.out -= {sender, *siblings}
        elif sender in self.out:
            self.out = (self.out | siblings) - {sender, row.name}
        else:
            self.out.discard(row.name)

    def scope(self, row: PileRow | None = None) -> tuple[set[str], list[str]]:
        """The `without` and `only` for filing the pile, or one row of it even if that was taken out."""
        return (self.out - {row.name, _sender_of(row)}, [row.name]) if row else (set(self.out), [])

    def set_open(self, row: PileRow, is_open: bool) -> str:
        """Shows or hides the messages of the row's sender. Gives the name of the row to stand on."""
        (self._open.add if is_open else self._open.discard)(_sender_of(row))
        return row.name if is_open else _sender_of(row)

    def _is_out(self, message: PileMember) -> bool:
        return message["id"] in self.out or message["address"] in self.out


def _sender_name(messages: Sequence[PileMember]) -> str:
    """The address, if it goes by many names, as a list that rewrites its senders does."""
    first, *others = {short_sender(each["from"]) for each in messages}
    return (messages[0]["address"] if others else first) or "(no sender)"


def _sender_of(row: PileRow) -> str:
    return row.message["address"] or row.message["id"]
