"""What the window's views have in common."""

from collections.abc import Sequence
from typing import ClassVar, Generic, TypeVar

from PySide6.QtWidgets import QLayout, QStackedWidget

from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.window.rows import RowList
from gnusmail.desktop.window.widgets import EmptyState, panel

T = TypeVar("T")


class View(QStackedWidget, Generic[T]):
    """A list with what surrounds it, or else the reason why it is empty."""

    HINTS: ClassVar[Sequence[tuple[str, str]]]  # keys, and what they do

    def __init__(self, view_model: ViewModel, rows: RowList[T], layout: QLayout) -> None:
        super().__init__()
        self.rows = rows
        self._view_model = view_model
        self._empty = EmptyState()
        self.addWidget(panel("", layout))
        self.addWidget(self._empty)

    def follow_snapshot(self) -> None:
        raise NotImplementedError

    def undo(self) -> None:
        self._view_model.undo_last()

    def _list(self, items: Sequence[T]) -> None:
        self.rows.replace(items)
        self.setCurrentIndex(0 if items else 1)
        if self.focusProxy() is not (wanted := self.rows if items else self._empty):
            self.setFocusProxy(wanted)
            wanted.setFocus()

    def _account_of(self, name: str) -> str:
        """The account's name if there are several, and otherwise nothing."""
        return name if len(self._view_model.snapshot.accounts) > 1 else ""
