"""Predicts each message's set of labels, then learns it."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean
from typing import Any

from gnusmail.core.fields import Field
from gnusmail.core.learner import Label
from gnusmail.core.progress import Progress, no_progress
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.learners import make_learner
from gnusmail.lab.multi_label.measures import measure
from gnusmail.lab.multi_label.pairwise import CalibratedLabelRanking
from gnusmail.lab.multi_label.protocol import Labels, MakeLearner, SetLearner
from gnusmail.lab.multi_label.pruned import PrunedEnsemble, PrunedPowerset
from gnusmail.lab.multi_label.stack import StackedLearner
from gnusmail.lab.multi_label.stream import LabelledEntry
from gnusmail.lab.multi_label.transformations import BinaryRelevance, LabelPowerset, Rakel

METHODS: dict[str, Callable[[MakeLearner], SetLearner]] = {
    "stack": StackedLearner,
    "binary-relevance": BinaryRelevance,
    "label-powerset": LabelPowerset,
    "rakel": Rakel,
    "clr": CalibratedLabelRanking,
    "ppt": PrunedPowerset,
    "eppt": PrunedEnsemble,
}


@dataclass(frozen=True, slots=True)
class SetResult:
    """One method's results on one mailbox. The lists have an entry for each message, in stream order."""

    mailbox: str
    method: str
    learner: str
    names: dict[Label, str]
    files: list[str]
    predicted: list[Labels]
    actual: list[Labels]

    def predictions(self) -> Iterator[dict[str, Any]]:
        for file, guess, truth in zip(self.files, self.predicted, self.actual, strict=True):
            yield {
                "mailbox": self.mailbox,
                "method": self.method,
                "learner": self.learner,
                "file": file,
                "labels": sorted(self.names[label] for label in truth),
                "predicted": sorted(self.names[label] for label in guess),
            }


def replay_sets(
    mailbox: str,
    messages: Sequence[LabelledEntry],
    method: str,
    learner: str,
    disabled_filters: Collection[str] = (),
    progress: Progress = no_progress,
) -> SetResult:
    model = METHODS[method](partial(make_learner, learner))
    extractor = FeatureExtractor((*disabled_filters, Field.OWN_WORDS))
    numbers: dict[str, Label] = {}  # as they first appear, so that a number says nothing of later mail
    predicted, actual = [], []
    for key, (entry, names) in enumerate(messages):
        example = extractor.example(entry.message(), key, entry.time)
        predicted.append(model.predict(example))
        actual.append(Labels(numbers.setdefault(name, len(numbers) + 1) for name in sorted(names)))
        model.learn(example, actual[-1])
        progress(key + 1, len(messages))
    files = [entry.stored.file for entry, _ in messages]
    return SetResult(mailbox, method, learner, dict(enumerate(numbers, 1)), files, predicted, actual)


def summary(results: Sequence[SetResult]) -> dict[str, Any]:
    """One method's figures for each mailbox, and their unweighted means."""
    measures = [measure(result.predicted, result.actual) for result in results]
    return {
        "method": results[0].method,
        "learner": results[0].learner,
        "mailboxes": [
            {
                "name": result.mailbox,
                "messages": len(result.actual),
                "labels": len(result.names),
                "labels_per_message": fmean(map(len, result.actual)),
                **figures,
            }
            for result, figures in zip(results, measures, strict=True)
        ],
        "mean": {name: fmean(figures[name] for figures in measures) for name in measures[0]},
    }
