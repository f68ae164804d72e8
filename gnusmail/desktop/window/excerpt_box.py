"""Shows the start of the selected message."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPlainTextEdit

from gnusmail.core.errors import GnusmailError
from gnusmail.desktop.window.widgets import column, label
from gnusmail.desktop.wording import truncate
from gnusmail.views.excerpts import Excerpt, facts

FETCH_DELAY_MS = 120  # an excerpt costs a download, so none is made while the user scrolls past


class ExcerptBox(QFrame):
    """A message's receivers, attachments and first lines, as plain text.

    Its height is fixed, so that no button moves under the pointer when the text arrives.
    """

    def __init__(self, lines: int = 10) -> None:
        super().__init__()
        self.setObjectName("excerpt")
        self._facts = label(style="hint", wraps=True)
        self._text = QPlainTextEdit(readOnly=True)
        self._text.setAccessibleName("The message")
        self._text.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._text.document().setDocumentMargin(0)
        self.setLayout(column(self._facts, self._text, gap=6, margins=(0, 9)))
        self.setFixedHeight(lines * self.fontMetrics().lineSpacing())

    def present(self, excerpt: Excerpt | GnusmailError | None) -> None:
        """None stands for one that is still on its way."""
        about: list[str] = []
        lines: list[str] = []
        if excerpt is None:
            instead = "…"
        elif isinstance(excerpt, GnusmailError):
            instead = f"The message cannot be shown. {truncate(excerpt.cause)}"
        else:
            about, lines, instead = facts(excerpt), excerpt["lines"], "It has no text."
        self._facts.setText("\n".join(truncate(line, 140) for line in about))
        self._facts.setVisible(bool(about))
        self._text.setPlaceholderText(instead)
        self._text.setPlainText("\n".join(lines))
