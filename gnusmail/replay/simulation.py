"""Automatic filing over an archive: the service's own policy, and a simulated user."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from random import Random
from typing import NamedTuple

from gnusmail.core.dates import DAY
from gnusmail.core.errors import GnusmailError
from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Label, Learner, Prediction
from gnusmail.core.message_state import MessageState, TimelineEntry
from gnusmail.core.outcome import Outcome
from gnusmail.engine.model.backtest import backtest
from gnusmail.engine.model.prequential import Delay, predict_all
from gnusmail.engine.policy.attention import RECENT, Timeline
from gnusmail.engine.policy.calibration import expected_filing
from gnusmail.engine.policy.lifecycle import Disposition, LifeEvent, Locations, decide, mark
from gnusmail.engine.policy.track_record import Silence, TrackRecord, is_backtest_outgrown


class Habit(NamedTuple):
    """How a simulated user treats yesterday's mail. They read all of it, and leave right moves alone."""

    files: float  # the share of fileable mail, of what was not moved, that they file by hand
    corrects: float  # the share of wrong moves

    def reaction(self, key: int, label: Label, moved_to: Label | None) -> Label | None:
        """Where the user puts a message (UNFILED is the inbox), or None if they leave it.

        It depends on nothing but the message, so the same user can be set before the real service.
        """
        if label == (UNFILED if moved_to is None else moved_to):
            return None
        return label if Random(key).random() < (self.files if moved_to is None else self.corrects) else None


HABITS = {
    "diligent": Habit(1, 1),
    "relaxed": Habit(0.3, 0.5),
    "hands-off": Habit(0, 0.5),
    "absent": Habit(0, 0),
}


class _Tracked:
    """One message of the simulated mailbox."""

    def __init__(self, example: Example, label: Label, prediction: Prediction | None = None) -> None:
        self.example, self.label, self.prediction = example, label, prediction
        self.disposition, self.locations = Disposition(), Locations(in_inbox=True)
        sender = example.terms_of("sender").tobytes().hex()
        self.entry = TimelineEntry(
            example.key, example.time, sender, MessageState.WAITING, None, example.time
        )

    def put_in(self, label: Label) -> None:
        self.locations = (
            Locations(in_inbox=True) if label == UNFILED else Locations(folders=frozenset({label}))
        )

    def decide(self, event: LifeEvent, now: float | None) -> None:
        self.disposition = decide(self.disposition, self.locations, self.entry.moved_to, event, now)
        self.entry = self.entry._replace(state=self.disposition.state, decided_at=self.disposition.decided_at)


