"""Signs in to a server with a password or token, and reads its refusal without showing either."""

import ast
import re
from collections.abc import Callable

from imapclient import IMAPClient, exceptions

from gnusmail.mail.signin.credentials import Credentials

# A response code (RFC 5530) or a provider's own words say that the method was not the trouble.
_STATES_A_REASON = re.compile(
    r"\[(AUTHENTICATIONFAILED|AUTHORIZATIONFAILED|EXPIRED|UNAVAILABLE|INUSE|LIMIT|THROTTLED|OVERQUOTA)\]"
    r"|throttled|too many|bandwidth limit",
    re.IGNORECASE,
)
# imaplib reports a refusal as the repr of its bytes, alone or in a list.
_BYTES_REPR = re.compile(r"""(?:^|\[)(b'(?:[^'\\]|\\.)*'|b"(?:[^"\\]|\\.)*")\]?$""")
_BASE64 = re.compile(r"(?<![\w/.-])(?=[\w+/]*[A-Z])(?=[\w+/]*[a-z\d])[A-Za-z\d+/]{16,}=*")


def authenticate(client: IMAPClient, credentials: Credentials, secret: str) -> None:
    """Signs in. A second method follows only a refusal without a reason, as each risks a lock-out."""
    if credentials.uses_token:
        # A refusal comes as a second challenge, which wants an empty answer.
        _sasl(client, "XOAUTH2", f"user={credentials.user}\1auth=Bearer {secret}\1\1")
        return
    first, *others = _password_methods(client, credentials.user, secret)
    try:
        first()
    except exceptions.LoginError as refusal:
        if (
            not others
            or _STATES_A_REASON.search(str(refusal))
            or isinstance(refusal.__context__, client.AbortError)
        ):
            raise
        try:
            others[0]()
            return
        except (IMAPClient.Error, OSError):
            pass  # a server may hang up after a refusal, which is still what counts
        raise


def refusal_text(refusal: exceptions.LoginError, secret: str) -> str:
    """The server's words without the secret, which it may repeat as typed, quoted or in base64."""
    text = _BYTES_REPR.sub(lambda found: ast.literal_eval(found[1]).decode(errors="replace"), str(refusal))
    quoted = re.sub(r'["\\]', r"\\\g<0>", secret)
    return _BASE64.sub("…", text.replace(quoted, "…").replace(secret, "…"))


def _password_methods(client: IMAPClient, user: str, password: str) -> list[Callable[[], object]]:
    """The ways to send a password, best first. Some servers offer PLAIN, but take only LOGIN and ASCII."""

    def login() -> None:
        client._imap._encoding = "utf-8"
        client.login(client._imap._quote(user), password)

    methods: list[Callable[[], object]] = []
    if client.has_capability("AUTH=PLAIN"):
        methods.append(lambda: client.plain_login(user, password))
    if not client.has_capability("LOGINDISABLED"):
        methods.insert(0 if (user + password).isascii() else len(methods), login)
    if client.has_capability("AUTH=LOGIN"):
        methods.append(lambda: _sasl(client, "LOGIN", user, password))
    return methods or [login]


def _sasl(client: IMAPClient, mechanism: str, *answers: str) -> None:
    remaining = iter(answers)
    client.sasl_login(mechanism, lambda _: next(remaining, ""))
