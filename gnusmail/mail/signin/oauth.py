"""OAuth 2 for a desktop program (RFC 8252): consent in the browser once, then tokens without help."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import requests
from authlib.integrations.requests_client import OAuth2Session, OAuthError

from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError, UnreachableError, UsageError
from gnusmail.core.plain import plain
from gnusmail.mail.signin.device_flow import token_by_device_code
from gnusmail.mail.signin.https import SystemTrustAdapter
from gnusmail.mail.signin.keychain import find_secret, load_secret, sign_in_again, store_secret
from gnusmail.mail.signin.loopback import Loopback
from gnusmail.mail.signin.prompter import SignInPrompter

_REPLY_SECONDS = 20
_RENEW_EARLY_SECONDS = 120
_DECLINED = ("access_denied", "authorization_declined")  # the standard's word, and Microsoft's


class Authority(NamedTuple):
    """An OAuth provider's endpoints and requirements."""

    consent_url: str
    token_url: str
    scope: str
    loopback_host: str
    needs_client_secret: bool
    consent_parameters: dict[str, str]
    device_url: str | None


AUTHORITIES = {
    "google": Authority(
        consent_url="https://accounts.google.com/o/oauth2/v2/auth",
        token_url="https://oauth2.googleapis.com/token",
        scope="https://mail.google.com/",
        loopback_host="127.0.0.1",
        needs_client_secret=True,
        consent_parameters={"access_type": "offline", "prompt": "consent"},  # or no refresh token comes
        device_url=None,  # its device flow does not take the scope for mail
    ),
    "microsoft": Authority(
        consent_url="https://login.microsoftonline.com/common/oauth2/v2.0/authorize",
        token_url="https://login.microsoftonline.com/common/oauth2/v2.0/token",
        scope="https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
        loopback_host="localhost",  # registered so, it matches any port
        needs_client_secret=False,
        consent_parameters={},
        device_url="https://login.microsoftonline.com/common/oauth2/v2.0/devicecode",
    ),
}


class Grant(NamedTuple):
    """The tokens that the user's consent gives."""

    access_token: str
    refresh_token: str


def authority_of(account: Account) -> Authority:
    if account.oauth not in AUTHORITIES:
        raise UsageError(
            f'gnusmail has no browser sign-in for "{account.oauth}".',
            f"Use --oauth {' or '.join(AUTHORITIES)}, or else --token-command CMD.",
        )
    return AUTHORITIES[account.oauth]


def ask_consent(account: Account, client_secret: str | None, prompter: SignInPrompter) -> Grant:
    remedy = "Check the client id and its settings (see docs/providers.md), and try again."
    with _session(account, client_secret, remedy) as session:
        token = _by_device_code(account, session, prompter) or _by_redirect(account, session, prompter)
        return Grant(_field(token, "access_token"), _field(token, "refresh_token"))


def _by_device_code(
    account: Account, session: OAuth2Session, prompter: SignInPrompter
) -> dict[str, Any] | None:
    """Gets a token by a short code. None if a browser is here, or if that flow is not allowed."""
    authority = authority_of(account)
    if prompter.has_browser or not authority.device_url:
        return None
    try:
        return token_by_device_code(session, authority.device_url, authority.token_url, prompter.show_code)
    except OAuthError as error:
        if error.error in _DECLINED:
            raise
        prompter.tell(f"Signing in by a code did not work ({plain(str(error))[:300]}). There is another way.")
        return None


def _by_redirect(account: Account, session: OAuth2Session, prompter: SignInPrompter) -> dict[str, Any]:
    authority = authority_of(account)
    verifier = secrets.token_urlsafe(48)  # PKCE, RFC 7636
    with Loopback() as loopback:
        session.redirect_uri = f"http://{authority.loopback_host}:{loopback.server_port}"
        url, _ = session.create_authorization_url(
            authority.consent_url,
            state=loopback.state,
            code_verifier=verifier,
            login_hint=account.user,
            **authority.consent_parameters,
        )
        prompter.open_page(url)
        while not prompter.has_browser and (pasted := prompter.ask_redirect()) and not loopback.offer(pasted):
            prompter.tell(
                "That is not this sign-in's answer. Copy the whole address, with its code and state."
            )
        answer = loopback.await_answer()
    if "code" not in answer:
        raise OAuthError(answer.get("error"), answer.get("error_description"))
    return dict(
        session.fetch_token(
            authority.token_url, grant_type="authorization_code", code=answer["code"], code_verifier=verifier
        )
    )


class Tokens:
    """Keeps the access token in memory, and the refresh token in the keyring."""

    def __init__(self, account: Account) -> None:
        self._account = account
        self._lock = threading.Lock()
        self._access_token = ""
        self._good_until = 0.0

    def access_token(self) -> str:
        with self._lock:
            if time.time() >= self._good_until:
                self._refresh()
            return self._access_token

    def discard_access_token(self) -> None:
        self._good_until = 0.0

    def _refresh(self) -> None:
        account = self._account
        old = load_secret(account, "refresh token")
        with _session(account, find_secret(account, "client secret"), sign_in_again(account)) as session:
            token = session.refresh_token(authority_of(account).token_url, refresh_token=old)
            self._access_token = _field(token, "access_token")
        self._good_until = token.get("expires_at", 0) - _RENEW_EARLY_SECONDS
        if (new := token.get("refresh_token", old)) != old:
            store_secret(account, "refresh token", new)


@contextmanager
def _session(account: Account, client_secret: str | None, remedy: str) -> Iterator[OAuth2Session]:
    """An OAuth session with the provider, whose failures come out as gnusmail's errors."""
    name = str(account.oauth).title()
    try:
        with OAuth2Session(
            account.client_id,
            client_secret,
            scope=authority_of(account).scope,
            code_challenge_method="S256",
            token_endpoint_auth_method="client_secret_post" if client_secret else "none",
            default_timeout=_REPLY_SECONDS,
        ) as session:
            session.mount("https://", SystemTrustAdapter())
            yield session
    except OAuthError as error:
        raise SignInError(
            f"{name} gave no token for {account.user}: {plain(str(error))[:300]}", remedy
        ) from None
    except requests.RequestException:
        raise UnreachableError(
            f"Cannot reach {name}'s sign-in service.", "Check the network, and try again."
        ) from None


def _field(token: dict[str, Any], name: str) -> str:
    if not token.get(name):
        raise OAuthError("incomplete answer", f"it holds no {name}")
    return str(token[name])