class Simulation:
    """One mailbox under `auto on --when arrival`.

    `on_label` hears each message's true label, in order, before any lesson that needs it.
    """

    def __init__(
        self,
        learner: Learner,
        precision: float,
        habit: Habit,
        shelved: Collection[Label] = (),
        on_label: Callable[[Label], None] = lambda label: None,
    ) -> None:
        self._learner = learner
        self._precision = precision
        self._habit = habit
        self._shelved = shelved
        self._on_label = on_label
        self._record = TrackRecord()
        self._recent: deque[_Tracked] = deque(maxlen=RECENT)
        self._usual_share: float | None = None
        self._learned = self._backtested = 0  # the folders' lessons: now, and when that share was measured
        self._thoroughness = 1.0
        self._attended_at: float | None = None
        self._unreviewed_risk = 0.0

    def learn_history(self, history: Sequence[tuple[Example, Label]]) -> None:
        """What the first sync does with mail that lies where its owner put it."""
        mail = {example.key: _Tracked(example, label) for example, label in history}
        for message in mail.values():
            message.put_in(message.label)
            message.decide(LifeEvent.LOOK, None)
        timeline = Timeline([message.entry for message in mail.values()])
        for number, event, _ in timeline.review_afresh():
            mail[number].decide(event, None)
        self._usual_share = timeline.known_share
        self._recent.extend(mail.values())
        lessons = [(each.example, label) for each in mail.values() for label in each.disposition.lessons]
        self._learned = self._backtested = sum(label != UNFILED for _, label in lessons)
        for _, label in history:
            self._on_label(label)
        for example, _, prediction in backtest(self._learner, lessons, mail.keys()):
            if prediction and (outcome := mark(mail[example.key].disposition, prediction, 1, example.time)):
                self._record.add(outcome)

    def run(
        self, lessons: Iterable[tuple[Example, Label]], delay: Delay = "day"
    ) -> Iterator[tuple[Outcome, Label | None]]:
        """Gives each message's calibrated prediction and true label, and where it was moved."""
        unseen: list[_Tracked] = []
        for arrivals in _periods(lessons, delay):
            if unseen:
                self._let_user_act(unseen, (unseen[-1].example.time // DAY + 1) * DAY)
            predictions = predict_all(self._learner, [example for example, _ in arrivals])
            for (example, label), own in zip(arrivals, predictions, strict=True):
                message, prediction = self._arrive(example, label, own)
                unseen.append(message)
                yield Outcome(example.time, prediction, label), message.entry.moved_to
            if delay != "day":
                self._let_user_act(unseen, unseen[-1].example.time)

    def _arrive(self, example: Example, label: Label, own: Prediction) -> tuple[_Tracked, Prediction]:
        now = example.time
        self._attended_at = self._attended_at or now
        message, prediction = _Tracked(example, label, own), self._record.calibration.apply(own)
        silence = Silence(now - self._attended_at, self._unreviewed_risk)
        destination = self._record.destination(prediction, self._precision, now, silence)
        message.entry = message.entry._replace(expected=expected_filing(prediction))
        if destination is not None and destination not in self._shelved:
            self._unreviewed_risk += 1 - prediction.chance
            message.entry = message.entry._replace(moved_to=destination)
            message.put_in(destination)
            message.decide(LifeEvent.LOOK, now)
        self._recent.append(message)
        return message, prediction

    def _let_user_act(self, unseen: list[_Tracked], now: float) -> None:
        has_acted = False
        for message in unseen:
            self._on_label(message.label)
            chosen = self._habit.reaction(message.example.key, message.label, message.entry.moved_to)
            if chosen is not None:
                has_acted = True
                message.put_in(chosen)
                self._teach(message, LifeEvent.LOOK, self._thoroughness, now)
        unseen.clear()
        if has_acted:
            self._attended_at, self._unreviewed_risk = now, 0.0
            self._review(now)

    def _review(self, now: float) -> None:
        recent = {message.example.key: message for message in self._recent}
        timeline = Timeline.recent([message.entry for message in self._recent], self._usual_share)
        inferences = timeline.review(
            lambda folder: self._record.suspended_until(folder, self._precision) > now
        )
        for number, event, thoroughness in inferences:
            self._teach(recent[number], event, thoroughness, now)
        self._thoroughness = timeline.thoroughness
        if is_backtest_outgrown(self._backtested, self._learned):
            self._review_afresh(recent, now)

    def _review_afresh(self, mail: dict[int, _Tracked], now: float) -> None:
        """As the service does before it repeats a small backtest. Here the track record stays as it is."""
        timeline = Timeline([message.entry for message in mail.values()])
        for number, event, thoroughness in timeline.review_afresh():
            self._teach(mail[number], event, thoroughness, now)
        self._usual_share, self._backtested = timeline.known_share, self._learned

    def _teach(self, message: _Tracked, event: LifeEvent, thoroughness: float, now: float) -> None:
        """The user acts on a message once, so only a passing over is ever taken back."""
        for label in message.disposition.lessons:
            with suppress(GnusmailError):  # the comparison learners cannot
                self._learner.unlearn(message.example, label)
        message.decide(event, now)
        for label in message.disposition.lessons:
            self._learner.learn(message.example, label)
            self._learned += label != UNFILED
        if message.prediction and (
            outcome := mark(message.disposition, message.prediction, thoroughness, now)
        ):
            self._record.add(outcome)


def _periods(lessons: Iterable[tuple[Example, Label]], delay: Delay) -> Iterator[list[tuple[Example, Label]]]:
    """The mail that arrives between one of the user's visits and the next."""
    if delay == "day":
        return (list(day) for _, day in groupby(lessons, lambda lesson: lesson[0].time // DAY))
    rest = iter(lessons)
    return iter(lambda: list(islice(rest, max(delay, 1))), [])
