"""Carries out the user's decision on a pile, and records what it means for later mail."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from gnusmail.core.errors import FolderNotOnServerError, GnusmailError
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mail_kind import MailKind
from gnusmail.core.mailbox import Flag, Role
from gnusmail.engine.engine import Engine
from gnusmail.engine.filing import actions
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.tidy.grouping import usual_folder
from gnusmail.storage.auto_file import (
    DEFAULT_PRECISION,
    AutoFilePolicy,
    account_policy,
    active_policies,
    set_policy,
)
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.kinds import Source
from gnusmail.storage.listed_piles import ListedPile, ListedPiles
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.routes import ANY_SOURCE, Route
from gnusmail.storage.state import State
from gnusmail.views.piles import OLD_AFTER, PileChoice

_WHOLE_KINDS = (MailKind.NEWSLETTER, MailKind.NOTIFICATION)
_SLICE = 500
_DAY = 24 * 3600


class _Selection(NamedTuple):
    """A listed pile's messages, and those of them that the user has chosen."""

    pile: ListedPile
    members: list[KnownMessage]
    chosen: list[KnownMessage]
    is_part: bool  # the chosen were picked out, so the decision is not about their whole kind


class PileFiling:
    """Files a listed pile in slices. What is already there counts as filed, so it can be resumed."""

    def __init__(
        self, engine: Engine, choice: PileChoice, folder: str | None, batch: int, *, archive: bool
    ) -> None:
        """With `archive`, it files only old read mail, and teaches nothing."""
        self._engine, self._batch, self._is_archiving = engine, batch, archive
        self._selection = selection = _select(engine.state, choice)
        self._chosen = list(filter(_is_archivable, selection.chosen)) if archive else selection.chosen
        self.total = len(self._chosen)
        folder = folder or (_archive_folder(engine.state) if archive else selection.pile.folder)
        if not folder:
            raise GnusmailError(
                f"Pile {selection.pile.id} is mail from people and has no folder, so it stays in the inbox.",
                "Name one with --folder NAME, or put its old read mail away with --archive.",
            )
        self.folder = folder

    def file_slice(self, start: int) -> tuple[list[int], actions.Refusals]:
        """Gives the slice's messages, and why some stayed. Later mail is sent the same way."""
        engine, state = self._engine, self._engine.state
        engine.catch_up()
        messages = [state.messages.get(each.number) for each in self._chosen[start : start + _SLICE]]
        objections = {each.number: error for each in messages if (error := _objection(engine, each))}
        movable = [each for each in messages if each.number not in objections]
        if not find_name(self.folder, state.folders.offered()):
            if not movable:
                return [each.number for each in messages], objections
            self._make_folder()
        target = actions.destination(engine, self.folder).label
        refusals = {
            number: error for number, error in objections.items() if not _lies_in(state, number, target)
        }
        refusals |= self._move(movable, target)
        has_moved = any(each.number not in refusals for each in movable)
        if has_moved and not self._is_archiving:
            _route(engine, self._selection, target, self._batch)
        engine.refresh_suggestions()
        return [each.number for each in messages], refusals

    def _make_folder(self) -> None:
        """A topic's folder starts with automatic filing off.

        Its mail was chosen for being alike, so its track record hides what else would be taken for it.
        """
        state = self._engine.state
        actions.create_folder(self._engine, self.folder, self._batch)
        folder = actions.destination(self._engine, self.folder)
        if self._selection.pile.kind in ("topic", "people"):
            with state.db:
                set_policy(state, None, folder)
                state.routes.note_policy(self._batch, folder.label, folder.policy)

    def _move(self, messages: Sequence[KnownMessage], target: Label) -> actions.Refusals:
        needs, kind = (Flag.SEEN, MoveKind.BACKLOG) if self._is_archiving else (Flag(0), MoveKind.ACCEPTED)
        requests = [
            actions.filing_request(self._engine, each, target)._replace(needs=needs, forbids=Flag.FLAGGED)
            for each in messages
        ]
        return self._engine.mover.move(requests, kind, self._batch)


def awaits_sync(refusals: actions.Refusals) -> bool:
    return any(isinstance(error, FolderNotOnServerError) for error in refusals.values())


def leave(engine: Engine, choice: PileChoice, batch: int) -> tuple[list[int], actions.Refusals]:
    """Dismisses the chosen, and keeps later mail of their kind too. Gives them, and the refusals."""
    engine.catch_up()
    selection = _select(engine.state, choice)
    numbers = [each.number for each in selection.chosen]
    refusals = actions.dismiss(engine, numbers, batch)
    if len(refusals) < len(numbers):
        _route(engine, selection, UNFILED, batch)
    return numbers, refusals


def forget_routes(state: State) -> None:
    with state.db:
        state.routes.clear()
        invalidate_suggestions(state)


