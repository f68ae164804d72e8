"""Builds HTML in which every string is text, unless it is marked as markup."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import TypeAlias

from gnusmail.core.plain import plain


class Markup(str):
    """A string of HTML, which is not escaped again."""

    __slots__ = ()


Content: TypeAlias = str | Iterable["Content"]


def tag(element: str, /, *content: Content, **attributes: object) -> Markup:
    """`tag("p", "a < b", class_="note", aria_label="x")`. An attribute that is False is left out."""
    listed = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(plain(str(value)))}"'
        for name, value in attributes.items()
        if value is not False
    )
    end = "" if element in ("input", "meta") else f"</{element}>"
    return Markup(f"<{element}{listed}>{_joined(content)}{end}")


def table(
    headings: Sequence[str], rows: Iterable[Sequence[Content]], text_columns: Iterable[int] = (0,)
) -> Markup:
    """Columns other than `text_columns` hold figures."""
    texts = set(text_columns)

    def line(element: str, cells: Sequence[Content]) -> Markup:
        return tag(
            "tr", (tag(element, cell, class_=place in texts and "text") for place, cell in enumerate(cells))
        )

    whole = tag("table", tag("thead", line("th", headings)), tag("tbody", (line("td", row) for row in rows)))
    return tag("div", whole, class_="table", tabindex=0)


def card(title: str, note: str, *content: Content, wide: bool = False) -> Markup:
    return tag(
        "section",
        tag("h3", title),
        tag("p", note, class_="note"),
        content,
        class_="card wide" if wide else "card",
    )


def share(fraction: float | None, series: int | None = None) -> Markup:
    """A percentage, with a bar in the colour of a series if one is given."""
    if fraction is None:
        return tag("span", "–")
    if series is None:
        return tag("span", f"{fraction:.1%}")
    return tag("span", f"{fraction:.1%}", class_=f"bar {colour(series)}", style=f"--share:{fraction:.0%}")


def colour(series: int) -> str:
    """The class that colours a series."""
    return f"s{series % 8}"


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(plain(content))
    return "".join(map(_joined, content))
