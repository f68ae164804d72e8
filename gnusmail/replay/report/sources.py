"""Builds the report of a replay, or of an account."""

from collections.abc import Sequence

from gnusmail.core.errors import GnusmailError
from gnusmail.core.markup import tag
from gnusmail.core.progress import Progress
from gnusmail.engine.digest.message import html_summary
from gnusmail.engine.model.account_learner import learner_name
from gnusmail.mail.archives import Archive
from gnusmail.replay.keywords import keywords_of_stream
from gnusmail.replay.report.folders import WORDS_IN_CLOUD
from gnusmail.replay.report.page import ComparisonCards, render
from gnusmail.replay.results import ReplayResult, grid_of
from gnusmail.replay.run import ReplayPlan
from gnusmail.replay.stream import load_stream
from gnusmail.storage.state import State
from gnusmail.views.digest import Digest


def replay_report(
    archives: Sequence[Archive],
    plan: ReplayPlan,
    results: Sequence[ReplayResult],
    comparison: ComparisonCards | None,
    progress: Progress,
) -> str:
    """The page of a replay. Archives that gave no results are left out."""
    grid, replayed = grid_of(results), {result.root for result in results}
    streams = (load_stream(each, plan.min_folder_size) for each in archives if each.root in replayed)
    keywords = [keywords_of_stream(stream, WORDS_IN_CLOUD, progress) for stream in streams]
    arrival = {0: "at once", "day": "at midnight UTC"}.get(plan.delay, f"in batches of {plan.delay}")
    method = (
        f"Learners: {', '.join(plan.learners)}. Each message was predicted before its folder was known, and "
        f"labels arrived {arrival}. The smallest folder size was {plan.min_folder_size}, and unfiled mail "
        f"was {'included' if plan.with_unfiled else 'left out'}."
    )
    subject = f"{len(grid)} mailboxes" if len(grid) > 1 else results[0].mailbox
    return render(f"Replay of {subject}", method, grid, keywords, comparison)


def account_report(state: State, summary: Digest) -> str:
    """The page of an account: the digest's summary, and below it the measures."""
    recorded = state.outcomes.newest()
    # Folders that a server's rule fills are easy, and would flatter every figure.
    outcomes = [outcome for outcome in recorded if not outcome.filled_by_server]
    result = ReplayResult(
        state.account, learner_name(state), state.folders.names(), [], outcomes, [], seconds=0
    )
    if not result.filed:
        raise GnusmailError(
            f"There is nothing to report on {state.account} yet: it has predicted no mail that you filed.",
            "File some mail, then let it catch up: gnusmail run --once",
        )
    method = "Your latest mail. Each message was predicted before gnusmail knew where you put it."
    if len(outcomes) < len(recorded):
        method += " Folders that a rule on the server fills are left out."
    opening = tag("section", html_summary(summary), class_="card", style="margin:1rem 0 2.5rem")
    return render(
        f"How well {state.account} is predicted",
        method,
        [[result]],
        [state.keywords.by_folder()],
        opening=opening,
    )
