from collections import Counter

import pytest

from gnusmail.core.errors import UnreachableError
from gnusmail.engine.sync import fetching, first_sync, old_mail, recording, scanning
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.maildir.mailbox import MaildirMailbox
from tests.support.messages import make_message, message_about
from tests.support.product import DAY, FOLDERS, Gnusmail, arrive, fill_folders, message_id

EACH = 12


@pytest.fixture
def gnusmail(maildir, tmp_path, monkeypatch):
    """A scale model of years of mail."""
    monkeypatch.setattr(scanning, "_FOLDER_SAMPLE", 2)
    monkeypatch.setattr(fetching, "_FETCHED_AT_ONCE", 4)
    fill_folders(maildir, EACH)
    return Gnusmail(tmp_path / "home").add(maildir)


@pytest.fixture
def before_each_fetch(monkeypatch):
    """Takes a function, which is given how often each message has been fetched so far."""
    fetched, real_fetch = Counter(), MaildirMailbox.fetch

    def watch(act):
        def fetch(mailbox, folder, keys, **options):
            act(fetched)
            fetched.update(keys)
            return real_fetch(mailbox, folder, keys, **options)

        monkeypatch.setattr(MaildirMailbox, "fetch", fetch)
        return fetched

    return watch


@pytest.mark.parametrize("after", [2, 14])
def test_an_interrupted_first_sync_resumes_without_fetching_again(gnusmail, before_each_fetch, after):
    def interrupt(fetched):
        if fetched.total() >= after:
            raise UnreachableError("The disk went away.", "Plug it in.")

    before_each_fetch(interrupt)
    assert gnusmail.attempt("run", "--once").status == 1
    assert not gnusmail.account()["synced"]
    fetched = before_each_fetch(lambda _: None)
    gnusmail.catch_up()
    assert list(fetched.values()) == [1] * 3 * EACH
    assert gnusmail.learned() == dict.fromkeys(FOLDERS, EACH)


def test_mail_gets_a_suggestion_before_the_backfill(gnusmail, maildir, before_each_fetch):
    def note(fetched):
        suggested[fetched.total()] = [bool(gnusmail.suggestion(raw)) for raw in news]
        if fetched.total() >= 15 and len(news) == 1:
            news.append(arrive(maildir, "bills"))
            gnusmail.client.wake()  # as the doorbell would

    news, suggested = [arrive(maildir, "travel")], {}
    before_each_fetch(note)
    gnusmail.catch_up()
    assert suggested[3 * 2 + 1] == [True]
    assert min(fetched for fetched, each in suggested.items() if each == [True, True]) <= 20


def test_old_mail_of_a_large_mailbox_is_learned_but_gives_no_keywords(gnusmail, maildir, monkeypatch):
    monkeypatch.setattr(scanning, "_RECENT", 3)
    monkeypatch.setattr(fetching, "HORIZON", 10)
    for number, year in enumerate((1990, 1991, 1992)):
        then = (year - 1970) * 365 * DAY
        maildir.deliver(
            message_about("travel", number, subject="Zeppelin", date=then), "Travel", received=then
        )
    gnusmail.catch_up()
    terms = [keyword["term"] for keyword in gnusmail.json("keywords")["Travel"]]
    assert (gnusmail.learned()["Travel"], bool(terms), "zeppelin" in terms) == (EACH + 3, True, False)


@pytest.fixture
def with_old_mail(maildir, monkeypatch):
    """Each folder also has 20 messages from long ago, and among them lies one of today."""
    monkeypatch.setattr(scanning, "_RECENT", 3)
    monkeypatch.setattr(old_mail, "RECENT_MESSAGES", 30)
    monkeypatch.setattr(old_mail, "_OLD_IN_A_ROW", 2)
    for folder, topic in FOLDERS.items():
        for number in range(20):
            then = (30 * 365 + number) * DAY
            maildir.deliver(message_about(topic, 100 + number, date=then), folder, "S", received=then)
    maildir.deliver(message_about("bills", 200, subject="Misplaced"), "Bills", "S", received=29 * 365 * DAY)


