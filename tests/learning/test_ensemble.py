"""What the service needs of the default learner, beyond the protocol."""

from dataclasses import replace
from random import Random

import numpy as np
import pytest

from gnusmail.core.example import term_code
from gnusmail.core.learner import UNFILED
from gnusmail.learning import reasons
from gnusmail.learning.ensemble import Ensemble
from gnusmail.learning.scorers import lesson_index
from tests.learning.streams import accuracy, example_of, message_on, stream, teach

FOLDERS = (1, 2, 3, 4)
YEAR = 365 * 86400


def stranger(key, **fields):
    words = " ".join(f"new{key}word{number}" for number in range(8))
    return example_of(key, **{"subject": f"news{key}", "body": words, "sender": f"stranger{key}"} | fields)


def noise(key, **fields):
    rng = Random(key)
    subject, body = (" ".join(f"common{rng.randrange(200)}" for _ in range(length)) for length in (3, 20))
    return example_of(key, subject=subject, body=body, sender=f"person{rng.randrange(20)}", **fields)


def best(learner, example):
    return learner.predict(example).ranking[0]


def sureness(learner, example):
    return best(learner, example)[1] * learner.predict(example).filed


def named(*words):
    return np.array([term_code(word) for word in words], np.uint32)


@pytest.fixture
def learner():
    return teach(Ensemble(), stream(120, FOLDERS))


@pytest.mark.parametrize("arrangement", ["in turn", "folder after folder", "on one date"])
def test_a_small_clean_mailbox_gives_confident_right_answers(arrangement):
    lessons = stream(100, FOLDERS)
    if arrangement == "folder after folder":
        lessons.sort(key=lambda lesson: lesson[1])
    if arrangement == "on one date":
        lessons = [(replace(example, time=1e9), label) for example, label in lessons]
    learner = teach(Ensemble(), lessons)
    for folder in FOLDERS:
        assert best(learner, message_on(folder, 200 + folder)) == (folder, pytest.approx(1, abs=0.04))
        assert learner.predict(message_on(folder, 200)).filed == 1


def test_with_two_lessons_it_is_not_confident():
    assert best(teach(Ensemble(), stream(2, [1])), message_on(1, 2))[1] < 0.7


def test_it_is_not_sure_of_a_folder_with_one_lesson(learner):
    learner.learn(message_on(9, 120), 9)
    assert best(learner, message_on(9, 121)) == (9, pytest.approx(0.7, abs=0.201))


def test_mail_that_goes_either_way_gets_a_middling_figure(learner):
    rng = Random(0)
    teach(learner, [(message_on(9, key), rng.choice([8, 9])) for key in range(120, 200)])
    assert np.mean([best(learner, message_on(9, key))[1] for key in range(200, 220)]) < 0.75


def test_a_stranger_on_a_new_subject_gets_a_low_figure(learner):
    assert best(learner, stranger(120))[1] < 0.5


@pytest.mark.parametrize("field", ["mailing-list", "plus-address", "a third party's"])
def test_one_field_alone_can_decide(field):
    def marked(lessons):
        return [(noise(example.key, **{field: f"mark{label}"}), label) for example, label in lessons]

    learner = teach(Ensemble(), marked(stream(80, FOLDERS)))
    later = marked(stream(40, FOLDERS, first_key=80))
    assert accuracy(learner, later) == 1
    reason = learner.reasons(*later[0])[0]
    assert (reason.term, reason.here) == (term_code(f"mark{later[0][1]}"), reason.total)


def test_a_reply_from_a_stranger_follows_its_references(learner):
    teach(learner, [(stranger(120 + folder, references=f"root{folder}"), folder) for folder in FOLDERS])
    teach(learner, stream(50, FOLDERS, first_key=130))
    for folder in FOLDERS:
        reply = stranger(200, references=f"root{folder} reply")
        assert best(learner, reply)[0] == folder
        assert learner.reasons(reply, folder)[0] == reasons.SameThread(120 + folder)


def test_a_folder_is_found_by_its_name(learner):
    learner.name_folder(2, named("yacht"))
    learner.name_folder(3, named("kayak"))
    assert best(learner, stranger(120, subject="kayak trip"))[0] == 3
    learner.name_folder(3, named("canoe"))
    learner.name_folder(4, named("kayak"))
    assert best(learner, stranger(120, subject="kayak trip"))[0] == 4
    assert learner.reasons(stranger(120, subject="kayak trip"), 4)[0] == reasons.NameInSubject()


def test_a_sleeping_folder_is_suggested_behind_a_busy_one_and_past_the_lesson_index(monkeypatch):
    monkeypatch.setattr(lesson_index, "LONGEST", 1000)
    learner = teach(Ensemble(), stream(10, [9]) + stream(980, [1, 2, 2, 2, 2, 2], first_key=10))
    own_mail = replace(message_on(9, 5000), time=1e9 + YEAR)
    assert best(learner, own_mail) == (9, pytest.approx(1, abs=0.2))
    teach(learner, stream(50, [1, 2], first_key=1000))
    assert best(learner, own_mail)[0] == 9
    assert accuracy(learner, stream(20, [1, 2], first_key=2000)) == 1


def test_a_withdrawn_folder_is_not_ranked_until_it_returns(learner):
    before = learner.predict(message_on(2, 120))
    learner.offer_folder(2, False)
    assert 2 not in dict(learner.predict(message_on(2, 120)).ranking)
    assert best(learner, message_on(2, 120))[1] < 0.8
    learner.offer_folder(2, True)
    assert learner.predict(message_on(2, 120)) == before


