import pytest

from gnusmail.core import Feature, Field
from gnusmail.core.checks import check_filter
from gnusmail.core.fields import Channel
from gnusmail.engine.model.features import installed_filters
from gnusmail.learning.scorers.weighted_terms import channels_of
from gnusmail.mail.parsing import parse
from tests.learning.streams import example_of

FILTERS = {entry.name: entry for entry in installed_filters()}
MESSAGE = """From: Ann <ann+news@mail.example.org>
To: me+shop@example.net, bob@example.net
Cc: cy@example.net
Bcc: cy@example.net
Reply-To: desk@example.org
Date: Mon, 2 Mar 2026 23:30:00 -0800
Subject: RE: Invoices for OPS-4711

We are still waiting for the payments, and would like to have them this week.
"""
GERMAN = "Subject: Rechnungen\n\nWir haben die Rechnungen für diesen Monat leider noch nicht erhalten."


def values(name, text):
    return [feature.value for feature in FILTERS[name].load()().extract(parse(text.encode()).message)]


@pytest.mark.parametrize("name", FILTERS)
def test_every_filter_passes_the_checks(name):
    check_filter(FILTERS[name].load(), [parse(text.encode()).message for text in (MESSAGE, GERMAN)])
    assert FILTERS[name].load().name == name


@pytest.mark.parametrize("name", FILTERS)
def test_a_bundled_filter_yields_only_declared_fields(name):
    features = FILTERS[name].load()().extract(parse(MESSAGE.encode()).message)
    assert {feature.field for feature in features} <= set(Field)


def test_a_field_reaches_its_declared_channel_and_a_third_partys_reaches_other():
    assert channels_of(example_of(0, cc="ann")).tolist() == [Channel.PEOPLE]
    assert channels_of(example_of(0, tickets="OPS")).tolist() == [Channel.OTHER]


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (lambda calls: ["word"], "not a Feature"),
        (lambda calls: [Feature("size", 3)], "not a Feature"),
        (lambda calls: [Feature("size", "")], "lacks"),
        (lambda calls: [Feature("count", str(calls))], "no state"),
    ],
)
def test_the_checks_find_faults(answer, fault):
    class Faulty:
        """Has one fault."""

        name, calls = "faulty", 0

        def extract(self, message):
            self.calls += 1
            return answer(self.calls)

    with pytest.raises(AssertionError, match=fault):
        check_filter(Faulty)


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "subject": ["invoic", "ops", "4711"],
        "opening": ["still", "wait", "payment", "like", "week"],
        "body": ["still", "wait", "payment", "like", "week"],
        "sender": ["ann+news@mail.example.org"],
        "domain": ["mail.example.org", "example.org"],
        "user": ["ann"],
        "to": ["me+shop@example.net", "bob@example.net"],
        "cc": ["cy@example.net"],
        "bcc": ["cy@example.net"],
        "reply-to": ["desk@example.org"],
        "receivers": ["2-3"],
        "names": ["ann", "news", "mail", "exampl", "shop", "exampl", "bob", "exampl", "cy", "exampl"],
        "size": ["0"],
        "attachments": ["0"],
        "subject-length": ["16-31"],
        "body-length": ["64-127"],
        "capitals": ["8-15%"],
        "language": ["en"],
        "date": ["Monday", "evening", "2026-03"],
        "thread": ["invoices for ops 4711"],
        "plus-address": ["shop"],
        "mailing-list": [],
        "automated": [],
    }.items(),
)
def test_what_each_says(name, expected):
    assert values(name, MESSAGE) == expected


def test_the_opening_is_ten_lines_that_are_not_blank():
    lines = [f"line{number}" for number in range(15)]
    assert values("opening", "Subject: x\n\n" + "\n \n".join(lines)) == lines[:10]


def test_words_are_stemmed_in_the_language_of_the_message():
    assert values("language", GERMAN) == ["de"]
    assert "rechnung" in values("body", GERMAN)


def test_a_short_message_shares_its_stems_with_a_long_one():
    (short,) = values("subject", "Subject: Rechnungen\n\nOK")
    assert short in values("subject", GERMAN)
    assert short in values("opening", GERMAN)


def test_text_without_spaces():
    assert "预算" in values("body", "Subject: x\n\n请查收本季度预算报告")


@pytest.mark.parametrize(
    "header",
    [
        "List-Id: The <best> team <Team.example.org>",
        "list-id: team.example.org",
        "List-Post: <mailto:team@example.org?subject=hi>",
        "Mailing-List: list team@example.org; contact owner@example.org",
    ],
)
def test_a_list_has_one_name_in_any_header(header):
    assert values("mailing-list", f"{header}\n\n") == ["team.example.org"]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Auto-Submitted: auto-generated", ["auto-submitted"]),
        ("Auto-Submitted: no", []),
        ("Precedence: Bulk", ["bulk"]),
        ("Return-Path: <>", ["bounce"]),
        ("From: do-not-reply@example.org", ["no-reply"]),
    ],
)
def test_automated_mail(header, expected):
    assert values("automated", f"{header}\n\n") == expected


def test_a_reply_shares_a_reference_with_its_parent():
    assert values("thread", "Message-ID: <1@x>\n\n") == values("thread", "In-Reply-To: <1@x>\n\n") != []


def test_a_plus_tag_known_only_from_delivery():
    assert values("plus-address", "To: team@example.org\nDelivered-To: me+Lists@example.org\n\n") == ["lists"]


def test_a_plus_tag_among_the_receivers_of_one_delivery():
    assert values("plus-address", "Envelope-To: bob@example.org,\n me+shop@example.org\n\n") == ["shop"]
