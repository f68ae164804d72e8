"""Finds the text that a person would see in HTML."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from gnusmail.mail.charsets import decode

TAG_LIMIT = 4000

_UNSEEN_TAGS = ["head", "script", "style", "title", "x-template"]
_LINE_TAGS = (
    "br, hr, p, div, tr, td, th, li, dt, dd, blockquote, pre, h1, h2, h3, h4, h5, h6, table, center, "
    "section, article, aside, header, footer, main, nav, address, figure, figcaption, details, "
    "summary, fieldset"
)
# The tree builder copies some elements, such as <b> and <option>, so that 2 KB can become gigabytes.
# Only tags known to be harmless keep their names. The rest become custom elements, which it never copies.
_HARMLESS_TAGS = "|".join([
    *_LINE_TAGS.split(", "), *_UNSEEN_TAGS, "html", "body", "span", "ul", "ol", "dl", "thead", "tbody",
    "tfoot", "caption", "colgroup", "col", "area", "base", "img", "input", "link", "meta", "source", "wbr",
    "svg",
])  # fmt: skip
_OTHER_NAME = rf"(?=[a-z])(?!(?:{_HARMLESS_TAGS})[\s/>])"
_OTHER_START_TAG = re.compile(f"<{_OTHER_NAME}", re.IGNORECASE | re.ASCII)
_OTHER_END_TAG = re.compile(f"</{_OTHER_NAME}", re.IGNORECASE | re.ASCII)

_MAYBE_HIDDEN = "[style*=none i], [style*=hidden i], [style*=opacity i]"
_HIDING = re.compile(
    r";(?:display:none|opacity:0|(?:max-)?height:0(?:px)?(?=.*;overflow:hidden)"
    r"|overflow:hidden(?=.*;max-height:0(?:px)?[;!]))[;!]"
)
_SHOWING = re.compile(r"display\s*+:\s*+(?!none)", re.IGNORECASE)
_MADE_VISIBLE = re.compile(r"visibility\s*+:\s*+visible")
_LONGEST_STYLE = 1000  # characters
_CSS_BLOCK = re.compile(r"([^{}]*+)([{}]|\Z)")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_CLASS_SELECTOR = re.compile(r"\s*+(?:div|span|p|td|table)?\.([\w-]++)\s*+")
_CLASS = re.compile(r"\.([\w-]+)")
_INVISIBLE = "\u00ad\u034f\u200b\u200c\u200d\u2060\ufeff"  # pads the preview that mail programs show


def html_text(content: bytes, charset: str) -> str:
    """One line for each paragraph or cell, without what is styled to be hidden, such as a preheader."""
    html = decode(content, charset) if charset else _decoded_by_meta(content)
    page = _page(html)
    # A child can undo its parent's `visibility`, so that hides nothing on a page where one does.
    _remove_hidden(page, by_visibility=not _MADE_VISIBLE.search(html))
    page.strip_tags(_UNSEEN_TAGS)
    for element in page.css(_LINE_TAGS):
        element.insert_before("\n")
        element.insert_after("\n")
    lines = (line.split() for line in page.text().split("\n") if line and not line.isspace())
    shown = (" ".join([word for word in words if word.strip(_INVISIBLE)]) for words in lines)
    return "\n".join(filter(None, shown))


def _decoded_by_meta(content: bytes) -> str:
    """The source in the charset that it declares. After <plaintext> the parser builds no elements."""
    return LexborHTMLParser(b"<plaintext>" + content, encoding=True).text().removeprefix("\ufeff")


def _page(html: str) -> LexborHTMLParser:
    start = html.replace("\n", " ")
    if start.count("<") > TAG_LIMIT:
        start = "<".join(start.split("<", TAG_LIMIT + 1)[:-1])
    return LexborHTMLParser(_OTHER_END_TAG.sub("</x-", _OTHER_START_TAG.sub("<x-", start)))


def _remove_hidden(page: LexborHTMLParser, *, by_visibility: bool) -> None:
    hidden = page.css("body [hidden]")
    hidden += [
        node for node in page.css(_MAYBE_HIDDEN) if _hides(node.attrs.get("style") or "", by_visibility)
    ]
    if classes := _hidden_classes(page, by_visibility):
        hidden += [
            node
            for node in page.css("body [class]:not([style*=display i])")
            if not classes.isdisjoint((node.attrs.get("class") or "").split())
        ]
    for node in {node.mem_id: node for node in hidden}.values():
        if node.tag not in ("html", "body"):
            _unlink(node)


def _unlink(node: LexborNode) -> None:
    """Takes an element out of the page without freeing it, as other hidden ones may lie inside."""
    if not (node.tag or "").startswith("x-") or node.tag in _UNSEEN_TAGS:
        node.decompose(recursive=False)
        return
    # A renamed element stays open if its end tag lies within a block, so it may have ended in its first.
    for child in list(node.iter(include_text=True)):
        child.decompose(recursive=False)
        if child.tag in _LINE_TAGS.split(", "):
            break


@lru_cache(maxsize=256)  # a page repeats its styles
def _hides(style: str, by_visibility: bool) -> bool:
    rules = f";{''.join(style[:_LONGEST_STYLE].lower().split())};"
    return bool(_HIDING.search(rules)) or (by_visibility and ";visibility:hidden" in rules)


def _hidden_classes(page: LexborHTMLParser, by_visibility: bool) -> set[str]:
    """The classes that a rule hides on every screen, and that no rule shows on any."""
    hidden: set[str] = set()
    shown: set[str] = set()
    for sheet in page.css("style"):
        is_for_screens = (sheet.attrs.get("media") or "all").strip().lower() in ("all", "screen")
        around: list[str] = []
        for text, brace in _CSS_BLOCK.findall(_CSS_COMMENT.sub("", sheet.text())):
            if brace == "{":
                around.append(text)
            elif around:
                selectors = around.pop()
                if is_for_screens and not around and _hides(text, by_visibility):
                    hidden.update(
                        one[1] for one in map(_CLASS_SELECTOR.fullmatch, selectors.split(",")) if one
                    )
                elif _SHOWING.search(text):
                    shown.update(_CLASS.findall(selectors))
    return hidden - shown
