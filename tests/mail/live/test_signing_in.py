"""Passwords, commands and OAuth, against Dovecot and a local authorisation server."""

import threading
from dataclasses import replace
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit

import pytest
from keyring.backends.fail import Keyring as NoKeyring

from gnusmail.cli.account import TerminalPrompter
from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError, UnreachableError
from gnusmail.mail.signin import credentials, oauth
from gnusmail.mail.signin.credentials import Credentials
from gnusmail.mail.signin.enrolment import enrolling, sign_in
from gnusmail.mail.signin.keychain import erase_secrets
from tests.support.authorisation import AuthorisationServer, browse, browse_elsewhere
from tests.support.dovecot import PASSWORD
from tests.support.product import Gnusmail


class FakePrompter:
    has_browser = True

    def __init__(self, secret=PASSWORD, browser=browse):
        self.secret, self.browser = secret, browser

    def ask_secret(self, _):
        return self.secret

    def open_page(self, url):
        threading.Thread(target=self.browser, args=(url,), daemon=True).start()


@pytest.fixture
def account(imap):
    return replace(imap.account, password_command=None)


@pytest.fixture
def authority(monkeypatch, keyring):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with AuthorisationServer(access_token=PASSWORD) as server:
        for name, real in list(oauth.AUTHORITIES.items()):
            device_url = real.device_url and f"{server.url}/device"
            local = real._replace(consent_url=server.url, token_url=server.url, device_url=device_url)
            monkeypatch.setitem(oauth.AUTHORITIES, name, local)
        yield server


@pytest.fixture
def microsoft(account, authority):
    return replace(account, oauth="microsoft", client_id="my client")


def test_a_password_is_kept_in_the_keyring_only_once_it_has_worked(account, keyring, opened):
    with pytest.raises(SignInError, match="app password"):
        sign_in(account, FakePrompter("wrong"))
    with pytest.raises(SignInError, match="gnusmail account sign-in test"):
        opened(account).folders()
    with pytest.raises(OSError, match="cannot save"), enrolling(account, FakePrompter()):
        raise OSError("cannot save")
    assert keyring.secrets == {}
    sign_in(account, FakePrompter())
    assert opened(account).folders()


def test_without_a_keyring_the_password_command_is_suggested_before_asking(account, monkeypatch):
    monkeypatch.setattr("keyring.core._keyring_backend", NoKeyring())
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    with pytest.raises(SignInError, match=r"no keyring.*\n.*--password-command"):
        sign_in(account, prompter=None)


@pytest.mark.parametrize("output", [r" a b\n", r" a b\r\n", r"\357\273\277 a b", r" a b\nlogin: me\n"])
def test_a_command_gives_its_first_line(output):
    assert Credentials(Account("test", password_command=f"printf '{output}'")).secret() == " a b"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo hunter2; echo hunter2 >&2; exit 3", "exit status 3"),
        ("true hunter2", "printed nothing"),
        ("echo hunter2; sleep 4", "did not finish"),
    ],
)
def test_a_failing_command_is_explained_without_showing_a_secret(command, cause, monkeypatch, capfd):
    monkeypatch.setattr(credentials, "COMMAND_SECONDS", 0.2 if "sleep" in command else 30)
    with pytest.raises(SignInError, match=cause) as raised:
        Credentials(Account("test", token_command=command)).secret()
    assert "hunter2" not in f"{raised.value} {capfd.readouterr()}"


@pytest.mark.parametrize(("provider", "client_secret"), [("google", "my secret"), ("microsoft", None)])
def test_the_browser_flow_signs_in_and_tokens_then_refresh_by_themselves(
    imap, account, authority, keyring, opened, provider, client_secret
):
    authority.client_secret = client_secret
    account = replace(account, oauth=provider, client_id="my client")
    assert sign_in(account, FakePrompter("my secret"))
    assert authority.consent["code_challenge_method"] == "S256"
    for refreshes in (1, 2):
        mailbox = opened(account)
        mailbox.wait()
        assert mailbox.folders()
        assert authority.refreshes == refreshes
    assert f"user=<{imap.user}>, method=XOAUTH2" in imap.server.log()
    assert set(keyring.secrets.values()) == {authority.refresh_token, client_secret} - {None}
    erase_secrets(account)
    assert keyring.secrets == {}


