"""Sent replies follow their threads, and nothing is lost, doubled or taught twice."""

import pytest

from gnusmail.storage.state import State
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import make_message, message_about, reply_to
from tests.support.product import arrive, eventually, message_id
from tests.support.providers import Gmail

both_settings = pytest.mark.parametrize("setting", ["copy", "move"])


def send(program, raw):
    return program.deliver(reply_to(raw), "Sent", flags="S")


def following(folder, setting):
    return sorted([folder, "Sent"]) if setting == "copy" else [folder]


def set_replies(gnusmail, setting):
    file = gnusmail.home.settings_file
    file.parent.mkdir(exist_ok=True)
    file.touch()
    lines = [line for line in file.read_text().splitlines() if not line.startswith("replies")]
    file.write_text("\n".join([f'replies = "{setting}"', *lines, ""]))


@pytest.fixture
def begin(gnusmail, start):
    """Gives a message in the inbox, and the user's reply to it."""

    def begin(program, setting):
        set_replies(gnusmail, setting)
        start(program)
        question = arrive(program, "travel")
        answer = send(program, question)
        gnusmail.catch_up()
        assert program.where(answer) == ["Sent"]
        return question, answer

    return begin


def accept(gnusmail, raw, folder="Travel"):
    gnusmail("accept", message_id(raw), "--folder", folder)


@both_settings
def test_28_a_reply_follows_a_filing_its_correction_and_its_undo(gnusmail, begin, program, setting):
    question, answer = begin(program, setting)
    unrelated = program.deliver(reply_to(make_message()), "Sent", flags="S")
    accept(gnusmail, question)
    later = send(program, question)
    gnusmail.catch_up()
    assert program.where(answer) == program.where(later) == following("Travel", setting)
    assert gnusmail.learned()["Travel"] == 4
    assert [move["reply"] for move in gnusmail.json("history")] == [True, True, False]
    accept(gnusmail, question, "Bills")
    assert program.where(answer) == following("Bills", setting)
    assert gnusmail.learned() == {"Travel": 3, "Bills": 4, "Projects/Alpha": 3}
    gnusmail("undo")
    gnusmail("undo")
    assert [program.where(raw) for raw in (question, answer, later, unrelated)] == [["INBOX"]] + [
        ["Sent"]
    ] * 3
    program.move(question, "INBOX", "Bills")
    gnusmail.catch_up()
    assert program.where(answer) == following("Bills", setting)


@both_settings
def test_28_accept_and_undo_tell_of_the_replies_of_their_own_threads(gnusmail, begin, maildir, setting):
    question, _ = begin(maildir, setting)
    send(maildir, other := arrive(maildir, "bills"))
    gnusmail.catch_up()
    maildir.move(other, "INBOX", "Bills")
    said = gnusmail("accept", message_id(question), "--folder", "Travel")
    assert said.splitlines()[1:] == ["1 of your replies went along to Travel."]
    assert [reply["folder"] for reply in gnusmail.json("undo", message_id(question))["replies"]] == ["Sent"]


@both_settings
def test_28_an_undone_reply_does_not_follow_again(gnusmail, begin, program, setting):
    question, answer = begin(program, setting)
    accept(gnusmail, question)
    accept(gnusmail, question, "Bills")
    gnusmail("undo", message_id(answer))
    accept(gnusmail, question)
    gnusmail.catch_up()
    assert program.where(answer) == ["Sent"]


@both_settings
def test_28_a_reply_can_be_undone_after_the_setting_is_off(gnusmail, begin, maildir, setting):
    question, answer = begin(maildir, setting)
    accept(gnusmail, question)
    set_replies(gnusmail, "leave")
    gnusmail.catch_up()
    assert gnusmail.learned()["Travel"] == 4
    gnusmail("undo", message_id(answer))
    assert maildir.where(answer) == ["Sent"]


@pytest.mark.parametrize("harm", ["deleted", "cut short"])
def test_28_a_copy_stays_unless_its_original_is_whole(gnusmail, start, maildir, harm):
    set_replies(gnusmail, "copy")
    start(maildir)
    question = arrive(maildir, "travel")
    answer = maildir.deliver(reply_to(question, body="Many words.\n" * 5000), "Sent", flags="S")
    accept(gnusmail, question)
    if harm == "deleted":
        maildir.delete(answer, "Sent")
    else:
        maildir.file_of(answer, "Sent").write_bytes(answer[:-1000])
    assert "its copy stays" in gnusmail.attempt("undo", message_id(answer)).err
    assert maildir.where(answer) == ["Travel"]


def test_28_following_an_automatic_move_is_no_lesson_mark_or_sign_of_the_user(gnusmail, start, maildir):
    def traces():
        with State.read(gnusmail.home, "test") as state:
            return state.metadata.get("attended at"), state.db.execute("SELECT * FROM outcomes").fetchall()

    start(maildir)
    gnusmail.file_travel_automatically()
    set_replies(gnusmail, "move")
    before, learned = traces(), gnusmail.learned()
    answer = send(maildir, arrive(maildir, "travel", 7))
    gnusmail.catch_up()
    assert maildir.where(answer) == ["Travel"]
    assert (traces(), gnusmail.learned()) == (before, learned)


