import base64
import codecs
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnusmail.core import Address, Attachment, Message
from gnusmail.mail.addresses import ADDRESS_LIMIT
from gnusmail.mail.headers import SUBJECT_LIMIT
from gnusmail.mail.parsing import READ_LIMIT, fingerprint, parse, parse_unguarded, sent_date
from tests.support.awkward_mail import OVERSIZED
from tests.support.mail_seeds import PIECES, SEEDS, read_and_filter

CLEAN = """From: José <Jose@example.org>
To: ann@example.org
Subject: Café
 budget
Date: Mon, 21 May 2001 07:39:00 -0700
Message-ID: <1@example.org>

The café's budget.
Second line.
"""
SAVED = {
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "From line": b"From jose@example.org Mon May 21 07:39:00 2001\n" + CLEAN.encode(),
    "blank lines": b"\n\n" + CLEAN.encode(),
}


def read(raw):
    return parse(raw.encode() if isinstance(raw, str) else raw).message


def test_a_plain_message():
    message, message_id = parse(CLEAN.encode())
    assert message_id == "<1@example.org>"
    assert message.sender == Address("José", "jose@example.org")
    assert (message.subject, message.body) == ("Café budget", "The café's budget.\nSecond line.")
    assert message.size == len(CLEAN.encode())


@pytest.mark.parametrize("raw", SAVED.values(), ids=SAVED)
def test_saving_changes_nothing(raw):
    assert parse(raw) == parse(CLEAN.encode())
    assert fingerprint(raw) == fingerprint(CLEAN.encode())
    assert sent_date(raw) == read(CLEAN).date


def test_header_names_in_any_case():
    assert read(CLEAN.replace("Subject", "SUBJECT").replace("Message-ID", "message-id")) == read(CLEAN)


@pytest.mark.parametrize(
    "date",
    [
        "21 May 01 14:39 GMT",
        "Mon, 21 May 2001 07:39:00 -0700 (PDT)",
        "Mon, 21 May 2001 07:39:00 PDT",
        "Mon, 21 May 2001 14:39:00 -0000",
        "Mon, 21 May 2001 16:39:00 +02:00",
        "Mon, 21 May 2001 16:39:00 GMT+0200",
        "Mon, 21 May 2001 2:39 PM",
        "Mon May 21 14:39:00 2001",
        "Monday, May 21, 2001 7:39 AM PDT",
        "2001-05-21T16:39:00+02:00",
        "2001-05-21 14:39:00Z",
    ],
)
def test_date_spellings(date):
    assert read(f"Date: {date}\n\n").date == datetime(2001, 5, 21, 14, 39, tzinfo=UTC)


@pytest.mark.parametrize("date", ["", "soon", "31 Feb 2001 10:00 +0000", "1 May 2001 10:00 +9999", "10:00"])
def test_unusable_dates(date):
    assert read(f"Date: {date}\n\n").date is None


@pytest.mark.parametrize("year", [1970, 2099])
def test_unlikely_dates_are_kept(year):
    assert read(f"Date: 1 Jan {year} 00:00:00 +0000\n\n").date.year == year


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ('a@x.org,"Lee, Ann" <B@x.org>', [("", "a@x.org"), ("Lee, Ann", "b@x.org")]),
        ("=?utf-8?q?M=C3=BCller=2C_Jo?= <j@x.org>", [("Müller, Jo", "j@x.org")]),
        ('"a@x.org" <b@x.org>, c@x.org <c@x.org>', [("a@x.org", "b@x.org"), ("", "c@x.org")]),
        ("a@x.org b@x.org", [("", "a@x.org"), ("", "b@x.org")]),
        ("ACME, Inc., Billing <b@x.org>", [("ACME, Inc., Billing", "b@x.org")]),
        ("=?utf-8?q?<a@x.org>,_A?= <b@x.org>", [("<a@x.org>, A", "b@x.org")]),
        ("Team: a@x.org, b@x.org;", [("", "a@x.org"), ("", "b@x.org")]),
        ("a@x.org; b@x.org (Bob)", [("", "a@x.org"), ("Bob", "b@x.org")]),
        ('broken, a@x.org, "open', [("", "a@x.org")]),
        ("undisclosed-recipients:;", []),
    ],
)
def test_addresses(header, expected):
    assert list(read(f"To: {header}\n\n").to) == expected


@pytest.mark.parametrize(
    ("declared", "actual", "text"),
    [
        ("koi8-r", "koi8-r", "Привет"),
        ('"ISO-2022-JP"', "iso-2022-jp", "会議"),
        ("gb2312", "gbk", "會議"),
        ("iso-8859-1", "cp1252", "“café”"),
        ("us-ascii", "utf-8", "Größe"),
        ("windows-874", "cp874", "สวัสดี"),
        ("x-unknown", "utf-8", "Größe"),
        ("cp437", "cp437", "Größe"),
        ("cp932", "cp932", "会議①"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("ISO-2022-KR", "iso2022_kr", "회의"),
        ("hz-gb-2312", "hz", "会议"),
        ("utf-7", "utf-7", "Größe"),
        ("gbk", "gbk", "谢谢"),  # these bytes are also valid UTF-8
        ("punycode", "ascii", "Plain-text"),
        ("zlib", "ascii", "Plain"),
    ],
)
def test_charsets(declared, actual, text):
    assert read(f"Content-Type: text/plain; charset={declared}\n\n{text}".encode(actual)).body == text


def test_raw_and_encoded_headers():
    assert read(b"Subject: caf\xe9\nContent-Type: text/plain; charset=latin1\n\n").subject == "café"
    assert read("Subject: café =?utf-8?b?5rWL6K+V?=\n\n").subject == "café 测试"
    assert read("Subject: Re:=?gb2312?b?suLK1A?=\n\n").subject == "Re:测试"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        (b"=?utf-8?q?Gr=C3?=\n =?UTF-8?q?=B6=C3=9Fe?=", "Größe"),
        (b"=?windows-1252?q?Voil\xe0\x85?=", "Voilà…"),
        (b"=?utf-8*de?q?Wer?_Du?= =?koi8-r?q?_=F1?=", "Wer? Du Я"),
        (b"=?utf-8?b?Q?= stays", "=?utf-8?b?Q?= stays"),
        ("Счёт".encode("koi8-r") + b"\nContent-Type: text/plain; charset=koi8-r", "Счёт"),
    ],
)
def test_damaged_subjects(header, expected):
    assert read(b"Subject: " + header + b"\n\n").subject == expected


