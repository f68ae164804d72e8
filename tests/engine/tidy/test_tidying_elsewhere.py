"""Tidying where folders are made in other ways: a synchronised Maildir, and Gmail."""

import pytest

from gnusmail.daemon.tidy_session import TidySession
from tests.support.bulk_mail import post
from tests.support.product import Gnusmail
from tests.support.providers import Gmail
from tests.support.synchronisers import RealMbsync


@pytest.fixture
def mbsync(imap_user, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "MBSYNCRC"):
        monkeypatch.delenv(variable, raising=False)
    return RealMbsync(imap_user(separator="/"), tmp_path / "user")


def test_one_sync_serves_every_new_folder_of_a_sitting(mbsync, tmp_path):
    for number in range(12):
        mbsync.imap.deliver(post("bees" if number % 3 else "choir", number))
    mbsync.sync()
    session = TidySession(Gnusmail(tmp_path / "home").add(mbsync).home)

    def file_first_pile():
        session.refresh()
        return session.file(session.piles[0])

    for name in ("bees", "choir"):
        assert f"Lists/{name} is made" in file_first_pile().failure.cause
    mbsync.sync(create_on_server=True)
    assert [file_first_pile().failure for _ in range(2)] == [None, None]
    mbsync.sync()
    assert [len(mbsync.imap.messages(f"Lists/{name}")) for name in ("bees", "choir")] == [8, 4]


def test_a_synchronised_maildir_takes_a_pile_once_the_server_has_its_folder(mbsync, tmp_path):
    server = mbsync.imap
    for number in range(4):
        server.deliver(post("bees", number))
    mbsync.sync()
    gnusmail = Gnusmail(tmp_path / "home").add(mbsync)
    (pile,) = gnusmail.json("tidy")
    first = gnusmail.attempt("tidy", "accept", pile["id"])
    assert first.status == 1
    assert "run the same command again" in " ".join(first.err.split())
    mbsync.sync(create_on_server=True)
    assert len(server.messages()) == 4
    gnusmail("tidy", "accept", pile["id"])
    mbsync.sync()
    assert len(server.messages("Lists/bees")) == 4


def test_on_gmail_a_pile_gets_a_label_and_leaves_the_inbox(tmp_path):
    with Gmail(tmp_path) as gmail:
        mail = [post("bees", number) for number in range(4)]
        for raw in mail:
            gmail.deliver(raw)
        gnusmail = Gnusmail(tmp_path / "home").add(gmail)
        (pile,) = gnusmail.json("tidy")
        batch = gnusmail.json("tidy", "accept", pile["id"])["batch"]
        assert gnusmail.json("tidy") == []
        assert gnusmail.learned() == {"Lists/bees": 4}
        gnusmail("undo", "--batch", batch)
        assert [each["ids"] for each in gnusmail.json("tidy")] == [pile["ids"]]
