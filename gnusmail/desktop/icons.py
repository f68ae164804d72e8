"""The icon: a folder with a symbol on it. White on a colour of middle tone reads on any panel."""

from enum import Enum

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPainterPath, QPen, QPixmap

_SIZES = (16, 22, 24, 32, 48, 64, 128)
_GRID = 32


class StatusIcon(Enum):
    """The icon's variants, each a colour and strokes on the grid."""

    CLEAR = ("#5f7896", (((11, 18.5), (14.5, 22), (21.5, 14)),))
    WAITING = ("#2f7de1", (((16, 12.5), (16, 23)), ((11, 18.5), (16, 23.5), (21, 18.5))))
    PAUSED = ("#7c828c", (((12.5, 13.5), (12.5, 23)), ((19.5, 13.5), (19.5, 23))))
    ERROR = ("#d9541e", (((16, 12), (16, 18.5)), ((16, 24), (16, 24.1))))
    STOPPED = ("#7c828c", (((11.5, 13.5), (20.5, 22.5)), ((20.5, 13.5), (11.5, 22.5))))


def icon(status_icon: StatusIcon, number: int = 0) -> QIcon:
    """A number of one or two digits takes the place of the symbol's strokes."""
    result = QIcon()
    for size in _SIZES:
        result.addPixmap(_picture(status_icon, size, number))
    return result


def _picture(status_icon: StatusIcon, size: int, number: int) -> QPixmap:
    colour, strokes = status_icon.value
    pixmap = QPixmap(size, size)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.scale(size / _GRID, size / _GRID)
        tab, body = QPainterPath(), QPainterPath()
        tab.addRoundedRect(QRectF(1, 3, 14, 10), 3, 3)
        body.addRoundedRect(face := QRectF(1, 7, 30, 22), 4, 4)
        painter.fillPath(tab.united(body), QColor(colour))
        pen = QPen(QColor("white"), 3.4)
        pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        if 0 < number < 100:
            font = QFont()
            font.setPixelSize(18)
            font.setBold(True)
            painter.setFont(font)
            painter.drawText(face, Qt.AlignmentFlag.AlignCenter, str(number))
        else:
            for stroke in strokes:
                painter.drawPolyline([QPointF(*point) for point in stroke])
    return pixmap
