"""OAuth 2 for a desktop program (RFC 8252): consent in the browser once, then tokens without help."""

import secrets
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import requests
import truststore
from authlib.integrations.requests_client import OAuth2Session, OAuthError

from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError, UnreachableError, UsageError
from gnusmail.core.plain import plain
from gnusmail.mail.signin.keychain import find_secret, load_secret, sign_in_again, store_secret
from gnusmail.mail.signin.loopback import Loopback

_REPLY_SECONDS = 20
_RENEW_EARLY_SECONDS = 120


class Authority(NamedTuple):
    """An OAuth provider's endpoints and requirements."""

    consent_url: str
    token_url: str
    scope: str
    loopback_host: str
    needs_client_secret: bool
    consent_parameters: dict[str, str]


AUTHORITIES = {
    "google": Authority(
        consent_url="https://accounts.google.com/o/oauth2/v2/auth",
        token_url="https://oauth2.googleapis.com/token",
        scope="https://mail.google.com/",
        loopback_host="127.0.0.1",
        needs_client_secret=True,
        consent_parameters={"access_type": "offline", "prompt": "consent"},  # or no refresh token comes
    ),
    "microsoft": Authority(
        consent_url="https://login.microsoftonline.com/common/oauth2/v2.0/authorize",
        token_url="https://login.microsoftonline.com/common/oauth2/v2.0/token",
        scope="https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
        loopback_host="localhost",  # registered so, it matches any port
        needs_client_secret=False,
        consent_parameters={},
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


def ask_consent(account: Account, client_secret: str | None, show: Callable[[str], None]) -> Grant:
    """`show` is given the page on which the user agrees."""
    authority = authority_of(account)
    verifier = secrets.token_urlsafe(48)  # PKCE, RFC 7636
    remedy = "Check the client id and its settings (see docs/providers.md), and try again."
    with Loopback() as loopback, _session(account, client_secret, remedy) as session:
        session.redirect_uri = f"http://{authority.loopback_host}:{loopback.server_port}"
        url, state = session.create_authorization_url(
            authority.consent_url,
            code_verifier=verifier,
            login_hint=account.user,
            **authority.consent_parameters,
        )
        show(url)
        answer = loopback.await_answer(state)
        if "code" not in answer:
            raise OAuthError(answer.get("error"), answer.get("error_description"))
        token = session.fetch_token(
            authority.token_url, grant_type="authorization_code", code=answer["code"], code_verifier=verifier
        )
        return Grant(_field(token, "access_token"), _field(token, "refresh_token"))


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


class _SystemTrustAdapter(requests.adapters.HTTPAdapter):
    """Makes requests trust the system's root certificates, also through a proxy."""

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


@contextmanager
def _session(account: Account, client_secret: str | None, remedy: str) -> Iterator[OAuth2Session]:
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
            session.mount("https://", _SystemTrustAdapter())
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
