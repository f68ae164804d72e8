"""Learns a second model from every lesson in date order, while the present one goes on working.

That ends the first sync, follows a bulk change, and takes in examples of a new feature version.
The first two also backtest the newest mail, which starts the track record afresh.
"""

from collections.abc import Callable, Iterator
from itertools import islice

from gnusmail.core.example import Example
from gnusmail.core.learner import Prediction
from gnusmail.engine.model.account_learner import check_learner, learner_name, new_learner
from gnusmail.engine.model.backtest import backtest, choose_tried
from gnusmail.engine.model.confined_learner import ConfinedLearner
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.folder_naming import FolderNamer
from gnusmail.engine.model.model import name_folders, publish_keywords, relearn_everything, save_model
from gnusmail.engine.model.spelling import KeywordSpeller
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.policy.attention import Timeline
from gnusmail.engine.policy.lessons import apply_inferences, disposition_of, is_learners_choice
from gnusmail.engine.policy.lifecycle import mark
from gnusmail.engine.policy.server_filled import mark_server_filled
from gnusmail.sketches.keywords import FolderKeywords
from gnusmail.storage.state import State
from gnusmail.storage.timeline import read_timeline

_BATCH = 100  # a command may have to wait for one
_BEGUN = "begun"  # the value of "backtest due" until it is asked for again


def adopt_learner(state: State, name: str) -> None:
    """Has a newly chosen learner taught every lesson, and backtested before anything more is filed."""
    check_learner(name)
    if name == learner_name(state):
        return
    with state.db:
        state.metadata.set("learner", name)
        if state.metadata.get("first sync stage"):
            relearn_everything(state)
            invalidate_suggestions(state)
            state.assessments.withdraw_waiting()
            state.metadata.set("calibration", None)
            state.metadata.set("backtest due", True)


class ModelRebuilder:
    """Runs one rebuild at a time, in short steps. One that is stopped starts over.

    `refetched` counts the examples that have changed, and `drop_model` lets go of the present model.
    """

    def __init__(
        self,
        state: State,
        extractor: Callable[[], FeatureExtractor],
        speller: KeywordSpeller,
        refetched: Callable[[], int],
        drop_model: Callable[[], None],
    ) -> None:
        self._state = state
        self._extractor = extractor
        self._speller = speller
        self._refetched = refetched
        self._drop_model = drop_model
        self._steps: Iterator[bool] | None = None
        self._began_at = 0
        self.progress: tuple[int, int] | None = None  # lessons learned, and of how many

    @property
    def is_backtest_due(self) -> bool:
        return bool(self._state.metadata.get("backtest due"))

    def backtest_next(self) -> bool:
        return self.is_backtest_due and self._step()

    def upgrade_next(self) -> bool:
        """Call once no example is left to fetch again."""
        return self._state.examples.has_replacements() and self._step()

    def _step(self) -> bool:
        due = self._state.metadata.get("backtest due")
        steps, self._steps = self._steps, None  # so that one which fails is not resumed
        if steps is None or due is True or self._began_at != self._refetched():
            steps, self._began_at = self._rebuild(with_backtest=bool(due)), self._refetched()
        if next(steps, False):
            self._steps = steps
        else:
            self.progress = None
            self._drop_model()
        return True

    def _rebuild(self, *, with_backtest: bool) -> Iterator[bool]:
        state = self._state
        self._drop_model()  # which is loaded again if it is needed meanwhile
        if with_backtest:
            yield from self._review_history()
        lessons, offered = state.lessons.in_date_order(), state.folders.offered().values()
        last_outcome = state.outcomes.last_position()
        learner, keywords, predictions = new_learner(learner_name(state)), FolderKeywords(), {}
        with state.db:
            for folder in offered:  # the stemmer may have changed
                state.folders.update(folder.label, name_terms=None)
            name_folders(state, FolderNamer(learner), self._extractor)
        examples = ((Example.unpack(*state.examples.latest(message)), label) for message, label in lessons)
        tried = choose_tried(lessons, offered) if with_backtest else ()
        confined = ConfinedLearner(state, learner, keywords)
        for done, (example, _, prediction) in enumerate(backtest(confined, examples, tried), 1):
            if prediction and example.key not in predictions:
                predictions[example.key] = prediction
            if done % _BATCH == 0:
                self.progress = done, len(lessons)
                yield True
        with state.db:
            state.examples.adopt_replacements()
            save_model(state, learner, keywords)
            state.lessons.log_changes_since(lessons)
            publish_keywords(state, keywords, {folder.label for folder in offered}, self._speller)
            invalidate_suggestions(state)
            if with_backtest:
                self._replace_track_record(predictions, last_outcome)

    def _review_history(self) -> Iterator[bool]:
        """Works out afresh which inbox mail was passed over."""
        state = self._state
        with state.db:
            state.metadata.set("backtest due", _BEGUN)
            mark_server_filled(state)
        timeline = Timeline(read_timeline(state))
        inferences = iter(timeline.review_afresh())
        with state.db:
            state.metadata.set("usual share", timeline.known_share)
        while some := list(islice(inferences, 10 * _BATCH)):
            with state.db:
                apply_inferences(state, some)
            yield True

    def _replace_track_record(self, predictions: dict[int, Prediction], last_outcome: int) -> None:
        """Outcomes that came in after `last_outcome`, during the backtest, stay."""
        state = self._state
        weights, meanwhile = state.outcomes.weights(), state.outcomes.after(last_outcome)
        state.outcomes.clear()
        for number, prediction in predictions.items():
            message = state.messages.get(number)
            disposition = disposition_of(state, message)
            outcome = mark(disposition, prediction, 1, message.decided_at or message.time)
            if outcome and is_learners_choice(state, message):
                state.outcomes.put(number, outcome._replace(weight=weights.get(number, outcome.weight)))
        for number, outcome in meanwhile.items():
            state.outcomes.put(number, outcome)
        metadata = state.metadata
        metadata.set("backtested lessons", state.folders.count_learned())
        metadata.set("backtest due", False)
        metadata.set("eligibility stale", True)
        metadata.set("preview", None)
        if not state.copies.count_unfetched():
            metadata.set("first sync stage", "synced")
