"""Automatic filing for someone who relies on it: the real service, under a moved clock."""

import time
from random import Random

import pytest

from gnusmail.engine.model.learners import make_learner
from gnusmail.mail.archives import find_archives
from gnusmail.replay.run import ReplayPlan, replay_stream
from gnusmail.replay.simulation import HABITS
from gnusmail.replay.stream import load_stream
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import TOPICS, message_about
from tests.support.product import DAY, FOLDERS, Gnusmail, fill_folders, message_id
from tests.support.reliance import RelyingUser

EVERY_FOLDER = set(FOLDERS)


class Days(Gnusmail):
    """A mailbox with a history, and a clock that the test moves."""

    def __init__(self, root, maildir, monkeypatch):
        super().__init__(root)
        self.maildir, self.ahead, self.numbers = maildir, 0, iter(range(1000, 9000))
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + self.ahead)
        fill_folders(maildir, each=30)
        self.add(maildir)

    def arrive(self, topic, flags="S", days_ago=0, **details):
        moment = time.time() - days_ago * DAY
        raw = message_about(topic, next(self.numbers), date=moment, **details)
        return self.maildir.deliver(raw, flags=flags, received=moment)

    def sleep(self, days=1):
        self.ahead += days * DAY

    def next_day(self, days=1):
        self.sleep(days)
        self.catch_up()

    def turn_on(self, *flags):
        self.catch_up()
        self("auto", "on", *flags)
        self.sleep(0.01)

    def automatic(self):
        return {folder["name"] for folder in self.account()["folders"] if folder["automatic"]}

    def why(self, name):
        return next(folder["why"] for folder in self.account()["folders"] if folder["name"] == name)

    def moved(self, mail):
        inbox = {each.raw for each in self.maildir.messages()}
        return sum(raw not in inbox for raw in mail)


@pytest.fixture
def days(tmp_path, maildir, monkeypatch):
    return Days(tmp_path / "home", maildir, monkeypatch)


def test_it_goes_on_for_a_user_who_files_little_of_the_rest(days, maildir):
    days.turn_on("--when", "arrival")
    days("auto", "off", "--folder", "Bills")
    rng = Random(1)
    for _ in range(12):
        trips, bills = [days.arrive("travel")], [days.arrive("bills") for _ in range(3)]
        days.catch_up()
        days.sleep()
        assert days.moved(trips) == 1
        for raw in bills:
            if rng.random() < 0.3:
                maildir.move(raw, "INBOX", "Bills")
    days.turn_on("--when", "arrival", "--folder", "Bills")
    bill = days.arrive("bills")
    days.catch_up()
    assert maildir.where(bill) == ["Bills"]


@pytest.mark.parametrize("away", ["long weekend", "laptop shut", "pause"])
def test_time_away_costs_no_folder_its_right(days, maildir, away):
    days.turn_on()
    waiting = [days.arrive(topic, flags="" if away == "long weekend" else "S") for topic in FOLDERS.values()]
    waiting += [days.arrive("travel", flags="" if away == "long weekend" else "S") for _ in range(4)]
    days.catch_up()
    if away == "pause":
        days("pause")
    for _ in range(5):
        days.sleep() if away == "laptop shut" else days.next_day()
    days("resume")
    for raw in waiting:
        maildir.flag(raw, "INBOX", "S")
    by_hand = days.arrive("bills")
    maildir.move(by_hand, "INBOX", "Bills")
    days.catch_up()
    days.next_day(1.1)
    assert (days.moved(waiting), days.automatic()) == (len(waiting), EVERY_FOLDER)


def test_flagged_mail_does_not_count_against_its_folder(days, maildir):
    days.turn_on("--when", "arrival")
    flagged = [days.arrive("travel", flags="FS") for _ in range(3)]
    days("auto", "off", "--folder", "Bills")
    for _ in range(6):
        bills = [days.arrive("bills") for _ in range(3)]
        days.next_day()
        for raw in bills:
            maildir.move(raw, "INBOX", "Bills")
    trip = days.arrive("travel")
    days.catch_up()
    assert (days.moved(flagged), maildir.where(trip)) == (0, ["Travel"])


