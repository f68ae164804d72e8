"""Sets a digest as text, as HTML, and as a message that holds both."""

from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP

from gnusmail.core.markup import Markup, tag
from gnusmail.engine.digest.outline import (
    HOW_TO_CORRECT,
    DigestEntry,
    DigestSection,
    headline,
    period,
    sections,
)
from gnusmail.mail.digests import DOMAIN, with_digest_id
from gnusmail.views.digest import Digest

_FOOTER = (
    "gnusmail put this message here itself, and never learns from it. Delete it once you have read it. "
    'To stop these, set deliver = "off" under [digest] in config.toml.'
)

# Mail programs drop style sheets, and have dark modes of their own. So styles are inline, and colourless.
_PAGE = "margin:0 auto;padding:16px;max-width:600px;font:16px/1.4 system-ui,sans-serif;overflow-wrap:anywhere"
_SOFT = "font-size:14px;opacity:0.75"
_RULE = "border-top:1px solid #8885"


def text_lines(digest: Digest) -> list[tuple[str, str]]:
    """Each paragraph with what leads it, unwrapped. Whatever a sender wrote is indented."""
    lines = [("", f"For {period(digest)}: {headline(digest)}")]
    for section in sections(digest):
        lines += [("", ""), ("", section.heading.upper())]
        if section.lead:
            lines.append(("", section.lead))
        for entry in section.entries:
            lines += [("", ""), ("- ", entry.title), *(("  ", each) for each in entry.details if each)]
        if section.closing:
            lines += [("", ""), ("", section.closing)]
    return [*lines, ("", ""), ("", HOW_TO_CORRECT)]


def html_summary(digest: Digest) -> Markup:
    return tag(
        "div",
        tag("h2", headline(digest).capitalize(), style="margin:0;font-size:22px"),
        tag("div", period(digest), style=_SOFT),
        map(_html_section, sections(digest)),
        tag("p", HOW_TO_CORRECT, style="margin:20px 0 0;padding:12px;border-radius:8px;background:#8882"),
    )


def _html_section(section: DigestSection) -> Markup:
    return tag(
        "div",
        tag("h3", section.heading, style="margin:24px 0 4px;font-size:18px"),
        tag("p", section.lead, style="margin:0 0 10px") if section.lead else "",
        map(_html_entry, section.entries),
        tag("p", section.closing, style=f"margin:0;padding-top:8px;{_RULE}") if section.closing else "",
    )


def compose(digest: Digest) -> bytes:
    message = EmailMessage(SMTP)
    message["From"] = f"gnusmail <gnusmail@{DOMAIN}>"
    message["To"] = "undisclosed-recipients:;"
    message["Subject"] = f"Your mail: {headline(digest)}"
    message["Date"] = datetime.fromtimestamp(digest.until, UTC).astimezone()
    message["Auto-Submitted"] = "auto-generated"  # RFC 3834
    message.set_content(_text(digest), cte="quoted-printable")
    message.add_alternative(_html(digest), subtype="html", cte="quoted-printable")
    return with_digest_id(message.as_bytes())


def _text(digest: Digest) -> str:
    """A paragraph is one line, which a phone wraps to its own width."""
    return "".join(f"{lead}{text}\n" for lead, text in text_lines(digest)) + f"\n{_FOOTER}\n"


def _html(digest: Digest) -> str:
    head = (
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", name="color-scheme", content="light dark"),
    )
    page = tag("div", html_summary(digest), tag("p", _FOOTER, style=_SOFT), style=_PAGE)
    body = tag("body", page, style="margin:0")
    return f"<!doctype html>\n{tag('html', tag('head', head), body, lang='en')}\n"


def _html_entry(entry: DigestEntry) -> Markup:
    return tag(
        "div",
        tag("div", tag("b" if entry.stands_out else "span", entry.title), dir="auto"),
        (tag("div", detail, style=_SOFT) for detail in entry.details),
        style=f"padding:8px 0;overflow:hidden;{_RULE}",
    )