def test_28_threads_filed_before_the_setting_are_left_and_sent_is_not_read_until_then(gnusmail, start, imap):
    old = send(imap, start(imap)["Travel"][0])
    accept(gnusmail, question := arrive(imap, "travel"))
    answer = send(imap, question)
    gnusmail.catch_up()
    assert not [command for command in imap.commands() if "Sent" in command]
    set_replies(gnusmail, "move")
    gnusmail.catch_up()
    assert imap.where(old) == imap.where(answer) == ["Sent"]


def test_28_replies_wait_while_paused(gnusmail, begin, maildir):
    question, answer = begin(maildir, "move")
    gnusmail("pause")
    accept(gnusmail, question)
    gnusmail.catch_up()
    assert maildir.where(answer) == ["Sent"]
    gnusmail("resume")
    gnusmail.catch_up()
    assert maildir.where(answer) == ["Travel"]


@pytest.mark.parametrize("excluded", ["Sent", "Travel"])
def test_28_nothing_moves_from_or_to_an_excluded_folder(gnusmail, begin, maildir, excluded):
    question, answer = begin(maildir, "move")
    gnusmail("folders", "exclude", excluded)
    maildir.move(question, "INBOX", "Travel")
    gnusmail.catch_up()
    assert maildir.where(answer) == ["Sent"]


def test_28_what_the_user_does_with_a_reply_or_its_thread_stands(gnusmail, begin, maildir):
    question, put_back = begin(maildir, "move")
    other = send(maildir, question)
    accept(gnusmail, question)
    maildir.move(put_back, "Travel", "Sent")
    maildir.delete(question, "Travel")
    maildir.deliver(reply_to(other, sender="bo@example.org"))
    gnusmail.catch_up()
    assert (maildir.where(put_back), maildir.where(other)) == (["Sent"], ["Travel"])


def test_28_a_reply_that_came_back_by_bcc_is_not_doubled(gnusmail, begin, maildir):
    question, answer = begin(maildir, "copy")
    maildir.deliver(b"Received: by example.org\r\n" + answer)
    gnusmail("accept", message_id(question), "--thread", "--folder", "Travel")
    assert maildir.where(answer) == ["Sent"]


def test_28_a_reply_that_was_saved_twice_follows_once(gnusmail, begin, maildir):
    question, answer = begin(maildir, "copy")
    again = maildir.deliver(b"Received: by example.org\r\n" + answer, "Sent", flags="S")
    accept(gnusmail, question)
    assert sorted(maildir.where(answer) + maildir.where(again)) == ["Sent", "Sent", "Travel"]


def test_28_a_reply_waits_until_mbsync_has_paired_the_folder(gnusmail, start, tmp_path):
    maildir = MaildirProgram(tmp_path / "Mail", "plain")
    set_replies(gnusmail, "move")
    start(maildir)
    (maildir.path("INBOX") / ".uidvalidity").write_text("1\n1\n")
    (maildir.path("INBOX") / ".mbsyncstate").write_text("FarUidValidity 1\nNearUidValidity 1\n\n")
    answer = send(maildir, question := arrive(maildir, "travel"))
    gnusmail.catch_up()
    maildir.move(question, "INBOX", "Travel")
    gnusmail.catch_up()
    assert maildir.where(answer) == ["Sent"]
    (maildir.path("Travel") / ".gnusmail-allow").touch()
    gnusmail.catch_up()
    assert maildir.where(answer) == ["Travel"]


def test_28_the_service_has_a_reply_follow_as_it_is_sent(gnusmail, begin, maildir):
    question, _ = begin(maildir, "copy")
    with gnusmail.serving():
        maildir.move(question, "INBOX", "Travel")
        answer = send(maildir, question)
        eventually(lambda: maildir.where(answer) == ["Sent", "Travel"])


@both_settings
def test_28_on_gmail_a_reply_gains_and_loses_only_its_threads_label(gnusmail, tmp_path, setting):
    with Gmail(tmp_path) as gmail:
        own = [gmail.all_mail, gmail.sent]
        for folder in ("Travel", "Bills"):
            gmail.deliver(message_about(folder.lower()), folder)
        set_replies(gnusmail, setting)
        gnusmail.add(gmail).catch_up()
        gmail.deliver(question := message_about("travel", 1))
        gmail.deliver(answer := reply_to(question), gmail.sent)
        for folder in ("Travel", "Bills"):
            accept(gnusmail, question, folder)
            assert gmail.where(answer) == [folder, *own]
        gnusmail("undo", message_id(answer))
        assert gmail.where(answer) == own
        assert gnusmail.learned() == {"Travel": 1, "Bills": 2}
