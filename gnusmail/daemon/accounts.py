"""Adds, changes and removes accounts, whether or not the service is running."""

import shutil
from collections.abc import Callable
from pathlib import Path

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.core.files import retry_while_in_use
from gnusmail.core.plain import plain
from gnusmail.daemon.client import Client
from gnusmail.daemon.ipc import service_or_lock
from gnusmail.storage.home import Home
from gnusmail.storage.settings_editing import drop_account, save_account, update_account

_LONGEST_NAME = 60


def add_account(home: Home, account: Account, *, must_be_new: bool = False) -> None:
    name = account.name
    if not name.strip() or plain(name) != name or len(name.encode()) > _LONGEST_NAME:
        raise UsageError(
            f'"{name}" will not do as the name of an account.', 'Choose a short one, such as "work".'
        )
    save_account(home, account, must_be_new=must_be_new)
    Client(home).wake()


def change_account(home: Home, name: str, change: Callable[[Account], Account]) -> None:
    update_account(home, name, change)
    Client(home).sync_folders(name)


def remove_account(home: Home, name: str) -> None:
    with service_or_lock(home) as service:
        if service:
            service.ping()  # so that a suspended one leaves the account whole
        drop_account(home, name)
        if service:
            service.control("wake")  # which lets go of the account before it answers
        _erase(home.account_dir(name))


def _erase(directory: Path) -> None:
    try:
        if directory.exists():
            retry_while_in_use(lambda: shutil.rmtree(directory))
    except OSError as error:
        raise GnusmailError(
            f"The account is removed, but what was learned from it could not be deleted ({error.strerror}).",
            f"Close any program that is using {directory}, and delete that folder.",
        ) from error
