from collections import Counter

import pytest

from gnusmail.engine.model.features import installed_filters
from gnusmail.engine.sync import fetching, old_mail, scanning
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.imap.mailbox import ImapMailbox
from tests.support.messages import make_message
from tests.support.product import DAY, Gnusmail, arrive, fill_folders, message_id, with_filed_mail

LONG_AGO = 20 * 365


@pytest.fixture(autouse=True)
def scale_model(monkeypatch):
    """A folder's five newest messages are always learned."""
    monkeypatch.setattr(scanning, "_FOLDER_SAMPLE", 2)
    monkeypatch.setattr(scanning, "_RECENT", 3)
    monkeypatch.setattr(fetching, "_FETCHED_AT_ONCE", 4)
    monkeypatch.setattr(old_mail, "RECENT_MESSAGES", 10)
    monkeypatch.setattr(old_mail, "_OLD_IN_A_ROW", 2)
    monkeypatch.setattr(old_mail, "_LESSONS_PER_FOLDER", 5)


@pytest.fixture
def old_lessons(monkeypatch):
    """The numbers of the notices that the learner is taught, with how often."""
    taught, real_learn = Counter(), Ensemble.learn

    def learn(learner, example, label):
        if (number := int(example.time // DAY) - LONG_AGO) < 365:
            taught[number] += 1
        real_learn(learner, example, label)

    monkeypatch.setattr(Ensemble, "learn", learn)
    return taught


def deliver_notices(program, folder, numbers, sender="kayak@boats.example"):
    if folder not in program.folders():
        program.create_folder(folder)
    dates = {number: (LONG_AGO + number) * DAY for number in numbers}
    return [
        program.deliver(make_message(f"Tour {number}", sender=sender, date=date), folder, "S", received=date)
        for number, date in dates.items()
    ]


def with_notices(tmp_path, program):
    """Of its 20 notices in Boats, the oldest 15 are not learned."""
    notices = deliver_notices(program, "Boats", range(20))
    return with_filed_mail(tmp_path, program), notices


def test_renaming_a_folder_leaves_its_old_mail_unlearned(program, tmp_path, old_lessons):
    gnusmail, _ = with_notices(tmp_path, program)
    gnusmail.configure("filters.body = false")  # which outdates no blank example
    gnusmail.catch_up()
    program.rename_folder("Boats", "Ships")
    gnusmail.catch_up()
    assert gnusmail.learned()["Ships"] == 20
    assert sorted(old_lessons) == [15, 16, 17, 18, 19]


def test_old_mail_gets_its_subject_back_when_its_folder_is_included_again(maildir, tmp_path):
    gnusmail, notices = with_notices(tmp_path, maildir)
    for choice in ("exclude", "include"):
        gnusmail("folders", choice, "Boats")
        gnusmail.catch_up()
    assert gnusmail.json("explain", message_id(notices[0]))["subject"] == "Tour 0"


def test_renaming_a_gmail_label_downloads_nothing(gmail_user, tmp_path, monkeypatch):
    gnusmail, _ = with_notices(tmp_path, gmail_user)
    fetched, real_fetch = [], ImapMailbox.fetch
    monkeypatch.setattr(
        ImapMailbox,
        "fetch",
        lambda mailbox, folder, keys, **how: fetched.extend(keys) or real_fetch(mailbox, folder, keys, **how),
    )
    gmail_user.server.folders["Ships"] = gmail_user.server.folders.pop("Boats")
    gnusmail.catch_up()
    assert (gnusmail.learned()["Ships"], fetched) == (20, [])


def test_old_mail_in_two_folders_is_learned_where_its_sender_is_rare(program, tmp_path, old_lessons):
    notices = deliver_notices(program, "Boats", range(20))
    program.create_folder("Clubs")
    program.copy(notices[10], "Boats", "Clubs")
    deliver_notices(program, "Clubs", range(100, 140), sender="chess@clubs.example")
    with_filed_mail(tmp_path, program)
    assert 10 in old_lessons


def test_old_mail_that_is_refiled_is_learned_and_can_be_put_back(program, tmp_path, old_lessons):
    gnusmail, notices = with_notices(tmp_path, program)
    gnusmail("accept", message_id(notices[0]), "--folder", "Travel")
    gnusmail.catch_up()
    assert (program.where(notices[0]), old_lessons[0]) == (["Travel"], 1)
    gnusmail("undo")
    assert (program.where(notices[0]), gnusmail.learned()["Boats"]) == (["Boats"], 20)


def test_old_mail_that_has_gone_unread_gets_no_made_up_explanation(maildir, tmp_path):
    gnusmail, notices = with_notices(tmp_path, maildir)
    maildir.delete(notices[0], "Boats")
    gnusmail.catch_up()
    answer = gnusmail.attempt("explain", message_id(notices[0]))
    assert (answer.status, "too old to be learned" in answer.err) == (1, True)


def test_mail_in_which_the_filters_found_nothing_is_not_taken_for_old(maildir, tmp_path):
    fill_folders(maildir)
    gnusmail, raw = Gnusmail(tmp_path / "home").add(maildir), arrive(maildir, "travel")
    settings = gnusmail.home.settings_file.read_text()
    gnusmail.configure("\n".join(f"filters.{each.name} = false" for each in installed_filters()))
    gnusmail.catch_up()
    gnusmail.home.settings_file.write_text(settings)
    gnusmail.catch_up()
    assert "flight" in [keyword["term"] for keyword in gnusmail.json("keywords")["Travel"]]
    assert gnusmail.suggestion(raw)["folders"][0]["name"] == "Travel"
