"""Checks a new account against its mailbox, and keeps its secrets only if all goes well."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from gnusmail.core.account import Account
from gnusmail.core.errors import UsageError
from gnusmail.core.mailbox import Folder
from gnusmail.core.paths import expand_path
from gnusmail.mail.mailboxes import open_mailbox
from gnusmail.mail.signin.keychain import (
    SecretKind,
    check_keyring,
    erase_secrets,
    has_stored_secrets,
    store_secret,
)
from gnusmail.mail.signin.prompter import SignInPrompter


def checked(account: Account) -> Account:
    """The account with absolute paths, if its settings go together."""
    sign_in_methods = [account.password_command, account.token_command, account.oauth]
    if bool(account.maildir) == bool(account.imap):
        raise UsageError(
            "An account is one mailbox.", "Give either --maildir PATH, or --imap HOST and --user USER."
        )
    imap_settings = [account.user, account.starttls, account.cafile, account.client_id, account.secrets_dir]
    if account.maildir and any([*imap_settings, *sign_in_methods]):
        raise UsageError("A Maildir needs no signing in.", "Give --maildir PATH alone.")
    if account.imap and not account.user:
        raise UsageError(
            "An IMAP account needs a user name.", "Add --user USER, which is usually your address."
        )
    if sum(map(bool, sign_in_methods)) > 1:
        raise UsageError(
            "An account signs in one way.",
            "Give only one of --password-command, --token-command and --oauth.",
        )
    if bool(account.oauth) != bool(account.client_id):
        raise UsageError(
            "The browser sign-in needs both --oauth PROVIDER and --client-id ID.",
            "Register a client of your own to get an id: gnusmail setup shows the steps.",
        )
    return replace(
        account,
        maildir=_absolute(account.maildir),
        cafile=_absolute(account.cafile),
        secrets_dir=_absolute(account.secrets_dir),
    )


def sign_in(account: Account, prompter: SignInPrompter) -> list[Folder]:
    """Asks for what is needed, and stores it once the mailbox has opened with it. Gives the folders."""
    secret, to_store = _ask_secrets(account, prompter) if has_stored_secrets(account) else (None, {})
    with closing(open_mailbox(account, secret)) as mailbox:
        folders = mailbox.folders()
    for kind, value in to_store.items():
        store_secret(account, kind, value)
    return folders


@contextmanager
def enrolling(account: Account, prompter: SignInPrompter) -> Iterator[list[Folder]]:
    """Signs in for a block that saves a new account, and leaves no secret behind if that fails."""
    from gnusmail.mail.imap.endpoint import NoAnswerError

    try:
        folders = sign_in(account, prompter)
    except NoAnswerError as error:  # these settings have never worked, so they are the likeliest cause
        remedy = "Check the network, the server's name and port, and whether that port needs --starttls."
        raise NoAnswerError(error.cause, remedy) from None
    try:
        yield folders
    except BaseException:
        erase_secrets(account)
        raise


def _ask_secrets(account: Account, prompter: SignInPrompter) -> tuple[str, dict[SecretKind, str]]:
    """What to sign in with now, and what to keep for later."""
    from gnusmail.mail.imap.endpoint import Endpoint

    Endpoint.of(account).tls_context()  # a slip in these is named before anything is asked
    check_keyring(account)
    if not account.oauth:
        password = prompter.ask_secret(f"password of {account.user}")
        return password, {"password": password}

    from gnusmail.mail.signin.oauth import ask_consent, authority_of

    to_store: dict[SecretKind, str] = {}
    if authority_of(account).needs_client_secret:
        to_store["client secret"] = prompter.ask_secret("client secret").strip()
    grant = ask_consent(account, to_store.get("client secret"), prompter)
    return grant.access_token, to_store | {"refresh token": grant.refresh_token}


def _absolute(path: str | None) -> str | None:
    return str(expand_path(path).absolute()) if path else None
