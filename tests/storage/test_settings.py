import pytest

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings
from gnusmail.storage.settings_editing import drop_account, save_account

CLEAN = """# Mine.
after_move = "notmuch new"

[accounts.home]
maildir = "~/Mail"  # synced hourly
exclude = ["Entwürfe"]

[filters]
language = false

[[rules]]
sender = "boss@example.org"
never_move = true
"""


@pytest.fixture
def home(tmp_path):
    return Home.under(tmp_path)


def load(home, content):
    home.settings_file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_settings(home)


def test_a_file_saved_on_windows_reads_the_same(home):
    settings = load(home, CLEAN)
    assert settings.disabled_filters == {"language"}
    assert settings.account(None).exclude == ("Entwürfe",)
    assert load(home, CLEAN.replace("\n", "\r\n").encode("utf-8-sig")) == settings


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ('after_mvoe = "x"', ["after_mvoe", '"after_move"']),
        ("[notifcations]", ["notifcations", '"notifications"']),
        ("[filters]\nlangauge = false", ["langauge", '"language"']),
        ('[filters]\nlanguage = "no"', ["filters.language", "true or false"]),
        ('[accounts.a]\nMaildir = "x"', ["accounts.a.Maildir", '"maildir"']),
        ('[accounts.a]\nimap = "host"', ['"a"', '"user"']),
        ('[accounts.a]\nmaildir = "x"\nexclude = "Old"', ["accounts.a.exclude", "a list"]),
        ('[notifications]\nmode = "digets"', ["digets", '"digest"']),
        ("[notifications]\nfloor = 80", ["floor", "0 to 1"]),
        ('[[rules]]\nfolder = "A"', ["rule 1", "condition"]),
        ('[[rules]]\nsender = "a@example.org"', ["rule 1", "never_move"]),
        ('[rules]\nfolder = "A"', ["[[rules]]"]),
        ('[accounts.a]\nmaildir = "x"\nafter_move = "y"', ["after_move", "above the first"]),
        (CLEAN + 'account = "hmoe"', ["rule 1", "hmoe", '"home"']),
        ("after_move = “x”", ["line 1", "straight quotes"]),
        ('after_move\xa0= "x"', ["line 1", "no-break"]),
        (CLEAN.encode("utf-16"), ["UTF-8"]),
    ],
)
def test_a_mistake_is_named_with_its_remedy(home, content, named):
    with pytest.raises(GnusmailError) as caught:
        load(home, content)
    assert all(part in str(caught.value) for part in ["config.toml", *named])


def test_editing_keeps_comments(home):
    before = load(home, CLEAN)
    save_account(home, added := Account('my "work"', imap="example.org", user="me", include=("Archive",)))
    assert load_settings(home).accounts == (*before.accounts, added)
    drop_account(home, added.name)
    assert load_settings(home) == before
    assert "# synced hourly" in home.settings_file.read_text()


def test_an_accounts_own_rules_go_with_it(home):
    load(home, CLEAN + '[[rules]]\naccount = "home"\nlist = "a.example"\nfolder = "A"\n')
    drop_account(home, "home")
    assert [rule.sender for rule in load_settings(home).rules] == [("boss@example.org",)]
