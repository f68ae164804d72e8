import json

import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.core.rule import RuleInput
from gnusmail.core.rule_conditions import read_condition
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
    assert (rule(key, value).matches(MEANT), rule(key, value).matches(OTHER)) == (True, False)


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
