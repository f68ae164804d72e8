"""Real servers and mailboxes, for every layer's tests."""

import os
import random
import signal
import time
from contextlib import ExitStack, closing
from functools import cache

import pytest

from tests.support.authorisation import MemoryKeyring
from tests.support.dovecot import Dovecot
from tests.support.mail_programs import GmailProgram, ImapProgram, MaildirProgram
from tests.support.messages import MESSAGE_IDS
from tests.support.providers import Gmail
from tests.support.relay import Relay


def pytest_xdist_auto_num_workers():
    """Tests spend much of their time waiting for servers, so a worker more than cores keeps those busy."""
    return (os.cpu_count() or 1) + 1


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A test meets the same Message-IDs and the same shuffles in every run, whatever ran before it."""
    random.seed(item.nodeid)
    MESSAGE_IDS.seed(item.nodeid)


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def dovecots():
    """Gives the Dovecot with these variations. Tests share it, so they must not stop it."""
    with ExitStack() as running:
        yield cache(lambda **variations: running.enter_context(Dovecot(**variations)))


@pytest.fixture
def imap_user(dovecots):
    """Makes a new user's mail program on a Dovecot with these variations, such as `hide=("MOVE",)`."""
    with ExitStack() as programs:
        yield lambda **variations: programs.enter_context(closing(ImapProgram(dovecots(**variations))))


@pytest.fixture
def imap(imap_user):
    return imap_user()


@pytest.fixture
def maildir(tmp_path):
    return MaildirProgram(tmp_path / "Maildir")


@pytest.fixture
def gmail_user(tmp_path):
    with Gmail(tmp_path) as server:
        yield GmailProgram(server)


@pytest.fixture
def imap_without_move(imap_user):
    return imap_user(hide=("MOVE",))


@pytest.fixture(params=["imap", "maildir"])
def program(request):
    """The user's mail program, once over IMAP and once on a Maildir."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def relay_for():
    """Puts a relay between gnusmail and an IMAP user's server, by changing that user's `account`."""

    def put_between(user):
        relay = relays.enter_context(Relay(user.server.tls_port))
        user.account = user.server.account(user.user, port=relay.port)
        return relay

    with ExitStack() as relays:
        yield put_between


@pytest.fixture
def midday():
    """Moves to a time zone where it is past noon and clocks never change, so that no local day ends."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", f"MID{time.gmtime().tm_hour - 12:+}")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def keyring(monkeypatch):
    """Stands in for the system's keyring, within this process."""
    monkeypatch.setattr("keyring.core._keyring_backend", stand_in := MemoryKeyring())
    return stand_in
