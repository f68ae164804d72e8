"""gnusmail on Windows' own Python, under Wine. windows.sh prepares that, and runs this."""

from contextlib import contextmanager

import pytest

from tests.support.dovecot import PASSWORD
from tests.support.messages import message_about
from tests.support.product import Gnusmail, arrive, eventually, fill_folders
from tests.support.wine import Wine, finish, windows_path

FOLDERS = {"Travel": "travel", "Счета 2026": "bills", "Projects/Alpha": "alpha"}


class OnWindows(Gnusmail):
    def __init__(self, root, wine):
        super().__init__(root)
        self.wine = wine

    def python(self, *arguments):
        return self.wine.start(*arguments, GNUSMAIL_HOME=windows_path(self.root))

    def start(self, *arguments):
        return self.python("-m", "gnusmail", *arguments)

    def attempt(self, *arguments, typed=""):
        return finish(self.start(*arguments), typed)

    def add(self, imap, name="work"):
        """The password goes to Windows' Credential Manager."""
        where = "--imap", imap.account.imap, "--user", imap.user, "--cafile", windows_path(imap.server.cafile)
        return self.attempt("account", "add", name, *where, typed=f"{PASSWORD}\n")

    @contextmanager
    def running(self):
        """The real service. It is then stopped as `service uninstall` does it, and must be prompt."""
        service = self.start("run")
        eventually(lambda: (found := self.json("status"))["running"] and found["accounts"][0]["synced"], 90)
        yield
        stopped = finish(self.python("-c", STOP))
        assert stopped.status == 0, stopped.err
        assert float(stopped.out) < 15  # a client waits 20 s for a pipe
        ended = finish(service)
        assert ended.status == 0, ended.err


STOP = """
import time
from gnusmail.daemon.control import is_running, stop_and_wait
from gnusmail.storage.home import Home, lock_if_free
start = time.monotonic()
stop_and_wait(home := Home.find())
with lock_if_free(home, 60):
    print(time.monotonic() - start)
"""


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    with Wine(tmp_path_factory.mktemp("wine")) as wine:
        yield wine


@pytest.fixture
def gnusmail(tmp_path, wine):
    return OnWindows(tmp_path / "Zoë's home", wine)


@pytest.fixture
def work(gnusmail, imap):
    fill_folders(imap, folders=FOLDERS)
    added = gnusmail.add(imap)
    assert added.status == 0, added.err
    return imap


def test_the_demo(gnusmail):
    shown = gnusmail("demo")
    assert "The scratch folder is gone." in shown


def test_an_account_from_adding_to_removing(gnusmail, work):
    with gnusmail.running():
        raw = arrive(work, "bills", subject="Счёт 発票")
        (waiting,) = eventually(lambda: gnusmail.json("suggestions"), 60)
        assert "Счёт 発票" in gnusmail("suggestions")
        assert "Счета 2026" in gnusmail("accept", waiting["id"])
        assert work.where(raw) == ["Счета 2026"]
        gnusmail("undo")
        assert work.where(raw) == ["INBOX"]
        assert "Счёт" in gnusmail("search", "Счёт")
        gnusmail("account", "remove", "work")
        assert not gnusmail.home.account_dir("work").exists()
    assert gnusmail.json("account", "list") == []


def test_doctor_gives_no_advice_for_linux(gnusmail, work):
    gnusmail.catch_up()
    report = gnusmail("doctor")
    assert "Windows" in report
    assert "sudo" not in report


def test_mail_from_before_1970_is_listed(gnusmail, work):
    work.deliver(message_about("travel", subject="Zeppelin", date=-1e9))
    gnusmail.catch_up()
    assert "1938-04-24" in gnusmail("search", "zeppelin")
    assert "Zeppelin" in gnusmail("suggestions", "--all")


def test_names_that_differ_only_in_case_are_refused(gnusmail, work):
    refused = gnusmail.add(work, "Work")
    assert refused.status == 1
    assert "ignores case" in refused.err
    gnusmail.catch_up()


def test_the_tray_outlives_a_notifier_that_cannot_start(gnusmail):
    """Wine has no toasts. The request to quit is made first, so that nothing rests on timing."""
    ended = finish(gnusmail.python("-c", RUN_TRAY))
    assert ended.status == 0, ended.err
    assert "Notifications are not available" in ended.err


RUN_TRAY = """
from gnusmail.desktop.application import run_tray
from gnusmail.storage.home import Home, make_private
make_private((home := Home.find()).state_dir / "tray.quit")
raise SystemExit(run_tray(home))
"""
