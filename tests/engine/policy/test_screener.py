"""Suspect mail and rules, through the command line."""

import base64
import sqlite3
import time
from contextlib import closing

import pytest

from gnusmail.storage.state import state_file
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import message_about
from tests.support.product import DAY, Gnusmail, arrive, fill_folders, message_id

BANK = "Bank <alerts@bills.example>"
FAILED = {"Authentication-Results": "mx.example; dmarc=fail"}
LIST = {"List-Id": "Growers <growers.example.org>"}
RULE = '[[rules]]\nsubject = "statement"\nfolder = "Bills"'
FORGERIES = [
    ({"sender": BANK, "headers": FAILED}, "DMARC"),
    ({"sender": BANK, "headers": {"X-Spam-Flag": "YES"}}, "spam"),
    ({"sender": "BANK <alerts@evil.example>"}, "name"),
    ({"sender": f"=?utf-8?b?{base64.b64encode(BANK.encode()).decode()}?= <x@evil.example>"}, "name"),
    ({"sender": BANK, "headers": FAILED | LIST}, "DMARC"),
]


def fill(program):
    fill_folders(program, each=30, folders={"Travel": "travel"})
    for folder in ("Bills", "Garden"):
        program.create_folder(folder)
    for number in range(30):
        date = time.time() - (40 - number) * DAY
        member = {"sender": f"me@member{number % 6}.example", "headers": FAILED | LIST}
        program.deliver(message_about("bills", number, sender=BANK, date=date), "Bills", "S", date)
        program.deliver(message_about("garden", number, date=date, **member), "Garden", "S", date)


@pytest.fixture
def gnusmail(maildir, tmp_path):
    fill(maildir)
    product = Gnusmail(tmp_path / "home").add(maildir)
    product.catch_up()
    product("auto", "on", "--when", "arrival")
    return product


def test_suspect_mail_moves_only_by_its_id_and_says_why(gnusmail, maildir, tmp_path):
    gnusmail.configure(RULE)
    honest = arrive(maildir, "bills", sender=BANK)
    listed = arrive(maildir, "garden", sender="me@member1.example", headers=FAILED | LIST)
    forged = [
        (arrive(maildir, "bills", flags="S", subject=subject, **details), word)
        for details, word in FORGERIES
        for subject in ("statement", "invoice payment")
    ]
    gnusmail.catch_up()
    gnusmail("accept", "--above", "0.01", "--yes")
    assert (maildir.where(honest), maildir.where(listed)) == (["Bills"], ["Garden"])
    for raw, word in forged:
        assert maildir.where(raw) == ["INBOX"]
        assert word in gnusmail.suggestion(raw)["held"]

    raw, _ = forged[0]
    (file := tmp_path / "forged.eml").write_bytes(raw)
    for command in (("suggestions",), ("explain", message_id(raw)), ("classify", file)):
        assert "DMARC" in gnusmail(*command)
    assert (
        "DMARC"
        in gnusmail.json("explain", message_id(raw))["held"]
        == gnusmail.json("classify", file)["held"]
    )
    assert gnusmail.suggestion(forged[6][0])["from"] == "x@evil.example"
    gnusmail("accept", message_id(raw))
    assert maildir.where(raw) == ["Bills"]


def mark(program, raw, keyword):
    if isinstance(program, MaildirProgram):
        (program.path("INBOX") / "dovecot-keywords").write_text(f"0 NonJunk\n1 {keyword}\n")
        program.flag(raw, "INBOX", "b")
    else:
        program.client.select_folder("INBOX")
        program.client.add_flags(program.client.search(["HEADER", "Message-ID", message_id(raw)]), [keyword])


@pytest.mark.parametrize("hide", [None, (), ("CONDSTORE", "QRESYNC")])
def test_a_junk_keyword_holds_mail_also_when_it_is_set_later(hide, maildir, imap_user, tmp_path):
    program = maildir if hide is None else imap_user(hide=hide)
    fill_folders(program, each=2)
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.configure(RULE)
    early, late, clean = (arrive(program, "bills", subject="statement") for _ in range(3))
    mark(program, early, "$Phishing")
    gnusmail.catch_up()
    assert [bool(gnusmail.suggestion(raw)["held"]) for raw in (early, late)] == [True, False]
    mark(program, late, "$Junk")
    gnusmail.catch_up()
    assert [bool(gnusmail.suggestion(raw)["held"]) for raw in (early, late, clean)] == [True, True, False]


def test_filing_a_held_message_makes_its_sender_known_until_that_is_undone(gnusmail, maildir):
    gnusmail("auto", "off")
    first, second = (arrive(maildir, "bills", number, sender="Bank <a@new.example>") for number in (1, 2))
    gnusmail.catch_up()
    gnusmail("accept", message_id(first), "--folder", "Bills")
    assert gnusmail.suggestion(second)["held"] is None
    gnusmail("undo")
    assert gnusmail.suggestion(second)["held"]


def test_mail_that_waited_in_an_earlier_state_is_held_until_it_is_checked(gnusmail, maildir):
    gnusmail("auto", "off")
    forged = arrive(maildir, "bills", flags="S", sender="Bank <a@evil.example>")
    unchecked = arrive(maildir, "bills", flags="S", sender=BANK)
    gnusmail.catch_up()
    with closing(sqlite3.connect(state_file(gnusmail.home, "test"))) as db, db:
        db.executescript("DELETE FROM origins; DELETE FROM predictions; UPDATE messages SET hold = NULL")
    gnusmail("accept", "--above", "0.01", "--yes")
    assert "name" in gnusmail.suggestion(forged)["held"]
    assert "yet to be checked" in gnusmail.suggestion(unchecked)["held"]


@pytest.mark.parametrize(
    ("condition", "details"),
    [
        ('sender = "The Bank <alerts@bills.example> "', {}),
        ('receiver = "me+keep@example.org"', {"headers": {"Delivered-To": "me+keep@example.org"}}),
        ('list = "notices"', {"headers": {"List-Id": "<notices.bills.example>"}}),
    ],
)
def test_a_rule_as_people_write_it_protects_mail(gnusmail, maildir, condition, details):
    gnusmail.configure(f"[[rules]]\n{condition}\nnever_move = true\n{RULE}")
    kept = arrive(maildir, "bills", sender=BANK, subject="statement", **details)
    other = arrive(maildir, "bills", sender="desk@bills.example", subject="statement")
    gnusmail.catch_up()
    assert (maildir.where(kept), maildir.where(other)) == (["INBOX"], ["Bills"])
