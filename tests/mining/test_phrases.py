from dataclasses import replace

import numpy as np
import pytest

from gnusmail.core import Message
from gnusmail.mining import forest, tagging
from gnusmail.mining.corpus import Corpus
from gnusmail.mining.folder_phrases import phrases_by_word
from gnusmail.mining.phrases import mailbox_phrases
from tests.mining.prose import PHRASES, messages


def texts(found):
    return [phrase.text for phrase in found]


@pytest.mark.parametrize("tagged", [False, True])
def test_whole_phrases_come_first_as_they_are_written(tagged):
    found = mailbox_phrases(messages(120), tagged=tagged)
    assert {phrase.text: phrase.count for phrase in found[:4]} == dict.fromkeys(PHRASES, 30)
    assert not {"heat pump", "pump subsidy"} & set(texts(found))
    assert [phrase.quality for phrase in found] == sorted((phrase.quality for phrase in found), reverse=True)


@pytest.mark.parametrize(
    "ending",
    [
        "Senior Widget Officer, Acme Widgets\nPhone 555 0100",
        "> Senior Widget Officer {}",
        "-- \nAcme Widgets {}",
    ],
)
def test_signatures_and_quotes_are_not_phrases(ending):
    mail = [replace(one, body=one.body + ending.format(one.subject)) for one in messages(80)]
    found = texts(mailbox_phrases(mail))
    assert "solar panel" in found
    assert not [text for text in found if "Widget" in text]


def test_correspondents_are_left_out():
    found = texts(mailbox_phrases(messages(80, ("Ann Lee", "Bob Ray"))))
    assert "Bob Ray" in found
    assert "Ann Lee" not in found


def test_a_known_phrase_rises():
    mail = messages(150, (*PHRASES, "bara cono", *["bara", "cono"] * 5))

    def quality(known):
        return {one.text: one.quality for one in mailbox_phrases(mail, known=known)}.get("bara cono", 0)

    assert quality([" Bara  Cono", "", "not in the mail"]) > quality([])


def test_the_grammar_of_another_language_is_no_phrase():
    mail = messages(
        90, ("energía solar", "cuenta corriente", "Buenos Aires"), glue=("de la", "en el", "y los")
    )
    found = texts(mailbox_phrases(mail, tagged=True))
    assert set(found[:3]) == {"energía solar", "cuenta corriente", "Buenos Aires"}
    assert "de la" not in found


def test_words_are_found_in_a_script_without_spaces():
    signs = np.random.default_rng(0).integers(0x4E00, 0x5000, (60, 12))
    mail = [Message(body="{}{}{}{}{}{}人工智能{}{}{}{}{}{}。".format(*map(chr, row))) for row in signs]
    assert texts(mailbox_phrases(mail))[0] == "人工智能"


@pytest.mark.parametrize("bodies", [[], [""], ["!"], ["one"], ["a a a a a a"] * 3, ["go " * 2000, "go go x"]])
def test_next_to_no_text_has_next_to_no_phrases(bodies):
    assert len(mailbox_phrases([Message(body=body) for body in bodies], tagged=True)) <= 1


def test_the_tagger_is_used_only_where_it_is_installed(monkeypatch):
    corpus = Corpus(["the big dog ate"])
    assert tagging.word_classes(corpus, tagged=True)[1:4].tolist() == [
        tagging.ADJECTIVE,
        tagging.NOUN,
        tagging.VERB,
    ]
    monkeypatch.setattr(tagging, "find_spec", lambda name: None)
    assert tagging.word_classes(corpus, tagged=True)[1:4].tolist() == [tagging.NOUN] * 3


def test_the_forest_finds_the_good_rows_among_its_negatives():
    features = np.random.default_rng(0).random((1000, 4))
    good = (features[:, 0] > 0.7) & (features[:, 1] > 0.5)
    known = good & (np.arange(1000) % 4 == 0)
    votes = forest.vote(features, known.astype(float))
    assert np.mean(votes[good & ~known] > 0.5) > 0.7
    assert np.mean(votes[~good] > 0.5) < 0.05


def test_a_word_is_bound_to_a_phrase_only_in_the_folder_that_uses_it_so():
    mail = messages(80, ("solar panel", "panel"))
    filed = [(message, "Roof" if number % 2 == 0 else "Jury") for number, message in enumerate(mail)]
    bound = phrases_by_word(filed, mailbox_phrases(mail))
    assert bound["Roof"]["panel"] == "solar panel"
    assert "panel" not in bound["Jury"]
