"""The account's learner and sketches: its checkpoint, brought up to date from the lesson log."""

import logging
from collections.abc import Callable

import numpy as np

from gnusmail.core.arrays import nest, part
from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Label, Prediction
from gnusmail.engine.model.account_learner import AccountLearner, dump_format, learner_name, new_learner
from gnusmail.engine.model.confined_learner import ConfinedLearner
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.folder_naming import FolderNamer
from gnusmail.engine.model.spelling import KeywordSpeller
from gnusmail.sketches.keywords import FolderKeywords
from gnusmail.storage.checkpoint import drop_checkpoint, load_checkpoint, save_checkpoint
from gnusmail.storage.examples import BLANK
from gnusmail.storage.lessons import LogEntry
from gnusmail.storage.state import State

SKETCH_FORMAT = 1  # raise it when the sketches' arrays change their meaning
CHECKPOINT_EVERY = 200

_BATCH = 500
_CHECKPOINT_IN_BACKFILL_EVERY = 25_000
_KEYWORDS_KEPT = 50

log = logging.getLogger(__name__)


def relearn_everything(state: State) -> None:
    """Whoever holds a `Model` must make a new one afterwards."""
    drop_checkpoint(state)
    state.lessons.log_everything()
    state.metadata.bump_revision()
    state.metadata.set("learned revision", None)


def checkpoint_version(state: State) -> str:
    return f"{dump_format(learner_name(state))}.{SKETCH_FORMAT}"


def save_model(state: State, learner: AccountLearner, keywords: FolderKeywords) -> None:
    save_checkpoint(state, nest(learner=learner.dump(), keywords=keywords.dump()), checkpoint_version(state))


def publish_keywords(
    state: State, keywords: FolderKeywords, labels: set[Label], speller: KeywordSpeller
) -> None:
    """Stores these folders' keywords, as far as their spellings are known, for `keywords` to read."""
    known = state.keywords.spellings() if labels else {}
    for label in labels:
        top = keywords.top(label, _KEYWORDS_KEPT)
        known |= speller.spell(label, [term for term, _ in top if term not in known])
        state.keywords.replace(label, [(term, known[term], weight) for term, weight in top if term in known])


def name_folders(state: State, namer: FolderNamer, extractor: Callable[[], FeatureExtractor]) -> None:
    """Tells a learner each folder's name, and whether it is offered. Call it within a transaction."""
    for label, folder in state.folders.all().items():
        packed = folder.name_terms
        if packed is None and folder.offered:
            packed = extractor().name_terms(folder.name).astype("<u4").tobytes()
            state.folders.update(label, name_terms=packed)
        if packed is not None:
            namer.update(label, np.frombuffer(packed, "<u4"), folder.offered)


class Model:
    """One account's learner and keyword sketches, loaded from the checkpoint."""

    def __init__(self, state: State, extractor: Callable[[], FeatureExtractor]) -> None:
        self._state = state
        self._extractor = extractor
        self._touched: set[Label] = set()
        self._load()

    def _load(self) -> None:
        self.learner, self.keywords = new_learner(learner_name(self._state)), FolderKeywords()
        self._position = 0  # in the log, whose entries up to here have been applied
        self._unsaved = 0
        self._namer = FolderNamer(self.learner)
        state = self._state
        arrays = load_checkpoint(state, checkpoint_version(state))
        if arrays is None:
            log.warning("The model of %s is outdated or damaged, and is being learned again.", state.account)
            with state.db:
                relearn_everything(state)
        elif arrays:
            self.learner.restore(part(arrays, "learner"))
            self.keywords.restore(part(arrays, "keywords"))

    @property
    def unapplied_lessons(self) -> int:
        return self._state.lessons.log_length(self._position)

    def example(self, message: int) -> Example:
        return Example.unpack(*self._state.examples.latest(message))

    def predict(self, example: Example) -> Prediction:
        return self.learner.predict(example)

    def learn_next(self) -> bool:
        """Applies one batch of the log, which is all of it except after a bulk change."""
        entries = self._state.lessons.log_after(self._position, _BATCH)
        if self._can_rewind(entries):
            self._load()
            entries = self._state.lessons.log_after(0, _BATCH)
        with self._state.db:
            name_folders(self._state, self._namer, self._extractor)
            if not entries:
                return False
            self._apply(_uncancelled(entries))
            self._position = entries[-1].position
            self._unsaved += len(entries)
            self._touched.update(entry.label for entry in entries)
            self._save_if_due()
        return True

    def publish_keywords(self, speller: KeywordSpeller) -> None:
        """Publishes those of the folders that have had lessons, or whose keywords were erased."""
        state = self._state
        having_some = state.keywords.labels()
        labels = {
            folder.label
            for folder in state.folders.offered().values()
            if folder.label in self._touched or (folder.learned and folder.label not in having_some)
        }
        publish_keywords(state, self.keywords, labels, speller)
        self._touched.clear()

    def _can_rewind(self, entries: list[LogEntry]) -> bool:
        """Unlearning is approximate. Starting again from a checkpoint that never had the lesson is exact."""
        withdrawn = {
            (each.message, each.label) for each in entries if each.withdrawn and each.label != UNFILED
        }
        if not withdrawn or self._state.lessons.log_length() > _BATCH:
            return False
        applied = (
            each for each in self._state.lessons.log_after(0, _BATCH) if each.position <= self._position
        )
        return any((each.message, each.label) in withdrawn for each in applied)

    def _apply(self, entries: list[LogEntry]) -> None:
        learner = ConfinedLearner(self._state, self.learner, self.keywords)
        for entry in entries:
            key, time, packed = self._state.examples.learned(entry.message)
            if packed != BLANK:  # a blank one that has been read since waits for the next rebuild
                example = Example.unpack(key, time, packed)
                (learner.unlearn if entry.withdrawn else learner.learn)(example, entry.label)

    def _save_if_due(self) -> None:
        if self._unsaved < CHECKPOINT_EVERY:
            return
        if self._unsaved >= _CHECKPOINT_IN_BACKFILL_EVERY or not self.unapplied_lessons:
            save_model(self._state, self.learner, self.keywords)
            self._state.lessons.cut_log(self._position)
            self._unsaved = 0


def _uncancelled(entries: list[LogEntry]) -> list[LogEntry]:
    """Leaves out each lesson that is withdrawn again, and its withdrawal."""
    kept: dict[tuple[int, Label, bool], LogEntry] = {}
    for entry in entries:
        if entry.withdrawn and (entry.message, entry.label, False) in kept:
            del kept[entry.message, entry.label, False]
        else:
            kept[entry.message, entry.label, bool(entry.withdrawn)] = entry
    return list(kept.values())