def test_with_many_folders_the_right_one_is_still_a_candidate():
    folders = range(1, 1300, 20)
    learner = teach(Ensemble(), stream(400, folders))
    assert accuracy(learner, stream(400, folders)[::10]) == 1


def test_unfiled_lessons_never_change_a_ranking(learner):
    before = learner.predict(message_on(1, 500)).ranking
    teach(learner, [(message_on(1, key), UNFILED) for key in range(200, 300)])
    assert learner.predict(message_on(1, 500)).ranking == before


def test_mail_of_a_kind_that_is_left_in_the_inbox_would_not_be_filed():
    kinds = stream(200, (*FOLDERS, 7), folder_of=lambda topic: UNFILED if topic == 7 else topic)
    learner = teach(Ensemble(), kinds)
    assert learner.predict(message_on(7, 200)).filed < 0.1
    assert sureness(learner, message_on(1, 200)) > 0.95


def test_overlooked_mail_is_found_in_a_backlog_that_was_learned_as_unfiled():
    rng = Random(0)
    mail = stream(700, (*FOLDERS, *range(10, 22)))
    filed_or_kept = [
        (example, topic) for example, topic in mail if topic not in FOLDERS or rng.random() < 0.3
    ]
    left = {example.key for example, _ in filed_or_kept}
    learner = teach(Ensemble(), [(one, UNFILED if one.key in left else topic) for one, topic in mail])
    moved = [topic for example, topic in filed_or_kept if sureness(learner, example) >= 0.9]
    assert set(moved) == set(FOLDERS)
    assert len(moved) > 0.7 * sum(topic in FOLDERS for _, topic in filed_or_kept)


def test_a_few_overlooked_messages_are_found_among_many_that_are_unlike_the_folders():
    filed = stream(240, FOLDERS)
    overlooked = filed[5::12]
    lessons = [(one, UNFILED if (one, topic) in overlooked else topic) for one, topic in filed]
    left = [replace(noise(key), time=1e9 + 144 * (key - 1000)) for key in range(1000, 2000)]
    lessons += [(example, UNFILED) for example in left]
    learner = teach(Ensemble(), sorted(lessons, key=lambda lesson: lesson[0].time))
    assert sum(sureness(learner, example) >= 0.9 for example, _ in overlooked) >= 0.8 * len(overlooked)
    assert max(sureness(learner, example) for example in left[::5]) < 0.5


def test_a_kind_of_mail_that_is_nearly_always_left_is_not_taken_for_overlooked():
    mail = stream(400, (*FOLDERS, 7))
    learner = teach(
        Ensemble(), [(one, UNFILED if topic == 7 and one.key % 16 else topic) for one, topic in mail]
    )
    assert max(sureness(learner, one) for one, topic in mail if topic == 7 and one.key % 16) < 0.9


def test_undoing_lessons_restores_the_answers(learner):
    teach(learner, [(stranger(key), UNFILED) for key in range(120, 130)])
    questions = [noise(300), stranger(301), message_on(1, 302)]
    before = [learner.predict(question) for question in questions]
    mistakes = [(noise(200), 2), (message_on(1, 201), UNFILED), (message_on(1, 202), 3), (stranger(203), 5)]
    teach(learner, mistakes)
    for mistake in mistakes:
        learner.unlearn(*mistake)
    for question, earlier in zip(questions, before, strict=True):
        now = learner.predict(question)
        assert dict(now.ranking) == pytest.approx(dict(earlier.ranking), abs=1e-3)
        assert now.filed == pytest.approx(earlier.filed, abs=1e-3)


def test_a_mistake_is_undone_also_after_later_lessons():
    lessons = [(noise(key), 1 + key % 3) for key in range(45)]
    mistakes = [(noise(key), 1) for key in (100, 101, 102)]
    repaired = teach(Ensemble(), [*lessons[:20], *mistakes, *lessons[20:]])
    for mistake in mistakes:
        repaired.unlearn(*mistake)
    clean = teach(Ensemble(), lessons)
    for question, _ in mistakes:
        expected = dict(clean.predict(question).ranking)
        assert dict(repaired.predict(question).ranking) == pytest.approx(expected, abs=0.03)


def test_a_restored_model_keeps_names_withdrawals_and_unfiled_mail(learner):
    learner.name_folder(3, named("kayak"))
    learner.offer_folder(1, False)
    teach(learner, [(stranger(key), UNFILED) for key in range(120, 130)])
    restored = Ensemble()
    restored.restore({name: array.copy() for name, array in learner.dump().items()})
    for model in learner, restored:
        model.unlearn(stranger(125), UNFILED)
        model.unlearn(*stream(120, FOLDERS)[60])
    for question in stranger(121), stranger(140, subject="kayak"):
        assert restored.predict(question) == learner.predict(question)


def test_reasons_state_what_happened(learner):
    teach(learner, [(message_on(2, 120), 3), *stream(7, [2], first_key=121)])
    sent = [label for _, label in stream(120, FOLDERS)].count(2) + 8
    found = {type(reason): reason for reason in learner.reasons(message_on(2, 130), 2)}
    total = min(sent, lesson_index.DEPTH)
    assert found[reasons.SameSource] == reasons.SameSource("sender", term_code("person2"), total - 1, total)
    assert found[reasons.IndicativeWords].terms[0] in named(*(f"topic2word{number}" for number in range(4)))
    assert found[reasons.RecentUse].here >= 7
    assert not {type(reason) for reason in learner.reasons(stranger(130), 1)} - {reasons.RecentUse}
