import base64
import resource
import subprocess
import sys

import pytest

from gnusmail.core import Attachment
from gnusmail.mail.parsing import parse
from tests.support.awkward_mail import OVERSIZED

TEXT = "The honey harvest starts on Monday, so please bring clean jars."
ENCODED = base64.encodebytes(TEXT.encode()).decode()


def part(kind, content):
    return f"Content-Type: {kind}\n\n{content}"


def multipart(kind, *parts):
    inside = "".join(f"--{kind}\n{one}\n" for one in parts)
    return part(f"multipart/{kind}; boundary={kind}", f"{inside}--{kind}--\n")


def read(raw):
    return parse(raw.encode() if isinstance(raw, str) else raw).message


def alternatives(plain, html):
    return read(multipart("alternative", part("text/plain", plain), part("text/html", html))).body


@pytest.mark.parametrize(
    "stub",
    [
        "",
        "Im Browser ansehen: https://hive.example/7",
        "Your mail program cannot show this message. To read it, copy the link below into a web browser.",
    ],
)
def test_a_stub_does_not_hide_the_html(stub):
    assert alternatives(stub, f"<p>{TEXT}") == TEXT


@pytest.mark.parametrize(
    ("stub", "text"),
    [("请在线查看", "您的蜂蜜已经发货请于周五签收"), ("View this in your browser", "Invoice 12 overdue")],
)
def test_a_stub_does_not_hide_short_or_unspaced_html(stub, text):
    assert text in alternatives(stub, f"<p>{text}")


def test_a_stub_that_comes_last_does_not_hide_the_html():
    stub = part("text/plain", "To read this message, open it online in any browser")
    assert read(multipart("alternative", part("text/html", TEXT), stub)).body == TEXT


def test_blocks_do_not_join_their_words():
    html = "<section>Hives</section><article>Frames</article><address>Shed</address>"
    assert read(part("text/html", html)).body == "Hives\nFrames\nShed"


@pytest.mark.parametrize("written", ["base64;", "Base64 (text)", '"base64"'])
def test_a_transfer_encoding_with_additions(written):
    assert read(f"Content-Transfer-Encoding: {written}\n\n{ENCODED}").body == TEXT


def test_plain_text_that_says_the_same_keeps_its_quote_marks():
    assert alternatives(f"Gladly.\n> {TEXT}", f"Gladly.<blockquote>{TEXT}") == f"Gladly.\n> {TEXT}"


@pytest.mark.parametrize("html", ["<img src=a>", "<img src=a><p>Leave this list here"])
def test_plain_text_speaks_for_html_made_of_images(html):
    assert TEXT in alternatives(TEXT, html)


def test_a_list_footer_follows_the_html():
    raw = multipart("mixed", multipart("related", part("text/html", TEXT)), part("text/plain", "Hive list"))
    assert read(raw).body == f"{TEXT}\nHive list"


@pytest.mark.parametrize(
    "hidden",
    [
        '<div style="color:red; DISPLAY : none !important">Preview <b hidden>text</b></div>',
        '<font style="visibility:hidden">Preview</font>',
        '<div style="max-height:0px;overflow:hidden">Preview</div>',
        '<span style="opacity:0">Preview</span>',
        '<style>/* } */ .a, span.lead { display: none }</style><span class="x lead">Preview</span>',
        '<a style="display:none"><p>Preview</a>',
        '<a style="display:none">Preview <b>text</b></a>',
        "<template><p>Preview</p></template>",
        '<img style="display:none">&zwnj;&nbsp;&#847; &zwnj;',
    ],
)
def test_hidden_text_is_left_out(hidden):
    assert read(part("text/html", f"<body>{hidden}<p>{TEXT}")).body == TEXT


@pytest.mark.parametrize(
    "start",
    [
        '<div style="opacity:0.9;font-size:0;line-height:0;overflow:hidden;text-decoration:none">',
        '<style>@media (max-width:400px) { .wide { display:none } }</style><div class="wide">',
        '<style media=print>.a { display:none }</style><div class="a">',
        '<style>.a { display:none } @media (min-width:480px) { .a { display:block } }</style><p class="a">',
        '<style>.a { display:none }</style><style>.a { display:block }</style><p class="a">',
        '<div style="visibility:hidden"><p style="visibility: visible">',
        "<svg><title/><style/></svg>",
        '<style>.a { display:none }</style><div class="a" style="display:block">',
    ],
)
def test_styled_text_stays(start):
    assert read(part("text/html", start + TEXT)).body == TEXT


@pytest.mark.parametrize(
    "meta",
    [
        "<meta charset=koi8-r>",
        "<!-- <meta charset=utf-8> --><meta charset=koi8-r>",
        '<META http-equiv="Content-Type" content="text/html; charset=KOI8-R">',
    ],
)
def test_a_charset_given_only_in_the_html(meta):
    assert read(part("text/html", f"{meta}Мёд").encode("koi8-r")).body == "Мёд"


@pytest.mark.parametrize(
    ("kind", "content"),
    [
        ("text", TEXT),
        ("TEXT/HTML charset=utf-8", f"<p>{TEXT}"),
        ("text/enriched", f"<color><param>red</param>{TEXT}</color>"),
        ("text/markdown", TEXT),
        ("text/plain; format=flowed; delsp=yes", TEXT.replace("harvest", "har \nvest")),
        ("text/plain; name*=a; name*0=b", TEXT),
        ("multipart/mixed; boundary=absent", TEXT),
    ],
)
def test_unusual_types_are_read(kind, content):
    assert read(part(kind, content)).body == TEXT


@pytest.mark.parametrize(
    "content",
    [
        ENCODED + "\n_____\nHive list\n",
        base64.encodebytes(f"{TEXT} ".encode()).decode() + "You get this as a member\n",
        " ".join(ENCODED),
        base64.b64encode(f"{TEXT} ".encode()).decode().rstrip("="),
    ],
)
def test_damaged_base64(content):
    assert read(f"Content-Transfer-Encoding: BASE64 \n\n{content}").body == TEXT


def test_an_invitation_is_read_when_there_is_no_other_text():
    event = "BEGIN:VEVENT\nSUMMARY;LANGUAGE=en:Hive in\n spection\nLOCATION:Shed\\, north\nUID:7\n"
    invitation = part("text/calendar", event + "BEGIN:VALARM\nDESCRIPTION:Reminder\nEND:VALARM\nEND:VEVENT")
    assert read(invitation).body == "Hive inspection\nShed, north"
    assert read(multipart("alternative", part("text/plain", TEXT), invitation)).body == TEXT


def test_a_forwarded_message_is_named_and_read():
    enclosed = part("message/rfc822; name*=utf-8''Ern%C3%A9.eml", part("text/html", TEXT))
    message = read(multipart("mixed", part("text/plain", "See below."), enclosed))
    assert message.attachments == (Attachment("Erné.eml", "message/rfc822"),)
    assert message.body == f"See below.\n{TEXT}"


def test_text_before_too_many_parts_is_kept():
    assert read(multipart("mixed", part("text/plain", TEXT), *[part("image/png", "x")] * 1000)).body == TEXT


def test_html_that_the_tree_builder_would_copy_needs_little_memory():
    program = "import sys, gnusmail.mail.parsing as p; print(p.parse(sys.stdin.buffer.read()).message.body)"
    done = subprocess.run(
        [sys.executable, "-c", program],
        input=OVERSIZED["copied HTML"](4000) + TEXT.encode(),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20)),
        capture_output=True,
        check=True,
    )
    assert done.stdout.decode().strip() == TEXT
