import stat
from dataclasses import replace

import pytest

from tests.support.dovecot import PASSWORD
from tests.support.messages import message_about
from tests.support.product import arrive, eventually, message_id

PRIVATE = "the safe opens with quokkaword zebrastripe marmalade"
HOSTILE = "\x1b]0;title\x07\x1b[31m[bold]<b>&amp; \u202egpj.exe"


def files(gnusmail):
    return [path for path in gnusmail.root.rglob("*") if path.is_file()]


@pytest.mark.parametrize("fault", ["unknown certificate", "no encryption"])
def test_24_no_password_goes_to_a_server_that_has_not_proved_itself(gnusmail, imap, fault):
    server = imap.server
    changes = {
        "unknown certificate": {"cafile": None},
        "no encryption": {"imap": f"127.0.0.1:{server.port}"},
    }
    imap.account = replace(imap.account, user=(user := f"other{imap.user}"), **changes[fault])
    ran = gnusmail.add(imap).attempt("run", "--once")
    assert ran.status == 1
    assert ("TLS" if fault == "no encryption" else "certificate") in ran.err
    assert user not in server.log()


def test_24_a_bridge_is_trusted_through_its_own_certificate(gnusmail, start, imap):
    imap.account = imap.server.account(imap.user, starttls=True)
    start(imap)
    logins = [line for line in imap.server.log().splitlines() if f"Login: user=<{imap.user}>" in line]
    assert [", TLS" in line for line in logins] == [False, True]  # the mail program's, and ours


def test_25_no_password_or_body_is_kept_and_all_is_private(gnusmail, start, imap):
    imap.deliver(message_about("garden", body=PRIVATE), "Garden", "S")
    start(imap)
    with gnusmail.serving():
        filed, waiting = (arrive(imap, "travel", number, body=PRIVATE) for number in (98, 99))
        eventually(lambda: gnusmail.suggestion(waiting))
        gnusmail("accept", message_id(filed), "--folder", "Travel")  # twice in one folder makes keywords
        gnusmail("explain", message_id(waiting))
        kept = b"".join(path.read_bytes() for path in files(gnusmail))
        modes = {stat.S_IMODE(path.stat().st_mode) for path in (gnusmail.root, *files(gnusmail))}
    assert message_id(waiting).encode() in kept
    assert not [secret for secret in (PASSWORD, *PRIVATE.split()[-3:]) if secret.encode() in kept]
    assert modes == {0o600, 0o700}


def test_25_a_refused_password_is_not_kept_in_the_error(gnusmail, imap, tmp_path):
    (tmp_path / "password").write_text("almost-right")
    imap.account = replace(imap.account, password_command=f"cat {tmp_path}/password")
    ran = gnusmail.add(imap).attempt("run", "--once")
    assert "refused the password" in ran.err
    assert not any(b"almost-right" in path.read_bytes() for path in files(gnusmail))


def test_25_a_search_index_exists_only_once_asked_for_and_goes_with_the_account(gnusmail, start, maildir):
    start(maildir)
    account = gnusmail.home.account_dir("test")
    assert {path.name.partition("-")[0] for path in account.iterdir()} == {"state.sqlite"}
    gnusmail("search", "flight")
    assert any("search" in path.name for path in account.iterdir())
    assert not any(path.stat().st_mode & 0o077 for path in files(gnusmail))
    gnusmail("account", "remove", "test")
    assert not account.exists()


def test_26_a_subject_or_a_name_stays_text_in_the_terminal(gnusmail, start, maildir):
    start(maildir)
    raw = arrive(maildir, "travel", subject=HOSTILE, sender=f'"{HOSTILE}" <desk@travel.example>')
    gnusmail.catch_up()
    named = message_id(raw)
    for command in (("suggestions",), ("explain", named), ("accept", named), ("history",), ("undo",)):
        shown = gnusmail(*command)
        assert "[bold]<b>&amp;" in shown
        assert not {"\x1b", "\x07", "\u202e"} & set(shown)
