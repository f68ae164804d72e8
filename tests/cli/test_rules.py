"""`gnusmail rules`, and what it does to `config.toml`."""

import time

import pytest

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.rules import add_rule, make_rule, remove_rule
from gnusmail.storage.settings import load_settings
from tests.support.bulk_mail import notification
from tests.support.product import DAY, Gnusmail, fill_folders

COMMENTED = """
# The boss
[[rules]]
sender = "boss@example.org"
never_move = true

# Money
[[rules]]
domain = "bank.example"  # and its branches
folder = "Bills"

# Quiet, please
[notifications]
mode = "off"
"""


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return Gnusmail(tmp_path / "home").add(maildir)


def write(gnusmail, before="", after=""):
    file = gnusmail.home.settings_file
    file.write_text(before + file.read_text() + after)
    return file


def test_a_rule_is_added_counted_obeyed_and_removed(gnusmail, maildir):
    fill_folders(maildir, 4)
    for number, days in enumerate((1, 2, 50)):
        maildir.deliver(notification("bank", number), received=time.time() - days * DAY)
    gnusmail.catch_up()
    added = gnusmail.json("rules", "add", "--sender", "Bank <No-Reply@bank.example>", "--folder", "Travel")
    assert (added["number"], added["sender"], added["matches"]) == (1, ["no-reply@bank.example"], 2)
    behind = gnusmail.json("rules", "add", "--domain", "bank.example", "--never-move")
    assert (behind["matches"], behind["decides"]) == (2, 0)
    gnusmail.catch_up()
    assert {each["folders"][0]["name"] for each in gnusmail.json("suggestions")} == {"Travel"}
    gnusmail.json("rules", "remove", "1")
    assert [(each["never_move"], each["decides"]) for each in gnusmail.json("rules")] == [(True, 2)]


@pytest.mark.parametrize("order", [(1, 1), (2, 1)])
def test_comments_outlive_the_rules_above_them(gnusmail, order):
    file = write(gnusmail, after=COMMENTED)
    add_rule(gnusmail.home, new := make_rule({"subject": ['a "b"']}, folder="Travel", account=None))
    assert "# Quiet, please\n[notifications]" in file.read_text()
    for number in order:
        remove_rule(gnusmail.home, number)
    assert load_settings(gnusmail.home).rules == (new,)
    remove_rule(gnusmail.home, 1)
    assert all(comment in file.read_text() for comment in ("# The boss", "# Money", "# Quiet, please"))
    assert load_settings(gnusmail.home).notifications.mode == "off"


@pytest.mark.parametrize(
    "written",
    [{"after": COMMENTED}, {"before": 'rules = [{sender = "boss@example.org", never_move = true}]\n'}],
)
def test_a_rule_with_the_same_conditions_is_replaced(gnusmail, written):
    file = write(gnusmail, **written)
    boss = make_rule({"sender": ["BOSS@example.org"]}, folder="Work", account=None)
    other = make_rule({"list": ["growers", "diggers"]}, folder="Garden", account="test")
    assert add_rule(gnusmail.home, boss)[0] == 1
    add_rule(gnusmail.home, other)
    first, *_, last = load_settings(gnusmail.home).rules
    assert (first, last) == (boss, other)
    assert "# Money\nfolder" not in file.read_text()


@pytest.mark.parametrize(
    ("conditions", "folder", "account", "cause"),
    [
        ({}, "Bills", None, "no condition"),
        ({"sender": ["ann"]}, "Bills", None, "no message would match"),
        ({"subject": ["x"]}, " ", None, "what to do"),
        ({"subject": ["x"]}, "Bills", "other", "no account"),
    ],
)
def test_a_bad_rule_changes_nothing(gnusmail, conditions, folder, account, cause):
    before = gnusmail.home.settings_file.read_text()
    with pytest.raises(GnusmailError, match=cause):
        add_rule(gnusmail.home, make_rule(conditions, folder=folder, account=account))
    with pytest.raises(GnusmailError, match="no rule 0"):
        remove_rule(gnusmail.home, 0)
    assert gnusmail.home.settings_file.read_text() == before


def test_a_long_rule_keeps_the_columns_aligned_in_a_pipe(gnusmail):
    gnusmail("rules", "add", "--domain", "brightside.example", "--subject", "statement", "--never-move")
    heading, row = gnusmail("rules").splitlines()
    assert heading.index("Last") == row.index("0 messages")
