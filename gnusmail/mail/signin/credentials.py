"""The password or token of an account, got afresh for each sign-in and never written anywhere."""

import subprocess
from typing import TYPE_CHECKING

from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError
from gnusmail.mail.signin.backoff import SignInBackoff
from gnusmail.mail.signin.keychain import load_secret, sign_in_again

if TYPE_CHECKING:
    from gnusmail.mail.signin.oauth import Tokens

COMMAND_SECONDS = 60.0  # time to type a passphrase


class Credentials:
    """Gets an account's password or access token when it signs in."""

    def __init__(
        self, account: Account, given: str | None = None, backoff: SignInBackoff | None = None
    ) -> None:
        """`given` is a password or access token to try before it is stored."""
        self.user = account.user or ""
        self.uses_token = bool(account.token_command or account.oauth)
        self._account = account
        self._given = given
        self._backoff = backoff
        self._login = ""  # what was last offered, and to whom
        self._tokens: Tokens | None = None
        if account.oauth:
            from gnusmail.mail.signin import oauth  # authlib is slow to import

            self._tokens = oauth.Tokens(account)

    def secret(self) -> str:
        """The secret to sign in with. One that the server has lately refused is not offered again."""
        secret = self._look_up()
        # A token may be new each time, so it is known by where it comes from.
        source = self._account.token_command if self.uses_token else secret
        self._login = f"{self._account.imap}\n{self.user}\n{source}"
        if self._backoff:
            self._backoff.check(self._login)
        return secret

    def _look_up(self) -> str:
        if self._given is not None:
            return self._given
        if self._tokens:
            return self._tokens.access_token()
        if command := self._account.token_command:
            return _first_line(command, "token").strip()
        if command := self._account.password_command:
            return _first_line(command, "password")  # whose spaces may be meant
        return load_secret(self._account, "password")

    def refused(self, reason: str) -> SignInError:
        """Notes that the server refused the secret, and says what to do."""
        if self._tokens:
            self._tokens.discard_access_token()
        if self._account.token_command or self._account.password_command:
            remedy = f"Check the user name, and that the {self._kind} command prints a current {self._kind}."
        elif self._given is None:
            remedy = sign_in_again(self._account)
        elif self.uses_token:
            remedy = "Choose that same address in the browser, and check that IMAP is allowed for it."
        else:
            remedy = "Check the user name and the password. Many providers want an app password."
        error = SignInError(f"{self._account.imap} refused the {self._kind} of {self.user}: {reason}", remedy)
        if self._backoff:
            self._backoff.record(self._login, error)
        return error

    @property
    def _kind(self) -> str:
        return "token" if self.uses_token else "password"


def _first_line(command: str, kind: str) -> str:
    """Runs the command, and gives its first line. No error quotes it or its output, which hold secrets."""
    remedy = f"Run it yourself: it should print the {kind} on its first line."
    try:
        result = subprocess.run(
            command,
            shell=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            timeout=COMMAND_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise SignInError(f"The {kind} command did not finish in {COMMAND_SECONDS:g} s.", remedy) from None
    if result.returncode:
        raise SignInError(f"The {kind} command failed with exit status {result.returncode}.", remedy)
    if not (line := result.stdout.decode("utf-8-sig", errors="replace").partition("\n")[0].rstrip("\r")):
        raise SignInError(f"The {kind} command printed nothing.", remedy)
    return line
