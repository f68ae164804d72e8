"""Tidying, as the command line and the window ask for it."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from gnusmail.core.batches import batch_id, new_batch
from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.client import Client
from gnusmail.daemon.isolation import for_each_account
from gnusmail.storage.home import Home
from gnusmail.storage.listed_piles import ListedPile, ListedPiles, unlisted_pile_error
from gnusmail.storage.settings import load_settings
from gnusmail.storage.state import State
from gnusmail.views.piles import PileChoice, PileMember, PileView
from gnusmail.views.results import CommandResult
from gnusmail.views.suggestions import count_held


class AcceptedPiles(NamedTuple):
    """What came of accepting piles."""

    result: CommandResult
    batch: int  # for `keep_filing`
    unsynchronised: list[str]  # the folders that must reach the server before the same call can go on


class Tidying:
    """Lists piles and decides on them. Where `account` is None, every account is meant."""

    def __init__(self, home: Home, account: str | None = None) -> None:
        self._home = home
        self._client = Client(home)
        self._account = account
        self._accounts = [each.name for each in load_settings(home).at_least_one(account)]

    def piles(self, *, thoroughly: bool = False) -> tuple[list[PileView], dict[str, GnusmailError]]:
        """The piles, and the accounts that failed. `thoroughly` is slower, and seeks older topics too."""

        def of(account: str) -> list[PileView]:
            operations = self._client.operations(account)
            with State.read(self._home, account) as state:
                is_synced = state.metadata.is_first_sync_done
            if not is_synced:  # which a service then does in its usual short steps
                operations.catch_up()
            return operations.piles(thoroughly=thoroughly)

        found, failures = for_each_account(self._accounts, of)
        return [pile for piles in found.values() for pile in piles], failures

    def count_held(self) -> int:
        """How many messages are in no pile because they are held."""
        return sum(self._client.overview(self._account).each(count_held))

    def members(self, pile: str) -> list[PileMember]:
        """Those of a listed pile's messages that are still waiting."""
        ((account, listed),) = self._find([pile])
        return self._client.operations(account).pile_members(pile=listed.id)

    def accept(
        self,
        piles: Sequence[str],
        *,
        folder: str | None = None,
        without: Collection[str] = (),
        only: Collection[str] = (),
        archive: bool = False,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> AcceptedPiles:
        """Files the piles as they were listed, as one batch. With `archive`, it archives their old read mail.

        `without` and `only` hold messages' ids or senders' addresses.
        """
        found = self._find(piles)
        choices, totals = self._choices(found, without, only), [len(pile.members) for _, pile in found]
        batch, results = new_batch(), []
        unsynchronised: dict[str, None] = {}
        for place, (account, choice) in enumerate(choices):
            operations, handled = self._client.operations(account), 0
            while handled < totals[place]:
                on_progress(sum(totals[:place]) + handled, sum(totals))
                try:
                    step = operations.file_pile(
                        choice=choice, folder=folder, archive=archive, batch=batch, start=handled
                    )
                except GnusmailError as error:
                    results.append(CommandResult([], [error]))
                    break
                handled, totals[place] = step["handled"], step["total"]
                results.append(CommandResult.of(step["result"]))
                if step["awaits_sync"]:
                    unsynchronised[step["folder"]] = None
                    break
        on_progress(sum(totals), sum(totals))
        return AcceptedPiles(CommandResult.joined(results), batch, list(unsynchronised))

    def leave(
        self,
        piles: Sequence[str],
        *,
        without: Collection[str] = (),
        only: Collection[str] = (),
        batch: int | None = None,
    ) -> CommandResult:
        """Keeps the piles in the inbox, and later mail of their kinds."""
        batch = batch or new_batch()
        result = CommandResult.joined(
            CommandResult.of(self._client.operations(account).leave_pile(choice=choice, batch=batch))
            for account, choice in self._choices(self._find(piles), without, only)
        )
        return result._replace(batch=batch_id(batch)) if result.done else result

    def keep_filing(self, accepted: AcceptedPiles) -> dict[str, str]:
        """Turns automatic filing on for the folders just filled. Gives each one's "arrival" or "read"."""
        times: dict[str, str] = {}
        for account in {each["account"] for each in accepted.result.done}:
            times |= self._client.operations(account).keep_filing(batch=accepted.batch)
        return times

    def reset(self) -> None:
        """Forgets what tidying has decided about later mail."""
        for account in self._accounts:
            self._client.operations(account).forget_routes()

    def listed(self) -> list[tuple[str, ListedPile]]:
        """The piles that were lately listed, each with its account. An account's latest come first."""
        return [
            (account, pile)
            for account in self._accounts
            for pile in ListedPiles(self._home.account_dir(account)).piles.values()
        ]

    def _find(self, ids: Sequence[str]) -> list[tuple[str, ListedPile]]:
        listed = {pile.id: (account, pile) for account, pile in self.listed()}
        wanted = dict.fromkeys(each.strip().lower() for each in ids)
        if unknown := [each for each in wanted if each not in listed]:
            raise unlisted_pile_error(unknown[0])
        return [listed[each] for each in wanted]

    def _choices(
        self, piles: list[tuple[str, ListedPile]], without: Collection[str], only: Collection[str]
    ) -> list[tuple[str, PileChoice]]:
        """Turns what was typed into ids and addresses. A slip must not file what was meant to stay."""
        known: dict[str, str] = {}
        for account, pile in piles if without or only else ():
            with State.read(self._home, account) as state:
                for each in state.messages.with_ids(pile.members):
                    known[(each.message_id or "").strip("<>").lower()] = known[each.id] = each.id
                    known[each.sender_address] = each.sender_address

        def resolve(typed: str) -> str:
            name = typed.rpartition("<")[2].strip().removesuffix(">").lower()
            if not name or name not in known:
                raise GnusmailError(
                    f'"{typed}" is no message or sender of these piles, so nothing was changed.',
                    "See a pile's messages: gnusmail tidy show PILE",
                )
            return known[name]

        left_out, picked = list(map(resolve, without)), list(map(resolve, only))
        return [(account, {"pile": pile.id, "without": left_out, "only": picked}) for account, pile in piles]
