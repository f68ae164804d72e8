import pytest

from gnusmail.engine.model import model
from gnusmail.storage.state import State
from tests.support.messages import message_about
from tests.support.product import arrive, message_id, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=20)


@pytest.fixture
def opinion(gnusmail, tmp_path):
    (tmp_path / "probe.eml").write_bytes(message_about("travel", 77, sender="news@bills.example"))
    return lambda: gnusmail.json("classify", tmp_path / "probe.eml")["folders"]


def logged(gnusmail):
    with State.read(gnusmail.home, "test") as state:
        return state.lessons.log_length()


def test_a_lesson_is_logged_and_counts_after_a_restart(gnusmail, maildir, opinion):
    before = opinion()
    gnusmail(
        "accept", message_id(arrive(maildir, "travel", 77, sender="news@bills.example")), "--folder", "Bills"
    )
    assert logged(gnusmail) == 1
    assert opinion() != before


def test_a_checkpoint_holds_what_the_log_did(gnusmail, maildir, opinion, monkeypatch):
    gnusmail("accept", message_id(arrive(maildir, "travel")))
    from_log = opinion()
    monkeypatch.setattr(model, "CHECKPOINT_EVERY", 1)
    opinion()
    assert logged(gnusmail) == 0
    assert opinion() == from_log


def test_a_model_of_another_format_is_learned_again_from_the_stored_features(gnusmail, opinion, monkeypatch):
    before = opinion()
    monkeypatch.setattr(model, "SKETCH_FORMAT", "newer")
    assert opinion() == before
    with State.read(gnusmail.home, "test") as state:
        assert state.lessons.log_length() or state.metadata.get("checkpoint")["version"] == "newer"


def test_a_damaged_checkpoint_is_learned_again(gnusmail, opinion):
    before = opinion()
    with State.own(gnusmail.home, "test") as state, state.db:
        assert state.db.execute("UPDATE checkpoint SET bytes = randomblob(length(bytes))").rowcount
    assert opinion() == before


def test_keywords_are_ready_to_read(gnusmail):
    terms = {keyword["term"] for keyword in gnusmail.json("keywords", "Travel")["Travel"]}
    assert {"flight", "hotel", "luggage"} <= terms


def test_mail_that_an_earlier_run_read_gives_keywords_once_filed(gnusmail, maildir):
    maildir.create_folder("Islands")
    raw = arrive(maildir, "travel", subject="Zanzibar")
    gnusmail.catch_up()
    gnusmail("accept", message_id(raw), "--folder", "Islands")
    assert "zanzibar" in [keyword["term"] for keyword in gnusmail.json("keywords")["Islands"]]


def test_recent_lessons_are_forgotten_exactly_by_the_running_service(gnusmail, maildir, opinion):
    wrong = [message_id(arrive(maildir, "travel", number)) for number in range(100, 105)]
    with gnusmail.running():
        before = opinion()
        for name in wrong:
            gnusmail("accept", name, "--folder", "Bills")
        assert opinion() != before
        for name in wrong:
            gnusmail("undo", name)
        assert opinion() == before
