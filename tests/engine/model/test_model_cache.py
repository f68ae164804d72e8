import time
import weakref
from concurrent.futures import ThreadPoolExecutor

from gnusmail.engine.model.model_cache import ModelCache, Turn
from gnusmail.learning.ensemble import Ensemble
from gnusmail.sketches.keywords import FolderKeywords


class Loaded:
    def __init__(self):
        self.learner, self.keywords = Ensemble(), FolderKeywords()


def test_an_idle_model_stays_until_another_account_needs_one():
    one, other = ModelCache(Loaded), ModelCache(Loaded)
    parts = [weakref.ref(part) for part in (one().learner, one().keywords)]
    one.release()
    assert one().learner is parts[0]()
    one.release()
    other()
    assert [part() for part in parts] == [None, None]
    other.drop()


def test_a_model_in_use_is_kept_and_a_dropped_one_is_not():
    one, other = ModelCache(Loaded), ModelCache(Loaded)
    model = weakref.ref(one())
    one.release_if_unused()
    other()
    assert one() is model()
    one.release()
    one.drop()
    assert model() is None
    other.drop()


def test_a_turn_passes_on_when_it_is_ended_or_left_unused():
    turn, lapsing = Turn(lease=600), Turn(lease=0.01)
    with ThreadPoolExecutor(1) as other:
        assert turn.take()
        assert lapsing.take()
        assert not other.submit(turn.take).result()
        turn.end()
        time.sleep(0.02)
        assert other.submit(turn.take).result()
        assert other.submit(lapsing.take).result()
    assert turn.take()  # from a thread that has ended


def test_background_work_waits_for_the_model_in_use_and_a_command_does_not():
    one, other = ModelCache(Loaded), ModelCache(Loaded)

    def in_background():
        with other.in_turn():
            return other()

    with ThreadPoolExecutor(1) as thread:
        one()
        assert thread.submit(in_background).result() is None
        assert thread.submit(other).result()
        thread.submit(other.drop).result()
        one.drop()
        assert thread.submit(in_background).result()
        thread.submit(other.drop).result()
