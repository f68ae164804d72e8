"""Works out what `undo` is to take back when it is given no message: a batch, a period or the last action."""

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gnusmail.core.batches import batch_id
from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.overview import Overview
from gnusmail.storage.dismissals import Dismissal
from gnusmail.storage.journal import Move, MoveKind
from gnusmail.storage.state import State

OWN_ACTION_PERIOD = 600  # seconds, for which the user's action comes before any automatic move


class UndoSelection(NamedTuple):
    """What to take back in one account."""

    ids: list[str]  # of the messages that were moved or dismissed
    moves: list[int]


class _LastAction(NamedTuple):
    is_recent_and_own: bool
    at: float
    account: str
    batch: int | None
    selection: UndoSelection


def select_since(overview: Overview, seconds: float) -> dict[str, UndoSelection]:
    return _select(overview, lambda state: state.journal.undoable(time.time() - seconds))


def select_batch(overview: Overview, batch: int) -> dict[str, UndoSelection]:
    selections = _select(
        overview, lambda state: [*state.journal.batch(batch), *state.dismissals.batch(batch)]
    )
    if selections or overview.failures:
        return selections
    if any(overview.each(lambda state: state.journal.has_batch(batch))):
        raise GnusmailError(f"Batch {batch_id(batch)} has already been undone.", "Nothing needs doing.")
    raise GnusmailError(f"There is no batch {batch_id(batch)}.", "See the batches: gnusmail history")


def select_last_action(overview: Overview) -> dict[str, UndoSelection]:
    """The user's own recent action, or else the last move. A batch that the user asked for goes as one."""
    if not (actions := [action for action in overview.each(_last_action) if action]):
        return {}
    last = max(actions)
    return select_batch(overview, last.batch) if last.batch else {last.account: last.selection}


def _last_action(state: State) -> _LastAction | None:
    since = time.time() - OWN_ACTION_PERIOD
    own: list[Move | Dismissal] = [*state.journal.undoable(since, limit=1, automatic=False)]
    if dismissal := state.dismissals.last(since):
        own.append(dismissal)
    if not (last := max(own or state.journal.undoable(limit=1), key=lambda each: each.at, default=None)):
        return None
    is_automatic = isinstance(last, Move) and last.kind is MoveKind.AUTOMATIC
    batch = None if is_automatic else last.batch
    return _LastAction(bool(own), last.at, state.account, batch, _selection(state, [last]))


def _select(
    overview: Overview, read: Callable[[State], Sequence[Move | Dismissal]]
) -> dict[str, UndoSelection]:
    found = overview.each(lambda state: (state.account, _selection(state, read(state))))
    return {account: selection for account, selection in found if selection.ids}


def _selection(state: State, actions: Sequence[Move | Dismissal]) -> UndoSelection:
    messages = dict.fromkeys(action.message for action in actions)
    return UndoSelection(
        [state.messages.get(message).id for message in messages],
        [action.number for action in actions if isinstance(action, Move)],
    )
