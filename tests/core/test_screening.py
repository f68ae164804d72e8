import pytest

from gnusmail.core.hold import Hold
from gnusmail.core.message import Address
from gnusmail.core.screening import Origin, Suspicion, screen
from gnusmail.mail.origins import origin_of
from gnusmail.mail.parsing import parse
from tests.support.filed_mail import FiledInMemory

MONEY, GARDEN, CODE = 1, 2, 3
FAILED = Suspicion.FAILED_DMARC
LIST = "growers.example.org"


def origin(name, address, mailing_list="", suspicions=0):
    return Origin.of(Address(name, address), mailing_list, Suspicion(suspicions))


@pytest.fixture
def filed():
    filed = FiledInMemory()
    filed.add(origin("Bank", "alerts@bank.co.uk"), MONEY, times=20)
    filed.add(origin("Support", "help@shop.example"), MONEY)
    filed.add(origin("Ann Lee", "ann@gmail.com"), MONEY)
    for name in ("Bo", "Cy", "Di", "Ed", "Flo"):
        filed.add(origin(name, f"me@{name}.example", LIST, FAILED), GARDEN)
        filed.add(origin(f"{name} Coder", "notifications@forge.example"), CODE)
    return filed


@pytest.mark.parametrize(
    ("sender", "folder", "hold"),
    [
        (("Bank", "news@mail.bank.co.uk"), MONEY, None),
        (("Bank", "alerts@evil.co.uk"), MONEY, Hold.COPIED_NAME),
        (("Bank", "alerts@bank.co.uk.evil.example"), MONEY, Hold.COPIED_NAME),
        (("Ann Lee", "ann.lee9@gmail.com"), MONEY, Hold.COPIED_NAME),
        (("Ann Lee", "ann+shop@gmail.com"), MONEY, None),
        (("anyone@else.example", "x@evil.example"), MONEY, Hold.COPIED_NAME),
        (("x@new.example", "x@new.example"), MONEY, None),
        (("Bank Support", "x@evil.example"), MONEY, Hold.COPIED_NAME),
        (("Bank (n0-reply)", "x@evil.example"), MONEY, Hold.COPIED_NAME),
        (("bank.co.uk", "x@evil.example"), MONEY, Hold.COPIED_NAME),
        (("Bank.com", "news@bank.co.uk"), MONEY, None),
        (("ann.li", "ann.li@new.example"), MONEY, None),
        (("Support", "help@other.example"), MONEY, None),
        (("Ann Lee", "notifications@forge.example"), CODE, None),
        (("Bank", "notifications@forge.example"), MONEY, Hold.COPIED_NAME),
        (("Bank", "help@shop.example"), MONEY, Hold.COPIED_NAME),
        (("Bo Coder", "bo@home.example"), CODE, None),
        (("Bo", "bo@work.example", LIST), GARDEN, None),
        (("Ann Lee via Growers", "growers@example.org", LIST), GARDEN, None),
        (("Bank", "x@evil.example", LIST), GARDEN, Hold.COPIED_NAME),
        (("", "alerts@bank.co.uk", LIST, FAILED), GARDEN, Hold.FAILED_DMARC),
        (("Bank", "x@evil.example", LIST), MONEY, Hold.COPIED_NAME),
        (("Gil", "gil@new.example", LIST, FAILED), GARDEN, None),
        (("Gil", "gil@new.example", LIST, Suspicion.SPAM), GARDEN, Hold.SPAM),
        (("Gil", "gil@new.example", "", FAILED), GARDEN, Hold.FAILED_DMARC),
        (("Bank", "alerts@bank.co.uk", LIST, FAILED), MONEY, Hold.FAILED_DMARC),
        (("Bo", "me@Bo.example", LIST, FAILED), MONEY, Hold.FAILED_DMARC),
        (("Bank", "alerts@bank.co.uk", "", Suspicion.UNCHECKED), MONEY, Hold.UNCHECKED),
    ],
)
def test_what_is_held(filed, sender, folder, hold):
    assert screen(origin(*sender), folder, filed) == hold


def test_a_failing_list_does_not_vouch_for_a_sender_that_shares_its_folder(filed):
    filed.add(origin("Seeds", "orders@seeds.example"), GARDEN)
    assert screen(origin("Billing", "pay@seeds.example", LIST, FAILED), GARDEN, filed) == Hold.FAILED_DMARC
    assert screen(origin("Seeds", "x@evil.example", LIST), GARDEN, filed) == Hold.COPIED_NAME


def test_a_newsletters_list_id_vouches_for_no_other_sender(filed):
    filed.add(origin("Bank", "news@bank.co.uk", "news.bank.co.uk"), MONEY, times=9)
    assert screen(origin("Bank", "x@evil.example", "news.bank.co.uk"), MONEY, filed) == Hold.COPIED_NAME


def test_one_filed_failure_excuses_a_sender_that_always_fails_but_not_one_that_usually_passes(filed):
    forwarded, forged = (
        origin("Club", "a@club.example", "", FAILED),
        origin("Bank", "alerts@bank.co.uk", "", FAILED),
    )
    for each in (forwarded, forged):
        filed.add(each, MONEY)
    assert [screen(each, MONEY, filed) for each in (forwarded, forged)] == [None, Hold.FAILED_DMARC]


def test_a_shop_owns_each_name_that_it_often_uses(filed):
    for name in ("Shopco", "Shopco Deals", "Shopco Returns", "Shopco Rewards"):
        filed.add(origin(name, "hello@shopco.example"), MONEY, times=3)
    assert screen(origin("Shopco Deals", "x@evil.example"), MONEY, filed) == Hold.COPIED_NAME


@pytest.mark.parametrize(
    ("header", "hold"),
    [
        ("From: alerts@bank.co.uk, x@evil.example", Hold.COPIED_NAME),
        ("From: Bank <alerts@bank.co.uk> <x@evil.example>", Hold.COPIED_NAME),
        ("From: alerts@bank.co.uk, Bank <x@evil.example>", Hold.COPIED_NAME),
        ("From: Bank <alerts@bank.co.uk>\nFrom: x@evil.example", Hold.COPIED_NAME),
        ("From: Bank, Alerts <alerts@bank.co.uk>", None),
    ],
)
def test_mail_with_senders_at_two_domains_is_held(filed, header, hold):
    assert screen(origin_of(parse(f"{header}\n\nHello".encode()).message), MONEY, filed) == hold
