"""Switches automatic filing off, which must work whatever else does not.

The request is a file in the account's folder, which needs no lock, settings, service or database. Nothing
moves automatically while it is there. Whoever next holds the lock carries it into the state.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from urllib.parse import unquote

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.ipc import FIRST_VERSION, connect_to_service, service_version
from gnusmail.daemon.isolation import for_each_account
from gnusmail.storage.auto_file import set_policy
from gnusmail.storage.home import Home, lock_if_free, make_private, replace_text
from gnusmail.storage.settings import settings_in_force
from gnusmail.storage.state import State, state_file
from gnusmail.views.status import AccountStatus

_PREFIX = "auto-off"
_STATE_TIMEOUT = 0.5


class AutoOffRequests:
    """The requests to switch off an account, or some of its folders, that its state does not show yet."""

    def __init__(self, home: Home, account: str) -> None:
        self._home = home
        self._account = account
        self._dir = home.account_dir(account)

    def add(self, folder: str | None) -> None:
        if folder:
            name = blake2b(folder.encode(errors="replace"), digest_size=8).hexdigest()
            replace_text(self._dir / f"{_PREFIX}-{name}", folder)
        else:
            make_private(self._dir / _PREFIX)  # empty, so that it fits on a full disk

    def pending(self) -> dict[Path, str]:
        """The folder that each file names, or "" for the whole account."""
        found = {}
        for file in self._dir.glob(f"{_PREFIX}*"):
            with suppress(FileNotFoundError):
                found[file] = file.read_text(encoding="utf-8")
        return found

    def apply(self, state: State) -> None:
        """Carries them into the state. The caller holds the lock."""
        for file, name in self.pending().items():
            folders = [folder for folder in state.folders.all().values() if name in ("", folder.name)]
            with state.db:
                if not name:
                    set_policy(state, None, None)
                for folder in folders:
                    if name:
                        set_policy(state, None, folder)
                    state.folders.update(folder.label, automatic=False)
            file.unlink(missing_ok=True)

    def apply_if_possible(self) -> None:
        """Carries them into the state, unless that is locked or damaged."""
        with suppress(GnusmailError, sqlite3.Error, OSError, ValueError):
            self._check_state("BEGIN IMMEDIATE")
            with State.own(self._home, self._account) as state:
                self.apply(state)

    def is_unknown(self, folder: str) -> bool:
        """Whether the state can be read, and has no such folder to file to."""
        with suppress(GnusmailError, sqlite3.Error, OSError, ValueError):
            self._check_state("PRAGMA user_version")
            with State.read(self._home, self._account) as state:
                return folder not in state.folders.offered()
        return False

    def _check_state(self, statement: str) -> None:
        """Raises soon if the state is locked, where an ordinary connection would wait half a minute."""
        if (file := state_file(self._home, self._account)).exists():
            with closing(sqlite3.connect(file, timeout=_STATE_TIMEOUT)) as db:
                db.execute(statement)


def accounts_to_switch_off(home: Home, folder: str | None, account: str | None) -> list[str]:
    """The accounts that are meant. Where settings are broken or lack one, its stored state names it."""
    settings, _, broken = settings_in_force(home)
    prefix = home.account_dir("").name
    stored = sorted(unquote(each.name.removeprefix(prefix)) for each in home.state_dir.glob(f"{prefix}*"))
    stored = [name for name in stored if account in (None, name)]
    if stored and (broken or account or not settings.accounts):
        return stored
    if broken and not settings.accounts:
        raise broken
    if folder:
        return [settings.account(account).name]
    return list(dict.fromkeys([*(each.name for each in settings.at_least_one(account)), *stored]))


def switch_off(home: Home, accounts: Sequence[str], folder: str | None) -> dict[str, GnusmailError]:
    """Switches off these accounts, or that folder in them. Returns those that failed."""
    _, failures = for_each_account(accounts, lambda name: AutoOffRequests(home, name).add(folder))
    with suppress(OSError), lock_if_free(home) as is_held:
        for name in accounts if is_held else ():
            AutoOffRequests(home, name).apply_if_possible()
    _tell_first_release(home, accounts, folder)
    return failures


def _tell_first_release(home: Home, accounts: Sequence[str], folder: str | None) -> None:
    """Switches off or pauses a running service of the first release, which ignores the files."""
    try:
        if service_version(home) == FIRST_VERSION and (connection := connect_to_service(home)):
            with connection:
                for name in accounts:
                    connection.ask("switch", name, {"settings": None, "folder": folder})
    except GnusmailError as error:
        make_private(home.pause_file)
        raise GnusmailError(
            "The running service is an older gnusmail and did not confirm this, so it has been paused.",
            "Restart it, as with gnusmail service install. Then: gnusmail resume",
        ) from error


def show_as_off(status: AccountStatus, names: set[str]) -> None:
    """Makes a status show the folders that `pending` names as switched off."""
    if "" in names:
        status["auto"] = None
    for folder in status["folders"]:
        if names & {"", folder["name"]}:
            folder["automatic"] = folder["switched_on"] = False
