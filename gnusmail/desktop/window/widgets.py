"""Small widgets and layouts that the views share."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QMouseEvent, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QLabel,
    QLayout,
    QMessageBox,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from gnusmail.desktop.icons import StatusIcon, icon

STRETCH: None = None
_MANY = 25
SHORTCUT_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_NATIVE = QKeySequence.SequenceFormat.NativeText


def label(text: str = "", style: str = "", *, wraps: bool = False) -> QLabel:
    """A label of plain text. Qt's own would take a subject with tags in it for HTML."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    made.setObjectName(style)
    made.setAlignment(
        Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute | Qt.AlignmentFlag.AlignVCenter
    )
    if wraps:
        made.setMinimumWidth(1)  # one very long word must not widen the window
    return made


def key_cap(keys: str) -> QLabel:
    cap = label(keys.replace("Ctrl+", QKeySequence("Ctrl+A").toString(_NATIVE)[:-1]), "key")
    cap.setAlignment(Qt.AlignmentFlag.AlignCenter)
    cap.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return cap


def button(text: str, act: Callable[[], object]) -> QPushButton:
    made = QPushButton(text)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the list
    made.setCursor(Qt.CursorShape.PointingHandCursor)
    made.clicked.connect(lambda: act())
    return made


def shortcut(owner: QWidget, keys: str, act: Callable[[], object]) -> None:
    """Binds keys while their owner is visible. Holding them down does not repeat the action."""
    made = QShortcut(QKeySequence(keys), owner)
    made.setAutoRepeat(False)
    made.activated.connect(act)


def typed_text(event: QKeyEvent) -> str:
    """The character that a key stands for, or nothing for a shortcut, a space or a control key."""
    typed = event.text().strip()
    return "" if event.modifiers() & SHORTCUT_MODIFIERS or not typed.isprintable() else typed


def row(*parts: QWidget | QLayout | None, gap: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, gap, margins)


def column(*parts: QWidget | QLayout | None, gap: int = 0, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, gap, margins)


def panel(style: str, layout: QLayout) -> QFrame:
    made = QFrame()
    made.setObjectName(style)
    made.setLayout(layout)
    return made


def confirm_bulk(parent: QWidget, verb: str, messages: int) -> bool:
    """Asks before one key acts on very many messages."""
    if messages <= _MANY:
        return True
    buttons = QMessageBox.StandardButton
    return QMessageBox.question(parent, "gnusmail", f"{verb} {messages:,} messages?") == buttons.Yes


class Clickable(QFrame):
    """A frame that acts as a button."""

    def __init__(self, style: str, act: Callable[[], object]) -> None:
        super().__init__()
        self._act = act
        self.setObjectName(style)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._is_pressed = False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_pressed = event.button() == Qt.MouseButton.LeftButton

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignores a second click, which would act on the next message unseen."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        was_pressed, self._is_pressed = self._is_pressed, False
        if was_pressed and self.rect().contains(event.position().toPoint()):
            self._act()


class ActionCard(Clickable):
    """An action in words, with its key."""

    def __init__(self, keys: str, text: str, act: Callable[[], object], *, is_main: bool = False) -> None:
        super().__init__("main-card" if is_main else "quiet-card", act)
        self.words = label(text, "strong" if is_main else "", wraps=True)
        layout = row(self.words, key_cap(keys), margins=(12, 10 if is_main else 6))
        layout.setStretch(0, 1)
        self.setLayout(layout)


class EmptyState(QWidget):
    """Stands in for a list that has nothing in it, and says why."""

    def __init__(self) -> None:
        super().__init__()
        self._picture, self._heading, self._detail = (
            label(),
            label(style="heading"),
            label(style="muted", wraps=True),
        )
        self._act: Callable[[], object] = lambda: None
        self._button = button("", lambda: self._act())
        self._button.setObjectName("offer")
        self._button.hide()
        for each in (self._picture, self._heading, self._detail):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(
            column(
                STRETCH,
                self._picture,
                self._heading,
                self._detail,
                row(STRETCH, self._button, STRETCH, margins=(0, 8)),
                STRETCH,
                gap=10,
                margins=(10 * self.fontMetrics().height(), 0),
            )
        )

    def set_content(self, status_icon: StatusIcon, heading: str, detail: str) -> None:
        self._picture.setPixmap(icon(status_icon).pixmap(56))
        self._heading.setText(heading)
        self._detail.setText(detail)

    def offer(self, text: str, act: Callable[[], object]) -> None:
        """Shows a button, or none if it has no text."""
        self._act = act
        self._button.setText(text)
        self._button.setVisible(bool(text))


def _box(
    direction: QBoxLayout.Direction,
    parts: tuple[QWidget | QLayout | None, ...],
    gap: int,
    margins: tuple[int, int],
) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(gap)
    box.setContentsMargins(*margins, *margins)
    for part in parts:
        if part is None:
            box.addStretch()
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box
