import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gnusmail.core.learner import UNFILED
from gnusmail.core.message_state import MessageState as S
from gnusmail.engine.policy.lifecycle import Disposition, LifeEvent, Locations, decide

INBOX, FLAGGED, NOWHERE = Locations(True), Locations(True, is_flagged=True), Locations()
A, B = (Locations(folders=frozenset({label})) for label in (1, 2))
LOOK, HOUR = LifeEvent.LOOK, 3600


def life(*steps, guess=None, gap=HOUR):
    disposition = Disposition()
    for number, step in enumerate(steps, 1):
        locations, event = (step, LOOK) if isinstance(step, Locations) else step
        disposition = decide(disposition, locations, guess, event, number * gap)
    return disposition.state, set(disposition.lessons)


@pytest.mark.parametrize(
    ("steps", "end"),
    [
        ([INBOX], (S.WAITING, set())),
        ([INBOX, NOWHERE], (S.GONE, set())),
        ([INBOX, A, B], (S.FILED, {2})),
        ([A, NOWHERE], (S.FILED, {1})),
        ([A, INBOX], (S.PUT_BACK, {UNFILED})),
        ([A, (INBOX, LifeEvent.UNDO)], (S.WAITING, set())),
        ([(INBOX, LifeEvent.DISMISS), NOWHERE], (S.DISMISSED, {UNFILED})),
        ([(INBOX, LifeEvent.DISMISS), (INBOX, LifeEvent.UNDO)], (S.WAITING, set())),
        ([(INBOX, LifeEvent.PASS_OVER), INBOX], (S.PASSED_OVER, {UNFILED})),
        ([(INBOX, LifeEvent.PASS_OVER), FLAGGED], (S.WAITING, set())),
        ([(INBOX, LifeEvent.PASS_OVER), A], (S.FILED, {1})),
    ],
)
def test_mail_that_the_user_handles(steps, end):
    assert life(*steps) == end


@pytest.mark.parametrize(
    ("steps", "end"),
    [
        ([A, A], (S.MOVED, set())),
        ([A, NOWHERE], (S.GONE, set())),
        ([A, (A, LifeEvent.STAND), A], (S.STOOD, {1})),
        ([A, (A, LifeEvent.CONFIRM), (A, LifeEvent.STAND)], (S.CONFIRMED, {1})),
        ([A, (A, LifeEvent.STAND), B], (S.CORRECTED, {2})),
        ([A, B, (A, LifeEvent.UNDO)], (S.MOVED, set())),
        ([A, INBOX], (S.PUT_BACK, {UNFILED})),
        ([A, INBOX, A], (S.FILED, {1})),
    ],
)
def test_mail_that_gnusmail_filed(steps, end):
    assert life(*steps, guess=1) == end


def test_a_slip_that_is_taken_back_at_once_teaches_nothing():
    assert life(INBOX, A, INBOX, INBOX, gap=60) == (S.PUT_BACK, set())


@settings(derandomize=True, max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from([INBOX, FLAGGED, NOWHERE, A, B]), st.sampled_from(LifeEvent))),
    st.sampled_from([None, 1]),
)
def test_looking_again_changes_nothing(steps, guess):
    disposition = Disposition()
    for now, (locations, event) in enumerate(steps, 1):
        disposition = decide(disposition, locations, guess, event, now * HOUR)
        assert decide(disposition, locations, guess, LOOK, now * HOUR + 1) == disposition
