"""A list that paints only the rows in sight, and keeps the user's place when its contents change."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import groupby
from typing import Generic, TypeVar

from PySide6.QtCore import (
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QSignalBlocker,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gnusmail.desktop.window.canvas import Canvas

T = TypeVar("T")


class RowList(QListView, Generic[T]):
    """A list view with rows painted by hand.

    `describe` gives a row in words, for a screen reader. `on_key` returns whether it has used a key.
    """

    moved = Signal()  # the selection, or what it holds

    def __init__(
        self,
        *,
        lines: int,
        identify: Callable[[T], Hashable],
        describe: Callable[[T], str],
        paint: Callable[[Canvas, T], None],
        on_key: Callable[[QKeyEvent], bool] = lambda event: False,
    ) -> None:
        super().__init__()
        self.items: Sequence[T] = []
        self._identify, self._describe, self._on_key = identify, describe, on_key
        self._model = QStringListModel(self)
        self.setModel(self._model)
        self.setItemDelegate(_Painter(self, lines, lambda canvas, row: paint(canvas, self.items[row])))
        self.setUniformItemSizes(True)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setViewportMargins(0, 6, 0, 0)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.selectionModel().selectionChanged.connect(self.moved)

    def chosen(self) -> list[T]:
        spans = self.selectionModel().selection().toList()
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.items[row] for row in sorted(rows)]

    def choose(self, names: Iterable[Hashable]) -> None:
        """Selects whichever of these are in the list."""
        wanted = set(names)
        if rows := [row for row, item in enumerate(self.items) if self._identify(item) in wanted]:
            self._select(rows, rows[0])
            self.scrollTo(self.currentIndex())
            self.moved.emit()

    def choose_first(self) -> None:
        self.choose(map(self._identify, self.items[:1]))

    def replace(self, items: Sequence[T]) -> None:
        """Shows these items. If all that was selected has gone, the next row that is left is selected."""
        if items == self.items:
            return
        old, place = self.items, max(self.currentIndex().row(), 0)
        chosen, scrolled = set(map(self._identify, self.chosen())), self.verticalScrollBar().value()
        was_in_sight = self.indexAt(QPoint(0, 0)).row() <= place <= self._last_in_sight()
        self.items = items
        rows = {self._identify(item): row for row, item in enumerate(items)}
        onwards = (rows[name] for name in map(self._identify, old[place:]) if name in rows)
        current = next(onwards, min(place, len(items) - 1))
        with QSignalBlocker(self):
            self._model.setStringList([self._describe(item) for item in items])
            if items:
                self._select(sorted(rows[name] for name in chosen & rows.keys()) or [current], current)
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
            if was_in_sight:
                self.scrollTo(self.currentIndex())
        self.moved.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._on_key(event):
            super().keyPressEvent(event)

    def _last_in_sight(self) -> int:
        last = self.indexAt(self.viewport().rect().bottomLeft())
        return last.row() if last.isValid() else len(self.items)

    def _select(self, rows: list[int], current: int) -> None:
        selection, index = QItemSelection(), self._model.index
        for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0]):
            span = [row for _, row in run]
            selection.select(index(span[0]), index(span[-1]))
        self.setCurrentIndex(index(current))  # which is also where Shift extends from
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: QListView, lines: int, paint: Callable[[Canvas, int], None]) -> None:
        super().__init__(view)
        self._view, self._lines, self._paint = view, lines, paint

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, (self._view.fontMetrics().height() + 6) * self._lines + 16)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        painter.save()
        area: QRect = option.rect
        canvas = Canvas(painter, area.adjusted(18, 8, -18, -8), self._view.font(), self._lines)
        back, colours = area.adjusted(6, 1, -6, -1), canvas.colours
        if option.state & QStyle.StateFlag.State_Selected:
            canvas.box(back, colours.tint, 8)
        elif option.state & (QStyle.StateFlag.State_MouseOver | QStyle.StateFlag.State_HasFocus):
            canvas.box(back, colours.panel, 8)
        self._paint(canvas, index.row())
        painter.restore()
