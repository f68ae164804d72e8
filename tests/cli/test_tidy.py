"""`gnusmail tidy` at a real terminal."""

import time

import pytest

from tests.support.bulk_mail import letter, newsletter, notification, post
from tests.support.newcomer import FreshMachine
from tests.support.product import DAY

DOWN, RIGHT = "\x1b[B", "\x1b[C"


@pytest.fixture
def mail(maildir):
    mail = {
        "posts": [post("growers", number) for number in range(12)],
        "bank": [notification("bank", number) for number in range(5)],
        "shop": [notification("shop", number) for number in range(4)],
        "news": [newsletter("gazette", number) for number in range(4)],
        "letters": [letter(number) for number in range(2)],
    }
    for messages in mail.values():
        for place, raw in enumerate(messages):
            maildir.deliver(raw, received=time.time() - (40 + place) * DAY)
    return mail


@pytest.fixture
def person(tmp_path, maildir, mail):
    with FreshMachine(tmp_path) as person:
        person.gnusmail.add(maildir)
        yield person


def places(maildir, messages):
    return [folder for raw in messages for folder in maildir.where(raw)]


def test_each_pile_takes_one_decision(person, maildir, mail):
    terminal = person.opens("tidy")
    terminal.sees("The list growers").sees("File 12 in Lists/growers, a new folder").send("y")
    terminal.sees("Filed 12 messages in Lists/growers.").sees("Inbox: 15, down from 27").send("mBank\r")
    terminal.sees("Filed 5 messages in Bank.").sees("Notifications").send("fShops\r")
    terminal.sees("Filed 4 messages in Shops.").sees("Newsletters").send("l")
    terminal.sees("Left 4 messages").sees("Mail from people").send("ys")
    terminal.sees("That was the last pile").send("q")
    terminal.sees("Your inbox went from 27 to 6.").answers("Keep doing this?", "y")
    assert terminal.sees("on arrival").ends() == 0

    found = {name: set(places(maildir, messages)) for name, messages in mail.items()}
    assert list(found.values()) == [{"Lists/growers"}, {"Bank"}, {"Shops"}, {"INBOX"}, {"INBOX"}]
    maildir.deliver(later := post("growers", 99))
    person.gnusmail.catch_up()
    assert maildir.where(later) == ["Lists/growers"]


def test_what_is_taken_out_stays_and_is_not_offered_again(person, maildir, mail):
    terminal = person.opens("tidy").sees("The list growers")
    terminal.send("s")
    terminal.sees("File 9 in").send(f"{RIGHT}{DOWN}v")
    terminal.sees("Unread").send(f" {DOWN * 5} y")
    terminal.sees("Filed 4 messages in Notifications.").sees("2 piles to go").send("q")
    assert terminal.answers("Keep doing this?").ends() == 0
    assert places(maildir, mail["bank"]) == ["INBOX"] + ["Notifications"] * 4
    assert places(maildir, mail["shop"]) == ["INBOX"] * 4
    (account,) = person.gnusmail.json("status")["accounts"]
    assert not any(folder["switched_on"] for folder in account["folders"])


def test_undo_goes_back_through_every_decision(person, maildir, mail):
    terminal = person.opens("tidy").sees("The list growers")
    terminal.send("k")
    terminal.sees("on arrival").sees("Notifications").send("l")
    terminal.sees("Newsletters").send("su")
    terminal.sees("Undone: Skipped").sees("File 4 in").send("u")
    terminal.sees("Undone: Left").sees("File 9 in").send("u")
    terminal.sees("The folder Lists/growers is gone again").sees("4 piles to go").send("q")
    assert terminal.sees("No mail was moved.").ends() == 0
    assert places(maildir, mail["posts"]) == ["INBOX"] * 12


def test_keys_typed_while_filing_do_not_decide_the_next_pile(person, maildir, mail):
    terminal = person.opens("tidy").sees("The list growers")
    terminal.send("yyy")
    terminal.sees("File 9 in").send("q")
    assert terminal.sees("went from 27 to 15.").answers("Keep doing this?").ends() == 0
    assert set(places(maildir, mail["bank"] + mail["news"])) == {"INBOX"}


def test_setup_leads_into_it_when_there_are_no_folders(person, maildir, mail):
    terminal = person.opens("setup").answers("Which")
    assert "gnusmail tidy" not in terminal.sees("into 4 piles, and found a folder for 25 of its 27").before
    terminal.answers("Go through them now?").sees("4 piles to go").sees("The list growers").send("y")
    terminal.sees("Notifications").send("q")
    assert "stays off" not in terminal.answers("Keep doing this?", "y").sees("A digest").before
    terminal.answers("Would you like one?", "n").answers("at each login?", "n")
    assert terminal.sees("All set").ends() == 0
    assert places(maildir, mail["posts"]) == ["Lists/growers"] * 12


def test_it_says_that_held_mail_is_in_no_pile(person, maildir):
    assert "held" not in person.gnusmail("tidy")
    maildir.deliver(newsletter("gazette", 9, **{"X-Spam-Flag": "YES"}))
    assert "1 message is held, so it is in no pile" in person.gnusmail("tidy")
    terminal = person.opens("tidy").sees("The list growers")
    terminal.send("q")
    assert terminal.sees("1 message is held").sees("See why").ends() == 0
