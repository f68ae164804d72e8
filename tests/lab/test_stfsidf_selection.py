import numpy as np

from gnusmail.lab.learners import stfsidf_selection
from gnusmail.lab.learners.stfsidf_selection import StfsidfAbcDynF, StfsidfSelector
from gnusmail.learning.lessons import BayesLesson, features_of
from gnusmail.learning.sufficient_statistics import SufficientStatistics
from tests.learning.streams import accuracy, example_of, stream, teach


def test_it_selects_what_sets_each_folder_apart(monkeypatch):
    monkeypatch.setattr(stfsidf_selection, "PER_FOLDER", 1)
    lessons = [
        (example_of(key, body=f"usual rare{key}", sender=f"person{key % 2}"), key % 2 + 1)
        for key in range(10)
    ]
    statistics, nothing = SufficientStatistics(), np.empty(0, np.uint64)
    statistics.add([BayesLesson.of(*lesson) for lesson in lessons], [1] * 10, keep=nothing)
    selected = teach(StfsidfSelector(), lessons).select(statistics, nothing)
    assert selected.tolist() == features_of(example_of(0, sender="person0 person1")).tolist()


def test_abc_dynf_learns_with_it():
    assert accuracy(teach(StfsidfAbcDynF(), stream(150)), stream(50, first_key=1000)) > 0.95
