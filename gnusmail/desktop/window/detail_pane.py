"""Beside the list: the selected mail, how it begins, its folders, and the reasons for them."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QScrollArea

from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count, percent
from gnusmail.core.hold import held_notice
from gnusmail.desktop.snapshot import message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.excerpt_box import FETCH_DELAY_MS, ExcerptBox
from gnusmail.desktop.window.widgets import STRETCH, ActionCard, Clickable, column, key_cap, label, panel, row
from gnusmail.desktop.wording import bidi_isolate, subject, truncate
from gnusmail.views.excerpts import Excerpt
from gnusmail.views.suggestion_wording import doubt, offered
from gnusmail.views.suggestions import Explanation, SuggestionView

_REASONS = 4
_PLACES = ("first", "second", "third")


class _Card(Clickable):
    def __init__(self, place: int, act: Callable[[], object]) -> None:
        super().__init__("card", act)
        self._name, self._chance = label(style="strong", wraps=True), label(style="muted")
        self._meter = QProgressBar(textVisible=False)
        self._reasons = [label(style="muted", wraps=True) for _ in range(_REASONS)]
        head = row(key_cap(str(place + 1)), self._name, self._chance, gap=10)
        head.setStretch(1, 1)
        self.setLayout(column(head, self._meter, column(*self._reasons, gap=4), gap=9, margins=(12, 11)))

    def offer(self, name: str, probability: float | None) -> None:
        self._name.setText(truncate(name))
        self._chance.setText("" if probability is None else percent(probability))
        self._meter.setValue(round(100 * (probability or 0)))
        self._meter.setHidden(probability is None)
        self.show()

    def give_reasons(self, reasons: Sequence[str]) -> None:
        for line, reason in zip_longest(self._reasons, reasons[:_REASONS]):
            line.setText(truncate(reason[0].upper() + reason[1:], 140) if reason else "")
            line.setVisible(bool(reason))


class DetailPane(QScrollArea):
    """Shows the selected mail, a card for each suggested folder, and the explanation."""

    def __init__(
        self,
        view_model: ViewModel,
        file: Callable[[int], object],
        find: Callable[[], object],
        find_for_sender: Callable[[], object],
        leave: Callable[[], object],
    ) -> None:
        super().__init__(widgetResizable=True)
        self._view_model = view_model
        self._messages: Sequence[SuggestionView] = []
        self._heading, self._byline = label(style="heading", wraps=True), label(style="muted", wraps=True)
        self._held = label(style="held", wraps=True)
        self._excerpt, self._doubt = ExcerptBox(), label(style="muted", wraps=True)
        self._has_excerpt = False
        self._cards = [_Card(place, partial(file, place)) for place in range(len(_PLACES))]
        self._timer = QTimer(self, singleShot=True, interval=FETCH_DELAY_MS)
        self._timer.timeout.connect(self._fetch)
        others = column(
            ActionCard("A–Z", "Another folder…", find),
            ActionCard("Ctrl+R", "Always file this sender in…", find_for_sender),
            ActionCard("0", "Leave in the inbox", leave),
        )
        head = column(self._heading, self._byline, self._held, gap=5)
        about = column(head, self._excerpt, self._doubt, gap=10, margins=(2, 6))
        self.setWidget(panel("inside", column(about, *self._cards, others, STRETCH, gap=8, margins=(18, 12))))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def present(self, messages: Sequence[SuggestionView]) -> None:
        if messages == self._messages:
            return
        keeps_reasons = list(map(_outline, messages[:2])) == list(map(_outline, self._messages[:2]))
        if list(map(message_ref, messages[:2])) != list(map(message_ref, self._messages[:2])):
            self._has_excerpt = False
            self._excerpt.present(None)
        self._messages = messages
        self._excerpt.setVisible(len(messages) == 1)
        self._doubt.setText(truncate(doubt(messages[0])) if len(messages) == 1 else "")
        self._doubt.setVisible(bool(self._doubt.text()))
        self._held.setText(_holds(messages))
        self._held.setVisible(bool(self._held.text()))
        if len(messages) == 1:
            self._present_one(messages[0], keeps_reasons=keeps_reasons)
        else:
            self._present_several(messages)

    def _present_one(self, message: SuggestionView, *, keeps_reasons: bool) -> None:
        self._heading.setText(subject(message))
        self._byline.setText(truncate(message["from"]))
        for card, choice in zip(self._cards, offered(message), strict=False):
            card.offer(choice["name"], choice["probability"])
            if not keeps_reasons:
                card.give_reasons(["…"] if card is self._cards[0] else [])
        for card in self._cards[len(offered(message)) :]:
            card.hide()
        self._timer.start()

    def _present_several(self, messages: Sequence[SuggestionView]) -> None:
        self._heading.setText(f"{len(messages):,} messages selected" if messages else "Nothing is selected")
        self._byline.setText("Each goes to its own suggestion, or all to a folder that you type.")
        for place, card in enumerate(self._cards):
            tally = Counter(each["folders"][place]["name"] for each in messages if offered(each)[place:])
            card.offer(next(iter(tally)) if len(tally) == 1 else f"Each to its {_PLACES[place]} folder", None)
            lines = [f"{number:,} to {bidi_isolate(name)}" for name, number in tally.most_common(3)]
            card.give_reasons(
                [*lines, f"and to {count(len(tally) - 3, 'other folder')}"] if len(tally) > 3 else lines
            )
            card.setVisible(bool(tally))

    def _fetch(self) -> None:
        if len(self._messages) != 1:
            return
        (message,) = self._messages
        if not self._has_excerpt:
            self._view_model.excerpt(message_ref(message), partial(self._give_excerpt, message))
        if offered(message):
            self._view_model.explain(message, partial(self._give_reasons, message))

    def _give_excerpt(self, message: SuggestionView, answer: Excerpt | GnusmailError | None) -> None:
        if answer is not None and list(map(message_ref, self._messages[:2])) == [message_ref(message)]:
            self._has_excerpt = not isinstance(answer, GnusmailError)
            self._excerpt.present(answer)

    def _give_reasons(self, message: SuggestionView, answer: Explanation | GnusmailError | None) -> None:
        if answer is None or self._messages != [message]:
            return
        if isinstance(answer, GnusmailError):
            self._cards[0].give_reasons([f"The reasons cannot be shown. {answer.cause}"])
            return
        reasons = {folder["name"]: folder["reasons"] for folder in answer["folders"]}
        for card, choice in zip(self._cards, offered(message), strict=False):
            card.give_reasons(reasons.get(choice["name"], [])[: _REASONS if card is self._cards[0] else 1])


def _holds(messages: Sequence[SuggestionView]) -> str:
    reasons = [each["held"] for each in messages if each["held"]]
    if reasons and len(messages) > 1:
        return f"Held: {len(reasons):,} of these. {' '.join(dict.fromkeys(reasons))}"
    return held_notice(reasons[0]) if reasons else ""


def _outline(message: SuggestionView) -> tuple[object, ...]:
    return message["id"], *(choice["name"] for choice in offered(message))
