"""Paints one row of a list."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QPainter, QPen

from gnusmail.desktop.window.theme import colours

_GAP = 14
_ALIGN = Qt.AlignmentFlag


class Canvas:
    """The drawing surface of one row.

    Each line fills from the right, and `fill` then takes the room that is left. Widths are in ems.
    """

    def __init__(self, painter: QPainter, area: QRect, font: QFont, lines: int) -> None:
        self.colours = colours()
        self._painter, self._font = painter, font
        self._em = QFontMetrics(font).height()
        height = area.height() // lines
        self._free = [
            QRect(area.x(), area.y() + line * height, area.width(), height) for line in range(lines)
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(font)

    def fill(self, line: int, text: str, colour: QColor, *, bold: bool = False) -> None:
        font = QFont(self._font)
        font.setWeight(QFont.Weight.DemiBold if bold else font.weight())
        self._painter.setFont(font)
        self._write(self._free[line], text, colour, _ALIGN.AlignLeft)
        self._painter.setFont(self._font)

    def lead(self, line: int, text: str, colour: QColor, width: float) -> None:
        """Writes a column at the left."""
        free = self._free[line]
        room = QRect(free.x(), free.y(), min(round(width * self._em), free.width() // 2), free.height())
        self._write(room, text, colour, _ALIGN.AlignLeft)
        free.setLeft(room.right() + _GAP)

    def note(self, line: int, text: str, colour: QColor, width: float = 0) -> None:
        room = self._take(line, round(width * self._em) or self._width(text))
        self._write(room, text, colour, _ALIGN.AlignRight)

    def chip(self, line: int, text: str, *, is_strong: bool) -> None:
        room = self._take(line, min(self._width(text), self._free[line].width() * 2 // 5) + 18)
        self.box(room, self.colours.strong_tint if is_strong else self.colours.line, room.height() / 2)
        colour = self.colours.text if is_strong else self.colours.muted
        self._write(room.adjusted(9, 0, -9, 0), text, colour, _ALIGN.AlignHCenter, Qt.TextElideMode.ElideLeft)

    def meter(self, line: int, share: float, width: float) -> None:
        room = self._take(line, round(width * self._em))
        bar = QRect(room.x(), room.center().y() - 1, room.width(), 5)
        self.box(bar, self.colours.line, 2.5)
        bar.setWidth(round(bar.width() * share))
        self.box(bar, self.colours.accent, 2.5)

    def switch(self, line: int, *, is_on: bool) -> None:
        room = self._take(line, 2 * self._free[line].height() - 6).adjusted(0, 1, 0, -1)
        self.box(room, self.colours.accent if is_on else self.colours.line, room.height() / 2)
        size = room.height() - 6
        knob = QRect(room.right() - size - 2 if is_on else room.x() + 3, room.y() + 3, size, size)
        self.box(knob, self.colours.page if is_on else self.colours.muted, size / 2)

    def indent(self, line: int, levels: int) -> None:
        self._free[line].adjust(levels * self._em, 0, 0, 0)

    def arrow(self, line: int, *, is_open: bool) -> None:
        """Marks a row that has others below it, in the last level of its indent."""
        middle = QPoint(self._free[line].x() - self._em * 2 // 3, self._free[line].center().y() + 1)
        corners = ((-4, -2), (0, 2), (4, -2)) if is_open else ((-2, -4), (2, 0), (-2, 4))
        self._painter.setPen(QPen(self.colours.muted, 1.5))
        self._painter.drawPolyline([middle + QPoint(*corner) for corner in corners])

    def box(self, area: QRect, colour: QColor, radius: float) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour)
        self._painter.drawRoundedRect(area, radius, radius)

    def _take(self, line: int, width: int) -> QRect:
        free = self._free[line]
        taken = QRect(free.right() - width + 1, free.y(), width, free.height())
        free.setRight(taken.left() - _GAP)
        return taken

    def _width(self, text: str) -> int:
        return self._painter.fontMetrics().horizontalAdvance(text) + 2

    def _write(
        self,
        room: QRect,
        text: str,
        colour: QColor,
        side: Qt.AlignmentFlag,
        cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
    ) -> None:
        self._painter.setPen(colour)
        fitting = self._painter.fontMetrics().elidedText(text, cut, room.width())
        self._painter.drawText(room, side | _ALIGN.AlignAbsolute | _ALIGN.AlignVCenter, fitting)