def test_a_stray_line_hides_no_header():
    message = read("Subject: Hives\nand frames\nFrom : ann@x.org\nTo: bob@x.org\n\nText")
    assert (message.sender.address, message.to[0].address, message.body) == ("ann@x.org", "bob@x.org", "Text")


def test_repeated_headers_keep_their_order_and_are_not_decoded():
    message = read("Checked: one\nReceived: by x\nCHECKED: =?utf-8?q?two?=;\n three\n\n")
    assert message.header_values("Checked") == ["one", "=?utf-8?q?two?=; three"]
    assert [name for name, _ in message.raw_headers] == ["checked", "received", "checked"]


def test_html_only():
    html = "<title>No</title><style>p{}</style><p>One <b>bo</b>ld\nword &amp; more<br>Two<script>x</script>"
    assert read(f"Content-Type: text/html\n\n{html}").body == "One bold word & more\nTwo"


def test_attachments_are_named_and_not_read():
    draft = EmailMessage()
    draft.set_content("Plain.")
    draft.add_alternative("<p>Plain.</p>", subtype="html")
    draft.add_attachment("Not the body.", filename="Größe.txt")
    message = read(draft.as_bytes())
    assert (message.body, message.attachments) == ("Plain.", (Attachment("Größe.txt", "text/plain"),))


@pytest.mark.parametrize("limit", range(2000, 2012))
def test_a_message_cut_in_base64(limit):
    raw = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes("测试。".encode() * 1000)
    message = parse(raw[:limit], len(raw)).message
    assert set(message.body) == set("测试。")
    assert message.size == len(raw)


def test_broken_base64_leaves_the_headers():
    assert read("Subject: Plans\nContent-Transfer-Encoding: base64\n\n!!!").subject == "Plans"


def test_an_empty_file():
    assert parse(b"") == (Message(), None)


def test_nothing_that_gives_the_folder_away_is_shown():
    names = (
        "X-Folder",
        "X-Origin",
        "X-FileName",
        "X-Gmail-Labels",
        "Message-ID",
        "In-Reply-To",
        "References",
    )
    assert "secret" not in repr(read("".join(f"{name}: <secret>\n" for name in names)))


def test_replies_are_linked_by_tokens():
    first, second = read("Message-ID: <1@x>\n\n"), read("Message-ID: 2@x\n\n")
    reply = read("References: <1@x>\n <2@x>\nIn-Reply-To: <2@x> (Ann's message)\n\n")
    assert reply.ancestors == (first.token, second.token)


@pytest.mark.parametrize("make", OVERSIZED.values(), ids=OVERSIZED)
def test_oversized_mail_keeps_its_sender(make):
    with ThreadPoolExecutor(1) as thread:  # as in the service
        message = thread.submit(read_and_filter, make(4 * READ_LIMIT)).result()
    assert message.sender.address == "ann@example.org"
    assert len(message.body) <= READ_LIMIT
    assert len(message.subject) <= SUBJECT_LIMIT
    assert len(message.to) <= ADDRESS_LIMIT


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.sampled_from([b"", *SEEDS]),
    st.integers(0, 500),
    st.lists(st.sampled_from(PIECES) | st.binary(max_size=6), max_size=25).map(b"".join),
)
def test_any_bytes_give_text_and_features_that_can_be_stored(seed, place, damage):
    read_and_filter(seed[:place] + damage + seed[place:])


def test_a_fault_in_the_parser_gives_an_empty_message(monkeypatch, caplog):
    monkeypatch.setattr("gnusmail.mail.parsing.mime_tree", lambda raw: 1 / 0)
    assert parse(CLEAN.encode(), 900) == (Message(size=900), None)
    assert "could not be read" in caplog.text


def test_fingerprints_are_those_in_stored_states():
    assert fingerprint(CLEAN.encode()).hex() == "4fdcb325bed0bfca14013322db647e19"


def test_a_fingerprint_survives_a_sync_and_a_partial_fetch():
    raw = CLEAN.encode() + b"\n" * 20_000 + b"and so on\n" * 10_000
    synced = raw.replace(b"\n\n", b"\nX-TUID: aBcD\nStatus: RO\n\n", 1).replace(b"\n", b"\r\n")
    assert fingerprint(raw) == fingerprint(synced[: 32 * 1024]) == fingerprint(raw[: 32 * 1024])
    assert len(fingerprint(raw)) == 16


def test_messages_that_share_an_id_have_different_fingerprints():
    bodies = ("", "More.", "Status: open", "Status: closed")
    assert len({fingerprint((CLEAN + body).encode()) for body in bodies}) == len(bodies)


@pytest.mark.parametrize("raw", [*SEEDS, CLEAN], ids=range(len(SEEDS) + 1))
def test_headers_read_alone_are_those_of_the_whole_message(raw):
    raw = raw if isinstance(raw, bytes) else raw.encode()
    whole, message_id = parse(raw)
    assert parse_unguarded(raw, headers_only=True) == (replace(whole, body="", attachments=()), message_id)
