"""The review window, worked by its keys, on a real Maildir."""

import time
from dataclasses import replace

import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QPushButton

from gnusmail.daemon.control import stop_and_wait
from gnusmail.desktop.window.review_window import ReviewWindow
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import message_about, reply_to
from tests.support.product import DAY, Gnusmail, arrive, fill_folders, message_id
from tests.support.view_models import outcome_of, serving, until, view_model_at, wait_for_snapshot

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class Review:
    """Three messages wait, newest first: travel, bills, travel."""

    def __init__(self, gnusmail, view_model, messages):
        self.gnusmail, self.view_model, self.messages = gnusmail, view_model, messages
        self.window = ReviewWindow(view_model)
        self.window.present()
        until(self.window.isActiveWindow)

    def press(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifier)

    def do(self, *key):
        return outcome_of(self.view_model, lambda: self.press(*key))

    def type(self, text):
        for letter in text:
            self.press(letter)

    def listed(self):
        return [each["message_id"] for each in self.window.waiting.rows.items]

    def selected(self):
        return [each["message_id"] for each in self.window.waiting.rows.chosen()]

    def labels(self):
        return [label for label in self.window.findChildren(QLabel) if label.isVisible()]

    def shows(self, text):
        return any(text in label.text() for label in self.labels())

    def click(self, text):
        (button,) = (each for each in self.window.findChildren(QPushButton) if each.text() == text)
        button.click()


@pytest.fixture
def review(tmp_path, maildir):
    fill_folders(maildir)
    messages = [
        waiting(maildir, topic, hours) for hours, topic in enumerate(("travel", "bills", "travel"), start=1)
    ]
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    with serving(gnusmail.home), view_model_at(gnusmail.home) as view_model:
        yield Review(gnusmail, view_model, messages)


def waiting(program, topic, hours):
    raw = message_about(topic, 1000 + hours, date=(moment := time.time() - hours * 3600))
    program.deliver(raw, received=moment)
    return raw


def test_a_thread_is_filed_together_and_what_stays_is_named(review, maildir):
    first = review.messages[0]
    answer, flagged = (
        maildir.deliver(reply_to(first), flags=flags, received=time.time() - DAY) for flags in ("", "F")
    )
    review.press(Qt.Key.Key_T, CTRL)
    assert review.shows("File the thread of")
    assert "It is flagged." in review.do(Qt.Key.Key_Return).text
    assert [maildir.where(raw) for raw in (first, answer, flagged)] == [["Travel"], ["Travel"], ["INBOX"]]
    review.do(Qt.Key.Key_Z, CTRL)
    assert maildir.where(first) == maildir.where(answer) == ["INBOX"]


def test_a_key_files_at_once_and_undo_offers_the_message_again(review, maildir):
    first, second, third = map(message_id, review.messages)
    review.press("3")  # too unlikely to have a key
    assert len(review.listed()) == 3
    review.press("1")
    assert (review.listed(), review.selected()) == ([second, third], [second])
    until(lambda: review.shows("in Travel."))
    assert maildir.where(review.messages[0]) == ["Travel"]

    review.do("z", CTRL)
    assert maildir.where(review.messages[0]) == ["INBOX"]
    assert (review.listed(), review.selected()) == ([first, second, third], [first])
    review.do("1")
    assert maildir.where(review.messages[0]) == ["Travel"]


def test_leaving_changes_no_mail_and_undo_goes_back_step_by_step(review, maildir):
    before, listed = maildir.snapshot(), review.listed()
    review.do("0")
    review.do("0")
    assert len(review.gnusmail.json("suggestions")) == 1
    review.do("z", CTRL)
    assert review.listed() == listed[1:]
    review.do("z", CTRL)
    assert review.listed() == listed
    assert "Nothing is left to undo" in review.do("z", CTRL).text
    assert maildir.snapshot() == before


def test_many_go_each_to_its_own_folder_and_come_back_as_one(review, maildir):
    review.press("a", CTRL)
    assert review.do("1").text == "Filed 3 messages in 2 folders."
    assert [maildir.where(raw) for raw in review.messages] == [["Travel"], ["Bills"], ["Travel"]]
    assert review.shows("All filed")
    review.do("z", CTRL)
    assert [maildir.where(raw) for raw in review.messages] == [["INBOX"]] * 3


def test_typing_finds_another_folder_or_makes_one(review, maildir):
    review.type("alp")
    review.do(Qt.Key.Key_Return)
    assert maildir.where(review.messages[0]) == ["Projects/Alpha"]
    review.type("never mind")
    review.press(Qt.Key.Key_Escape)
    review.press(Qt.Key.Key_Down, SHIFT)
    review.type("/2027")
    review.do(Qt.Key.Key_Return)
    assert [maildir.where(raw) for raw in review.messages[1:]] == [["2027"]] * 2
    assert "never mind" not in maildir.folders()


