"""The first sync: a sample of each folder to start suggesting with, then all of history, in date order."""

from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.model import relearn_everything
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.policy.eligibility import mark_server_filled
from gnusmail.engine.policy.lessons import update_lessons
from gnusmail.storage.state import State

# Everything is learned, but only the newest is predicted first, for the preview and the track record.
BACKTEST_SIZE = 5_000
_BACKTEST_FILED = 1_000
_BACKTEST_SERVER_FILLED = 2_000
_FEW = 100
_SMALLEST_BACKTEST = 20
_HANDFUL = 5


def next_stage(state: State) -> None:
    """Call when all that the present stage was to read has been read and settled."""
    with state.db:
        unfetched = state.copies.count_unfetched()
        if not unfetched and state.metadata.get("first sync stage") != "synced":
            _treat_newest_as_arrivals(state)
        relearn_everything(state)
        invalidate_suggestions(state)
        if unfetched:
            state.metadata.set("first sync stage", "backfill")
        else:
            state.metadata.set("first sync stage", "synced")
            _choose_backtest(state)


def needs_late_backfill(state: State) -> bool:
    """Whether folders that were all but empty at the first sync have since been filled from elsewhere."""
    backtested = state.metadata.get("backtest size", 0)
    if state.metadata.get("first sync stage") != "synced" or backtested >= _FEW:
        return False
    learned = sum(folder.learned for folder in state.folders.offered().values())
    return learned >= 2 * max(backtested, state.outcomes.last_position()) + _SMALLEST_BACKTEST


def _treat_newest_as_arrivals(state: State) -> None:
    """A few messages after the last that was filed have not been passed over, however old their dates."""
    newest = state.messages.waiting_since_last_filed(_HANDFUL + 1)
    if len(newest) <= _HANDFUL:
        for message in newest:
            state.messages.update(message.number, arrived=message.received)
        update_lessons(state, [state.messages.get(message.number) for message in newest])


def _choose_backtest(state: State) -> None:
    """Busy folders that a rule fills get a share of their own, so that they cannot crowd out the rest."""
    mark_server_filled(state)
    folders = state.folders.offered().values()
    filled_by_server = [folder.label for folder in folders if folder.filled_by_server]
    by_hand = [folder.label for folder in folders if not folder.filled_by_server]
    # A large inbox must not leave the folders untried, so their newest are tried whatever lies between.
    state.lessons.mark_for_backtest(by_hand, _BACKTEST_FILED)
    state.lessons.mark_for_backtest([*by_hand, UNFILED], BACKTEST_SIZE)
    for label in filled_by_server:
        state.lessons.mark_for_backtest(
            [label], min(200, 1 + _BACKTEST_SERVER_FILLED // len(filled_by_server))
        )
    state.metadata.set("backtest size", state.lessons.count_backtested())
