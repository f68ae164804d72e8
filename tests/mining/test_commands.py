"""`phrases`, `keywords --phrases` and `propose`, as they are typed."""

from dataclasses import replace
from unittest.mock import ANY

import pytest

from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.daemon.client import Client
from gnusmail.mail.archive_mailbox import ArchiveMailbox
from gnusmail.mail.parsing import parse
from gnusmail.mining.keywords import saved_phrases
from gnusmail.mining.reading import read_newest
from gnusmail.storage.home import PHRASES_FILE
from gnusmail.storage.settings_editing import save_account
from tests.mining.prose import PHRASES, messages
from tests.support.archives import write_enron
from tests.support.messages import make_message, message_about

PROSE = [
    (PHRASES[n % 4].split()[0], make_message(one.subject, body=one.body))
    for n, one in enumerate(messages(40))
]
GARDEN = [message_about("garden", number) for number in range(8)]
CHOIR = [message_about("choir", number) for number in range(8)]


@pytest.fixture
def prose(tmp_path):
    return write_enron(tmp_path / "mail", PROSE)


def test_an_empty_account_gets_plain_answers(user, run):
    assert run("phrases", "--json") == run("propose", "--json") == run("search", "a", "--json") == []
    assert run("phrases").startswith("No phrases")
    assert run("propose").startswith("No new folder")


def test_phrases_of_a_path(prose, run):
    found = run("phrases", "--path", prose, "--top", 4, "--json")
    assert {one["phrase"]: one["count"] for one in found} == dict.fromkeys(PHRASES, 10)


def test_a_flat_directory_of_messages_is_read_as_an_inbox(tmp_path, run):
    flat = write_enron(tmp_path / "flat", [("", raw) for raw in GARDEN + CHOIR])
    assert [len(one["message_ids"]) for one in run("propose", "--path", flat, "--json")] == [8, 8]
    found = run("search", parse(GARDEN[0]).message.subject, "--path", flat, "--json")
    assert found[0]["folder"] == "INBOX"


def test_an_excluded_folder_gives_no_phrases(maildir, home, run):
    for folder, raw in PROSE:
        if folder not in maildir.folders():
            maildir.create_folder(folder)
        maildir.deliver(raw, folder)
    save_account(home, replace(maildir.account, exclude=("solar",)))
    found = [one["phrase"] for one in run("phrases", "--json")]
    assert "Lake Geneva" in found
    assert "solar panel" not in found


def test_a_list_of_known_phrases_must_be_readable(prose, tmp_path, run):
    with pytest.raises(GnusmailError, match="one phrase a line"):
        run("phrases", "--path", prose, "--known", tmp_path / "missing")
    (tmp_path / "known").write_text("solar panel", "utf-16")
    with pytest.raises(GnusmailError, match="UTF-8"):
        run("phrases", "--path", prose, "--known", tmp_path / "known")


def test_keywords_show_a_phrase_in_place_of_its_words(prose, run):
    def terms(*flags):
        return [one["term"] for one in run("keywords", "solar", "--path", prose, "--json", *flags)["solar"]]

    assert "panel" in terms()
    assert "solar panel" in terms("--phrases")
    assert "panel" not in terms("--phrases")


@pytest.mark.parametrize("damaged", [b"", b'{"solar": {"pa', b"\xff"])
def test_damaged_saved_phrases_count_as_none(tmp_path, damaged):
    (tmp_path / PHRASES_FILE).write_bytes(damaged)
    assert saved_phrases(tmp_path) == {}


def test_past_the_limit_large_folders_lose_their_oldest(tmp_path):
    mail = [("Large" if number > 1 else "Small", make_message(str(number))) for number in range(12)]
    source = ArchiveMailbox(write_enron(tmp_path / "mail", mail))
    messages = read_newest(source, ["Large", "Small"], 6)
    assert sorted(int(one.message.subject) for one in messages) == [0, 1, 8, 9, 10, 11]


def test_proposing_changes_nothing(user, run):
    for raw in GARDEN + CHOIR:
        user.deliver(raw)
    before = user.snapshot()
    proposals = run("propose", "--json")
    assert {frozenset(one["message_ids"]) for one in proposals} == {
        frozenset(parse(raw).message_id for raw in group) for group in (GARDEN, CHOIR)
    }
    assert "--accept" in run("propose")
    assert run("propose", proposals[0]["name"].lower()).count("\n  ") == 8
    assert user.snapshot() == before


def garden_proposal(user, run):
    for raw in GARDEN + CHOIR:
        user.deliver(raw)
    proposals = run("propose", "--json")
    return next(one["name"] for one in proposals if parse(GARDEN[0]).message_id in one["message_ids"])


def test_accepting_files_the_group_that_was_shown_and_undoes_as_one(user, home, run):
    name = garden_proposal(user, run)
    user.deliver(latecomer := message_about("garden", 99))
    before = user.messages()
    assert run("propose", "--accept", name, "--json") == {"folder": name, "filed": 8, "batch": ANY}
    assert {kept.raw for kept in user.messages(name)} == set(GARDEN)
    assert user.where(latecomer) == ["INBOX"]
    Client(home).undo_recent()
    assert user.messages() == before


def test_what_was_moved_since_it_was_shown_is_left_alone(user, run):
    name = garden_proposal(user, run)
    user.create_folder("Keep")
    user.move(GARDEN[0], "INBOX", "Keep")
    assert run("propose", "--accept", name, "--as", "Grünes", "--json") == {
        "folder": "Grünes",
        "filed": 7,
        "batch": ANY,
    }
    assert user.where(GARDEN[0]) == ["Keep"]
    assert "left alone" in run.warnings


def test_only_what_was_shown_can_be_accepted(user, run):
    with pytest.raises(GnusmailError, match="no proposal called"):
        run("propose", "--accept", "Garden")


@pytest.mark.parametrize(
    "arguments",
    [("--as", "Plants"), ("--accept", "Garden", "--as", ""), ("--accept", "Garden", "--path", ".")],
)
def test_wrong_usage(arguments, run):
    with pytest.raises(UsageError):
        run("propose", *arguments)
