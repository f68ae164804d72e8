"""The window's colours, all mixed from the system's own, so that they follow it from light to dark."""

from importlib.resources import files
from string import Template
from typing import NamedTuple

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication


class Colours(NamedTuple):
    """The window's palette."""

    page: QColor
    panel: QColor
    line: QColor
    text: QColor
    muted: QColor
    accent: QColor
    tint: QColor
    strong_tint: QColor
    warning: QColor
    warning_tint: QColor


def colours() -> Colours:
    palette = QApplication.palette()
    page, text, accent = palette.base().color(), palette.text().color(), palette.accent().color()
    warning = QColor("#ffab7a" if page.lightnessF() < 0.5 else "#a83a0b")
    return Colours(
        page=page,
        panel=_mix(page, text, 0.03),
        line=_mix(page, text, 0.12),
        text=_mix(page, text, 0.9),
        muted=_mix(page, text, 0.6),
        accent=_mix(accent, text, 0.22),  # so that small text in it can be read
        tint=_mix(page, accent, 0.12),
        strong_tint=_mix(page, accent, 0.24),
        warning=warning,
        warning_tint=_mix(page, warning, 0.11),
    )


def style_sheet() -> str:
    template = Template(files(__package__).joinpath("style.css").read_text(encoding="utf-8"))
    size = QApplication.font().pointSizeF()
    named = {name: colour.name() for name, colour in colours()._asdict().items()}
    return template.substitute(named, large=f"{size * 1.35:.1f}pt", small=f"{size * 0.92:.1f}pt")


def _mix(ground: QColor, paint: QColor, share: float) -> QColor:
    channels = ((each.red(), each.green(), each.blue()) for each in (ground, paint))
    return QColor(*(round(old + (new - old) * share) for old, new in zip(*channels, strict=True)))
