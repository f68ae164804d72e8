"""Tidying where folders are made in other ways: a synchronised Maildir, and Gmail."""

from tests.support.bulk_mail import post
from tests.support.product import Gnusmail
from tests.support.providers import Gmail
from tests.support.synchronisers import RealMbsync


def test_a_synchronised_maildir_takes_a_pile_once_the_server_has_its_folder(imap_user, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "MBSYNCRC"):
        monkeypatch.delenv(variable, raising=False)
    server = imap_user(separator="/")
    for number in range(4):
        server.deliver(post("bees", number))
    mbsync = RealMbsync(server, tmp_path / "user")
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
