"""Replays mailboxes through learners, as the service would have met their mail."""

import multiprocessing
import os
import signal
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import Protocol

from gnusmail.core.example import Example
from gnusmail.core.interpreter import tune_interpreter
from gnusmail.core.learner import UNFILED, DriftAware, Label, Learner, Selective
from gnusmail.core.mailbox import Role
from gnusmail.core.outcome import Outcome
from gnusmail.core.progress import Progress, no_progress
from gnusmail.engine.model.features import FeatureExtractor, installed_filters
from gnusmail.engine.model.folder_naming import FolderNamer
from gnusmail.engine.model.learners import make_learner
from gnusmail.engine.model.prequential import Delay, prequential
from gnusmail.engine.policy.calibration import Calibration
from gnusmail.mail.archives import Archive
from gnusmail.replay.results import ReplayResult
from gnusmail.replay.simulation import HABITS, Simulation
from gnusmail.replay.stream import MIN_FOLDER_SIZE, Stream, load_stream

MOST_PROCESSES = 8  # each holds a model


class AddedFeatures(Protocol):
    """Adds to a stream's examples what it has learned from the labels so far, such as mined phrases."""

    def lessons(self, stream: Stream, extractor: FeatureExtractor) -> Iterator[tuple[Example, Label]]: ...

    def reveal(self, label: Label) -> None:
        """Gives the label of the oldest example that has had none."""


@dataclass(frozen=True, slots=True)
class ReplayPlan:
    """The settings of one replay."""

    learners: tuple[str, ...] = ("default",)
    delay: Delay = 0
    min_folder_size: int = MIN_FOLDER_SIZE
    with_unfiled: bool = False
    precision: float | None = None  # asked of automatic filing, if that is to be tried
    habit: str = "diligent"  # of the simulated user, under automatic filing
    keeps_one_folder: bool = False  # in the inbox, in place of the archive's own unfiled mail
    disabled_filters: tuple[str, ...] = ()
    added_features: Callable[[], AddedFeatures] | None = None  # is sent to other processes, so no lambda

    def history_length(self, stream: Stream) -> int:
        """How many messages came before gnusmail did. Only a diligent user can teach it from nothing."""
        return len(stream.entries) // 2 if self.keeps_one_folder or self.habit != "diligent" else 0


def replay_all(
    archives: Sequence[Archive], plan: ReplayPlan, progress: Progress = no_progress
) -> Iterator[ReplayResult]:
    """A result for each mailbox that has filed mail and each learner, in that order."""
    for name in plan.learners:
        make_learner(name)  # so that a wrong name fails before any work
    processes = min(len(archives), _cores(), MOST_PROCESSES)
    if processes <= 1:
        for archive in archives:
            yield from replay_archive(archive, plan, progress)
        return
    # Forking would copy the progress bar's locks, held or not.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(processes, context, _prepare_process) as pool:
        progress(0, len(archives))
        # The largest go first, so that no process is left working alone at the end.
        sizes = list(pool.map(partial(_size, plan=plan), archives))
        largest_first = sorted(range(len(archives)), key=sizes.__getitem__, reverse=True)
        runs = {place: pool.submit(replay_archive, archives[place], plan) for place in largest_first}
        try:
            for done, run in enumerate(as_completed(runs.values()), 1):
                run.result()
                progress(done, len(archives))
        finally:
            pool.shutdown(cancel_futures=True)
    for place in sorted(runs):
        yield from runs[place].result()


def replay_archive(
    archive: Archive, plan: ReplayPlan, progress: Progress = no_progress
) -> list[ReplayResult]:
    started = time.process_time()
    stream = load_stream(archive, plan.min_folder_size, plan.with_unfiled)
    if not stream.folders:
        return []
    if plan.keeps_one_folder:
        stream = stream.keeping_one_folder()
    loading = time.process_time() - started
    shelved = {folder.name for folder in archive.folders if folder.role is Role.SHELVED}
    files = [entry.stored.file for entry in stream.entries[plan.history_length(stream) :]]
    results: list[ReplayResult] = []
    for name in plan.learners:
        learner = make_learner(name)
        started = time.process_time()
        outcomes, moves = [], []
        drifts: list[int] = []
        for outcome, move in replay_stream(stream, learner, plan, shelved, drifts.append):
            outcomes.append(outcome)
            moves.append(move)
            progress(len(results) * len(files) + len(outcomes), len(plan.learners) * len(files))
        seconds = loading + time.process_time() - started
        if any(outcome.label != UNFILED for outcome in outcomes):  # which a half of the stream may lack
            results.append(
                ReplayResult(
                    stream.name, name, stream.folders, files, outcomes, moves, seconds, drifts, archive.root
                )
            )
    return results


def replay_stream(
    stream: Stream,
    learner: Learner,
    plan: ReplayPlan,
    shelved: Collection[str] = (),
    on_drift: Callable[[int], None] = lambda filed: None,
) -> Iterator[tuple[Outcome, Label | None]]:
    """Each message's outcome, with the chances that a user would see, and where it would have moved.

    `on_drift` hears how many filed messages had been replayed when the learner acted on a drift.
    """
    ignored = filter(learner.ignores, _filter_names()) if isinstance(learner, Selective) else ()
    extractor = _extractor((*plan.disabled_filters, *ignored))
    namer = FolderNamer(learner)
    names = {label: extractor.name_terms(name) for label, name in stream.folders.items()}
    added = plan.added_features() if plan.added_features else None

    def introduce(label: Label) -> None:
        if added:
            added.reveal(label)
        if label in names:
            namer.update(label, names[label])

    lessons = added.lessons(stream, extractor) if added else stream.lessons(extractor)
    if plan.precision:
        never = {label for label, name in stream.folders.items() if name in shelved}
        simulation = Simulation(learner, plan.precision, HABITS[plan.habit], never, introduce)
        simulation.learn_history(list(islice(lessons, plan.history_length(stream))))
        yield from simulation.run(_watched(lessons, learner, on_drift), plan.delay)
        return
    calibration = Calibration()
    for example, label, prediction in prequential(
        learner,
        _watched(lessons, learner, on_drift),
        plan.delay,
        before_lesson=introduce,
        on_label=calibration.learn,
    ):
        yield Outcome(example.time, calibration.apply(prediction), label), None


def _watched(
    lessons: Iterator[tuple[Example, Label]], learner: Learner, on_drift: Callable[[int], None]
) -> Iterator[tuple[Example, Label]]:
    """Looks for drifts as the lessons go in, since their predictions come out a batch later."""
    watcher = learner if isinstance(learner, DriftAware) else None
    drifts = filed = 0
    for example, label in lessons:
        while watcher and drifts < watcher.drifts:
            drifts += 1
            on_drift(filed)
        filed += label != UNFILED
        yield example, label


def _prepare_process() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    tune_interpreter()


def _size(archive: Archive, plan: ReplayPlan) -> int:
    return sum(1 for _ in archive.mail(with_unfiled=plan.with_unfiled))


@cache
def _filter_names() -> list[str]:
    return [entry.name for entry in installed_filters()]


@cache
def _extractor(disabled: tuple[str, ...]) -> FeatureExtractor:
    """One for each process: its caches serve the next mailbox too, and a faulty filter is named once."""
    return FeatureExtractor(disabled)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
