"""A server that stalls or limits us, or a fault on one message, costs no more than it must and is named."""

import threading
import time
from dataclasses import replace

import pytest

from gnusmail.core.errors import ThrottledError
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail import parsing
from gnusmail.mail.imap import connection
from gnusmail.mail.imap.throttle import Throttle
from tests.support.messages import message_about
from tests.support.product import fill_folders, message_id
from tests.support.scripted_server import RefusalError, ScriptedServer, ScriptedSession


class Plain(ScriptedServer):
    capabilities = "IMAP4rev1 MOVE UIDPLUS UNSELECT NAMESPACE AUTH=XOAUTH2"


@pytest.fixture
def server(tmp_path):
    with Plain(tmp_path) as server:
        for number in range(3):
            server.deliver(message_about("travel", number), "Travel")
        yield server


@pytest.fixture
def ending():
    """Releases the server's threads when the test is over."""
    yield (event := threading.Event())
    event.set()


def downloads(server):
    return [command for command in server.commands if "BODY.PEEK" in command]


def test_a_message_on_which_the_server_goes_silent_costs_one_timeout(gnusmail, server, monkeypatch, ending):
    def text(message, _):
        if message is arrivals[4]:
            stalls.append(message)
            ending.wait()
        return message.raw

    gnusmail.add(server).catch_up()
    arrivals, stalls = [server.deliver(message_about("travel", 10 + number)) for number in range(8)], []
    monkeypatch.setattr(connection, "REPLY_SECONDS", 1)
    server.text = text
    gnusmail.catch_up()
    (failure,) = gnusmail.account()["failures"]
    assert (gnusmail.account()["waiting"], failure["key"], len(stalls)) == (7, "1:5", 1)
    assert "went silent" in failure["cause"]


def test_a_server_that_only_asks_for_patience_is_given_up(gnusmail, server, monkeypatch, ending):
    def on_list(session, _):
        while not ending.wait(0.05):
            session.say("* OK [INPROGRESS] Still at it")

    monkeypatch.setattr(connection, "REPLY_SECONDS", 0.5)
    monkeypatch.setattr(ScriptedSession, "on_list", on_list)
    assert "went silent" in gnusmail.add(server).attempt("run", "--once").err


@pytest.mark.parametrize(
    "reply", ["NO [LIMIT] Slow down", "NO Rate limit hit", "NO [ALERT] Over Bandwidth Limits"]
)
def test_a_limit_in_any_words_stops_the_downloads(gnusmail, server, reply):
    def text(*_):
        raise RefusalError(reply)

    server.text = text
    assert "throttling" in gnusmail.add(server).attempt("run", "--once").err
    assert len(downloads(server)) == 1


def test_a_folder_whose_mail_is_all_refused_is_not_synced_and_the_reason_is_kept(gnusmail, server):
    def text(message, _):
        if message is bad:
            raise RefusalError("NO Archived to tape")
        return message.raw

    bad, server.text = server.deliver(message_about("bills"), "Bills"), text
    gnusmail.add(server).catch_up()
    assert not gnusmail.account()["synced"]
    assert "Archived to tape" in gnusmail("status")


def test_a_refused_namespace_command_is_done_without(gnusmail, server):
    server.refusals = {"NAMESPACE": "NO no"}
    gnusmail.add(server).catch_up()
    assert gnusmail.learned() == {"Travel": 3}


def test_a_pause_noted_by_a_fast_clock_does_not_outlast_its_correction(tmp_path, monkeypatch):
    noon = time.time() // 86400 * 86400 + 43200
    monkeypatch.setattr(time, "time", lambda: noon + 7200)
    with pytest.raises(ThrottledError):
        Throttle(tmp_path).pause_if_asked("Suggested Backoff Time: 1000 milliseconds")
    monkeypatch.setattr(time, "time", lambda: noon)
    Throttle(tmp_path).check()


def test_a_new_token_each_time_does_not_escape_the_back_off(gnusmail, server):
    server.account = replace(server.account, token_command="echo token-$$")
    gnusmail.add(server)
    for _ in range(3):
        assert "refused the token" in gnusmail.attempt("search", "hotel").err
    assert sum(command.startswith("AUTHENTICATE") for command in server.commands) == 1


def test_a_message_that_cannot_be_parsed_is_named(gnusmail, server, monkeypatch):
    tree = parsing.mime_tree
    monkeypatch.setattr(parsing, "mime_tree", lambda raw: 1 / 0 if b"garden" in raw else tree(raw))
    server.deliver(message_about("garden"), "Travel")
    gnusmail.add(server).catch_up()
    assert gnusmail.learned() == {"Travel": 3}
    assert 'message 1:4 in "Travel"' in gnusmail("status")


def test_a_message_that_cannot_be_learned_is_named_and_stops_no_other(gnusmail, maildir, monkeypatch):
    def learn(learner, example, label, *more, **named):
        poisoned[:] = poisoned or [example.key]
        return 1 / 0 if example.key in poisoned else real(learner, example, label, *more, **named)

    real, poisoned = Ensemble.learn, []
    monkeypatch.setattr(Ensemble, "learn", learn)
    fill_folders(maildir, each=20)
    gnusmail.add(maildir).catch_up()
    maildir.deliver(raw := message_about("travel", 99))
    gnusmail.catch_up()
    gnusmail("accept", message_id(raw))
    assert maildir.where(raw) == ["Travel"]
    (failure,) = gnusmail.account()["failures"]
    assert f"message {failure['message']} in" in gnusmail("status")
    assert "could not learn" in failure["cause"]


@pytest.mark.parametrize("folder", ["INBOX", "Travel"])
def test_a_link_that_loops_is_named_and_stops_no_other_message(gnusmail, maildir, folder):
    fill_folders(maildir, each=3)
    raw = message_about("travel", 99)
    maildir.deliver(raw)
    directory = maildir.root if folder == "INBOX" else next(maildir.root.glob("*Travel"))
    (directory / "new/loop").symlink_to("loop")
    gnusmail.add(maildir).catch_up()
    assert (gnusmail.offers(raw)[0], gnusmail.learned()["Travel"]) == ("Travel", 3)
    assert [(each["folder"], each["key"]) for each in gnusmail.account()["failures"]] == [(folder, "loop")]
    assert len(gnusmail.json("search", "travel")) == 4
