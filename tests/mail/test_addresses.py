import base64

import pytest

from gnusmail.mail.parsing import parse


def sender(header):
    return parse(f"From: {header}\n\n".encode()).message.sender


def encoded(text):
    return f"=?utf-8?b?{base64.b64encode(text.encode()).decode()}?="


@pytest.mark.parametrize(
    "name",
    ["Bank <alerts@bank.example>", 'Zoë 12" Vinyl', "Tea <3", "zoë@work, Sales", "Zoë (away; back: May"],
)
def test_an_encoded_name_is_never_the_address(name):
    assert sender(f"{encoded(name)} <x@other.example>") == (name, "x@other.example")
    assert sender(f"x@other.example ({encoded(name)})") == (name, "x@other.example")


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("=?utf-8?q?<alerts@bank.example>,_Bank?=", "<alerts@bank.example>, Bank"),
        ("alerts@bank.example (Bank) Support", "alerts@bank.example (Bank) Support"),
        ('"Bank \\" <alerts@bank.example>"', 'Bank " <alerts@bank.example>'),
        ("Lee, Ann [Sales]", "Lee, Ann [Sales]"),
        ("Shop; Deals", "Shop; Deals"),
        ("ACME, Inc., Billing", "ACME, Inc., Billing"),
        ("Bank <alerts@bank.example>", "Bank <alerts@bank.example>"),
        ("Shop: Offers", "Shop: Offers"),
        ("Tea <3", "Tea <3"),
        ('12" Vinyl', '12" Vinyl'),
    ],
)
def test_whatever_stands_before_the_brackets_is_the_name(written, name):
    assert sender(f"{written} <x@other.example>") == (name, "x@other.example")


@pytest.mark.parametrize("header", [encoded("Bank <a@bank.example>"), "=?utf-8?q?Bank_<a@bank.example>?="])
def test_a_name_alone_is_no_sender(header):
    assert sender(header) is None


@pytest.mark.parametrize(
    "header", ["a@bank.example <x@other.example> (Bank)", "<x@other.example> a@bank.example"]
)
def test_a_sender_in_doubt_is_none(header):
    assert sender(header) is None


def test_a_comment_is_not_the_address():
    assert sender("x@other.example (Bank <alerts@bank.example>)").address == "x@other.example"


def test_repeated_headers_give_all_their_receivers():
    message = parse(b"Cc: a@x.example\nSubject: Hives\nCc: Bo <b@x.example>\n\n").message
    assert [person.address for person in message.cc] == ["a@x.example", "b@x.example"]
