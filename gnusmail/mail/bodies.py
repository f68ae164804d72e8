"""Finds the text that a person would see, and the attachments, in a message's MIME parts."""

import re
from collections.abc import Iterator

from gnusmail.core import Attachment
from gnusmail.mail.charsets import decode
from gnusmail.mail.headers import decoded
from gnusmail.mail.mime import MimePart

ATTACHMENT_LIMIT = 100

_ENCLOSED = ("message/rfc822", "message/global")
_ENRICHED = ("text/enriched", "text/richtext")
_SHOWN = ("text/plain", "text/html", *_ENRICHED)

_UNSPACED = (
    "\u0e00-\u0eff\u3040-\u9fff"  # Thai, Lao, Japanese and Chinese, where a character counts as a word
)
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]+|[{_UNSPACED}]")
_MISSING_SHARE = 0.1  # of the HTML's words, which its plain version may lack

_ENRICHED_COMMAND = re.compile(r"<(<)|<param>[^<]*+</param>|</?[\w-]{1,60}>", re.IGNORECASE)  # RFC 1896
_CALENDAR_FOLD = re.compile(r"\n[ \t]")  # RFC 5545, section 3.1
_CALENDAR_ALARM = re.compile(r"^BEGIN:VALARM.*?(?:^END:VALARM|\Z)", re.MULTILINE | re.DOTALL)
_CALENDAR_TEXT = re.compile(
    r'^(?:SUMMARY|LOCATION|DESCRIPTION)(?:;(?:"[^"\n]*+"|[^":\n])*+)?:(.+)', re.MULTILINE | re.IGNORECASE
)
_CALENDAR_ESCAPE = re.compile(r"\\(.)")


def read_parts(root: MimePart) -> tuple[str, tuple[Attachment, ...]]:
    """The body, and what is attached. A message with no other text is read from its invitation."""
    attached = list(_attached(root))[:ATTACHMENT_LIMIT]
    body = _shown_text(root) or "\n".join(map(_text, filter(_stands_in_for_body, attached))).strip()
    return body, tuple(
        Attachment(decoded(part.get_filename("")), part.get_content_type()) for part in attached
    )


def _attached(part: MimePart) -> Iterator[MimePart]:
    if (part.get_content_type() in _ENCLOSED and (part.get_filename() or _is_attachment(part))) or not (
        _is_container(part) or _is_shown(part)
    ):
        yield part
    if _is_container(part):
        for child in part.children():
            yield from _attached(child)


def _is_container(part: MimePart) -> bool:
    if part.get_content_type() in _ENCLOSED:
        return not part.is_base64()  # the parser takes the encoded lines for the message
    return part.is_multipart() and part.get_content_maintype() == "multipart"


def _is_attachment(part: MimePart) -> bool:
    return part.get_content_disposition() == "attachment"


def _is_shown(part: MimePart) -> bool:
    kind = part.get_content_type()
    # A multipart whose boundary never comes is one text.
    return (kind in _SHOWN or kind.startswith("multipart/")) and not _is_attachment(part)


def _stands_in_for_body(part: MimePart) -> bool:
    is_inline_text = part.get_content_maintype() == "text" and not _is_attachment(part)
    return is_inline_text or part.get_content_type() == "text/calendar"


def _shown_text(part: MimePart) -> str:
    if not _is_container(part):
        return _text(part).strip() if _is_shown(part) else ""
    children = part.children()
    is_alternative = part.get_content_subtype() == "alternative"
    if is_alternative:  # the plain text should come first (RFC 2046, section 5.1.4), but does not always
        children.sort(key=lambda child: child.get_content_type() != "text/plain")
    texts = list(filter(None, map(_shown_text, children)))
    return _better_alternative(texts[0], texts[-1]) if is_alternative and len(texts) > 1 else "\n".join(texts)


def _better_alternative(plain: str, rich: str) -> str:
    """The rich text, which mail programs show, unless the plain one says the same.

    Plain text is then the better, since it keeps the marks of quotes and signatures, and is less often cut.
    """
    plain_words, rich_words = _words(plain), _words(rich)
    if len(rich_words - plain_words) <= _MISSING_SHARE * len(rich_words):
        return plain
    # Where the HTML is mostly images, the plain text has their words.
    return f"{rich}\n{plain}" if len(plain_words) > 2 * len(rich_words) else rich


def _words(text: str) -> set[str]:
    """The distinct words. Links are left out, since plain text spells out those that HTML does not show."""
    return set(_WORD.findall(" ".join([run for run in set(text.lower().split()) if "://" not in run])))


def _text(part: MimePart) -> str:
    kind, content, charset = part.get_content_type(), part.content(), part.get_param("charset", "")
    if kind == "text/html":
        from gnusmail.mail.html_text import html_text  # its parser is slow to load

        return html_text(content, charset)
    text = decode(content, charset).replace("\r\n", "\n")
    if kind == "text/calendar":
        return _calendar_text(text)
    if kind in _ENRICHED:
        return _ENRICHED_COMMAND.sub(r"\1", text)
    if " \n" in text and part.get_param("delsp", "").lower() == "yes":  # RFC 3676: a break inside a word
        return re.sub(r"(?<!\n--) \n>*", "", text)
    return text


def _calendar_text(calendar: str) -> str:
    values = _CALENDAR_TEXT.findall(_CALENDAR_ALARM.sub("", _CALENDAR_FOLD.sub("", calendar)))
    return _CALENDAR_ESCAPE.sub(lambda escape: "\n" if escape[1] in "nN" else escape[1], "\n".join(values))
