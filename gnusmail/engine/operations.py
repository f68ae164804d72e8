"""The commands that need an account's engine. Arguments and answers are JSON, so they can cross a socket."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from gnusmail.core.batches import batch_id
from gnusmail.core.errors import GnusmailError, UnreachableError
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.mailbox import INBOX
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Address
from gnusmail.core.rule import RuleInput
from gnusmail.core.sender_names import full_sender
from gnusmail.engine import excerpts
from gnusmail.engine.digest import delivery
from gnusmail.engine.engine import Engine
from gnusmail.engine.filing import actions, threads, undoing
from gnusmail.engine.filing.made_folders import delete_made_folders
from gnusmail.engine.model import explaining
from gnusmail.engine.model.suggesting import apply_rules
from gnusmail.engine.policy.eligibility import stored_calibration
from gnusmail.engine.policy.routing import retract_undone_routes
from gnusmail.engine.sync.recording import plausible_time
from gnusmail.engine.tidy import deciding, later_mail, listing
from gnusmail.mail.digests import refuse_digest
from gnusmail.mail.kinds import kind_of
from gnusmail.mail.origins import origin_of, receivers_of
from gnusmail.mail.parsing import parse
from gnusmail.storage.auto_file import AutoFilePolicy, set_policy
from gnusmail.storage.journal import Move
from gnusmail.storage.kinds import Source
from gnusmail.views.digest import FailingAccount
from gnusmail.views.excerpts import Excerpt
from gnusmail.views.piles import FilingStep, PileChoice, PileMember, PileView
from gnusmail.views.results import HandledMessage, OperationResult
from gnusmail.views.suggestions import Explanation, SuggestionView, choices, held, is_suggested, offered_names


class Operations:
    """What a client can ask of one account's engine. Each public method is an operation, and takes keywords.

    Messages are given by their ids, which the caller has found in this account.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._state = engine.state

    def accept(
        self, *, ids: list[str], folder: str | None, create: bool, refile: bool, batch: int | None
    ) -> OperationResult:
        return self._moving(
            ids,
            lambda numbers: actions.accept(
                self._engine, numbers, folder, create=create, refile=refile, batch=batch
            ),
        )

    def accept_threads(
        self, *, ids: list[str], folder: str | None, create: bool, batch: int, is_alone: bool
    ) -> OperationResult:
        before = self._state.journal.last_number()
        numbers, refusals, left = threads.accept_threads(
            self._engine, self._numbers(ids), folder, create=create, batch=batch, is_alone=is_alone
        )
        result = self._after_moving(numbers, refusals, before)
        staying = self._result(list(left), {}, [])["done"]
        result["left"] = [{**each, "why": why} for each, why in zip(staying, left.values(), strict=True)]
        return result

    def undo(self, *, ids: list[str], moves: list[int] | None) -> OperationResult:
        """With `moves`, only the moves of those numbers are taken back."""
        before, only = self._state.journal.last_number(), None if moves is None else set(moves)
        result = self._moving(ids, lambda numbers: undoing.undo(self._engine, numbers, only))
        moved = {self._state.messages.get(move.message).id for move in self._state.journal.after(before)}
        for message in result["done"]:
            if message["id"] not in moved:
                message["waits_again"] = True
        retract_undone_routes(self._state)
        result["deleted_folders"] = delete_made_folders(self._engine, self._numbers(ids), before)
        return result

    def plan_backlog(self, *, least: float) -> dict[str, str]:
        return listing.plan_backlog(self._engine, least)

    def clear_backlog(self, *, plan: dict[str, str], batch: int) -> OperationResult:
        def clear(numbers: list[int]) -> actions.Refusals:
            return actions.clear_backlog(self._engine, dict(zip(numbers, plan.values(), strict=True)), batch)

        return self._moving(list(plan), clear)

    def dismiss(self, *, ids: list[str], batch: int | None) -> OperationResult:
        numbers = self._numbers(ids)
        return self._result(numbers, actions.dismiss(self._engine, numbers, batch), [])

    def piles(self, *, thoroughly: bool) -> list[PileView]:
        return listing.list_piles(self._engine, thoroughly=thoroughly)

    def pile_members(self, *, pile: str) -> list[PileMember]:
        return listing.members_of(self._state, pile)

    def file_pile(
        self, *, choice: PileChoice, folder: str | None, archive: bool, batch: int, start: int
    ) -> FilingStep:
        """Files the next slice of a listed pile, so that progress shows and other work fits between."""
        before = self._state.journal.last_number()
        filing = deciding.PileFiling(self._engine, choice, folder, batch, archive=archive)
        numbers, refusals = filing.file_slice(start)
        return {
            "result": self._result(numbers, refusals, self._state.journal.after(before)),
            "folder": filing.folder,
            "handled": start + len(numbers),
            "total": filing.total,
            "awaits_sync": deciding.awaits_sync(refusals),
        }

    def leave_pile(self, *, choice: PileChoice, batch: int) -> OperationResult:
        return self._result(*deciding.leave(self._engine, choice, batch), [])

    def keep_filing(self, *, batch: int) -> dict[str, str]:
        return later_mail.keep_filing(self._engine, batch)

    def forget_routes(self) -> None:
        later_mail.forget_routes(self._state)

    def explain(self, *, message: str) -> Explanation:
        return explaining.explain(self._engine, self._state.messages.find_by_name(message)[0])

    def excerpt(self, *, message: str) -> Excerpt:
        return excerpts.excerpt(self._engine, self._numbers([message])[0])

    def classify(self, *, start: str, size: int) -> SuggestionView:
        """`start` holds the message's first bytes, as Latin-1."""
        engine, state = self._engine, self._state
        refuse_digest(raw := start.encode("latin-1"))
        message, message_id = parse(raw, size)
        sender = message.sender or Address("", "")
        engine.model().learn_next()
        example = engine.extractor().example(message, -1, plausible_time(message, time.time()))
        rule = engine.rules.first_match(
            RuleInput(sender.address, receivers_of(message), mailing_list(message).id, message.subject)
        )
        prediction = stored_calibration(state).apply(engine.model().predict(example))
        suggestion = apply_rules(prediction, rule, state.folders.offered())
        origin = origin_of(message)
        if not rule:
            source = Source(kind_of(message), origin.address, origin.mailing_list)
            suggestion = engine.suggester.router().apply(suggestion, source, time.time())
        with state.db:
            hold = engine.suggester.screener.screen(origin, suggestion.folder)
        return {
            "id": None,
            "account": state.account,
            "message_id": message_id,
            "from": full_sender(*sender),
            "subject": message.subject,
            "date": message.date.isoformat() if message.date else None,
            "received": None,
            "folders": choices(suggestion, offered_names(state)),
            "suggested": is_suggested(suggestion),
            "filed": round(suggestion.filed, 4),
            "held": held(hold),
        }

    def set_auto_file(
        self, *, policy: tuple[float, Literal["read", "arrival"], float] | None, folder: str | None
    ) -> None:
        """Turns automatic filing on with the first fields of an `AutoFilePolicy`, or off."""
        if policy or folder:
            with suppress(GnusmailError):  # the received times will tell old mail from new, only less exactly
                self._engine.catch_up()
        offered = self._state.folders.offered()
        chosen = offered.get(find_name(folder, offered) or "") if folder else None
        if folder and not chosen:
            raise GnusmailError(f'There is no folder "{folder}" to file to.', "See them: gnusmail folders")
        with self._state.db:
            set_policy(self._state, AutoFilePolicy(*policy, since=time.time()) if policy else None, chosen)
        if policy:
            with suppress(GnusmailError):
                self._engine.provenance.survey(set())
            self._engine.finish_short_backtest()
        self._engine.eligibility.refresh()

    def deliver_digest(self, *, since: float, failing: list[FailingAccount]) -> bool:
        """False if there was nothing to say."""
        return delivery.deliver(self._state, self._engine.mailbox, since, failing)

    def deliver_due_digest(self, *, days: int, failing: list[FailingAccount]) -> bool:
        self._engine.catch_up()  # which finds a digest that is there already
        return delivery.deliver_if_due(self._state, self._engine.mailbox, days, failing)

    def catch_up(self) -> None:
        self._engine.catch_up_fully()

    def sync_folders(self) -> None:
        """Has a change of the excluded folders take effect. It does not begin the first sync."""
        with suppress(UnreachableError):
            if self._state.metadata.get("first sync stage"):
                self._engine.catch_up()
                self._engine.refresh_suggestions()
            else:
                self._engine.poll()
            while self._engine.eraser.erase_next():
                pass

    def _moving(self, ids: list[str], move: Callable[[list[int]], actions.Refusals]) -> OperationResult:
        numbers = self._numbers(ids)
        before = self._state.journal.last_number()
        return self._after_moving(numbers, move(numbers), before)

    def _after_moving(self, numbers: list[int], refusals: actions.Refusals, before: int) -> OperationResult:
        """`before` is the number of the journal's last entry before these moves."""
        if len(numbers) > 1:
            self._engine.finish_short_backtest()
        self._engine.refresh_suggestions()
        result = self._result(numbers, refusals, self._state.journal.after(before))
        result["replies"] = self._file_replies(numbers)
        return result

    def _file_replies(self, numbers: list[int]) -> list[HandledMessage]:
        """Has replies follow their threads. Gives those that went along with these messages."""
        state, before = self._state, self._state.journal.last_number()
        with suppress(GnusmailError):  # what was asked for is done, and replies can follow later
            while self._engine.file_replies():
                pass
        made, named = state.journal.after(before), set(numbers)
        moved = dict.fromkeys(move.message for move in made)
        along = [reply for reply in moved if not named.isdisjoint(state.threads.members(reply))]
        return self._result(along, {}, made)["done"]

    def _numbers(self, ids: list[str]) -> list[int]:
        return [self._state.messages.find_by_name(each)[0].number for each in ids]

    def _result(self, numbers: list[int], refusals: actions.Refusals, made: list[Move]) -> OperationResult:
        state, names = self._state, self._state.folders.names()
        targets = {move.message: names[move.target] for move in made}

        def handled(number: int) -> HandledMessage:
            message = state.messages.get(number)
            unmoved = [names[copy.folder] for copy in state.copies.of(number)]
            location = targets.get(number) or (INBOX if INBOX in unmoved else next(iter(unmoved), INBOX))
            return {
                "id": message.id,
                "account": state.account,
                "subject": message.subject,
                "folder": location,
            }

        return {
            "done": [handled(number) for number in numbers if number not in refusals],
            "refused": [(error.cause, error.remedy) for error in refusals.values()],
            "batch": batch_id(made[-1].batch) if made else None,
            "deleted_folders": [],
        }


OPERATIONS = {name: method for name, method in vars(Operations).items() if not name.startswith("_")}
# These need the account to be wholly up to date. The service's usual short steps get it there first.
AFTER_SYNC = {
    Operations.deliver_due_digest.__name__,
    Operations.catch_up.__name__,
    Operations.plan_backlog.__name__,
}
