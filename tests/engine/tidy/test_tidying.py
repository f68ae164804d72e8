import re
import time
from email.utils import formatdate

import pytest

from tests.support.bulk_mail import letter, newsletter, notification, post
from tests.support.messages import message_about
from tests.support.product import DAY, Gnusmail, arrive, fill_folders, message_id


class Tidier(Gnusmail):
    def piles(self):
        return {pile["folder"]: pile for pile in self.json("tidy")}

    def accept(self, folder, *options):
        return self.json("tidy", "accept", self.piles()[folder]["id"], *options)

    def after_arrival(self, program, *mail):
        """Where each lies once it has arrived."""
        for raw in mail:
            program.deliver(raw)
        self.catch_up()
        return [program.where(raw)[0] for raw in mail]


def cluttered(program, home):
    mail = {
        "Lists/Growers": [post("Growers", number) for number in range(6)],
        "Lists/bees": [post("bees", number) for number in range(5)],
        "Newsletters": [newsletter(name, number) for name in ("times", "post") for number in range(2)],
        "Notifications": [notification(name, number) for name in ("bank", "shop") for number in range(3)],
        None: [letter(number) for number in range(4)],
    }
    for raw in (raw for group in mail.values() for raw in group):
        program.deliver(raw, received=time.time() - 3 * DAY)
    return Tidier(home).add(program), mail


@pytest.fixture
def inbox(maildir, tmp_path):
    return cluttered(maildir, tmp_path / "home")


def test_piles_are_filed_as_listed_and_undone_as_one(program, tmp_path):
    gnusmail, mail = cluttered(program, tmp_path / "home")
    before, piles = program.snapshot(), gnusmail.piles()
    assert {folder: set(pile["message_ids"]) for folder, pile in piles.items()} == {
        folder: set(map(message_id, group)) for folder, group in mail.items()
    }
    assert gnusmail.piles() == piles
    assert program.snapshot() == before
    result = gnusmail.json("tidy", "accept", *(pile["id"] for pile in piles.values() if pile["folder"]))
    for folder, group in mail.items():
        assert {kept.raw for kept in program.messages(folder or "INBOX")} == set(group)
    gnusmail("undo", "--batch", result["batch"])
    assert program.snapshot() == before


def test_what_came_or_was_flagged_since_the_listing_stays(inbox, maildir):
    gnusmail, mail = inbox
    pile = gnusmail.piles()["Lists/bees"]
    maildir.flag(flagged := mail["Lists/bees"][0], "INBOX", "F")
    maildir.deliver(late := post("bees", 99))
    assert message_id(flagged) not in gnusmail.piles()["Lists/bees"]["message_ids"]
    assert "flagged" in gnusmail.attempt("tidy", "accept", pile["id"]).err
    assert maildir.where(flagged) == maildir.where(late) == ["INBOX"]
    assert len(maildir.messages("Lists/bees")) == 4


def test_later_bulk_mail_follows_and_letters_and_forgeries_do_not(inbox, maildir):
    gnusmail, _ = inbox
    gnusmail("tidy", "accept", *(pile["id"] for pile in gnusmail.json("tidy") if pile["folder"]))
    gnusmail("auto", "on", "--when", "arrival")
    forged = newsletter("times", 8).replace(b"hello@times.example", b"hello@tirnes.example")
    later = (
        post("bees", 9),
        newsletter("herald", 1),
        notification("gas", 1),
        letter(9),
        post("ants", 1),
        forged,
    )
    assert gnusmail.after_arrival(maildir, *later) == [
        "Lists/bees",
        "Newsletters",
        "Notifications",
        *["INBOX"] * 3,
    ]
    assert all(folder["automatic"] for folder in gnusmail.account()["folders"])
    assert message_id(later[3]) in gnusmail.piles()[None]["message_ids"]
    assert not (gnusmail.suggestion(later[3]) or {}).get("folders")


def test_mail_that_was_waiting_is_not_drawn_after_a_pile(inbox, maildir):
    gnusmail, _ = inbox
    gnusmail.catch_up()
    gnusmail("auto", "on", "--when", "arrival")
    pile = gnusmail.piles()["Newsletters"]
    assert gnusmail.after_arrival(maildir, waiting := newsletter("times", 7)) == ["INBOX"]
    gnusmail("tidy", "accept", pile["id"], "--auto")
    assert gnusmail.after_arrival(maildir, newsletter("times", 8)) == ["Newsletters"]
    assert maildir.where(waiting) == ["INBOX"]


def test_a_sender_can_be_sent_elsewhere_or_left_out(inbox, maildir):
    gnusmail, _ = inbox
    gnusmail.accept("Notifications", "--except", "No-Reply@bank.example", "--auto")
    assert gnusmail.after_arrival(maildir, notification("bank", 8)) == ["INBOX"]
    gnusmail.accept("Notifications", "--folder", "Bank", "--auto")
    later = notification("bank", 9), notification("gas", 1)
    assert gnusmail.after_arrival(maildir, *later) == ["Bank", "Notifications"]