def test_a_backlog_spoils_neither_the_preview_nor_the_rights(days):
    for number in range(90):
        days.arrive(list(FOLDERS.values())[number % 3], days_ago=6.5 - number / 30)
    days.turn_on()
    preview = days.account()["preview"]
    assert (preview["precision"], days.automatic()) == (1, EVERY_FOLDER)
    assert preview["moves"] > 50
    days("accept", "--above", "0.9", "--yes")
    assert len(days.maildir.messages()) < 10


@pytest.mark.parametrize("by", ["accept", "hand"])
def test_a_bulk_change_leaves_the_record_of_a_fresh_start(days, maildir, tmp_path, by):
    days.turn_on()
    new = [days.arrive("garden", days_ago=-number / 24) for number in range(-30, 0)]
    days.catch_up()
    if by == "accept":
        days("accept", *map(message_id, new), "--folder", "Garden", "--create")
    else:
        maildir.create_folder("Garden")
        for raw in new:
            maildir.move(raw, "INBOX", "Garden")
        days.catch_up()
    fresh = Gnusmail(tmp_path / "fresh").add(maildir)
    fresh.catch_up()
    assert days.account()["preview"]["top1"] == pytest.approx(fresh.account()["preview"]["top1"], abs=0.01)
    assert "Garden" in days.automatic()


def test_no_lesson_releases_mail_that_was_already_waiting(days, maildir):
    maildir.create_folder("Garden")
    days.turn_on("--when", "arrival")
    waiting = [days.arrive("garden") for _ in range(18)]
    days.catch_up()
    for raw in waiting[:8]:
        maildir.move(raw, "INBOX", "Garden")
        days.catch_up()
        later = days.arrive("garden")
        days.catch_up()
        if maildir.where(later) == ["INBOX"]:
            maildir.move(later, "INBOX", "Garden")
    assert "Garden" in days.automatic()
    assert (maildir.where(later), days.moved(waiting[8:])) == (["Garden"], 0)


@pytest.mark.parametrize("new_habit", ["Bills", "INBOX"])
@pytest.mark.parametrize("flags", [(), ("--when", "arrival")])
def test_a_changed_habit_costs_four_wrong_moves_at_most(days, maildir, new_habit, flags):
    days.turn_on(*flags)
    wrong, mail = 0, []
    for _ in range(20):
        mail.append(days.arrive("travel"))
        days.catch_up()
        days.next_day(1.01)
        for raw in mail[-2:]:
            (folder,) = maildir.where(raw)
            wrong += folder == "Travel"
            if folder != new_habit:
                maildir.move(raw, folder, new_habit)
    assert 1 <= wrong <= 4


def test_with_nobody_looking_it_learns_nothing_from_itself_and_says_so(days, maildir):
    days.turn_on("--when", "arrival")
    learned, trips = days.learned(), []
    for _ in range(5):
        trips += [days.arrive("travel", flags="") for _ in range(5)]
        days.next_day(2)
    assert (days.moved(trips), days.learned()) == (25, learned)
    assert "more careful" in days("status")
    for raw in trips:  # "mark all as read" is no look at any of them
        maildir.flag(raw, "Travel", "S")
    days.catch_up()
    assert days.learned() == learned

    days.sleep(0.5)
    maildir.create_folder("Garden")
    maildir.move(days.arrive("garden"), "INBOX", "Garden")
    days.catch_up()
    assert (days.learned()["Travel"], days.account()["caution"]) == (learned["Travel"] + 25, None)