def keep_filing(engine: Engine, batch: int) -> dict[str, str]:
    """Turns automatic filing on for a batch's folders, until it is undone. Gives when each is filed to.

    Bulk mail, which is seldom read, moves on arrival. Other mail follows the account's policy, if any.
    """
    state = engine.state
    moves = [move for move in state.journal.batch(batch) if move.kind is MoveKind.ACCEPTED]
    totals = Counter(move.target for move in moves)
    bulk = Counter(
        move.target
        for move in moves
        if (source := state.kinds.source_of(move.message)) and source.kind.is_bulk
    )
    on, now, times = active_policies(state), time.time(), {}
    usual = account_policy(state) or AutoFilePolicy(DEFAULT_PRECISION, "read", _DAY, now)
    with state.db:
        for label, total in totals.items():
            folder, policy = state.folders.get(label), on.get(label, usual)
            if 2 * bulk[label] > total:
                policy = policy._replace(when="arrival", after=0)
            if policy != on.get(label):
                set_policy(state, None, folder)  # so that it starts now, and takes no mail that is waiting
                set_policy(state, policy._replace(since=now), state.folders.get(label))
                state.routes.note_policy(batch, label, folder.policy)
            times[folder.name] = str(policy.when)
    with suppress(GnusmailError):
        engine.provenance.survey(set())
    engine.eligibility.refresh()
    return times


def _select(state: State, choice: PileChoice) -> _Selection:
    pile = ListedPiles(state.directory).get(choice["pile"])
    members = state.messages.with_ids(pile.members)
    left_out, picked = set(choice["without"]), set(choice["only"])
    chosen = [
        each
        for each in members
        if left_out.isdisjoint(names := (each.id, each.sender_address))
        and not (picked and picked.isdisjoint(names))
    ]
    return _Selection(pile, members, chosen, is_part=bool(picked))


def _is_archivable(message: KnownMessage) -> bool:
    """What an earlier slice has moved still counts, so that the slices stay the same."""
    return message.received < time.time() - OLD_AFTER and bool(message.read_since or not message.waiting)


def _archive_folder(state: State) -> str:
    """A folder under the archive. The archive itself is not watched, so a move there could not be undone."""
    archives = [
        each.name for each in state.folders.all().values() if each.present and each.role is Role.ARCHIVE
    ]
    return f"{min(archives, key=len, default='Archive')}/Old mail"


def _route(engine: Engine, selection: _Selection, folder: Label, batch: int) -> None:
    """Routes each list or sender that was mostly chosen, and the pile's kind unless that has a route."""
    state, router, now = engine.state, engine.suggester.router(), time.time()
    kind = selection.pile.kind
    sources = {each.number: _source(state, each, is_list=kind == "list") for each in selection.members}
    totals = Counter(sources.values())
    chosen = Counter(sources[each.number] for each in selection.chosen)
    routes: dict[tuple[MailKind, int], Label | None] = {}
    is_whole_kind = kind in _WHOLE_KINDS and not selection.is_part
    if is_whole_kind and (folder == UNFILED or (MailKind(kind), ANY_SOURCE) not in router.routes):
        routes[MailKind(kind), ANY_SOURCE] = folder
    elif kind == "people" and folder == UNFILED and not selection.is_part:
        routes[MailKind.PERSON, ANY_SOURCE] = folder
    for source, total in totals.items():
        if not source or not source.kind.is_bulk or not source.key:
            continue
        # The learner may have piled a sender's mail by what it says, which tells nothing of their next.
        is_plain = kind != "folder" or folder == UNFILED or usual_folder(router, source) == folder
        if 2 * chosen[source] > total and is_plain:
            routes[source.kind, source.key] = folder
        elif is_whole_kind and not chosen[source]:
            routes[source.kind, source.key] = None
    with state.db:
        for (routed_kind, key), target in routes.items():
            earlier = router.routes.get((routed_kind, key))
            if not earlier or (earlier.folder, earlier.batch) != (target, batch):
                state.routes.add(Route(routed_kind, key, target, now, batch))
        state.metadata.bump_revision()


def _source(state: State, message: KnownMessage, *, is_list: bool) -> Source | None:
    """The same for all mail that shares a route."""
    source = state.kinds.source_of(message.number)
    if source and (is_list or source.kind is MailKind.LIST):
        return Source(MailKind.LIST, 0, source.mailing_list)
    return source and source._replace(mailing_list=0)


def _objection(engine: Engine, message: KnownMessage) -> GnusmailError | None:
    copies = engine.state.copies
    if not copies.is_in_inbox(message.number):
        return actions.left_inbox_error(engine, message)
    if any(copy.flags & Flag.FLAGGED for copy in copies.of(message.number)):
        change = "flagged"
    elif message.hold or not message.waiting:
        change = "held" if message.hold else "kept"
    else:
        return None
    return GnusmailError(
        f"Message {message.id} has been {change} since it was listed, so it was left alone.",
        f"To file it all the same: gnusmail accept {message.id} --folder NAME",
    )


def _lies_in(state: State, number: int, target: Label) -> bool:
    return any(copy.folder == target for copy in state.copies.of(number))
