"""Changes `config.toml`, keeping its comments and layout."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields

import tomlkit
from filelock import FileLock, Timeout

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import Home, make_private, replace_text
from gnusmail.storage.settings import UserSettings, parse_settings
from gnusmail.storage.settings_file import SettingsFile

_TIMEOUT = 25  # seconds
_QUIET_TIME = 1  # for which a file that has lost its end must stay unchanged before it is edited


def save_account(home: Home, account: Account, *, must_be_new: bool = False) -> None:
    with _editing(home) as (document, settings):
        if must_be_new and account not in settings.accounts:
            settings.check_unused(account.name)
        _write_account(document, account)


def update_account(home: Home, name: str, change: Callable[[Account], Account]) -> None:
    """Changes the account as the file has it now, so that no one else's change is lost."""
    with _editing(home) as (document, settings):
        _write_account(document, change(settings.account(name)))


def drop_account(home: Home, name: str) -> None:
    """The rules that are for it alone go with it."""
    with _editing(home) as (document, settings):
        document.get("accounts", {}).pop(settings.account(name).name)
        rules = document.get("rules", [])
        for place in reversed(range(len(rules))):
            if rules[place].get("account") == name:
                del rules[place]


def save_digest_schedule(home: Home, deliver: str) -> None:
    with _editing(home) as (document, _):
        document.setdefault("digest", tomlkit.table())["deliver"] = deliver


def _write_account(document: tomlkit.TOMLDocument, account: Account) -> None:
    accounts = document.setdefault("accounts", tomlkit.table(is_super_table=True))
    table = accounts.setdefault(account.name, {})
    for field in fields(account)[1:]:
        value = getattr(account, field.name)
        if value == field.default:
            table.pop(field.name, None)
        elif table.get(field.name) != value:
            table[field.name] = value


@contextmanager
def _editing(home: Home) -> Iterator[tuple[tomlkit.TOMLDocument, UserSettings]]:
    """Reads, lets the block change, and writes, while other commands wait their turn."""
    try:
        lock = FileLock(make_private(home.state_dir / "settings.lock"), mode=0o600).acquire(2 * _TIMEOUT)
    except Timeout:
        raise GnusmailError(
            "Another gnusmail command is changing the settings, so nothing was changed.",
            "If it was suspended, as by Ctrl-Z, resume it. Then try again.",
        ) from None
    with lock:
        file = _wait_until_complete(home)
        settings = parse_settings(home, file.text)
        document = tomlkit.parse(file.text)
        yield document, settings
        text = tomlkit.dumps(document)
        parse_settings(home, text)  # never write what could not be read back
        replace_text(home.settings_file, text)
        file.keep(text)


def _wait_until_complete(home: Home) -> SettingsFile:
    """Editing a half-written file would lose the rest of it for good."""
    deadline = time.monotonic() + _TIMEOUT
    while (file := SettingsFile(home)).is_open or (file.may_be_cut and file.age < _QUIET_TIME):
        if time.monotonic() > deadline:
            raise GnusmailError(
                f"Another program is still writing {home.settings_file}, so nothing was changed.",
                "Let it finish, and try again.",
            )
        time.sleep(0.1)
    return file
