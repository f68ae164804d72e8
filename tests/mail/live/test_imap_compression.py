"""Downloads from a real Dovecot that offers COMPRESS=DEFLATE, and from servers that only say so."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gnusmail.mail.imap import connection
from tests.support.dovecot import COMPRESSING
from tests.support.messages import make_message
from tests.support.scripted_server import ScriptedServer

BODY = "The minutes of the meeting are on the shared drive.\n" * 1000


@pytest.fixture
def user(imap_user):
    user = imap_user(extra=COMPRESSING)
    for _ in range(5):
        user.deliver(make_message(body=BODY))
    return user


def download(mailbox):
    return sorted(fetched.raw for fetched in mailbox.fetch("INBOX", mailbox.changes("INBOX", None).keys))


def test_the_same_mail_takes_far_fewer_bytes_on_every_connection(user, relay_for, opened):
    relay = relay_for(user)
    mailbox, expected = opened(user.account), sorted(each.raw for each in user.messages())
    for _ in range(2):
        relay.bytes = 0
        assert download(mailbox) == expected
        assert relay.bytes < sum(map(len, expected)) / 10
        relay.cut()


def test_mail_is_added_moved_and_waited_for_after_a_compressed_download(user, opened):
    mailbox = opened(user.account)
    user.create_folder("Minutes")
    download(mailbox)
    mailbox.move("INBOX", mailbox.changes("INBOX", None).keys[:2], "Minutes")
    mailbox.wait()
    with ThreadPoolExecutor() as threads:
        woken = threads.submit(mailbox.wait)
        mailbox.deliver(raw := make_message(body=BODY))
        woken.result(10)
    assert (len(user.messages("Minutes")), user.where(raw)) == (2, ["INBOX"])


def test_silence_on_a_compressed_connection_is_noticed(user, relay_for, opened, monkeypatch):
    monkeypatch.setattr(connection, "REPLY_SECONDS", 2)
    relay = relay_for(user)
    mailbox = opened(user.account)
    before = download(mailbox)
    relay.silence()
    assert (download(mailbox), relay.accepted) == (before, 2)


class ClaimsToCompress(ScriptedServer):
    capabilities = "IMAP4rev1 COMPRESS=DEFLATE"


@pytest.mark.parametrize("refusal", ["NO [COMPRESSIONACTIVE] TLS does", "BAD Unknown command", None])
def test_mail_is_read_although_compression_is_refused_or_broken(tmp_path, opened, monkeypatch, refusal):
    def start_broken(imap):
        def send(_):
            imap.sock.sendall(b"x NOOP\r\n")  # which is answered without compression

        start_deflate(imap)
        imap.send = send

    start_deflate = connection.start_deflate
    monkeypatch.setattr(connection, "start_deflate", start_broken)
    with ClaimsToCompress(tmp_path) as server:
        server.refusals = {"COMPRESS": refusal} if refusal else {}
        server.deliver(raw := make_message())
        assert download(opened(server.account)) == [raw]
        assert server.commands.count("COMPRESS DEFLATE") == 1
