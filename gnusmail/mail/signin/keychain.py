"""An account's secrets, in its `secrets_dir` or else in the system's keyring, which is slow to import."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Literal, get_args

from gnusmail.core import shell
from gnusmail.core.account import Account
from gnusmail.core.errors import SignInError
from gnusmail.core.paths import expand_path
from gnusmail.mail.signin.secret_files import SecretFiles
from gnusmail.mail.signin.split_secrets import SplitSecrets

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

SecretKind = Literal["password", "refresh token", "client secret"]

_SERVICE = "gnusmail"


def check_keyring(account: Account) -> None:
    """Fails if there is no keyring, before the user is asked for something to put in it."""
    find_secret(account, "password")


def find_secret(account: Account, kind: SecretKind) -> str | None:
    with _store_of(account) as store:
        return store.get_password(_SERVICE, _entry(account, kind))


def load_secret(account: Account, kind: SecretKind) -> str:
    if secret := find_secret(account, kind):
        return secret
    raise SignInError(
        f"{account.secrets_dir or 'The keyring'} holds no {kind} for {account.user}.", sign_in_again(account)
    )


def store_secret(account: Account, kind: SecretKind, secret: str) -> None:
    with _store_of(account) as store:
        store.set_password(_SERVICE, _entry(account, kind), secret)


def erase_secrets(account: Account) -> None:
    if not has_stored_secrets(account):
        return
    import keyring.errors

    with _store_of(account) as store:
        for kind in get_args(SecretKind):
            with suppress(keyring.errors.PasswordDeleteError, keyring.errors.NoKeyringError):
                store.delete_password(_SERVICE, _entry(account, kind))


def has_stored_secrets(account: Account) -> bool:
    """Whether gnusmail keeps its secrets, in the keyring or in files, instead of running a command."""
    return bool(account.imap and not account.password_command and not account.token_command)


def sign_in_again(account: Account) -> str:
    return f"Sign in again: gnusmail account sign-in {shell.quote(account.name)}"


def _entry(account: Account, kind: SecretKind) -> str:
    return f"{account.name}: {kind} of {account.user} at {account.imap}"


def _redetect_backend() -> None:
    """Looks for a keyring again if none was found. One such as KeePassXC may start after the service."""
    from keyring import backend, core
    from keyring.backends import fail

    if isinstance(core.get_keyring(), fail.Keyring):
        with suppress(KeyError):  # no list was made, if the back end was named in its settings
            backend.get_all_keyring.reset()
        core.init_backend()


@contextmanager
def _store_of(account: Account) -> Iterator["KeyringBackend | SecretFiles | SplitSecrets"]:
    """Gives where its secrets are kept, and explains whatever fails there."""
    if account.secrets_dir:
        yield SecretFiles(expand_path(account.secrets_dir))
        return
    from keyring import get_keyring
    from keyring.errors import NoKeyringError

    instead = (
        "--secrets-dir DIR, to keep the token in a private file, or --token-command CMD, which prints one"
        if account.oauth
        else '--password-command CMD, where CMD prints the password, such as "pass show mail"'
    )
    try:
        _redetect_backend()
        yield SplitSecrets(get_keyring()) if sys.platform == "win32" else get_keyring()
    except NoKeyringError:
        raise SignInError("This system has no keyring to keep a secret in.", f"Use {instead}.") from None
    except Exception as error:  # each backend has failures of its own, such as D-Bus's
        raise SignInError(
            f"The keyring cannot be used ({type(error).__name__}).", f"Unlock it, or use {instead}."
        ) from None
