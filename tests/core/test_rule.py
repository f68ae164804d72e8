import json

import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.core.rule import Rule, RuleInput
from gnusmail.core.rule_conditions import read_condition
from gnusmail.core.rule_matching import Rules
from gnusmail.storage.home import Home
from gnusmail.storage.settings import parse_settings

MEANT = RuleInput(
    "ann@mail.xn--bcher-kva.example", ["me+shop@home.example"], "growers.example.org", "The  Café"
)
OTHER = RuleInput("joann@notbücher.example", ["me@home.example.net"], "growers-announce.example.org", "Cafe")


@pytest.fixture
def rule(tmp_path):
    def read(key, value):
        text = f"[[rules]]\n{key} = {json.dumps(value, ensure_ascii=False)}\nnever_move = true"
        return parse_settings(Home.under(tmp_path), text).rules[0]

    return read


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sender", "Ann Lee <ann@mail.bücher.example>"),
        ("sender", "Lee, Ann <ANN@mail.Bücher.example>; Bo <bo@b.example>"),
        ("sender", '"bo@b.example, Bo" <bo@b.example>, ann@mail.bücher.example (Ann)'),
        ("sender", "bo@b.example, Ann <ann@mail.bücher.example>,"),
        ("sender", "bo@b.example ann@mail.bücher.example"),
        ("sender", ["bo@b.example", "ann@mail.xn--bcher-kva.example"]),
        ("sender", "\N{NO-BREAK SPACE}ann @mail.bücher.example\N{ZERO WIDTH SPACE} "),
        ("sender", "mailto:ann@mail.bücher.example?subject=Hi"),
        ("sender", "*@mail.bücher.example"),
        ("sender", "bo@b.example, @bücher.example"),
        ("sender", "*.bücher.example"),
        ("sender", "*@*.bücher.example"),
        ("sender", "mail.bücher.example"),
        ("domain", "*.bücher.example"),
        ("domain", " *@BÜCHER.example. "),
        ("domain", "b.example, @bücher.example"),
        ("receiver", "Me <me+shop@home.example>"),
        ("receiver", "@home.example"),
        ("list", "growers"),
        ("list", "Growers, of all kinds <growers.example.org>"),
        ("list", "mailto:growers@example.org"),
        ("list", "choir, [Growers]"),
        ("subject", ["tea", " the\N{NO-BREAK SPACE}cafe\N{COMBINING ACUTE ACCENT}"]),
    ],
)
def test_what_is_unambiguous_is_understood(rule, key, value):
    rules = Rules([rule(key, value)], "home")
    assert (rules.matching(MEANT), rules.matching(OTHER)) == ([1], [])


def test_every_condition_must_hold_however_often_another_does():
    either = "*@xn--bcher-kva.example", MEANT.sender
    listed = [
        Rule(sender=either, subject=("tea",)),
        Rule(sender=either, account="work"),
        Rule(sender=either, subject=("café", "the"), account="home"),
        Rule(receiver=either),
        Rule(list=("me+shop@home.example",)),
    ]
    rules = Rules(listed, "home")
    assert rules.matching(MEANT) == [3, 5]
    assert rules.matching(MEANT._replace(mailing_list="")) == [3]
    assert rules.first_match(MEANT) is listed[2]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("sender", text) for text in ("Ann Lee", "ann", "ann@", "*", "ann*@b.example", "ann@*.example")),
        *(("sender", text) for text in ("a@b.example, Bo", "Ann <a@b.example", "a@b@c.example", " ", [], 7)),
        *(("domain", text) for text in ("bank", "ann@bank.example", "bank.*", "https://bank.example", "")),
        *(("list", text) for text in ("Garden Growers", "grow*", "*@example.org")),
        ("receiver", ["me@home.example", 7]),
        ("subject", " "),
    ],
)
def test_the_rest_is_refused_with_a_remedy(rule, key, value):
    with pytest.raises(GnusmailError) as refusal:
        rule(key, value)
    assert "rule 1" in refusal.value.cause
    assert key in refusal.value.cause
    assert refusal.value.remedy


@pytest.mark.parametrize(("written", "read"), [("*invoice*", "invoice"), ("***SPAM***", "***SPAM***")])
def test_a_wildcard_around_a_subject_is_not_looked_for(written, read):
    assert read_condition("subject", written) == (read,)
