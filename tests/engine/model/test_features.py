import pytest

from gnusmail.core import Message
from gnusmail.core.errors import UsageError
from gnusmail.core.example import term_code
from gnusmail.engine.model import features
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.learners import make_learner

MESSAGE = Message(subject="Meetings", body="budgets " * 300 + "travel")


def test_an_example_has_each_feature_once_in_order_with_its_count():
    example = FeatureExtractor().example(MESSAGE, 7, 1.5)
    pairs = list(zip(example.fields.tolist(), example.terms.tolist(), strict=True))
    assert pairs == sorted(set(pairs))
    assert (example.key, example.time) == (7, 1.5)
    assert sorted(example.terms_of("body")) == sorted(map(term_code, ["budget", "travel"]))
    assert example.counts.max() == 255


def test_terms_can_be_spelled():
    extractor = FeatureExtractor()
    example = extractor.example(MESSAGE, 1, 0)
    assert extractor.spellings(MESSAGE)[term_code("meet")] == "meetings"
    assert "meetings" in map(extractor.spell, example.terms_of("own-words").tolist())
    assert extractor.spell(term_code("unmet")) is None


def test_a_full_cache_forgets_only_the_oldest_words_and_changes_no_example(monkeypatch):
    monkeypatch.setattr(features, "_CACHED_FEATURES", 3)
    monkeypatch.setattr(features, "_SPELLED_WORDS", 3)
    extractor = FeatureExtractor()
    subjects = ["roses", "tulips", "roses", "hedge", "compost", "seeds"]
    examples = [extractor.example(Message(subject), 1, 0) for subject in subjects]
    spelled = [extractor.spell(int(example.terms_of("own-words")[0])) for example in examples[1:]]
    assert spelled == [None, None, "hedge", "compost", "seeds"]
    assert examples[0].pack() == examples[2].pack()


def test_a_folder_name_has_the_terms_of_a_subject():
    assert list(FeatureExtractor().name_terms("Work/_meeting")) == [term_code("meet")]


def test_a_misspelt_learner():
    with pytest.raises(UsageError, match='Did you mean "abc-dynf"'):
        make_learner("abcdynf")
