import time
from unittest import mock

import pytest

from gnusmail.mail.imap.mailbox import ImapMailbox
from tests.support.messages import make_message
from tests.support.product import DAY, Gnusmail, arrive, eventually, fill_folders, message_id, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=40)


def days_later(days):
    now = time.time
    return mock.patch("time.time", side_effect=lambda: now() + days * DAY)


def automatic(gnusmail):
    return {folder["name"] for folder in gnusmail.account()["folders"] if folder["automatic"]}


def test_past_mail_earns_the_right_at_once_and_only_new_mail_moves(gnusmail, maildir):
    earlier = arrive(maildir, "travel", 1001)
    assert "one machine only" in gnusmail("auto", "on", "--when", "arrival")
    assert automatic(gnusmail) == {"Travel", "Bills", "Projects/Alpha"}
    later, flagged = arrive(maildir, "travel", 1002), arrive(maildir, "travel", 1003, flags="F")
    maildir.deliver(
        stranger := make_message("Lunch on Friday?", sender="zed@elsewhere.example", body="Fancy it?")
    )
    gnusmail.catch_up()
    assert maildir.where(later) == ["Travel"]
    assert [maildir.where(raw) for raw in (earlier, flagged, stranger)] == [["INBOX"]] * 3
    assert [move["automatic"] for move in gnusmail.json("history")] == [True]


@pytest.mark.parametrize("flags", [(), ("--folder", "Travel")])
def test_it_can_be_turned_on_before_the_first_run(maildir, tmp_path, flags):
    fill_folders(maildir, each=40)
    gnusmail, earlier = Gnusmail(tmp_path / "home").add(maildir), arrive(maildir, "travel", 1001)
    assert "gnusmail run" in gnusmail("auto", "on", "--when", "arrival", *flags)
    later = arrive(maildir, "travel", 1002)
    gnusmail.catch_up()
    assert (maildir.where(earlier), maildir.where(later)) == (["INBOX"], ["Travel"])


def test_past_mail_that_is_downloaded_after_the_first_run_earns_the_right_too(maildir, tmp_path):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    fill_folders(maildir, each=40)
    gnusmail.catch_up()
    assert "99.5% precision" in gnusmail("auto", "on", "--precision", "0.995")
    gnusmail("auto", "on")
    assert automatic(gnusmail) == {"Travel", "Bills", "Projects/Alpha"}


def test_by_default_mail_moves_after_it_has_stayed_read_for_a_day(gnusmail, maildir):
    gnusmail("auto", "on")
    read, unread, reopened = (
        arrive(maildir, "bills", n, flags) for n, flags in enumerate(("S", "", "S"), 1000)
    )
    gnusmail.catch_up()
    for days, flags in ((0.5, ""), (0.6, "S")):
        maildir.flag(reopened, "INBOX", flags)
        with days_later(days):
            gnusmail.catch_up()
    assert maildir.where(read) == ["INBOX"]
    with days_later(1.1):
        gnusmail.catch_up()
    assert [maildir.where(raw) for raw in (read, unread, reopened)] == [["Bills"], ["INBOX"], ["INBOX"]]


def test_nothing_moves_while_paused_and_the_service_goes_on_when_resumed(gnusmail, maildir):
    gnusmail("auto", "on", "--when", "arrival")
    gnusmail("pause")
    raw = arrive(maildir, "travel")
    with gnusmail.running():
        assert maildir.where(raw) == ["INBOX"]
        assert gnusmail.json("status")["paused"]
        gnusmail("resume")
        eventually(lambda: gnusmail.json("history"))
    assert maildir.where(raw) == ["Travel"]


def test_a_folder_can_be_switched_alone(gnusmail, maildir):
    gnusmail("auto", "on", "--when", "arrival", "--folder", "Bills")
    bill, trip = arrive(maildir, "bills"), arrive(maildir, "travel")
    gnusmail.catch_up()
    assert (maildir.where(bill), maildir.where(trip)) == (["Bills"], ["INBOX"])
    gnusmail("auto", "on")
    gnusmail("auto", "off", "--folder", "Travel")
    assert automatic(gnusmail) == {"Bills", "Projects/Alpha"}
    gnusmail("auto", "off")
    assert automatic(gnusmail) == set()


