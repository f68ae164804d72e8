"""`gnusmail account`: adds, lists and removes accounts."""

import os
import sys

from cyclopts import App

from gnusmail.cli.options import Json
from gnusmail.cli.output import print_json, print_table, say, warn
from gnusmail.core.account import Account
from gnusmail.core.display import has_display
from gnusmail.core.errors import GnusmailError, SignInError
from gnusmail.core.figures import count
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings

app = App(name="account", help="Add, list or remove accounts.")


class TerminalPrompter:
    """Asks for a secret at the terminal, or leads the user through the provider's sign-in page."""

    @property
    def has_browser(self) -> bool:
        return has_display() or bool(os.environ.get("BROWSER"))

    def ask_secret(self, name: str) -> str:
        from getpass import getpass

        try:
            secret = getpass(f"The {name}: ") if sys.stdin.isatty() else input().rstrip("\r")
        except EOFError:
            secret = ""
        if not secret:
            raise SignInError(f"The {name} was not given.", "Type it on a terminal, or pipe it in.")
        return secret

    def open_page(self, url: str) -> None:
        import webbrowser
        from threading import Thread

        if not self.has_browser:
            warn("Open this page in a browser, on any device, and sign in:")
            warn(url)
            warn("The browser then goes to a page that fails to load. Copy that page's whole address.")
            return
        warn("Sign in with your browser. If it does not open, go to:")
        warn(url)
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()  # some browsers return only on exit

    def ask_redirect(self) -> str:
        warn("Paste the address here, or press Enter if the page did load:")
        return sys.stdin.readline().strip()

    def show_code(self, url: str, code: str) -> None:
        warn(f"In a browser on any device, go to {url} and enter this code: {code}")

    def tell(self, text: str) -> None:
        warn(text)


@app.command
def add(
    name: str,
    /,
    *,
    maildir: str | None = None,
    imap: str | None = None,
    user: str | None = None,
    starttls: bool = False,
    cafile: str | None = None,
    password_command: str | None = None,
    token_command: str | None = None,
    oauth: str | None = None,
    client_id: str | None = None,
    secrets_dir: str | None = None,
) -> None:
    """Add an account, once its mailbox opens. This changes nothing in the mailbox.

    Parameters
    ----------
    name
        What to call the account, such as "work".
    maildir
        The root of a Maildir, which holds the inbox and the folders.
    imap
        The server, as HOST or HOST:PORT.
    user
        The name to sign in with. Without a command or --oauth, you are asked for the password.
    starttls
        Encrypt after connecting, as on port 143, instead of from the first byte.
    cafile
        A certificate to trust, such as a local bridge's own.
    password_command
        A command that prints the password, to use instead of the system's keyring.
    token_command
        A command that prints an OAuth 2 access token.
    oauth
        Sign in with the browser, at "google" or "microsoft".
    client_id
        The id of your own OAuth client, for --oauth.
    secrets_dir
        Where there is no keyring, a folder in which to keep the token or password, unencrypted.
    """
    from gnusmail.daemon.accounts import add_account
    from gnusmail.daemon.client import Client
    from gnusmail.mail.signin.enrolment import checked, enrolling

    account = checked(
        Account(
            name,
            maildir,
            imap,
            user,
            starttls,
            cafile,
            password_command,
            token_command,
            oauth,
            client_id,
            secrets_dir=secrets_dir,
        )
    )
    home = Home.find()
    load_settings(home).check_unused(name)
    with enrolling(account, TerminalPrompter()) as folders:
        add_account(home, account, must_be_new=True)
    destinations = sum(folder.role.takes_mail for folder in folders)
    say(f'Added "{name}", with {count(destinations, "folder")} to file to.')
    if Client(home).overview().status()["running"]:
        say("gnusmail is running, and has started to learn from it. To follow along: gnusmail status")
    else:
        say("To learn from its mail, and keep watching: gnusmail run")


@app.command(name="list")
def list_accounts(*, as_json: Json = False) -> None:
    """List the accounts."""
    accounts = load_settings(Home.find()).accounts
    if as_json:
        print_json(
            [{key: getattr(each, key) for key in ("name", "maildir", "imap", "user")} for each in accounts]
        )
    elif accounts:
        rows = (
            (each.name, each.maildir or f"{each.user} at {each.imap}", each.sign_in_method)
            for each in accounts
        )
        print_table(("Account", "Mailbox", "Sign-in"), rows)
    else:
        say("There is no account yet. Add one: gnusmail setup")


@app.command(name="sign-in")
def sign_in(name: str, /) -> None:
    """Give an account its new password, or sign in with the browser again. What was learned stays.

    Parameters
    ----------
    name
        The account.
    """
    from gnusmail.daemon.client import Client
    from gnusmail.mail.signin import enrolment
    from gnusmail.mail.signin.backoff import SignInBackoff

    home = Home.find()
    enrolment.sign_in(load_settings(home).account(name), TerminalPrompter())
    SignInBackoff(home.account_dir(name)).clear()
    Client(home).wake()
    say(f'The mailbox of "{name}" opens.')


@app.command
def remove(name: str, /) -> None:
    """Remove an account, its secrets and what was learned from it. Its mail is not touched.

    Parameters
    ----------
    name
        The account.
    """
    from gnusmail.daemon.accounts import remove_account
    from gnusmail.mail.signin.keychain import erase_secrets

    home = Home.find()
    account = load_settings(home).account(name)
    remove_account(home, name)
    say(f'Removed "{name}", and what was learned from it. Its mail is untouched.')
    try:
        erase_secrets(account)
    except SignInError as error:
        raise GnusmailError(
            error.cause, f'Delete the entries of gnusmail for "{name}" from it yourself.'
        ) from None