def test_an_expired_or_refused_access_token_is_replaced(microsoft, authority, opened):
    sign_in(microsoft, FakePrompter())
    mailbox = opened(microsoft)
    authority.access_token = "one that the mail server does not know"
    with pytest.raises(SignInError, match="refused the token"):
        mailbox.folders()
    authority.access_token, authority.lifetime = PASSWORD, 1
    assert mailbox.folders()
    mailbox.wait()
    assert authority.refreshes == 3


def test_a_revoked_grant_asks_for_a_new_sign_in_but_an_outage_does_not(microsoft, authority, opened):
    sign_in(microsoft, FakePrompter())
    authority.refresh_token = None
    with pytest.raises(SignInError, match=r"Expired or revoked.\nSign in again"):
        opened(microsoft).folders()
    authority.__exit__()
    with pytest.raises(UnreachableError, match="sign-in service"):
        opened(microsoft).folders()


def test_consent_refused_in_the_browser_stores_nothing(microsoft, authority, keyring):
    authority.user_agrees = False
    with pytest.raises(SignInError, match="access_denied"):
        sign_in(microsoft, FakePrompter())
    assert keyring.secrets == {}


def test_an_answer_from_an_earlier_attempt_is_ignored(microsoft):
    def stale_tab_first(url):
        with pytest.raises(HTTPError):
            browse(parse_qs(urlsplit(url).query)["redirect_uri"][0] + "?code=old&state=old")
        browse(url)

    assert sign_in(microsoft, FakePrompter(browser=stale_tab_first))


@pytest.fixture
def over_ssh(monkeypatch, capsys):
    """The user pastes the consent page's own address by mistake, and then the right one."""

    class Keyboard:
        page = None

        def readline(self):
            if not self.page:
                (self.page,) = (
                    line for line in capsys.readouterr().err.splitlines() if line.startswith("http")
                )
                return self.page
            return f" '{browse_elsewhere(self.page)}#'\r\n"

    monkeypatch.setenv("SSH_CONNECTION", "made up")
    monkeypatch.delenv("BROWSER", raising=False)
    monkeypatch.setattr("sys.stdin", Keyboard())
    monkeypatch.setattr(TerminalPrompter, "ask_secret", lambda *_: "my secret")
    return TerminalPrompter()


def test_over_ssh_microsoft_takes_a_code_and_files_stand_in_for_the_keyring(
    microsoft, authority, keyring, over_ssh, tmp_path
):
    gnusmail, secrets = Gnusmail(tmp_path / "home"), tmp_path / "secrets"
    server = "--imap", microsoft.imap, "--user", microsoft.user, "--cafile", microsoft.cafile
    ran = gnusmail.attempt(
        "account",
        "add",
        "work",
        *server,
        "--oauth",
        "microsoft",
        "--client-id",
        "mine",
        "--secrets-dir",
        secrets,
    )
    assert ran.status == 0
    assert "WDJB-MJHT" in ran.err
    assert "IMAP.AccessAsUser.All" in authority.consent["scope"]
    gnusmail("folders")
    (file,) = secrets.iterdir()
    assert (file.read_text(), authority.refreshes, keyring.secrets) == (authority.refresh_token, 1, {})
    assert (secrets.stat().st_mode & 0o777, file.stat().st_mode & 0o777) == (0o700, 0o600)
    gnusmail("account", "remove", "work")
    assert not file.exists()


def test_over_ssh_google_takes_a_pasted_redirect(account, authority, over_ssh, capsys):
    authority.client_secret = "my secret"
    assert sign_in(replace(account, oauth="google", client_id="my client"), over_ssh)
    assert "not this sign-in's answer" in capsys.readouterr().err


def test_where_the_device_flow_is_not_allowed_a_redirect_is_pasted(microsoft, authority, over_ssh):
    authority.device_errors.append("invalid_client")
    assert sign_in(microsoft, over_ssh)
    assert "redirect_uri" in authority.consent


def test_a_declined_code_ends_the_sign_in(microsoft, authority, keyring, over_ssh):
    authority.device_errors.append("authorization_declined")
    with pytest.raises(SignInError, match="authorization_declined"):
        sign_in(microsoft, over_ssh)
    assert keyring.secrets == {}


def test_only_settings_that_never_worked_are_blamed_for_silence(imap, relay_for, opened):
    relay = relay_for(imap)
    assert opened(imap.account).folders()
    relay.__exit__(None, None, None)
    with pytest.raises(UnreachableError, match="may be down") as raised:
        opened(imap.account).folders()
    assert "starttls" not in str(raised.value)
    with pytest.raises(UnreachableError, match="--starttls"), enrolling(imap.account, FakePrompter()):
        pass