def test_a_correction_wins(inbox, maildir):
    gnusmail, _ = inbox
    gnusmail.accept("Newsletters", "--auto")
    gnusmail.after_arrival(maildir, first := newsletter("times", 7))
    maildir.move(first, "Newsletters", "INBOX")
    gnusmail.catch_up()
    later = newsletter("times", 8), newsletter("post", 8)
    assert gnusmail.after_arrival(maildir, *later) == ["INBOX", "Newsletters"]


@pytest.mark.parametrize(
    ("corrections", "is_routed"),
    [(["Hives", "Hives"], True), (["Hives", "Honey", "INBOX"], True), (["Hives"] * 3, False)],
)
def test_a_list_leaves_its_route_once_three_members_mail_is_moved_alike(
    inbox, maildir, corrections, is_routed
):
    gnusmail, _ = inbox
    gnusmail.accept("Lists/bees", "--auto")
    for number, folder in enumerate(corrections, 7):
        gnusmail.after_arrival(maildir, raw := post("bees", number))
        maildir.create_folder(folder)
        maildir.move(raw, "Lists/bees", folder)
        gnusmail.catch_up()
    from_a_fourth = post("bees", 12)
    assert (gnusmail.after_arrival(maildir, from_a_fourth) == ["Lists/bees"]) == is_routed


def test_undo_takes_back_what_the_batch_switched_on(inbox, maildir):
    gnusmail, _ = inbox
    maildir.create_folder("Newsletters")
    gnusmail("undo", "--batch", gnusmail.accept("Newsletters", "--auto")["batch"])
    assert not any(folder["switched_on"] for folder in gnusmail.account()["folders"])
    gnusmail("auto", "on", "--when", "arrival")
    assert gnusmail.after_arrival(maildir, newsletter("times", 8)) == ["INBOX"]


def test_a_kind_that_is_left_stays_until_that_is_reset(inbox, maildir):
    gnusmail, _ = inbox
    piles = gnusmail.piles()
    gnusmail("tidy", "leave", *(piles[folder]["id"] for folder in ("Newsletters", "Lists/bees", None)))
    gnusmail.after_arrival(maildir, newsletter("herald", 1), post("bees", 9), letter(9))
    assert set(gnusmail.piles()) == {"Lists/Growers", "Notifications"}
    gnusmail("tidy", "reset")
    assert len(gnusmail.piles()) == 5


def test_existing_folders_win(maildir, tmp_path):
    fill_folders(maildir, 12)
    for number in range(4):
        for folder, raw in (("Hobby", post("bees", number)), ("Money", notification("bank", number))):
            maildir.deliver(raw, folder, "S", time.time() - 9 * DAY)
    for raw in (post("bees", 8), notification("bank", 8)):
        maildir.deliver(raw)
    arrive(maildir, "travel")
    piles = Tidier(tmp_path / "home").add(maildir).piles()
    assert {folder: (pile["kind"], pile["is_new"]) for folder, pile in piles.items()} == {
        "Hobby": ("list", False),
        "Money": ("folder", False),
        "Travel": ("folder", False),
    }


def test_lists_of_one_name_are_not_mixed(maildir, tmp_path):
    gnusmail = Tidier(tmp_path / "home").add(maildir)
    maildir.deliver(post("dev", 1, "one.example"))
    gnusmail.accept("Lists/dev")
    maildir.deliver(post("dev", 2, "two.example"))
    assert list(gnusmail.piles()) == ["Lists/dev two example"]


def test_old_read_mail_is_archived_and_teaches_nothing(maildir, tmp_path):
    old = time.time() - 60 * DAY
    mail = [
        maildir.deliver(letter(n), "INBOX", *each) for n, each in enumerate([("S", old), ("", old), ("S",)])
    ]
    gnusmail = Tidier(tmp_path / "home").add(maildir)
    assert "--archive" in gnusmail.attempt("tidy", "accept", gnusmail.piles()[None]["id"]).err
    gnusmail.accept(None, "--archive")
    assert [maildir.where(raw)[0] for raw in mail] == ["Archive/Old mail", "INBOX", "INBOX"]
    assert not any(gnusmail.learned().values())


@pytest.mark.parametrize("more", [("pnone",), ("--except", "no-reply@bnak.example"), ("--folder", "Trash")])
def test_a_slip_moves_nothing(inbox, maildir, more):
    gnusmail, _ = inbox
    before = maildir.snapshot()
    assert gnusmail.attempt("tidy", "accept", gnusmail.piles()["Notifications"]["id"], *more).status == 1
    assert maildir.snapshot() == before


