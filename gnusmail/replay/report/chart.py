"""Line charts as SVG, drawn by matplotlib. The style sheet colours them, for light and dark pages alike."""

import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gnusmail.core.errors import MissingExtraError
from gnusmail.core.markup import Markup, tag
from gnusmail.replay.report.markup import colour

WIDE, NARROW = 1040, 490
_HEIGHT = 300
_STYLE = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "gnusmail",  # the same results give the same page
    "text.parse_math": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "font.size": 12,
    "xtick.bottom": False,
    "ytick.left": False,
}


@dataclass(frozen=True)
class Axis:
    """An axis's title and range, and how its ticks are labelled."""

    title: str
    low: float = 0
    high: float = 1
    label: Callable[[float], str] = "{:.0%}".format
    whole_numbers: bool = False

    def tick_label(self, value: float, _position: float) -> str:
        return self.label(value)


class Chart:
    """A chart of lines and marks, each with a CSS class and perhaps a tooltip."""

    def __init__(self, x: Axis, y: Axis, width: int = NARROW) -> None:
        self._x, self._y, self._width = x, y, width
        self._marks: list[tuple[str, str, Callable[[Any], Any]]] = []  # class, tooltip, how to draw it

    def line(self, xs: ArrayLike, ys: ArrayLike, series: int | None) -> None:
        """Draws a curve, or without a series a dotted guide."""
        style = "guide" if series is None else f"line {colour(series)}"
        self._marks.append((style, "", lambda axes: axes.plot(xs, np.maximum(ys, self._y.low))[0]))

    def dot(self, x: float, y: float, series: int, radius: float, tip: str) -> None:
        at = x, max(y, self._y.low)
        self._marks.append(
            (f"dot {colour(series)}", tip, lambda axes: axes.scatter(*at, 4 * radius**2, lw=0))
        )

    def flag(self, x: float, series: int, tip: str) -> None:
        self._marks.append((f"flag {colour(series)}", tip, lambda axes: axes.axvline(x)))

    def band(self, low: float, high: float) -> None:
        self._marks.append(("band", "", lambda axes: axes.axhspan(low, high)))

    def svg(self) -> Markup:
        """The chart, or how to install the extra that draws it."""
        try:
            drawing = self._draw()
        except ModuleNotFoundError:
            return tag("p", str(MissingExtraError("This chart", "charts")), class_="chart")
        drawing = re.sub(r'<g id="(mark-)?([^"]*)">', self._group, drawing[drawing.index("<svg") :])
        description = f"{self._y.title} by {self._x.title}"
        return tag("div", Markup(drawing), class_="chart", role="img", aria_label=description)

    def _draw(self) -> str:
        from matplotlib import style
        from matplotlib.figure import Figure

        with style.context(["default", _STYLE]), io.StringIO() as out:
            figure = Figure(figsize=(self._width / 72, _HEIGHT / 72), frameon=False)
            axes = figure.add_axes((62 / self._width, 0.15, 1 - 122 / self._width, 0.81), frameon=False)
            axes.set(xlim=(self._x.low, self._x.high), ylim=(self._y.low, self._y.high))
            for drawn, axis in (axes.xaxis, self._x), (axes.yaxis, self._y):
                drawn.set_label_text(axis.title)
                drawn.set_major_formatter(axis.tick_label)
                drawn.get_major_locator().set_params(nbins=7, steps=[1, 2, 5, 10], integer=axis.whole_numbers)  # type: ignore[call-arg]
            for number, (_, _, draw) in enumerate(self._marks):
                draw(axes).set(gid=f"mark-{number}", clip_on=False)
            no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
            figure.savefig(out, format="svg", metadata=no_metadata)
            return out.getvalue()

    def _group(self, found: re.Match[str]) -> str:
        """Gives a mark its class and tooltip, and drops matplotlib's ids, which repeat in every chart."""
        if not found[1]:
            return "<g>"
        style, tip, _ = self._marks[int(found[2])]
        return f'<g class="{style}">{tag("title", tip) if tip else ""}'


def legend(names: Sequence[str], series: Iterable[int]) -> Markup:
    """The key to a chart's colours, which is empty where there is only one learner."""
    keys = (tag("span", names[place], class_=f"key {colour(place)}") for place in series)
    return tag("p", keys, class_="legend") if len(names) > 1 else Markup()
