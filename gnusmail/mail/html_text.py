"""Finds the text that a person would see in HTML."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

from gnusmail.mail.charsets import decode

TAG_LIMIT = 4000

_UNSEEN_TAGS = ["head", "script", "style", "title", "x-template"]
_LINE_TAGS = "br, hr, p, div, tr, td, th, li, dt, dd, blockquote, pre, h1, h2, h3, h4, h5, h6, table, center"
# The tree builder copies some elements, such as <b> and <option>, so that 2 KB can become gigabytes.
# Only tags known to be harmless keep their names. The rest become custom elements, which it never copies.
_HARMLESS_TAGS = "|".join([
    *_LINE_TAGS.split(", "), *_UNSEEN_TAGS, "html", "body", "span", "ul", "ol", "dl", "thead", "tbody",
    "tfoot", "caption", "colgroup", "col", "area", "base", "img", "input", "link", "meta", "source", "wbr",
])  # fmt: skip
_OTHER_NAME = rf"(?=[a-z])(?!(?:{_HARMLESS_TAGS})[\s/>])"
_OTHER_START_TAG = re.compile(f"<{_OTHER_NAME}", re.IGNORECASE | re.ASCII)
_OTHER_END_TAG = re.compile(f"</{_OTHER_NAME}", re.IGNORECASE | re.ASCII)

_META_CHARSET = re.compile(rb"""<meta\s[^<>]{0,200}?charset\s*+=[\s"']*+([\w.:-]+)""", re.IGNORECASE)
_MAYBE_HIDDEN = "[style*=none i], [style*=hidden i], [style*=opacity i]"
_HIDING = re.compile(
    r";(?:display:none|visibility:hidden|opacity:0|(?:max-)?height:0(?:px)?(?=.*;overflow:hidden)"
    r"|overflow:hidden(?=.*;max-height:0(?:px)?[;!]))[;!]"
)
_LONGEST_STYLE = 1000  # characters
_CSS_BLOCK = re.compile(r"([^{}]*+)([{}]|\Z)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS_SELECTOR = re.compile(r"\s*+(?:div|span|p|td|table)?\.([\w-]++)\s*+")
_INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u2060\ufeff"  # pads the preview that mail programs show


def html_text(content: bytes, charset: str) -> str:
    """One line for each paragraph or cell, without what is styled to be hidden, such as a preheader."""
    if not charset and (meta := _META_CHARSET.search(content)):
        charset = meta[1].decode().lower().replace("utf-16", "utf-8")  # it was just read as ASCII
    page = _page(decode(content, charset))
    _remove_hidden(page)
    page.strip_tags(_UNSEEN_TAGS)
    for element in page.css(_LINE_TAGS):
        element.insert_before("\n")
        element.insert_after("\n")
    lines = (line.split() for line in page.text().split("\n"))
    return "\n".join(filter(None, (" ".join(filter(_is_visible, words)) for words in lines if words)))


def _page(html: str) -> LexborHTMLParser:
    start = "<".join(html.replace("\n", " ").split("<", TAG_LIMIT + 1)[: TAG_LIMIT + 1])
    return LexborHTMLParser(_OTHER_END_TAG.sub("</x-", _OTHER_START_TAG.sub("<x-", start)))


def _is_visible(word: str) -> bool:
    return bool(word.strip(_INVISIBLE))


def _remove_hidden(page: LexborHTMLParser) -> None:
    hidden = page.css("body [hidden]")
    hidden += [node for node in page.css(_MAYBE_HIDDEN) if _hides(node.attrs.get("style") or "")]
    if classes := {name for sheet in page.css("style") for name in _hidden_classes(sheet.text())}:
        hidden += [
            node
            for node in page.css("body [class]:not([style*=display i])")
            if not classes.isdisjoint((node.attrs.get("class") or "").split())
        ]
    for node in {node.mem_id: node for node in hidden}.values():
        if node.tag not in ("html", "body"):
            node.decompose(recursive=False)  # only unlinks it, as others in the list may lie inside


def _hides(style: str) -> bool:
    return bool(_HIDING.search(f";{''.join(style[:_LONGEST_STYLE].lower().split())};"))


def _hidden_classes(sheet: str) -> Iterator[str]:
    """The classes that a style sheet hides on every screen, and so not inside an @media rule."""
    around: list[str] = []
    for text, brace in _CSS_BLOCK.findall(_CSS_COMMENT.sub("", sheet)):
        if brace == "{":
            around.append(text)
        elif around:
            selectors = around.pop()
            if not around and _hides(text):
                yield from (one[1] for one in map(_CLASS_SELECTOR.fullmatch, selectors.split(",")) if one)
