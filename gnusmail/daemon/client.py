"""Asks for a change: of the service if it is running, and otherwise of the same code in this process."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from gnusmail.core.batches import new_batch
from gnusmail.core.dates import DAY
from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.after_move import run_after_move
from gnusmail.daemon.auto_off import AutoOffRequests, accounts_to_switch_off, switch_off
from gnusmail.daemon.errors import ServiceStoppedError, ServiceUnresponsiveError
from gnusmail.daemon.ipc import connect_to_service, service_or_lock
from gnusmail.daemon.isolation import for_each_account, of_account
from gnusmail.daemon.lookup import find_messages, find_piped
from gnusmail.daemon.overview import Overview, ServiceStatus
from gnusmail.daemon.undo_selection import select_batch, select_last_action, select_since
from gnusmail.storage.auto_file import DEFAULT_PRECISION
from gnusmail.storage.home import Home, make_private
from gnusmail.storage.settings import load_settings, settings_in_force
from gnusmail.views.results import CommandResult, OperationResult
from gnusmail.views.suggestions import Explanation, SuggestionView

if TYPE_CHECKING:
    from gnusmail.daemon.piped_message import PipedMessage
    from gnusmail.engine.operations import Operations

T = TypeVar("T")
_Action = Callable[["Operations", T], OperationResult]


class _Proxy:
    """Stands in for `Operations`, so that mypy checks each call although the engine is not imported."""

    def __init__(self, perform: Callable[[str, Mapping[str, object]], object]) -> None:
        self._perform = perform

    def __getattr__(self, operation: str) -> Callable[..., object]:
        return lambda **arguments: self._perform(operation, arguments)


class Client:
    """What commands and the desktop call. Where `account` is None, every account is searched."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def operations(self, account: str) -> "Operations":
        """The account's operations, which run in the service if there is one, and otherwise here."""
        return cast("Operations", _Proxy(partial(self._perform, account)))

    def overview(self, account: str | None = None) -> Overview:
        return Overview(self._home, load_settings(self._home), account)

    def status(self, account: str | None = None) -> tuple[ServiceStatus, GnusmailError | None]:
        """The status and, if the settings are broken, what is wrong. It then goes by the last good ones."""
        settings, _, broken = settings_in_force(self._home)
        if broken and not settings.accounts:
            raise broken
        return Overview(self._home, settings, account).status(), broken

    def accept(
        self,
        ids: Sequence[str],
        *,
        folder: str | None = None,
        create: bool = False,
        refile: bool = False,
        batch: int | None = None,
        account: str | None = None,
    ) -> CommandResult:
        """Files messages, with `refile` also those in a folder. Calls with one `batch` are undone as one."""
        batch = batch or _batch_for(ids)
        return self._for_messages(
            ids,
            account,
            lambda engine, ids: engine.accept(
                ids=ids, folder=folder, create=create, refile=refile, batch=batch
            ),
        )

    def accept_threads(
        self,
        ids: Sequence[str],
        *,
        folder: str | None = None,
        create: bool = False,
        batch: int | None = None,
        account: str | None = None,
    ) -> CommandResult:
        """Files each message with the rest of its thread in the inbox, all as one batch."""
        is_alone, shared = not batch and len(set(ids)) == 1, batch or new_batch()
        return self._for_messages(
            ids,
            account,
            lambda engine, ids: engine.accept_threads(
                ids=ids, folder=folder, create=create, batch=shared, is_alone=is_alone
            ),
        )

    def dismiss(
        self, ids: Sequence[str], *, batch: int | None = None, account: str | None = None
    ) -> CommandResult:
        batch = batch or _batch_for(ids)
        return self._for_messages(ids, account, lambda engine, ids: engine.dismiss(ids=ids, batch=batch))

    def undo(self, ids: Sequence[str], *, account: str | None = None) -> CommandResult:
        """Takes back each message's last move, or its dismissal."""
        return self._for_messages(ids, account, lambda engine, ids: engine.undo(ids=ids, moves=None))

    def undo_recent(
        self, seconds: float | None = None, *, batch: int | None = None, account: str | None = None
    ) -> CommandResult:
        """Undoes the moves of the last so many seconds, or a batch. With neither, the last action."""
        overview = self.overview(account)
        if batch is not None:
            selections = select_batch(overview, batch)
        else:
            selections = select_last_action(overview) if seconds is None else select_since(overview, seconds)
        return self._gather(
            selections,
            lambda engine, chosen: engine.undo(ids=chosen.ids, moves=chosen.moves),
            overview.failures.values(),
        )

    def plan_backlog(
        self, least: float, *, account: str | None = None
    ) -> tuple[dict[str, dict[str, str]], dict[str, GnusmailError]]:
        """Gives the folder of each message, by account, and the accounts that failed."""
        return for_each_account(
            self._names(account), lambda name: self.operations(name).plan_backlog(least=least)
        )

    def clear_backlog(self, plans: Mapping[str, Mapping[str, str]]) -> CommandResult:
        batch = new_batch()
        chosen = {name: dict(plan) for name, plan in plans.items() if plan}
        return self._gather(chosen, lambda engine, plan: engine.clear_backlog(plan=plan, batch=batch))

    def explain(self, name: str, *, account: str | None = None) -> Explanation:
        found, refused = self._find([name], account)
        for error in refused:
            raise error
        ((account, (message,)),) = found.items()
        return self.operations(account).explain(message=message)

    def find_piped(self, piped: "PipedMessage", *, account: str | None = None) -> tuple[str, str]:
        """The account and the id of a message that a mail program has piped."""
        return find_piped(self.overview(account), piped, partial(self._catch_up, self._names(account)))

    def classify(self, start: bytes, size: int, *, account: str | None = None) -> SuggestionView:
        name = load_settings(self._home).account(account).name
        return self.operations(name).classify(start=start.decode("latin-1"), size=size)

    def auto_on(
        self,
        precision: float = DEFAULT_PRECISION,
        when: Literal["read", "arrival"] = "read",
        after: float = DAY,
        *,
        folder: str | None = None,
        account: str | None = None,
    ) -> dict[str, GnusmailError]:
        """Switches automatic filing on, and gives the accounts that failed."""
        policy = precision, when, after
        names = [load_settings(self._home).account(account).name] if folder else self._names(account)
        return for_each_account(
            names, lambda name: self.operations(name).set_auto_file(policy=policy, folder=folder)
        )[1]

    def auto_off(self, *, folder: str | None = None, account: str | None = None) -> dict[str, GnusmailError]:
        """Switches it off at once, without the lock or the mailbox. Gives the accounts that failed."""
        names = accounts_to_switch_off(self._home, folder, account)
        known = [
            name for name in names if not folder or not AutoOffRequests(self._home, name).is_unknown(folder)
        ]
        if not known:  # nothing can be on its way to that folder, but the mailbox may have it by now
            self.operations(names[0]).set_auto_file(policy=None, folder=folder)
        failures = switch_off(self._home, known, folder)
        self._wake_without_waiting()
        return failures

    def sync_folders(self, account: str) -> None:
        """Applies the saved exclusions now. A service that cannot answer will do so later."""
        with suppress(ServiceUnresponsiveError):
            self.operations(account).sync_folders()

    def pause(self) -> None:
        make_private(self._home.pause_file)
        self._wake_without_waiting()

    def resume(self) -> None:
        self._home.pause_file.unlink(missing_ok=True)
        self._wake_without_waiting()

    def wake(self) -> None:
        """Has the service, if there is one that answers, read its settings and try every account now."""
        with suppress(ServiceUnresponsiveError, ServiceStoppedError):
            if connection := connect_to_service(self._home):
                with connection:
                    connection.control("wake")

    def stop_service(self) -> None:
        if connection := connect_to_service(self._home):
            with connection:
                connection.control("stop")

    def events(self) -> Iterator[dict[str, Any]]:
        """What the service announces, starting with "changed", until it stops. Empty if it is not running.

        Each has an `event`: "changed", "progress", or "arrived" or "filed" with an `account` and `ids`.
        """
        with suppress(EOFError, OSError, GnusmailError):
            if connection := connect_to_service(self._home):
                with connection:
                    connection.control("listen")
                    yield {"event": "changed"}
                    while True:
                        yield connection.receive()

    def _wake_without_waiting(self) -> None:
        with suppress(GnusmailError, OSError):
            if connection := connect_to_service(self._home):
                with connection:
                    connection.send_request("wake", None, {})

    def _names(self, account: str | None) -> list[str]:
        return [each.name for each in load_settings(self._home).at_least_one(account)]

    def _for_messages(
        self, names: Sequence[str], account: str | None, act: _Action[list[str]]
    ) -> CommandResult:
        found, refused = self._find(names, account)
        return self._gather(found, act, refused)

    def _gather(
        self, messages: Mapping[str, T], act: _Action[T], refused: Iterable[GnusmailError] = ()
    ) -> CommandResult:
        """Acts on each account's own messages, whatever becomes of the others."""
        results = [CommandResult([], list(refused))]
        for name, own in messages.items():
            try:
                answer = act(self.operations(name), own)
            except GnusmailError as error:
                results.append(
                    CommandResult([], [of_account(name, error) if len(self._names(None)) > 1 else error])
                )
            else:
                results.append(CommandResult.of(answer))
        return CommandResult.joined(results)

    def _find(
        self, names: Sequence[str], account: str | None
    ) -> tuple[dict[str, list[str]], list[GnusmailError]]:
        """Gives the ids by account, and why some names have none."""
        accounts = self._names(account)
        return find_messages(self.overview(account), names, lambda: self._catch_up(accounts))

    def _catch_up(self, accounts: Sequence[str]) -> dict[str, GnusmailError]:
        try:
            return for_each_account(accounts, lambda name: self.operations(name).catch_up())[1]
        except GnusmailError as error:
            return {accounts[0]: error}

    def _perform(self, account: str, operation: str, arguments: Mapping[str, object]) -> object:
        with ExitStack() as after_unlocking, service_or_lock(self._home) as service:
            if service:
                service.check_version()
                return service.ask(operation, account, arguments)
            from gnusmail.daemon.logs import start_logging
            from gnusmail.daemon.session import AccountSession

            start_logging(self._home)
            settings = load_settings(self._home)
            session = AccountSession(self._home, settings.account(account), settings)
            try:
                return session.perform(operation, arguments)
            finally:
                session.close_state()
                session.disconnect()
                after_unlocking.callback(run_after_move, settings.after_move, session.take_moves())


def _batch_for(ids: Sequence[str]) -> int | None:
    """A new batch for several messages. One alone has none, which tells the policy that it was seen."""
    return new_batch() if len(set(ids)) > 1 else None