@pytest.mark.usefixtures("with_old_mail")
def test_the_oldest_mail_is_read_last_and_learned_by_its_headers(gnusmail, monkeypatch):
    def parse(raw, size, *, headers_only):
        parsed = real_parse(raw, size, headers_only=headers_only)
        has_body[parsed.message.date.year > 2000].append(bool(parsed.message.body))
        return parsed

    has_body, real_parse = {True: [], False: []}, recording.parse_unguarded
    monkeypatch.setattr(recording, "parse_unguarded", parse)
    gnusmail.catch_up()
    assert gnusmail.learned() == dict.fromkeys(FOLDERS, EACH + 20) | {"Bills": EACH + 21}
    assert has_body[True] == [True] * (3 * EACH + 1)
    assert (has_body[False][0], has_body[False][-20:]) == (True, [False] * 20)


def old_notice(number, sender):
    return make_message(f"Notice {number}", sender=sender, date=(20 * 365 + number) * DAY)


def deliver_old(maildir, raws, folder):
    for number, raw in enumerate(raws):
        maildir.deliver(raw, folder, "S", received=(20 * 365 + number) * DAY)


@pytest.mark.usefixtures("with_old_mail")
def test_a_sender_known_only_from_old_mail_is_learned_from_its_newest_few(gnusmail, maildir, monkeypatch):
    learned, real_learn = set(), Ensemble.learn
    monkeypatch.setattr(
        Ensemble, "learn", lambda *lesson: (learned.add(lesson[1].time // DAY), real_learn(*lesson))
    )
    deliver_old(maildir, [old_notice(number, "ferry@harbour.example") for number in range(10)], "Travel")
    gnusmail.catch_up()
    assert sorted(day - 20 * 365 for day in learned if day < 21 * 365) == [7, 8, 9]
    assert gnusmail.learned()["Travel"] == EACH + 30
    maildir.deliver(raw := make_message("Hello again", sender="ferry@harbour.example"))
    gnusmail.catch_up()
    assert gnusmail.suggestion(raw)["folders"][0]["name"] == "Travel"


@pytest.mark.usefixtures("with_old_mail")
def test_old_mail_that_was_not_learned_is_read_when_it_is_moved_or_explained(gnusmail, maildir):
    notices = [
        make_message(f"Kayak tour {number}", body="Paddle, kayak and rapids.", date=(20 * 365 + number) * DAY)
        for number in range(16)
    ]
    deliver_old(maildir, notices, "Bills")
    gnusmail.catch_up()
    assert "kayak" in gnusmail.json("explain", message_id(notices[0]))["keywords"]
    maildir.create_folder("Boats")
    for raw in notices[1:9]:
        maildir.move(raw, "Bills", "Boats")
    maildir.deliver(raw := make_message("Kayak tour", body="Paddle, kayak and rapids."))
    gnusmail.catch_up()
    assert gnusmail.learned()["Boats"] == 8
    assert gnusmail.suggestion(raw)["folders"][0]["name"] == "Boats"


@pytest.mark.usefixtures("with_old_mail")
def test_the_preview_comes_before_the_oldest_mail_is_read(gnusmail, before_each_fetch, monkeypatch):
    def interrupt(fetched):
        if gnusmail.account()["preview"]:
            raise UnreachableError("The disk went away.", "Plug it in.")

    monkeypatch.setattr(first_sync, "_LONG_READ", 20)
    gnusmail("auto", "on")
    before_each_fetch(interrupt)
    assert "the first suggestion would have been right" in gnusmail.attempt("run", "--once").out
    early = gnusmail.account()
    assert (early["synced"], early["preview_pending"]) == (False, True)
    assert not any(folder["automatic"] for folder in early["folders"])
    assert "oldest mail is still being read" in gnusmail("status")
    before_each_fetch(lambda _: None)
    gnusmail.catch_up()
    assert (gnusmail.account()["synced"], gnusmail.account()["preview_pending"]) == (True, False)
    assert sum(gnusmail.learned().values()) == 3 * (EACH + 20) + 1