def test_a_typo_files_to_the_folder_that_was_meant(review, maildir):
    review.type("blils")
    review.do(Qt.Key.Key_Return)
    assert maildir.where(review.messages[0]) == ["Bills"]


def test_the_selected_message_is_shown(review, maildir):
    text = review.window.waiting.findChild(QPlainTextEdit)
    for raw in review.messages[:2]:
        until(lambda raw=raw: text.toPlainText() == raw.decode().splitlines()[-1])
        assert review.shows("Unread · To me@example.org")
        review.press(Qt.Key.Key_Down)


def test_mail_with_no_likely_folder_is_listed_only_on_request_and_is_not_counted(review, maildir):
    review.do("0")
    for number in range(6):
        kept = arrive(maildir, "choir", number)
        review.gnusmail("dismiss", message_id(kept))
    unlikely = arrive(maildir, "choir", 7)
    until(lambda: review.view_model.snapshot.unsuggested)
    assert message_id(unlikely) not in review.listed()
    review.click("Show all mail")
    until(lambda: message_id(unlikely) == review.listed()[-1])
    assert len(review.view_model.snapshot.waiting) == 2
    review.press(Qt.Key.Key_End)
    assert review.shows("mostly leave mail like this")
    review.type("trav")
    review.do(Qt.Key.Key_Return)
    assert maildir.where(unlikely) == ["Travel"]


def test_the_folders_are_a_tree_that_closes_and_can_be_searched(review):
    def titles():
        return [each.title for each in review.window.folders.rows.items]

    review.press("3", CTRL)
    assert titles() == ["Bills", "Projects", "Alpha", "Travel"]
    review.press(Qt.Key.Key_Down)
    review.press(Qt.Key.Key_Left)
    assert titles() == ["Bills", "Projects", "Travel"]
    review.type("alp")
    assert titles() == ["Projects", "Alpha"]
    review.press(Qt.Key.Key_Return)
    assert "Projects/Alpha" in review.do(Qt.Key.Key_Space).text
    review.type("zzz")
    assert review.shows("No folder matches")
    review.press(Qt.Key.Key_Escape)
    assert titles() == ["Bills", "Projects", "Travel"]


def test_a_button_starts_the_service(tmp_path, maildir, monkeypatch):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    monkeypatch.setenv("GNUSMAIL_HOME", str(gnusmail.root))
    monkeypatch.setattr("gnusmail.desktop.autostart.installed", list)
    with view_model_at(gnusmail.home) as view_model:
        review = Review(gnusmail, view_model, [])
        try:
            outcome_of(view_model, lambda: review.click("Start it"))
            assert gnusmail.json("status")["running"]
            assert not review.shows("The service is not running")
        finally:
            stop_and_wait(gnusmail.home)


def test_always_filing_a_sender_makes_a_rule_that_undo_takes_back(review, maildir):
    review.press("r", CTRL)
    review.type("Trips")
    assert review.do(Qt.Key.Key_Return).can_undo
    (rule,) = review.gnusmail.json("rules")
    assert (rule["folder"], maildir.where(review.messages[0])) == ("Trips", ["Trips"])
    assert rule["sender"][0].encode() in review.messages[0]
    review.do("z", CTRL)
    assert (review.gnusmail.json("rules"), maildir.where(review.messages[0])) == ([], ["INBOX"])


@pytest.mark.parametrize("sender", ["Shop <*@com>", "Shop <gmail.com>"])
def test_a_senders_address_never_becomes_a_rule_for_a_whole_domain(review, maildir, sender):
    maildir.deliver(raw := message_about("travel", 2000, sender=sender))
    until(lambda: message_id(raw) in review.listed())
    review.window.waiting.rows.choose_first()
    review.press("r", CTRL)
    review.type("Trips")
    assert review.do(Qt.Key.Key_Return).failure
    assert (review.gnusmail.json("rules"), maildir.where(raw)) == ([], ["INBOX"])


def test_select_alike_leaves_out_what_is_not_likely(review):
    review.window.waiting.rows.items[2]["folders"][0]["probability"] = 0.4
    review.press("l", CTRL)
    assert review.selected() == [message_id(review.messages[0])]


def test_new_mail_leaves_the_selection_alone_and_a_held_key_files_nothing(review, maildir):
    review.press("l", CTRL)
    alike = [message_id(review.messages[0]), message_id(review.messages[2])]
    assert review.selected() == alike
    arrive(maildir, "travel")
    until(lambda: len(review.listed()) == 4)
    assert review.selected() == alike
    held = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", autorep=True)
    QApplication.sendEvent(review.window.waiting.rows, held)
    assert len(review.listed()) == 4


def test_one_key_does_not_file_very_many_unasked(review, maildir):
    for number in range(30):
        arrive(maildir, "bills", number + 2000)
    until(lambda: len(review.listed()) == 33)
    review.press("a", CTRL)
    saying_no = QTimer(review.window)
    saying_no.timeout.connect(lambda: (question := QApplication.activeModalWidget()) and question.reject())
    saying_no.start(10)
    review.press("1")
    assert len(review.listed()) == 33


