from random import Random

from gnusmail.core.dates import DAY
from gnusmail.core.message_state import MessageState, TimelineEntry
from gnusmail.engine.policy.attention import Timeline
from gnusmail.engine.policy.lifecycle import LifeEvent

STATES = {"f": "filed", ".": "waiting", "m": "moved", "c": "corrected", "p": "put back"}


def entries(story, expected=None, sender=str, **fields):
    """A message every six hours: filed by hand, waiting, moved, corrected or put back."""
    return [
        TimelineEntry(
            number,
            time := number * DAY / 4,
            sender(number),
            MessageState(STATES[letter]),
            time + DAY * (letter in "fcp"),
            time,
            expected,
            1 if letter in "mcp" else None,
        )._replace(**fields if letter == "." else {})
        for number, letter in enumerate(story)
    ]


def inferred(timeline, event, suspended=False):
    found = Timeline(timeline).review(lambda folder: suspended)
    return {inference.number for inference in found if inference.event is event}


def kept(timeline):
    return inferred(timeline, LifeEvent.PASS_OVER)


def test_mail_left_among_filed_mail_is_kept_but_a_backlog_is_not():
    assert kept(entries("ffff.fffff.fffffffff" + "." * 100)) == {4, 10}
    assert kept(entries("f" * 40 + "." * 100 + "f" * 40)) == set()


def test_filing_a_little_of_a_backlog_does_not_make_the_rest_kept():
    assert kept(entries("f" * 100 + "....f" * 20)) == set()


def test_a_relaxed_user_passes_over_only_what_was_unlikely_to_be_filed():
    rng = Random(1)
    story = "".join(rng.choices("f.", (0.3, 0.7), k=200))
    timeline = entries(story, expected=0.95)
    unlikely = story.index(".", 50)
    timeline[unlikely] = timeline[unlikely]._replace(expected=0.2)
    assert kept(timeline) == {unlikely}


def test_a_sender_who_is_passed_over_time_and_again_is_kept():
    story = "f." * 40
    assert kept(entries(story, expected=0.99)) == set()
    assert len(kept(entries(story, expected=0.99, sender=lambda number: str(number % 2)))) > 25


def test_unread_mail_and_mail_that_was_not_the_users_to_file_count_for_nothing():
    story = "f" * 20 + "." + "f" * 20
    assert kept(entries(story)) == {20}
    assert kept(entries(story, read_at=None)) == kept(entries(story, is_left_to_user=False)) == set()


def test_putting_moves_back_shows_for_a_fortnight_that_mail_is_left_on_purpose():
    before, after = "f" * 100 + "f.." * 20, "f.." * 40
    assert max(kept(entries(before + "m.m" + after, expected=0.5)), default=0) < 120
    found = kept(entries(before + "p.p" + after, expected=0.5))
    assert 161 in found
    assert max(found) <= 160 + 4 * 14


def test_a_move_stands_only_once_the_user_has_been_about():
    assert inferred(entries("f" + "." * 5 + "mmm"), LifeEvent.STAND) == set()
    assert inferred(entries("f" + "." * 5 + "mmmf"), LifeEvent.STAND) == {6, 7, 8}
    assert inferred(entries("m" + "." * 130 + "mf"), LifeEvent.STAND) == {131}


def test_no_move_stands_that_resembles_a_mistake():
    assert inferred(entries("mmc", sender=lambda number: str(number % 2)), LifeEvent.STAND) == {1}
    assert inferred(entries("mmc"), LifeEvent.STAND, suspended=True) == set()


def kept_by_newcomer(timeline):
    found = Timeline.recent(timeline, known_share=None).review(lambda folder: False)
    return {inference.number for inference in found if inference.event is LifeEvent.PASS_OVER}


def test_a_user_who_files_only_some_senders_keeps_the_rest():
    story = "f.." * 30
    for expected in (None, 0.95):
        timeline = entries(story, expected, lambda number: "crew" if story[number] == "f" else str(number))
        assert len(kept_by_newcomer(timeline)) > 0.8 * story.count(".")


def test_a_user_who_files_as_little_of_every_sender_is_only_behind():
    for expected in (None, 0.95):
        assert not kept_by_newcomer(entries("f.." * 30, expected, lambda number: str(number % 13)))


def test_one_who_seldom_files_keeps_the_rest_unless_they_used_to_file_more():
    timeline = entries(story := "f........." * 12)
    assert len(kept_by_newcomer(timeline)) > 0.7 * story.count(".")
    assert not Timeline.recent(timeline, known_share=1.0).review(lambda folder: False)


def test_one_who_used_to_file_most_is_behind_though_they_begin_with_a_few_senders():
    story = "f..o.o" * 30
    timeline = entries(story.replace("o", "."), 0.95, lambda n: str(n) if story[n] == "." else "crew")
    assert len(kept_by_newcomer(timeline)) > 0.8 * story.count(".")
    assert not Timeline.recent(timeline, known_share=0.9).review(lambda folder: False)
