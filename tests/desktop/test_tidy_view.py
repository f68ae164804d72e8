"""The window's Tidy view, worked by its keys, on a real Maildir without folders."""

import time

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPlainTextEdit

from tests.desktop.test_review_window import CTRL, Review
from tests.support.bulk_mail import letter, notification, post
from tests.support.product import DAY, Gnusmail
from tests.support.view_models import serving, until, view_model_at


class Tidy(Review):
    def settles(self):
        view, model = self.window.tidy, self.view_model.tidying
        until(lambda: model.state and not model.is_busy and (view.pane.selection or not view.rows.items))

    def decide(self, *key):
        self.press(*key)
        self.settles()

    def piles(self):
        return [(pile["folder"], len(pile["ids"])) for pile in self.window.tidy.rows.items]


@pytest.fixture
def tidy(tmp_path, maildir):
    messages = {
        "posts": [post("growers", number) for number in range(12)],
        "bank": [notification("bank", number) for number in range(5)],
        "shop": [notification("shop", number) for number in range(4)],
        "letters": [letter(number) for number in range(2)],
    }
    for some in messages.values():
        for place, raw in enumerate(some):
            maildir.deliver(raw, flags="S", received=time.time() - (40 + place) * DAY)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    with serving(gnusmail.home), view_model_at(gnusmail.home) as view_model:
        tidy = Tidy(gnusmail, view_model, messages)
        until(lambda: tidy.shows("Nothing learned yet"))
        tidy.click("Tidy the inbox")
        tidy.settles()
        yield tidy


def places(maildir, messages):
    return {folder for raw in messages for folder in maildir.where(raw)}


def test_an_inbox_is_emptied_and_stays_so(tidy, maildir):
    assert tidy.piles() == [("Lists/growers", 12), ("Notifications", 9), (None, 2)]
    tidy.press("y")
    tidy.decide("y")  # too soon to be about the next pile
    assert tidy.shows("Inbox: 11, down from 23")
    tidy.type("mBank")
    tidy.decide(Qt.Key.Key_Return)
    tidy.decide("y")
    tidy.decide("a")
    assert tidy.shows("Your inbox went from 23 to 0.")
    found = [places(maildir, some) for some in tidy.messages.values()]
    assert found == [{"Lists/growers"}, {"Bank"}, {"Notifications"}, {"Archive/Old mail"}]
    tidy.click("Keep doing this")
    tidy.settles()
    maildir.deliver(later := notification("bank", 99))
    until(lambda: maildir.where(later) == ["Bank"])


def test_a_skipped_pile_is_back_when_the_window_is_opened_again(tidy):
    tidy.decide("s")
    assert len(tidy.piles()) == 2
    tidy.window.close()
    tidy.window.present()
    tidy.window.open_tidy()
    tidy.settles()
    assert len(tidy.piles()) == 3


def test_looking_inside_shows_the_message(tidy):
    tidy.press(Qt.Key.Key_Right)
    text = tidy.window.tidy.findChild(QPlainTextEdit)
    until(lambda: text.isVisible() and text.toPlainText())
    assert text.toPlainText().split()[0].encode() in tidy.messages["posts"][0]


def test_what_is_switched_off_stays_and_undo_brings_the_rest_back(tidy, maildir):
    tidy.decide("s")
    rows = tidy.window.tidy.pane.rows
    QTest.mouseClick(rows.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(rows.viewport().width() - 30, 12))
    assert tidy.shows("File 4 in Notifications, a new folder")
    tidy.decide("y")
    assert (places(maildir, tidy.messages["bank"]), tidy.piles()) == ({"INBOX"}, [(None, 2)])
    tidy.decide("z", CTRL)
    assert places(maildir, tidy.messages["shop"]) == {"INBOX"}
    tidy.click("Undo")
    tidy.settles()
    assert tidy.piles() == [("Lists/growers", 12), ("Notifications", 9), (None, 2)]
