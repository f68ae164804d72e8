"""What a replay found, and its headline figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, TypeAlias

from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.outcome import Outcome
from gnusmail.replay.measures import calibration, macro_f1

SHOWN_FOLDERS = 3


@dataclass(frozen=True, slots=True)
class ReplayResult:
    """One learner on one mailbox. The lists have an entry for each message, in stream order."""

    mailbox: str
    learner: str
    folders: dict[Label, str]
    files: list[str]
    outcomes: list[Outcome]
    moves: list[Label | None]  # where automatic filing would have put each
    seconds: float  # of processor time, reading and parsing included
    drifts: Sequence[int] = ()  # how many filed messages had passed when each was detected
    root: Path | None = None  # of the archive, if the mailbox is one

    @property
    def filed(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.label != UNFILED]

    @property
    def moved(self) -> int:
        return sum(move is not None for move in self.moves)

    @property
    def moved_right(self) -> int:
        return sum(move == outcome.label for move, outcome in zip(self.moves, self.outcomes, strict=True))

    def accuracy(self, top: int = 1) -> float:
        """The share of filed messages whose folder was among the first `top` suggested."""
        return fmean(outcome.label in dict(outcome.prediction.ranking[:top]) for outcome in self.filed)

    def calibration_error(self) -> float:
        """How far the first suggestion's stated chance lies, on average, from how often it is right."""
        bins = calibration(self.filed)
        excess = sum(messages * abs(stated - right) for messages, stated, right in bins)
        return excess / max(1, sum(one.messages for one in bins))

    def predictions(self) -> Iterator[dict[str, Any]]:
        for file, outcome, move in zip(self.files, self.outcomes, self.moves, strict=True):
            yield {
                "mailbox": self.mailbox,
                "learner": self.learner,
                "file": file,
                "folder": self.folders.get(outcome.label),
                "folders": [
                    {"name": self.folders[label], "probability": float(chance)}
                    for label, chance in outcome.prediction.ranking[:SHOWN_FOLDERS]
                ],
                "moved": None if move is None else self.folders[move],
            }


Grid: TypeAlias = Sequence[Sequence[ReplayResult]]  # mailboxes by learners


def grid_of(results: Sequence[ReplayResult]) -> Grid:
    """A row of results for each mailbox. It goes by `replay_all`'s order, since names may repeat."""
    learners = len({result.learner for result in results})
    return [results[start : start + learners] for start in range(0, len(results), learners)]


def summary(results: Sequence[ReplayResult], auto: bool = False) -> dict[str, Any]:
    """One learner's figures. Precision is pooled over the mailboxes; the others are unweighted means."""
    mailboxes = [_figures(result, auto) for result in results]
    averaged = ("top1", "top3", "macro_f1", "calibration_error", *(["coverage"] if auto else []))
    mean: dict[str, float | None] = {key: fmean(figures[key] for figures in mailboxes) for key in averaged}
    if auto:
        mean |= {"precision": _precision(results), "unfiled_moved": _unfiled_moved(results)}
    return {"learner": results[0].learner, "mailboxes": mailboxes, "mean": mean}


def _figures(result: ReplayResult, auto: bool) -> dict[str, Any]:
    filed = len(result.filed)
    figures = {
        "name": result.mailbox,
        "messages": filed,
        "unfiled": len(result.outcomes) - filed,
        "folders": len(result.folders),
        "top1": result.accuracy(1),
        "top3": result.accuracy(3),
        "macro_f1": macro_f1(result.filed),
        "calibration_error": result.calibration_error(),
        "drifts": len(result.drifts),
        "seconds": round(result.seconds, 3),
    }
    if auto:
        figures |= {
            "moved": result.moved,
            "precision": _precision([result]),
            "coverage": result.moved_right / filed,
            "unfiled_moved": _unfiled_moved([result]),
        }
    return figures


def _precision(results: Sequence[ReplayResult]) -> float | None:
    moved = sum(result.moved for result in results)
    return sum(result.moved_right for result in results) / moved if moved else None


def _unfiled_moved(results: Sequence[ReplayResult]) -> float | None:
    """The share of the mail that its owner keeps in the inbox which was moved all the same."""
    pairs = (pair for result in results for pair in zip(result.moves, result.outcomes, strict=True))
    moved = [move is not None for move, outcome in pairs if outcome.label == UNFILED]
    return fmean(moved) if moved else None
