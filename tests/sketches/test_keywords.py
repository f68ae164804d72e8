import numpy as np
import pytest

from gnusmail.core.example import term_code
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED
from gnusmail.sketches import frequencies, stfsidf
from gnusmail.sketches.count_min import CountMin
from gnusmail.sketches.keywords import FolderKeywords
from tests.learning.streams import example_of


def message(subject="", body=""):
    return example_of(0, **{Field.OWN_WORDS: f"{subject} {subject} {body}"})


def top(keywords, label, n=10):
    return [term for term, _ in keywords.top(label, n)]


def codes(text):
    return [term_code(word) for word in text.split()]


def chatter(number):
    return " ".join(f"rare{number}-{word}" for word in range(20))


@pytest.fixture
def keywords():
    keywords = FolderKeywords()
    for number in range(60):
        label, subject = [(1, "roses"), (2, "flight"), (UNFILED, "offer")][number % 3]
        keywords.learn(message(subject, f"company {chatter(number)}"), label)
    return keywords


@pytest.fixture
def short_memory(monkeypatch):
    for module in frequencies, stfsidf:
        monkeypatch.setattr(module, "HORIZON", 50)


def test_a_folders_own_word_outweighs_one_that_all_share(keywords):
    assert top(keywords, 1) == codes("roses company")
    assert dict(keywords.top(2, 2))[term_code("company")] < 0.1
    assert top(keywords, UNFILED) == top(keywords, 99) == []


def test_one_message_gives_its_subject_but_not_its_body_however_full_the_sketch(keywords, monkeypatch):
    monkeypatch.setattr(CountMin, "estimate", lambda self, keys: np.full(len(keys), 9, np.uint16))
    keywords.learn(message("choir", "secret"), 1)
    assert set(top(keywords, 1, 1000)) == set(codes("roses company choir"))


def test_a_signature_in_every_message_ranks_below_a_subject_in_a_few(keywords):
    for number in range(20):
        keywords.learn(message("choir" if number < 3 else "", "analyst"), 3)
    assert top(keywords, 3) == codes("choir analyst")


def test_unlearning_restores_the_weights_and_relearning_the_word(keywords):
    before = keywords.top(1, 10), keywords.top(2, 10)
    for label in 2, 3:
        mistake = message("roses tulips", "company")
        keywords.learn(mistake, label)
        learned = keywords.top(1, 10), keywords.top(label, 10)
        keywords.unlearn(mistake, label)
        assert (keywords.top(1, 10), keywords.top(2, 10)) == before
        keywords.learn(mistake, label)
        assert (keywords.top(1, 10), keywords.top(label, 10)) == learned
        keywords.unlearn(mistake, label)
    assert top(keywords, 3) == []


def test_a_word_is_withdrawn_when_only_one_body_still_has_it(keywords):
    keywords.learn(message(body="secret"), 3)
    keywords.learn(message(body="secret"), 3)
    assert top(keywords, 3) == codes("secret")
    keywords.unlearn(message(body="secret"), 3)
    assert top(keywords, 3) == []


def test_a_quiet_folder_keeps_its_order_after_the_sketches_have_forgotten_it(short_memory):
    keywords = FolderKeywords()
    for number in range(500):
        if number < 60:
            keywords.learn(message("roses" if number % 8 == 0 else "", "oldname"), number % 4 + 1)
        else:
            keywords.learn(message("flight"), number % 3 + 2)
    assert top(keywords, 1) == codes("roses oldname")


def test_a_new_topic_overtakes_the_old(monkeypatch):
    monkeypatch.setattr(stfsidf, "_FOLDER_HORIZON", 40)
    keywords = FolderKeywords()
    for number in range(300):
        keywords.learn(message("alpha" if number < 240 else "beta", chatter(number)), 1)
    assert top(keywords, 1, 1) == codes("beta")


def test_a_messages_keywords_are_its_unusual_words(keywords):
    found = keywords.of_message(message("tulips", "company compost"), 2)
    assert [term for term, _ in found] == codes("tulips compost")
    assert keywords.of_message(message(), 2) == []


@pytest.mark.parametrize("dumped_at", [0, 70])
def test_a_restored_copy_carries_on_alike(short_memory, dumped_at):
    original, restored = FolderKeywords(), FolderKeywords()
    lessons = [(message(f"topic{number % 3}", chatter(number // 6)), number % 3 + 1) for number in range(240)]
    for lesson in lessons[:dumped_at]:
        original.learn(*lesson)
    restored.restore({name: array.copy() for name, array in original.dump().items()})
    for lesson in lessons[dumped_at:]:
        original.learn(*lesson)
        restored.learn(*lesson)
    np.testing.assert_equal(restored.dump(), original.dump())


def test_a_thousand_folders_fit_in_ten_megabytes():
    keywords = FolderKeywords()
    wordy = message(body=" ".join(map(str, range(320))))
    for label in range(1, 1001):
        keywords.learn(wordy, label)
    keywords.learn(message(body=chatter(0)), 1)
    assert sum(array.nbytes for array in keywords.dump().values()) < 10_000_000
