"""Reads the saved state of every account. It waits for no lock, and imports nothing heavy."""

from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, TypedDict, TypeVar

from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_spelling import find_name
from gnusmail.daemon.auto_off import AutoOffRequests, show_as_off
from gnusmail.daemon.errors import ServiceUnresponsiveError, VersionMismatchError
from gnusmail.daemon.ipc import ServiceInfo, check_machine, connect_to_service
from gnusmail.daemon.isolation import for_each_account
from gnusmail.storage.database import connect
from gnusmail.storage.errors import to_user_error
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings, settings_in_force
from gnusmail.storage.settings_file import incomplete_notice
from gnusmail.storage.state import State
from gnusmail.views.history import PastMove, history
from gnusmail.views.status import AccountStatus, account_status
from gnusmail.views.suggestions import SuggestionView, suggestions

if TYPE_CHECKING:
    from gnusmail.mining.search.ids import IndexedMessage

T = TypeVar("T")


class ServiceStatus(TypedDict):
    """What `status` gives: the service, and each account."""

    running: bool
    paused: bool
    accounts: list[AccountStatus]


class Overview:
    """A reader of all accounts, or of the one named. Those that cannot be read go into `failures`."""

    def __init__(self, home: Home, settings: UserSettings, account: str | None = None) -> None:
        check_machine(home)
        self._home = home
        self._settings = settings
        self.accounts = [each.name for each in settings.chosen(account)]
        self.failures: dict[str, GnusmailError] = {}

    def each(self, read: Callable[[State], T]) -> list[T]:
        def read_account(name: str) -> T:
            with State.read(self._home, name) as state:
                return read(state)

        found, failures = for_each_account(self.accounts, read_account)
        self.failures |= failures
        return list(found.values())

    def indexed(self, ids: Collection[str]) -> dict[str, "IndexedMessage"]:
        """What the search indexes know of these ids."""
        from gnusmail.mining.search.ids import find_indexed

        found = (find_indexed(self._home, name, ids) for name in self.accounts)
        return {its_id: message for some in found for its_id, message in some.items()}

    def suggestions(
        self, *, backlog: bool = False, only_suggested: bool = False, limit: int = -1
    ) -> list[SuggestionView]:
        """The waiting mail, newest first. The limit is for each account."""
        found = self.each(
            lambda state: suggestions(state, backlog=backlog, only_suggested=only_suggested, limit=limit)
        )
        return sorted((one for some in found for one in some), key=lambda one: -(one["received"] or 0))

    def history(
        self, *, since: float = 0, automatic: bool = False, folder: str | None = None, limit: int = -1
    ) -> list[PastMove]:
        """The moves, newest first. The limit is for each account."""
        if folder is not None:
            names = [
                name for each in self.each(lambda state: state.folders.names()) for name in each.values()
            ]
            if not find_name(folder, names) and not self.failures:
                raise GnusmailError(f'There is no folder "{folder}".', "See them: gnusmail folders")
        found = self.each(
            lambda state: history(state, since=since, automatic=automatic, folder=folder, limit=limit)
        )
        return sorted((move for moves in found for move in moves), key=lambda move: move["at"], reverse=True)

    def outages(self) -> dict[str, float]:
        """Since when each failing account has been failing."""
        found = self.each(lambda state: (state.account, state.metadata.get("failing since")))
        return {name: since for name, since in found if since}

    def status(self) -> ServiceStatus:
        service = self._ping()
        accounts = [self._account_status(name) for name in self.accounts]
        _, is_complete, broken = settings_in_force(self._home)
        for account in accounts:
            if service:
                account["error"] = service["errors"].get(account["name"]) or account["error"]
                account["progress"] = service["progress"].get(account["name"])
            if broken:
                account["error"] = f"{broken.one_line} Until then, nothing is filed automatically."
            elif not is_complete:
                account["notice"] = incomplete_notice(self._home)
        return {"running": bool(service), "paused": self._home.pause_file.exists(), "accounts": accounts}

    def _ping(self) -> ServiceInfo | None:
        try:
            if connection := connect_to_service(self._home):
                with connection:
                    connection.check_version()
                    return connection.ping()
        except (ServiceUnresponsiveError, VersionMismatchError) as error:
            return ServiceInfo(pid=0, errors=dict.fromkeys(self.accounts, error.one_line), progress={})
        except GnusmailError:
            pass
        return None

    def _account_status(self, name: str) -> AccountStatus:
        try:
            # Read first, since a request is deleted only once the state shows it.
            switched_off = set(AutoOffRequests(self._home, name).pending().values())
            with State.read(self._home, name) as state:
                status = account_status(state)
            show_as_off(status, switched_off)
        except Exception as error:
            with State(name, connect(None)) as empty:
                return {**account_status(empty), "error": to_user_error(error).one_line}
        folders = {folder["name"] for folder in status["folders"]}
        for rule in self._settings.rules:
            is_its_own = rule.account == name or len(self._settings.accounts) == 1
            if is_its_own and status["synced"] and rule.folder and not find_name(rule.folder, folders):
                status["notice"] = (
                    f'A rule files to "{rule.folder}", which is not a folder to file to, so its mail stays '
                    f"in the inbox. Make the folder, or mend the rule in {self._home.settings_file}."
                )
        return status
