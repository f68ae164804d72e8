"""The questions that lead from an address to an account's settings."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path

from gnusmail.cli.dialogue import agrees, ask, choose, heading
from gnusmail.cli.output import progress, say
from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, SignInError, UsageError
from gnusmail.mail.imap.endpoint import Endpoint
from gnusmail.mail.signin.discovery import find_maildirs, find_provider
from gnusmail.mail.signin.keychain import check_keyring
from gnusmail.mail.signin.providers import Provider, provider_at
from gnusmail.onboarding.setup import free_name, natural_name
from gnusmail.storage.home import Home

_ADDRESS = re.compile(r"[^\s<>@:]+@[^\s<>@]+")
_SERVER = re.compile(r"([\w-]+(\.[\w-]+)+|localhost|\[[\w:]+\])(:\d+)?|[\w-]+:\d+")
_STARTTLS_BY_PORT = {143: True, 993: False}


class AccountWizard:
    """Asks for an account's settings, and asks again after a failed sign-in."""

    def __init__(self, taken_names: Collection[str]) -> None:
        self._taken_names = taken_names
        self._provider: Provider | None = None

    def begin(self) -> Account:
        heading("Where is your mail?")
        if found := find_maildirs(Path.home()):
            options: dict[str, Path | None] = {f"In the Maildir {root}": root for root in found}
            if root := choose("Which", options | {"On a server, or in another Maildir": None}):
                return self._in_maildir(root)
        say("Give your email address, your IMAP server's name, or the path of a Maildir.")
        while True:
            answer = ask("Address")
            if (root := _path(answer)).is_dir():
                return self._in_maildir(root)
            if "/" not in answer and (address := _ADDRESS.search(answer)):
                return self._on_server(address[0].strip("\"'"))
            if _SERVER.fullmatch(answer):
                return self._on_named_server(answer)
            say("That is not an address such as ann@example.org, a server's name, or a folder here.")

    def after(self, error: GnusmailError, account: Account) -> Account:
        """Says what went wrong, and gives the account to try next."""
        say()
        say(error.cause, bold=True)
        # Flags belong to "account add". Here the choices stand for them.
        say(" ".join(each for each in re.split(r"(?<=\.) ", error.remedy) if "--" not in each))
        if account.maildir:
            return self.begin()
        again, server, certificate = "Try again", "Change the server or user name", "Trust a certificate file"
        options: dict[str, Callable[[Account], Account]] = {
            again: lambda account: account,
            server: _ask_server,
            certificate: _ask_certificate,
            "Sign in another way": self._ask_sign_in_method,
            "Start again with another address": lambda account: self.begin(),
        }
        likeliest = certificate if "certificate" in error.cause else server
        first = again if isinstance(error, SignInError) else likeliest
        return choose("What now", {first: options[first]} | options)(account)

    def _in_maildir(self, root: Path) -> Account:
        return Account(free_name(root.resolve().name, self._taken_names), maildir=str(root))

    def _on_named_server(self, server: str) -> Account:
        """Nothing is looked up, and nobody but that server is contacted."""
        self._provider = provider_at(server)
        account = _ask_server(Account(""), server)
        name = free_name(natural_name(account), self._taken_names)
        return self._ask_sign_in_method(replace(account, name=name))

    def _on_server(self, address: str) -> Account:
        domain = address.rpartition("@")[2]
        with progress("Looking for the server"):
            provider = self._provider = find_provider(address)
        account = Account(free_name(domain.partition(".")[0], self._taken_names), user=address)
        if provider:
            account = replace(
                account, imap=provider.imap, starttls=provider.starttls, user=provider.user or address
            )
            say(f"Mail for {domain} is at {provider.imap} ({provider.name}).")
            if not agrees("Sign in there?", default=True):
                self._provider = None
        else:
            say(f"{domain} does not announce its IMAP server. Your mail program's settings name it.")
        return self._ask_sign_in_method(account if self._provider else _ask_server(account))

    def _ask_sign_in_method(self, account: Account) -> Account:
        provider = self._provider or Provider("", "")
        account = replace(
            account, password_command=None, token_command=None, oauth=None, client_id=None, secrets_dir=None
        )
        heading("Signing in")
        in_browser = bool(provider.oauth)
        if provider.oauth and provider.takes_password:
            ways = {"With an app password": False, "In the browser, with an OAuth client of your own": True}
            in_browser = choose("How", ways)
        if in_browser:
            if not _has_keyring(account):
                directory = Home.find().config_dir / "secrets"
                places = {
                    f"Keep {provider.name}'s token in {directory}, unencrypted and for me alone": True,
                    "Get a current token from a command": False,
                }
                if not choose("Which", places):
                    return replace(account, token_command=ask("Token command"))
                account = replace(account, secrets_dir=str(directory))
            _print_steps(f"{provider.name} needs a client id that you register:", provider.oauth_steps)
            return replace(account, oauth=provider.oauth, client_id=ask("Client id"))
        _print_steps(f"{provider.name} does not take your usual password:", provider.password_steps)
        if provider.needs_cafile:
            account = _ask_certificate(account)
        ways = {
            "Type the password, and keep it in the system's keyring": True,
            "Get it from a command": False,
        }
        if _has_keyring(account) and choose("Which", ways):
            return account
        say('Give a command that prints the password, such as "pass show mail".')
        return replace(account, password_command=ask("Password command"))


def _ask_server(account: Account, given: str | None = None) -> Account:
    while True:
        answered = replace(account, imap=given or ask("Server, as HOST or HOST:PORT", account.imap))
        try:
            port = Endpoint.of(replace(answered, starttls=False)).port
            break
        except UsageError as error:
            say(error.one_line)
            given = None
    starttls = _STARTTLS_BY_PORT.get(port)
    if starttls is None:
        starttls = agrees("Does that port use STARTTLS?", default=account.starttls)
    return replace(answered, starttls=starttls, user=ask("User name", account.user))


def _ask_certificate(account: Account) -> Account:
    say("Give the server's certificate as a PEM file, from whoever runs it. Enter alone goes without.")
    while typed := ask("Certificate file", ""):
        if (file := _path(typed)).is_file():
            return replace(account, cafile=str(file))
        say(f"There is no file {file}.")
    return replace(account, cafile=None)


def _has_keyring(account: Account) -> bool:
    try:
        check_keyring(account)
    except SignInError as error:
        say(error.cause)
        return False
    return True


def _print_steps(title: str, steps: Sequence[str]) -> None:
    if steps:
        say(title)
    for step in steps:
        say(step, lead="  - ")


def _path(typed: str) -> Path:
    """File managers put quotes around a path that is dragged or copied."""
    return Path(os.path.expanduser(typed.strip("\"'")))  # noqa: PTH111 (Path raises for an unknown ~user)
