"""A command does what it can for the other accounts, names the one that failed, and exits with 1."""

import json
import shutil
from dataclasses import replace

import pytest

from gnusmail.storage.state import state_file
from tests.support.mail_programs import MaildirProgram
from tests.support.product import Gnusmail, arrive, eventually, fill_folders, message_id


@pytest.fixture
def other(tmp_path):
    other = MaildirProgram(tmp_path / "Other")
    other.account = replace(other.account, name="ailing")
    fill_folders(other, each=2)
    return other


@pytest.fixture
def gnusmail(maildir, other, tmp_path):
    fill_folders(maildir, each=2)
    gnusmail = Gnusmail(tmp_path / "home").add(other).add(maildir)
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail.catch_up()
    return gnusmail


def partly(gnusmail, *arguments):
    ran = gnusmail.attempt(*arguments)
    assert (ran.status, "ailing: " in ran.err, "fault of its own" in ran.err) == (1, True, False), ran
    return ran.out


@pytest.mark.parametrize(
    "where",
    ['maildir = "~Mail"', r'maildir = "a\u0000b"', 'imap = "127.0.0.1:99999999999999999999"\nuser = "a"'],
)
def test_an_account_that_cannot_even_be_opened_stops_no_other(maildir, tmp_path, where):
    fill_folders(maildir, each=2)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.configure(f"[accounts.ailing]\n{where}")
    with gnusmail.running():
        raw = arrive(maildir, "travel")
        eventually(lambda: gnusmail.suggestion(raw))
        assert "fault of its own" not in eventually(lambda: gnusmail.account()["error"])
    assert "Travel" in partly(gnusmail, "folders")
    partly(gnusmail, "run", "--once")


def test_a_mailbox_that_has_gone(gnusmail, maildir, other):
    gnusmail("accept", message_id(arrive(other, "bills")), "--folder", "Bills")
    shutil.rmtree(other.account.maildir)
    raw = arrive(maildir, "travel", flags="S")
    assert {each["account"] for each in json.loads(partly(gnusmail, "folders", "--json"))} == {"test"}
    partly(gnusmail, "accept", "--above", "0.9", "--yes")
    assert maildir.where(raw) == ["Travel"]
    partly(gnusmail, "undo", "--since", "1h")
    assert maildir.where(raw) == ["INBOX"]


def test_a_damaged_state(gnusmail, maildir):
    raw = arrive(maildir, "travel")
    gnusmail.catch_up()
    state_file(gnusmail.home, "ailing").write_bytes(b"nonsense" * 1000)
    (waiting,) = json.loads(partly(gnusmail, "suggestions", "--json"))
    gnusmail("accept", waiting["id"])
    assert len(json.loads(partly(gnusmail, "history", "--json"))) == 1
    partly(gnusmail, "undo")
    assert maildir.where(raw) == ["INBOX"]
    partly(gnusmail, "auto", "on")
    assert [bool(each["auto"]) for each in gnusmail.json("status")["accounts"]] == [False, True]
