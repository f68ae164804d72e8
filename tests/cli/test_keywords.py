import json
from xml.etree import ElementTree

import pytest

from gnusmail.cli.keywords import keywords
from gnusmail.core.errors import GnusmailError, UsageError
from tests.support.archives import TOPICS, archive_message, filed_mail, write_maildir_plus
from tests.support.messages import message_about
from tests.support.product import Gnusmail

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GNUSMAIL_HOME", str(tmp_path / "home"))


@pytest.fixture
def mailbox(tmp_path):
    return write_maildir_plus(tmp_path / "ann", [*filed_mail(60), ("INBOX", archive_message("lottery"))])


def test_each_folder_gets_its_own_words_whole_and_best_first(mailbox, capsys):
    keywords(path=mailbox, as_json=True)
    found = json.loads(capsys.readouterr().out)
    assert {name: {word["term"] for word in words} for name, words in found.items()} == {
        name: set(words.split()) for name, words in TOPICS.items()
    }
    weights = [word["weight"] for word in found["Garden"]]
    assert weights == sorted(weights, reverse=True)


def test_an_accounts_keywords_follow_a_correction(tmp_path, maildir):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    assert "No keywords yet" in gnusmail("keywords")
    misfiled = message_about("travel", subject="Zanzibar", body="Our secret.")
    for folder in "Travel", "Bills":
        maildir.create_folder(folder)
        maildir.deliver(message_about(folder.lower()), folder)
    maildir.deliver(misfiled, "Bills")

    def folders_with(term):
        gnusmail.catch_up()
        found = gnusmail.json("keywords", "--top", 50)
        return [name for name, words in found.items() if term in (word["term"] for word in words)]

    assert folders_with("zanzibar") == ["Bills"]
    maildir.move(misfiled, "Bills", "Travel")
    assert folders_with("zanzibar") == ["Travel"]
    assert folders_with("secret") == []


def test_a_folder_may_be_named_in_any_case(mailbox, capsys):
    keywords("work/budget", top=2, path=mailbox, as_json=True)
    assert {name: len(words) for name, words in json.loads(capsys.readouterr().out).items()} == {
        "Work/Budget": 2
    }


def test_a_misspelt_folder_gets_a_suggestion(mailbox):
    with pytest.raises(GnusmailError, match='Did you mean "Garden"'):
        keywords("Gardn", path=mailbox)


@pytest.mark.parametrize("flags", [{"top": 0}, {"account": "work"}])
def test_wrong_flags_are_refused(mailbox, flags):
    with pytest.raises(UsageError):
        keywords(path=mailbox, **flags)


def test_a_mailbox_without_filed_mail_gets_a_plain_answer(tmp_path, capsys):
    keywords(path=write_maildir_plus(tmp_path / "new", []), cloud=tmp_path / "cloud.svg")
    assert "No keywords" in capsys.readouterr().out


def test_a_cloud_keeps_a_folders_name_as_text(tmp_path):
    mailbox = write_maildir_plus(tmp_path / "ann", [("<script>&\x1b", archive_message("Roses"))])
    keywords(path=mailbox, cloud=tmp_path / "cloud.svg")
    texts = ElementTree.parse(tmp_path / "cloud.svg").iter(f"{SVG}text")
    assert [text.text for text in texts] == ["<script>& ", "roses"]