@pytest.mark.parametrize("by", ["hand", "accept"])
def test_a_kind_that_is_passed_over_while_other_mail_is_filed_comes_to_be_kept(days, maildir, by):
    days.catch_up()
    offer = {"sender": "offers@fares.example"}
    for _ in range(12):
        days.arrive("travel", **offer)
        filed = {folder: days.arrive(topic) for folder, topic in FOLDERS.items()}
        days.catch_up()
        days.sleep()
        if by == "accept":
            days("accept", *map(message_id, filed.values()))
        else:
            for folder, raw in filed.items():
                maildir.move(raw, "INBOX", folder)
    days.turn_on("--when", "arrival")
    another, trip = days.arrive("travel", **offer), days.arrive("travel")
    days.catch_up()
    assert (maildir.where(another), maildir.where(trip)) == (["INBOX"], ["Travel"])


def test_filing_some_mail_before_its_move_is_due_does_not_pass_over_the_rest(days, maildir):
    days.turn_on()
    days("auto", "off", "--folder", "Bills")
    rng = Random(3)
    for _ in range(10):
        mail = [(folder, days.arrive(FOLDERS[folder])) for folder in ["Travel"] * 6 + ["Bills"]]
        days.catch_up()
        for folder, raw in mail:
            if rng.random() < 0.3:
                maildir.move(raw, "INBOX", folder)
        days.sleep(1.02)
    days.turn_on("--when", "arrival", "--folder", "Bills")
    bill = days.arrive("bills")
    days.catch_up()
    assert maildir.where(bill) == ["Bills"]


def test_a_slip_on_a_phone_draws_nothing_after_it_when_the_laptop_wakes(days, maildir):
    days.turn_on("--when", "arrival", "--precision", "0.9")
    slipped, *others = (days.arrive("garden", sender="ivy@garden.example") for _ in range(11))
    maildir.move(slipped, "INBOX", "Bills")
    days.catch_up()
    assert days.suggestion(others[0])["folders"][0]["probability"] > 0.7
    assert days.moved(others) == 0


def test_a_habit_that_changes_on_a_phone_suspends_the_folder(days, maildir):
    days.turn_on("--when", "arrival")
    for _ in range(3):
        maildir.move(days.arrive("travel"), "INBOX", "Bills")
    days.catch_up()
    assert "suspended" in days.why("Travel")


def test_each_folder_that_is_not_automatic_says_why(days, maildir):
    maildir.create_folder("Garden")
    days.catch_up()
    assert "gnusmail auto on" in days.why("Travel")
    days.turn_on("--when", "arrival")
    assert (days.why("Travel"), "3 more messages" in days.why("Garden")) == (None, True)
    trips = [days.arrive("travel") for _ in range(2)]
    days.catch_up()
    for raw in trips:
        maildir.move(raw, "Travel", "INBOX")
    days.catch_up()
    assert "suspended" in days.why("Travel")
    days.next_day(15)
    assert days.why("Travel") is None


@pytest.mark.parametrize("habit", ["diligent", "relaxed", "hands-off", "absent"])
def test_replay_and_the_service_make_the_same_moves(tmp_path, habit):
    rng, archive = Random(2), MaildirProgram(tmp_path / "archive")
    for number in range(200):
        topic = rng.choices(TOPICS, (6, 5, 4, 3, 2))[0]
        folder = rng.choice(TOPICS) if rng.random() < 0.06 else topic
        date = 1_700_000_000 + number // 10 * DAY + number % 10 * 60
        raw = message_about(topic, number, date=date, headers={"Message-ID": f"<{number}@example.org>"})
        archive.deliver(raw, folder.title(), "S")
    stream = load_stream(*find_archives([archive.root])).keeping_one_folder()
    plan = ReplayPlan(delay="day", precision=0.9, habit=habit, keeps_one_folder=True)
    replayed = [move for _, move in replay_stream(stream, make_learner(), plan)]
    served = RelyingUser(stream, tmp_path, HABITS[habit]).live(
        100, 200, "--when", "arrival", "--precision", "0.9"
    )
    assert 20 < sum(move is not None for move in served) < 95
    assert served == replayed