def test_a_refused_move_comes_back_with_its_cause(review):
    review.type("INBOX")
    review.do(Qt.Key.Key_Return)
    assert review.shows('Mail cannot be filed to "INBOX".')
    assert not review.shows("gnusmail status")
    assert review.selected() == [message_id(review.messages[0])]


def test_a_refusal_names_the_message_by_its_subject(review, maildir):
    review.do("1")
    wait_for_snapshot(review.view_model)
    (move,) = review.view_model.snapshot.history
    maildir.move(review.messages[0], "Travel", "Bills")
    failure = outcome_of(review.view_model, lambda: review.view_model.undo_moves([move])).failure
    assert failure.cause.startswith(f"“{move['subject'][:20]}")
    assert review.shows('” is no longer in "Travel", so it was left alone.\nMove it back in your mail')


def test_history_undoes_and_folders_switch(review, maildir):
    review.do("1")
    wait_for_snapshot(review.view_model)
    review.press("2", CTRL)
    review.do(Qt.Key.Key_Return)
    assert maildir.where(review.messages[0]) == ["INBOX"]
    assert [move["undone"] for move in review.window.history.rows.items] == [True]

    def switched_on():
        return [folder["name"] for folder in review.gnusmail.account()["folders"] if folder["switched_on"]]

    review.press("3", CTRL)
    review.do(Qt.Key.Key_Space)
    assert switched_on() == ["Bills"]
    review.do(Qt.Key.Key_Space)
    assert switched_on() == []
    review.click("Switch all on")
    until(lambda: len(switched_on()) == 3)


def test_the_reasons_are_shown_and_older_mail_on_request(review, maildir):
    explanation = review.gnusmail.json("explain", review.view_model.snapshot.waiting[0]["id"])
    until(lambda: review.shows(explanation["folders"][0]["reasons"][0][1:]))
    old = waiting(maildir, "bills", 60 * DAY // 3600)
    until(lambda: review.gnusmail.suggestion(old))
    wait_for_snapshot(review.view_model)
    assert message_id(old) not in review.listed()
    review.click("Show all mail")
    until(lambda: message_id(old) in review.listed())


def test_a_hostile_subject_stays_text(review, maildir):
    width = review.window.width()
    arrive(maildir, "bills", subject=f"<h1>Pay</h1> \x1b[31m\u202egnp.exe שלום {'w' * 5000}")
    until(lambda: len(review.listed()) == 4)
    review.press(Qt.Key.Key_Home)
    assert review.shows("<h1>Pay</h1>")
    review.do("1")
    assert review.shows("Filed “\u2068<h1>Pay</h1>")
    assert not review.shows("\x1b")
    assert not review.shows("\u202e")
    assert {label.textFormat() for label in review.labels()} == {Qt.TextFormat.PlainText}
    assert review.window.width() == width


def test_it_follows_the_system_from_light_to_dark(review):
    def lightness():
        return review.window.grab().toImage().pixelColor(4, review.window.height() // 2).lightnessF()

    light = QApplication.palette()
    assert lightness() > 0.9
    QApplication.setPalette(QPalette(QColor("#303030")))
    try:
        until(lambda: lightness() < 0.3)
    finally:
        QApplication.setPalette(light)


def test_it_files_in_two_accounts_without_the_service(tmp_path):
    gnusmail, messages = Gnusmail(tmp_path / "home"), {}
    for name in ("home", "work"):
        program = MaildirProgram(tmp_path / f"{name}-mail")
        program.account = replace(program.account, name=name)
        fill_folders(program, 4)
        messages[program] = arrive(program, "bills")
        gnusmail.add(program)
    gnusmail.catch_up()
    with view_model_at(gnusmail.home) as view_model:
        review = Review(gnusmail, view_model, [])
        assert review.shows("The service is not running")
        review.press("a", CTRL)
        review.do("1")
    assert [program.where(raw) for program, raw in messages.items()] == [["Bills"]] * 2


def test_without_an_account_it_says_what_to_do(tmp_path):
    gnusmail = Gnusmail(tmp_path)
    with view_model_at(gnusmail.home) as view_model:
        review = Review(gnusmail, view_model, [])
        review.type("10a")
        assert review.shows("gnusmail setup")


def test_a_held_message_says_why_and_is_not_selected_with_the_rest(review, maildir):
    held = arrive(maildir, "travel", sender="Desk <desk@travel.example>", headers={"X-Spam-Flag": "YES"})
    until(lambda: message_id(held) in review.listed())
    review.press(Qt.Key.Key_Home)
    until(lambda: review.shows("flagged it as spam"))
    review.press(Qt.Key.Key_Down)
    review.press("l", CTRL)
    assert review.selected() == [message_id(raw) for raw in review.messages[::2]]
    assert not review.shows("flagged it as spam")
