import pytest

from gnusmail.core.sender_names import full_sender, short_sender, skeleton


@pytest.mark.parametrize(
    "copy",
    [
        "FIRST BANK",
        " First\N{NO-BREAK SPACE} Bank.",
        "F i r s t B a n k",
        "Bank, First",
        "F1rst Bänk",
        "First B\N{CYRILLIC SMALL LETTER A}nk",
        "First \N{GREEK CAPITAL LETTER BETA}ank",
        "First Ba\N{ZERO WIDTH SPACE}nk\N{HANGUL FILLER}",
        "First \N{MATHEMATICAL BOLD CAPITAL B}an\N{LATIN LETTER SMALL CAPITAL K}",
    ],
)
def test_names_that_read_alike_have_one_skeleton(copy):
    assert skeleton(copy) == skeleton("First Bank") != skeleton("First Tank")


def test_a_generic_name_has_none():
    assert [skeleton(name) for name in ("Support", "No-Reply", "The Sales Team", "", "★")] == [""] * 5


@pytest.mark.parametrize(
    "name",
    [
        "Bank <alerts@bank.example>",
        "alerts@bank.example",
        "alerts\N{FULLWIDTH COMMERCIAL AT}bank.example",
        "alerts\x01@ bank.example",
        "Bank \N{FULLWIDTH LESS-THAN SIGN}bank.example\N{FULLWIDTH GREATER-THAN SIGN}",
        "Bank" + " " * 300,
    ],
)
def test_a_name_cannot_pass_for_an_address_or_push_it_out_of_sight(name):
    assert short_sender(full_sender(name, "x@evil.example")) == "x@evil.example"


def test_an_ordinary_name_is_shown():
    assert full_sender("Ann (@ann)", "a@b.example") == "Ann (@ann) <a@b.example>"
    assert short_sender("Ann Lee <a@b.example>") == "Ann Lee"
