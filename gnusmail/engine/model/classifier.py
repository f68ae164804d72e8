"""The filters and the learner, for use from Python without an account or the service."""

from collections import Counter
from typing import NamedTuple

from gnusmail.core.example import Example
from gnusmail.core.learner import Label
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.folder_naming import FolderNamer
from gnusmail.engine.model.learners import make_learner
from gnusmail.mail.parsing import fingerprint, parse


class Choice(NamedTuple):
    """A suggested folder, with its probability."""

    folder: str
    probability: float


class Classifier:
    """Learns folders from messages, given as the bytes of RFC 5322 files. It lives in memory only."""

    def __init__(self, learner: str = "default") -> None:
        self._learner = make_learner(learner)
        self._namer = FolderNamer(self._learner)
        self._extractor = FeatureExtractor()
        self._labels: dict[str, Label] = {}
        self._lessons: dict[int, tuple[Example, Label]] = {}  # by the message's key
        self._sizes: Counter[Label] = Counter()
        self._latest = 0.0  # stands in for a missing date

    def learn(self, raw: bytes, folder_name: str) -> None:
        """Give older mail first. Learning a message again replaces what it taught before."""
        self.unlearn(raw)
        example, label = self._example(raw), self._label(folder_name)
        self._learner.learn(example, label)
        self._lessons[example.key] = example, label
        self._sizes[label] += 1
        self._latest = example.time

    def unlearn(self, raw: bytes) -> None:
        """Takes back what the message taught, if anything."""
        if lesson := self._lessons.pop(_key(raw), None):
            example, label = lesson
            self._learner.unlearn(example, label)
            self._sizes[label] -= 1

    def suggest(self, raw: bytes) -> list[Choice]:
        """The likeliest folders, best first. It learns nothing."""
        names = {label: name for name, label in self._labels.items()}
        ranking = self._learner.predict(self._example(raw)).ranking
        return [Choice(names[label], float(chance)) for label, chance in ranking if self._sizes[label]]

    def _example(self, raw: bytes) -> Example:
        message = parse(raw).message
        time = message.date.timestamp() if message.date else self._latest
        return self._extractor.example(message, _key(raw), time)

    def _label(self, folder_name: str) -> Label:
        if folder_name not in self._labels:
            label = self._labels[folder_name] = len(self._labels) + 1
            self._namer.update(label, self._extractor.name_terms(folder_name))
        return self._labels[folder_name]


def _key(raw: bytes) -> int:
    return int.from_bytes(fingerprint(raw)[:7])
