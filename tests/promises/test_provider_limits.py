"""gnusmail keeps to Gmail's daily quota, and pauses when a server asks it to."""

import time

import pytest

from tests.support.messages import message_about
from tests.support.product import DAY, eventually, message_id
from tests.support.providers import Gmail, Microsoft
from tests.support.scripted_server import RefusalError

BACKOFF = "Request is throttled. Suggested Backoff Time: {} milliseconds"
OVER_QUOTA = "NO [OVERQUOTA] Account exceeded command or bandwidth limits."


@pytest.fixture
def skip(monkeypatch):
    """Puts the clock forward by so many seconds."""

    def skip(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return skip


@pytest.fixture
def gmail(tmp_path):
    with Gmail(tmp_path) as server:
        yield server


@pytest.fixture
def small_budget(gmail, monkeypatch):
    """Each folder's sample and one folder's history overrun it."""
    monkeypatch.setattr("gnusmail.mail.imap.throttle.BULK_BYTES", 500_000)
    for folder in ("Travel", "Bills"):
        for number in range(70):
            gmail.deliver(
                message_about(folder.lower(), number, body="word " * (4000 if number < 20 else 1)), folder
            )


def downloads(server):
    return sum("BODY.PEEK" in command for command in server.commands)


def test_past_mail_waits_for_the_next_day_while_new_mail_and_moves_go_on(
    gnusmail, gmail, small_budget, skip, monkeypatch
):
    monkeypatch.setattr("gnusmail.mail.imap.throttle.BULK_BYTES", 300_000)
    assert "daily download budget" in gnusmail.add(gmail).catch_up()
    assert sorted(gnusmail.learned().values()) == [50, 70]
    assert "daily download budget" in gnusmail("status")
    assert (gnusmail.account()["synced"], gnusmail.account()["error"]) == (False, None)

    before = downloads(gmail)
    gnusmail.catch_up()
    for command in (("search", "hotel"), ("phrases",)):
        gmail.deliver(message_about("garden"))
        assert "daily download budget" in gnusmail.attempt(*command).err
    assert downloads(gmail) == before
    gnusmail("propose")  # which works from the state, and so fetches only the new mail
    assert (downloads(gmail), sorted(gnusmail.learned().values())) == (before + 1, [50, 70])

    raw = gmail.deliver(message_about("travel", 99)).raw
    gnusmail.catch_up()
    gnusmail("accept", message_id(raw))
    assert gmail.where(raw) == ["Travel", gmail.all_mail]

    gnusmail.file_travel_automatically()
    from_user_rule = gmail.deliver(message_about("travel", 100)).raw
    gnusmail.catch_up()
    assert gmail.where(from_user_rule) == ["Travel", gmail.all_mail]

    skip(DAY + 60)
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 71, "Bills": 70}
    assert (gnusmail.account()["synced"], gnusmail.account()["postponed"]) == (True, None)


def test_a_search_spends_the_budget_that_the_running_service_then_waits_for(
    gnusmail, gmail, small_budget, skip
):
    gnusmail.add(gmail)("search", "hotel")
    with gnusmail.serving():
        assert gnusmail.learned() == {"Travel": 50, "Bills": 50}
        eventually(lambda: any(session.is_idling for session in list(gmail.sessions)))
        skip(DAY + 60)
        gmail.deliver(message_about("travel", 99))
        eventually(lambda: sum(gnusmail.learned().values()) > 100)


def test_not_even_new_mail_is_downloaded_once_the_reserve_is_spent(gnusmail, gmail, monkeypatch):
    monkeypatch.setattr("gnusmail.mail.imap.throttle.DAILY_BYTES", 30_000)
    gmail.deliver(message_about("travel", body="word " * 8000))
    gnusmail.add(gmail).catch_up()
    gmail.deliver(message_about("travel", 1))
    assert "daily download budget" in gnusmail.attempt("run", "--once").err
    assert downloads(gmail) == 1


@pytest.mark.parametrize("command", ["UID FETCH", "STATUS", "AUTHENTICATE"])
@pytest.mark.parametrize(
    ("provider", "reply", "seconds"),
    [
        (Microsoft, f"NO {BACKOFF.format(200_000)}", 200),
        (Microsoft, f"BAD {BACKOFF.format(900_000)}", 900),
        (Gmail, "NO [THROTTLED] Slow down", 300),
        (Gmail, OVER_QUOTA, 3600),
    ],
)
def test_no_process_asks_a_throttling_server_again_too_soon(
    gnusmail, tmp_path, skip, provider, reply, seconds, command
):
    with provider(tmp_path) as server:
        server.deliver(message_about("travel"), "Travel")
        server.refusals = {command: reply}
        assert "throttling" in gnusmail.add(server).attempt("run", "--once").err
        assert not gnusmail.account()["synced"]
        server.refusals = {}
        skip(seconds - 30)
        asked = len(server.commands)
        for again in (("run", "--once"), ("search", "hotel")):
            assert "throttling" in gnusmail.attempt(*again).err
        assert len(server.commands) == asked
        skip(60)
        gnusmail.catch_up()
        assert gnusmail.learned() == {"Travel": 1}


def test_a_short_pause_is_sat_out(gnusmail, tmp_path):
    class Impatient(Microsoft):
        until = None

        def text(self, message, section):
            self.until = self.until or time.time() + 0.9
            if time.time() < self.until:
                raise RefusalError(f"BAD {BACKOFF.format(900)}")
            return super().text(message, section)

    with Impatient(tmp_path) as server:
        server.deliver(message_about("travel"), "Travel")
        gnusmail.add(server).catch_up()
        assert (gnusmail.learned(), downloads(server)) == ({"Travel": 1}, 2)


def test_gmails_warning_on_a_good_answer_holds_back_only_the_backfill(gnusmail, gmail, small_budget, skip):
    gmail.success = "OK Success [THROTTLED]"
    assert "older mail waits" in gnusmail.add(gmail).catch_up()
    assert gnusmail.learned() == {"Travel": 50, "Bills": 50}
    gmail.success = "OK Success"
    skip(120)
    gnusmail.catch_up()
    assert gnusmail.account()["synced"]


def test_a_full_mailbox_is_not_taken_for_throttling(gnusmail, gmail):
    gmail.deliver(message_about("travel"), "Travel")
    raw = gmail.deliver(message_about("travel", 1)).raw
    gmail.refusals = {"UID MOVE": "NO [OVERQUOTA] Quota exceeded"}
    assert "Free some space" in gnusmail.add(gmail).attempt("accept", message_id(raw)).err
    gnusmail.catch_up()
