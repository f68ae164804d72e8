"""The tables, cards and bars of the report."""

from collections.abc import Iterable, Sequence

from gnusmail.core.markup import Content, Markup, tag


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