def test_corrections_cost_a_folder_its_right(gnusmail, maildir):
    gnusmail("auto", "on", "--when", "arrival")
    moved = [arrive(maildir, "travel", number) for number in range(1000, 1006)]
    gnusmail.catch_up()
    for raw in moved:
        maildir.move(raw, "Travel", "Bills")
    gnusmail.catch_up()
    assert "Travel" not in automatic(gnusmail)
    following = arrive(maildir, "travel", 2000)
    gnusmail.catch_up()
    assert maildir.where(following) == ["INBOX"]


def test_accepting_an_automatic_move_confirms_it(gnusmail, maildir):
    gnusmail("auto", "on", "--when", "arrival")
    raw = arrive(maildir, "travel")
    gnusmail.catch_up()
    assert gnusmail.learned()["Travel"] == 40
    gnusmail("accept", message_id(raw))
    assert gnusmail.learned()["Travel"] == 41
    assert maildir.where(raw) == ["Travel"]


def test_mail_of_a_kind_that_the_user_leaves_stays(maildir, tmp_path):
    fill_folders(maildir, each=40)
    offer = {"sender": "offers@fares.example"}
    for number in range(30):
        arrive(maildir, "travel", 500 + number, "S", date=time.time() - (40 - number) * DAY, **offer)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival")
    another, bill = arrive(maildir, "travel", **offer), arrive(maildir, "bills")
    gnusmail.catch_up()
    assert (maildir.where(another), maildir.where(bill)) == (["INBOX"], ["Bills"])


def test_the_newest_few_of_a_download_do_not_count_as_left(maildir, tmp_path):
    fill_folders(maildir, each=40)
    earlier = [arrive(maildir, "travel", n, "S", date=time.time() - 5 * DAY) for n in range(500, 505)]
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival")
    later = arrive(maildir, "travel", sender="desk@travel.example")
    gnusmail.catch_up()
    assert [maildir.where(raw) for raw in (later, *earlier)] == [["Travel"]] + [["INBOX"]] * 5


def test_rules_win_but_move_mail_only_while_automatic_filing_is_on(gnusmail, maildir):
    gnusmail.configure(
        '[[rules]]\nsubject = "urgent"\nnever_move = true\n'
        '[[rules]]\ndomain = "Travel.example"\nfolder = "Bills"\n'
        '[[rules]]\nlist = "alpha.lists.example"\nfolder = "Nowhere"\n'
    )
    before = arrive(maildir, "travel", 1001)
    gnusmail.catch_up()
    assert gnusmail.suggestion(before)["folders"] == [{"name": "Bills", "probability": 1.0}]
    assert "your rule" in gnusmail("explain", message_id(before))
    gnusmail("auto", "on", "--when", "arrival")
    from_user_rule, urgent = (
        arrive(maildir, "travel", 1002),
        arrive(maildir, "bills", subject="URGENT invoice"),
    )
    lost = arrive(maildir, "alpha", headers={"List-Id": "Alpha <alpha.lists.example>"})
    gnusmail.catch_up()
    assert maildir.where(from_user_rule) == ["Bills"]
    assert [maildir.where(raw) for raw in (before, urgent, lost)] == [["INBOX"]] * 3
    assert '"Nowhere"' in gnusmail("status")


@pytest.mark.parametrize("flags", [("--precision", "95"), ("--after", "soon"), ("--when", "never")])
def test_wrong_flags_are_usage_errors(tmp_path, flags):
    ran = Gnusmail(tmp_path).attempt("auto", "on", *flags)
    assert ran.status == 2
    assert flags[0] in ran.err


def test_a_move_that_is_put_back_before_it_was_seen_to_arrive_is_in_the_history(tmp_path, imap):
    gnusmail = with_filed_mail(tmp_path, imap, each=40)
    gnusmail("auto", "on", "--when", "arrival")
    trip, move = arrive(imap, "travel", 1001), ImapMailbox.move

    def move_and_put_back(*arguments):
        move(*arguments)
        imap.move(trip, "Travel", "INBOX")

    with mock.patch.object(ImapMailbox, "move", move_and_put_back):
        gnusmail.catch_up()
    gnusmail.catch_up()
    assert imap.where(trip) == ["INBOX"]
    assert [move["automatic"] for move in gnusmail.json("history")] == [True]
    assert gnusmail.json("suggestions") == []