def test_a_list_that_breaks_signatures_is_not_split_and_a_forgery_is_in_no_pile(maildir, tmp_path):
    failed = b"Authentication-Results: mx.example; dmarc=fail\r\n"
    for number in range(7):
        maildir.deliver(failed * (number < 3) + post("bees", number))
        maildir.deliver(failed * (number < 1) + post("ants", number).replace(b"@home", b"@nest"))
    maildir.deliver(failed + notification("bank", 1))
    gnusmail = Tidier(tmp_path / "home").add(maildir)
    piles = gnusmail.piles()
    assert {folder: len(pile["ids"]) for folder, pile in piles.items()} == {"Lists/bees": 7, "Lists/ants": 6}
    gnusmail("tidy", "accept", piles["Lists/ants"]["id"], piles["Lists/bees"]["id"])
    assert len(maildir.messages()) == 2


def test_a_topic_gets_a_folder_that_draws_no_letters_after_it(maildir, tmp_path):
    for number in range(60):
        maildir.deliver(letter(number))
        arrive(maildir, ("garden", "choir")[number % 2], number)
    gnusmail = Tidier(tmp_path / "home").add(maildir)
    topics = [pile for pile in gnusmail.json("tidy") if pile["kind"] == "topic"]
    assert [len(pile["ids"]) for pile in topics] == [30, 30]
    gnusmail("tidy", "accept", topics[0]["id"])
    gnusmail("auto", "on", "--when", "arrival")
    assert gnusmail.after_arrival(maildir, letter(99)) == ["INBOX"]


def test_undoing_a_leave_brings_the_pile_back(inbox, maildir):
    gnusmail, _ = inbox
    piles = gnusmail.piles()
    gnusmail("tidy", "leave", piles["Newsletters"]["id"])
    gnusmail("undo")
    assert gnusmail.piles() == piles


def test_later_mail_like_a_folders_or_a_topics_left_pile_is_not_piled(maildir, tmp_path):
    fill_folders(maildir, 12)
    gnusmail = Tidier(tmp_path / "home").add(maildir)

    def piled_after_arrivals(first):
        for number in range(first, first + 8):
            arrive(maildir, "travel", number, sender="desk@travel.example")
            arrive(maildir, "garden", number)
        return gnusmail.json("tidy")

    gnusmail("tidy", "leave", *(pile["id"] for pile in piled_after_arrivals(100) if pile["folder"]))
    assert [pile["kind"] for pile in piled_after_arrivals(200)] == ["people"]


def test_a_sender_taken_out_is_not_offered_for_the_folder_that_the_rest_went_to(inbox):
    gnusmail, _ = inbox
    gnusmail.accept("Notifications", "--folder", "Receipts", "--except", "no-reply@bank.example")
    piles = gnusmail.piles()
    assert "Receipts" not in piles
    assert [each["address"] for each in piles["Notifications"]["senders"]] == ["no-reply@bank.example"]


def test_leaving_is_a_batch_that_can_be_undone(inbox):
    gnusmail, _ = inbox
    before = gnusmail.piles()
    left = gnusmail.json("tidy", "leave", before["Newsletters"]["id"])
    assert "Newsletters" not in gnusmail.piles()
    gnusmail("undo", "--batch", left["batch"])
    assert gnusmail.piles() == before


def test_a_backlog_is_no_less_likely_for_having_come_long_after_the_filed_mail(maildir, tmp_path):
    start, later = time.time() - 400 * DAY, []
    for folder in ("Bills", "Travel"):
        maildir.create_folder(folder)
        for number in range(8):
            date = start - number * DAY
            maildir.deliver(message_about(folder.lower(), number, date=date), folder, "S", date)
    for days in (2, 390):
        later.append(raw := message_about("bills", 99, date=start + days * DAY, body="The flight invoice."))
        maildir.deliver(raw, flags="S", received=start + days * DAY)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    soon, late = (gnusmail.suggestion(raw)["folders"][0]["probability"] for raw in later)
    assert late == pytest.approx(soon, abs=0.002)


@pytest.mark.parametrize("make", [notification, post])
def test_mail_that_the_user_now_files_elsewhere_is_piled_for_its_new_folder(maildir, tmp_path, make):
    for number in range(50):
        folder, received = "Old" if number < 42 else "New", time.time() - (51 - number) * DAY
        raw = re.sub(rb"Date: [^\r]*", f"Date: {formatdate(received)}".encode(), make("volt", number))
        maildir.deliver(raw, folder, "S", received)
    for number in range(50, 54):
        maildir.deliver(make("volt", number))
    gnusmail = Tidier(tmp_path / "home").add(maildir)
    piles = gnusmail.piles()
    assert {each["folders"][0]["name"] for each in gnusmail.json("suggestions")} == {"New"}
    assert {folder: len(pile["ids"]) for folder, pile in piles.items()} == {"New": 4}
