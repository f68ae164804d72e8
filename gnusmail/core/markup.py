"""Builds HTML in which every string is text, unless it is marked as markup."""

from collections.abc import Iterable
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


def _joined(content: Content) -> str:
    if isinstance(content, str):
        return content if isinstance(content, Markup) else escape(plain(content))
    return "".join(map(_joined, content))
