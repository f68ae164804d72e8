"""Each account and its folders, as `status` gives them."""

from typing import Any, TypedDict

from gnusmail.storage.auto_file import active_policies
from gnusmail.storage.failures import Failure
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State
from gnusmail.views.suggestions import count_suggestions


class FolderStatus(TypedDict):
    """A folder that mail can be filed to, and its track record."""

    name: str
    learned: int
    automatic: bool  # switched on, and earned
    switched_on: bool
    why: str | None  # it is not filed to automatically, and what would change that
    by_rule: bool
    suggested: int  # how often it was lately the first suggestion for mail that was filed
    correct: int


class Preview(TypedDict):
    """How well gnusmail would have filed the newest mail."""

    messages: int
    top1: float
    top3: float
    asked: float  # the precision that the next three figures are for
    moves: int  # on which the next two rest
    coverage: float
    precision: float | None
    confusions: list[tuple[str, str, int]]  # the right folder, the one suggested, and how often
    left_out: list[str]


class AccountStatus(TypedDict):
    """One account's health, progress and automatic filing."""

    name: str
    error: str | None
    failing_since: float | None  # when the present outage began
    notice: str | None
    failures: list[Failure]
    postponed: str | None  # why older mail is not being fetched just now
    waiting: int
    synced: bool
    progress: tuple[str, int, int] | None  # only the running service knows
    auto: dict[str, Any] | None
    caution: str | None  # that nobody seems to be looking, so that automatic filing is more careful
    preview: Preview | None
    preview_pending: bool  # the track record is being worked out afresh, so any preview is an early one
    folders: list[FolderStatus]


def account_status(state: State) -> AccountStatus:
    metadata = state.metadata
    switched_on = active_policies(state)
    is_pending = bool(metadata.get("backtest due")) or not metadata.is_first_sync_done
    is_early = metadata.get("first sync stage") == "oldest"
    return {
        "name": state.account,
        "error": metadata.get("error") or metadata.get("recalled") or metadata.get("auto-file error"),
        "failing_since": metadata.get("failing since"),
        "notice": metadata.get("notice"),
        "postponed": metadata.get("postponed"),
        "failures": state.failures.all(),
        "waiting": count_suggestions(state),
        "synced": metadata.is_first_sync_done and not state.failures.are_substantial(state.messages.count()),
        "progress": None,
        "auto": metadata.get("auto-file policy"),
        "caution": metadata.get("caution"),
        "preview": metadata.get("preview") if is_early or not is_pending else None,
        "preview_pending": is_pending,
        "folders": [
            {
                "name": name,
                "learned": folder.learned,
                "automatic": bool(folder.automatic),
                "switched_on": folder.label in switched_on,
                "why": _why(folder, folder.label in switched_on, is_pending),
                "by_rule": bool(folder.filled_by_server),
                "suggested": folder.suggested,
                "correct": folder.correct,
            }
            for name, folder in state.folders.offered().items()
        ],
    }


def _why(folder: KnownFolder, is_switched_on: bool, is_pending: bool) -> str | None:
    if folder.automatic:
        return None
    if not is_switched_on:
        command = "gnusmail auto on" + (" --folder NAME" if folder.policy else "")
        return f"Automatic filing is off{' for it' if folder.policy else ''}. Turn it on: {command}"
    if is_pending or not folder.why:
        return "Its track record has yet to be worked out. The service does that, or: gnusmail run --once"
    return folder.why
