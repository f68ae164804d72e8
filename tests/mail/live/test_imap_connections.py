"""Staying in touch with a real Dovecot over a line that is cut, stalled and silenced."""

import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from gnusmail.core.errors import GnusmailError, SignInError, UnreachableError, UsageError
from gnusmail.mail.imap import connection, idle, reconnecting
from gnusmail.mail.imap import mailbox as imap_mailbox
from tests.support.dovecot import EXTENSIONS, PASSWORD, make_certificate
from tests.support.messages import make_message

BARE = {"hide": EXTENSIONS, "separator": "/"}
PATIENCE = 10  # less than the time after which a wait returns anyway


@pytest.fixture
def in_background():
    threads = ThreadPoolExecutor()
    yield threads.submit
    threads.shutdown(wait=False)


@pytest.fixture
def relay(imap, relay_for, monkeypatch):
    monkeypatch.setattr(idle, "STEADY_SECONDS", 0)
    return relay_for(imap)


@pytest.fixture
def mailbox(imap, relay, opened):
    """Has both of its connections."""
    mailbox = opened(imap.account)
    mailbox.wait()
    mailbox.changes("INBOX", None)
    return mailbox


def count_mail(mailbox):
    return len(mailbox.changes("INBOX", None).keys)


def test_a_dropped_connection_is_replaced_and_there_are_never_more_than_two(
    imap, relay, mailbox, in_background
):
    for count in (1, 2):
        relay.cut()
        in_background(mailbox.wait).result(PATIENCE)
        notify = in_background(mailbox.wait)
        imap.deliver(make_message())
        notify.result(PATIENCE)
        assert count_mail(mailbox) == count
    assert (relay.accepted, relay.most_at_once) == (6, 2)


def test_a_silent_connection_is_noticed_and_both_are_replaced(
    imap, relay, opened, monkeypatch, in_background
):
    monkeypatch.setattr(imap_mailbox, "FULL_POLL_SECONDS", 0.1)
    mailbox = opened(imap.account)
    mailbox.wait()
    assert count_mail(mailbox) == 0
    relay.silence()
    imap.deliver(make_message())
    monkeypatch.setattr(idle, "ANSWER_SECONDS", 1.5)
    in_background(mailbox.wait).result(PATIENCE)
    assert in_background(count_mail, mailbox).result(PATIENCE) == 1


def test_after_sleep_the_old_connections_are_not_waited_for(imap, relay, mailbox, monkeypatch, in_background):
    monkeypatch.setattr(idle, "_TICK_SECONDS", 0.05)
    notify = in_background(mailbox.wait)
    relay.silence()
    imap.deliver(make_message())
    time.sleep(0.1)
    woken = SimpleNamespace(time=lambda: time.time() + 3600, monotonic=time.monotonic)
    for module in (idle, reconnecting):
        monkeypatch.setattr(module, "time", woken)
    assert in_background(count_mail, mailbox).result(PATIENCE) == 1
    notify.result(PATIENCE)


def test_mail_between_two_idles_or_during_a_fetch_is_not_missed(imap, opened, monkeypatch):
    monkeypatch.setattr(imap_mailbox, "FULL_POLL_SECONDS", 0)
    mailbox = opened(imap.account)
    for _ in range(3):
        mailbox.wait()
    imap.deliver(make_message())
    before = mailbox.changes("INBOX", None)
    for _ in mailbox.fetch("INBOX", before.keys):
        imap.deliver(make_message())
    assert mailbox.changed({"INBOX": before.stamp}) == ["INBOX"]
    assert imap.commands().count("IDLE") == 3


def test_without_idle_the_inbox_is_asked(imap_user, opened, monkeypatch, in_background):
    monkeypatch.setattr(idle, "POLL_SECONDS", 0.05)
    user = imap_user(**BARE)
    mailbox = opened(user.account)
    mailbox.wait()
    notify = in_background(mailbox.wait)
    with pytest.raises(TimeoutError):
        notify.result(0.2)
    user.deliver(make_message())
    notify.result(PATIENCE)
    assert "IDLE" not in user.commands()


def test_a_server_that_keeps_hanging_up_is_not_called_in_a_loop(relay, mailbox, monkeypatch):
    monkeypatch.setattr(idle, "STEADY_SECONDS", 600)
    relay.cut()
    with pytest.raises(UnreachableError):
        mailbox.wait()
    assert relay.accepted == 2


def test_closing_ends_calls_that_wait_for_a_stalled_server(relay, mailbox, in_background):
    relay.stall()
    notify, reading = in_background(mailbox.wait), in_background(mailbox.folders)
    time.sleep(0.1)
    mailbox.close()
    notify.result(PATIENCE)
    with pytest.raises(UnreachableError):
        reading.result(PATIENCE)
    assert relay.accepted == 2


@pytest.mark.parametrize("way_in", ["password_command", "token_command"])
def test_a_refused_sign_in_is_tried_once_a_call_and_works_once_mended(imap, relay, opened, tmp_path, way_in):
    secret = tmp_path / "secret"
    secret.write_text("hunter2")
    commands = {"password_command": None, way_in: f"cat {secret}"}
    mailbox = opened(imap.server.account(imap.user, port=relay.port, **commands))
    for call in (mailbox.folders, mailbox.wait):
        with pytest.raises(SignInError, match=r"refused the (password|token)") as raised:
            call()
        assert "hunter2" not in str(raised.value)
    assert relay.accepted == 2
    secret.write_text(PASSWORD)
    assert mailbox.folders()


def test_starttls_encrypts_before_signing_in(imap, opened):
    assert opened(imap.server.account(imap.user, starttls=True)).folders()


def test_no_password_is_sent_without_encryption(imap_user, opened):
    user = imap_user(extra="ssl = no")
    with pytest.raises(UnreachableError, match="does not offer STARTTLS"):
        opened(user.server.account(user.user, starttls=True)).folders()
    with pytest.raises(UnreachableError, match="did not set up encryption"):
        opened(user.server.account(user.user, port=user.server.port)).folders()
    assert user.commands() == []


@pytest.mark.parametrize("starttls", [False, True])
def test_certificates_are_checked(imap, opened, tmp_path, starttls):
    make_certificate(tmp_path)
    trusted = imap.server.account(imap.user, starttls=starttls)
    wrong_name = {"imap": trusted.imap.replace("127.0.0.1", "127.1")}  # the same address, by another name
    for changes in ({"cafile": None}, {"cafile": str(tmp_path / "cert.pem")}, wrong_name):
        with pytest.raises(UnreachableError, match=r"not trusted.*\n.*--cafile"):
            opened(imap.server.account(imap.user, starttls=starttls, **changes)).folders()
    assert imap.commands() == []


def test_a_server_that_never_greets_is_given_up_on(imap, relay, opened, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.1)
    relay.stall()
    with pytest.raises(UnreachableError, match="Cannot reach"):
        opened(imap.account).folders()


@pytest.mark.parametrize(
    "address", ["127.0.0.1:imap", "127.0.0.1:99999", "imaps://127.0.0.1", "me@127.0.0.1", "a..b"]
)
def test_a_malformed_address_is_named(imap, opened, address):
    with pytest.raises(UsageError, match="not the address of a server"):
        opened(imap.server.account(imap.user, imap=address)).folders()


def test_a_cafile_without_a_certificate_is_named(imap, opened):
    with pytest.raises(GnusmailError, match="Cannot read a certificate"):
        opened(imap.server.account(imap.user, cafile=__file__)).folders()
