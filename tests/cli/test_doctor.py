import os
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

from gnusmail.core.account import Account
from gnusmail.core.errors import RefusedError, SignInError, UnreachableError
from gnusmail.daemon.accounts import add_account
from gnusmail.diagnostics.redaction import redact
from gnusmail.storage.home import Home
from gnusmail.storage.state import state_file
from tests.support.dovecot import PASSWORD, free_port
from tests.support.product import Gnusmail, arrive, fill_folders


@pytest.fixture
def gnusmail(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("DISPLAY", raising=False)
    return Gnusmail(tmp_path / "Secret Name's home")


def doctor(gnusmail, status, *private):
    ran = gnusmail.attempt("doctor")
    assert (ran.status, ran.err) == (status, "")
    assert " \n" not in ran.out
    said = " ".join(ran.out.split())
    for text in ("secret", "127.0.0.1", "/tmp", "@", PASSWORD, *private):
        assert text.lower() not in said.lower()
    return said


def test_a_healthy_account_is_described_without_its_names(gnusmail, program):
    fill_folders(program, each=2)
    arrive(program, "bills", subject="A secret")
    add_account(gnusmail.home, replace(program.account, name="secret"))
    gnusmail.catch_up()
    said = doctor(gnusmail, 0, "Travel", "Bills", program.account.user or program.account.maildir)
    for text in ("3 topic", "6 messages learned", "It is not running", "No problem found"):
        assert text in said


def test_what_a_server_lacks_is_explained(gnusmail, imap_user):
    said = doctor(gnusmail.add(imap_user(hide=("MOVE", "UIDPLUS", "IDLE"))), 0)
    assert "Without MOVE and UIDPLUS" in said
    assert "Without IDLE" in said


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"password_command": "echo secret"}, "<server>:{port} refused the password of <user>. Check"),
        ({"password_command": None}, "account sign-in NAME"),
        ({"cafile": None}, "The certificate of <server>:{port} is not trusted: self"),
        ({"cafile": "/no/My Secret/cert.pem"}, "Cannot read a certificate from <path>."),
        ({"imap": "secret host"}, "is not the address of a server"),
    ],
)
def test_a_failed_sign_in_is_told_without_names(gnusmail, imap, keyring, change, expected):
    add_account(gnusmail.home, replace(imap.account, name="my secret", **change))
    assert expected.format(port=imap.server.tls_port) in doctor(gnusmail, 1, imap.user)


def test_every_account_is_checked_though_one_fails(gnusmail, imap):
    add_account(gnusmail.home, replace(imap.account, name="secret", imap=f"127.0.0.1:{free_port()}"))
    add_account(gnusmail.home, Account("secret too", maildir="Mail of/Secret Person"))
    gnusmail.attempt("run", "--once")
    said = doctor(gnusmail, 1, imap.user)
    assert "Connection refused" in said
    assert "Account 2: Maildir PROBLEM" in said
    assert "2 problems found" in said


def test_the_services_last_trouble_is_told_once_the_mailbox_opens_again(gnusmail, maildir, tmp_path):
    gnusmail.add(maildir)
    maildir.root.rename(tmp_path / "unmounted")
    gnusmail.attempt("run", "--once")
    assert "met trouble" not in doctor(gnusmail, 1)
    (tmp_path / "unmounted").rename(maildir.root)
    assert "met trouble" in doctor(gnusmail, 1)


@pytest.mark.parametrize(
    "text",
    [
        '[accounts.secret]\nimap = "x"\nuser = "secret@x"\npasword = "secret"',
        "[accounts.secret]\n[accounts.secret]",
        "[accounts.secret]",
        "password = secret",
        '"a "" secret" = 1',
    ],
)
def test_broken_settings_are_a_finding(gnusmail, text):
    gnusmail.root.mkdir()
    gnusmail.configure(text)
    said = doctor(gnusmail, 1)
    assert "config.toml" in said
    assert "Desktop" in said


def test_damaged_state_is_found_and_left_as_it_is(gnusmail, maildir):
    fill_folders(maildir, each=2)
    gnusmail.add(maildir).catch_up()
    file = state_file(gnusmail.home, maildir.account.name)
    damaged = file.read_bytes()[:-8192] + b"\xff" * 8192
    file.write_bytes(damaged)
    assert "damaged" in doctor(gnusmail, 1)
    assert file.read_bytes() == damaged


def test_a_missing_desktop_extra_is_no_problem_and_its_remedy_stays_whole(gnusmail, maildir):
    with mock.patch("gnusmail.desktop.autostart.find_spec", return_value=None):
        assert 'pip install ".[desktop]"' in doctor(gnusmail.add(maildir), 0)


def test_a_filter_that_fails_is_named_without_its_words(gnusmail, maildir):
    with mock.patch("gnusmail_plugins.size.Size.extract", side_effect=OSError("a secret")):
        ran = gnusmail.add(maildir).attempt("doctor")
    assert ran.status == 1
    assert "size failed on a message (OSError)." in ran.out
    assert "secret" not in ran.out + ran.err


@pytest.mark.parametrize(
    "error",
    [
        SignInError("mail.secret.example refused the password of ann: Secret Person is locked", "Wait."),
        UnreachableError("mail.secret.example:993 is not available just now: secret-7 is down", "Wait."),
        RefusedError('The server would not open "Secret: plans": no', "Try again."),
        PermissionError(13, "Permission denied", r"C:\Users\Secret Person\Mail"),
        KeyError("secret"),
    ],
)
def test_other_peoples_words_are_left_out_of_errors(tmp_path, error):
    account = Account("work", imap="Mail.Secret.example", user="ann")
    assert "secret" not in str(redact(error, Home.under(tmp_path), account)).lower()


@pytest.mark.parametrize("locked", [lambda file: file, lambda file: file.parent], ids=["file", "folder"])
def test_a_read_only_state_is_a_problem(gnusmail, maildir, monkeypatch, locked):
    gnusmail.add(maildir).catch_up()
    locked(state_file(gnusmail.home, maildir.account.name)).chmod(0o500)
    if os.geteuid() == 0:  # who may write anything
        monkeypatch.setattr(os, "access", lambda path, _: bool(Path(path).stat().st_mode & 0o200))
    assert "The state is read-only" in doctor(gnusmail, 1)


@pytest.mark.parametrize("learner", ["majority", "secret"])
def test_the_remedy_for_an_unusable_learner_is_not_masked(gnusmail, maildir, learner):
    gnusmail.add(maildir)
    with gnusmail.home.settings_file.open("a") as file:
        file.write(f'learner = "{learner}"\n')
    assert "Take the learner line out of config.toml, or choose another" in doctor(gnusmail, 1)


def test_a_misspelt_exclusion_is_pointed_out(gnusmail, maildir):
    fill_folders(maildir, each=2)
    add_account(gnusmail.home, replace(maildir.account, exclude=("Projects", "travel")))
    said = doctor(gnusmail, 0, "travel")
    assert ("Entry 1" in said, 'Entry 2 of "exclude"' in said) == (False, True)


def test_an_exclusion_that_followed_a_rename_is_not_called_misspelt(gnusmail, maildir):
    fill_folders(maildir, each=2)
    add_account(gnusmail.home, replace(maildir.account, exclude=("Travel",)))
    gnusmail.catch_up()
    maildir.rename_folder("Travel", "Trips")
    assert "Entry 1" not in doctor(gnusmail, 0)
