import shutil
import time
import uuid

import pytest

from tests.support.messages import message_about
from tests.support.product import DAY, arrive, eventually, fill_folders, message_id

HISTORY = {"Travel": 3, "Bills": 3, "Projects/Alpha": 3}


def records(gnusmail):
    return {each.pop("name"): each for each in gnusmail.account()["folders"]}


def announced(events):
    return [each for event in events if event["event"] == "arrived" for each in event["ids"]]


@pytest.mark.parametrize("looks_between", [True, False])
def test_08_moving_to_and_fro_counts_once(gnusmail, start, program, looks_between):
    start(program)
    raw = arrive(program, "travel")
    for route in (("INBOX", "Travel"), ("Travel", "Bills"), ("Bills", "Travel"), ("Travel", "Bills")):
        if looks_between:
            gnusmail.catch_up()
        program.move(raw, *route)
    gnusmail.catch_up()
    assert gnusmail.learned() == HISTORY | {"Bills": 4}
    assert not gnusmail.suggestion(raw)


def test_08_a_move_made_while_the_service_runs_is_a_lesson(gnusmail, start, program):
    start(program)
    with gnusmail.serving():
        raw = arrive(program, "travel")
        eventually(lambda: gnusmail.suggestion(raw))
        program.move(raw, "INBOX", "Bills")
        eventually(lambda: gnusmail.learned() == HISTORY | {"Bills": 4})


def test_08_a_copy_flagged_as_deleted_counts_as_gone(gnusmail, start, program):
    raw = start(program)["Travel"][0]
    program.copy(raw, "Travel", "Bills")
    program.flag(raw, "Travel", "ST")
    gnusmail.catch_up()
    assert gnusmail.learned() == HISTORY | {"Travel": 2, "Bills": 4}


@pytest.mark.parametrize("headers", [{}, {"Message-ID": None}], ids=["usual", "no Message-ID"])
def test_09_mail_moved_back_stays_for_good(gnusmail, start, program, headers):
    start(program)
    gnusmail.file_travel_automatically()
    raw = arrive(program, "travel", headers=headers)
    gnusmail.catch_up()
    program.move(raw, "Travel", "INBOX")
    for flags in ("", "S", "RS"):
        program.flag(raw, "INBOX", flags)
        gnusmail.catch_up()
    gnusmail("accept", "--above", "0.01", "--yes")
    assert program.where(raw) == ["INBOX"]
    assert (gnusmail.json("suggestions"), gnusmail.learned()) == ([], HISTORY)


@pytest.mark.parametrize("elsewhere", ["Trash", "Bills"])
def test_09_only_inbox_mail_is_filed(gnusmail, start, program, elsewhere):
    program.create_folder("Trash")
    start(program)
    gnusmail.file_travel_automatically(when="read")
    raw = arrive(program, "travel")
    gnusmail.catch_up()
    shown = gnusmail.suggestion(raw)["id"]
    program.flag(raw, "INBOX", "S")
    program.move(raw, "INBOX", elsewhere)
    assert gnusmail.attempt("accept", shown).status == 1
    gnusmail.catch_up()
    assert program.where(raw) == [elsewhere]
    program.move(raw, elsewhere, "INBOX")
    gnusmail.catch_up()
    assert program.where(raw) == ["INBOX"]


@pytest.mark.parametrize("act", ["S", "F", "accept"])
def test_10_an_automatic_move_teaches_only_once_the_user_acts(gnusmail, start, program, act):
    start(program)
    gnusmail.file_travel_automatically()
    raw = arrive(program, "travel")
    for _ in range(2):
        gnusmail.catch_up()
    assert (program.where(raw), gnusmail.learned()) == (["Travel"], HISTORY)
    if act == "accept":
        gnusmail("accept", message_id(raw))
    else:
        program.flag(raw, "Travel", act)
        gnusmail.catch_up()
    assert gnusmail.learned() == HISTORY | {"Travel": 4}


def test_10_filing_by_hand_what_was_moved_back_is_a_lesson(gnusmail, start, maildir):
    start(maildir)
    gnusmail.file_travel_automatically()
    raw = arrive(maildir, "travel")
    for route in (("Travel", "INBOX"), ("INBOX", "Travel")):
        gnusmail.catch_up()
        maildir.move(raw, *route)
    gnusmail.catch_up()
    assert gnusmail.learned() == HISTORY | {"Travel": 4}


def test_10_our_own_move_is_not_new_mail(gnusmail, start, program):
    start(program)
    assert "one machine only" in gnusmail("auto", "on")
    with gnusmail.serving() as events:
        raw = arrive(program, "travel")
        eventually(lambda: announced(events))
        gnusmail("accept", message_id(raw))
        gnusmail("undo")
        last = arrive(program, "bills")
        eventually(lambda: len(announced(events)) > 1)
    assert announced(events) == [gnusmail.suggestion(each)["id"] for each in (raw, last)]


def test_11_a_renamed_folder_keeps_its_lessons_and_its_record(gnusmail, start, program):
    filed = start(program, 8)
    program.delete(filed["Travel"][0], "Travel")
    raw = arrive(program, "travel")
    gnusmail.catch_up()
    before = records(gnusmail)
    assert before["Travel"]["correct"]
    program.rename_folder("Travel", "Life/Trips")
    program.rename_folder("Projects/Alpha", "Work/Alpha")
    gnusmail.catch_up()
    assert records(gnusmail) == {
        "Life/Trips": before["Travel"],
        "Work/Alpha": before["Projects/Alpha"],
        "Bills": before["Bills"],
    }
    assert gnusmail.offers(raw)[0] == "Life/Trips"


def test_11_a_folder_may_take_the_name_of_a_deleted_one(gnusmail, start, program):
    start(program, 8)
    before = records(gnusmail)
    program.delete_folder("Bills")
    gnusmail.catch_up()
    program.rename_folder("Travel", "Bills")
    gnusmail.catch_up()
    assert records(gnusmail)["Bills"] == before["Travel"]


def test_10_11_a_rename_confirms_no_automatic_move_and_undo_follows_it(gnusmail, start, program):
    start(program)
    gnusmail.file_travel_automatically()
    moved = [arrive(program, "travel", number) for number in range(100, 105)]
    gnusmail.catch_up()
    program.rename_folder("Travel", "Trips")
    gnusmail.catch_up()
    assert gnusmail.learned()["Trips"] == 3
    gnusmail("undo", message_id(moved[0]))
    assert program.where(moved[0]) == ["INBOX"]


@pytest.mark.parametrize("new_name", [None, "Trash/Travel"])
def test_11_a_deleted_folder_is_never_suggested(gnusmail, start, program, new_name):
    start(program)
    waiting = arrive(program, "travel")
    gnusmail.catch_up()
    if new_name:
        program.rename_folder("Travel", new_name)
    else:
        program.delete_folder("Travel")
    new = arrive(program, "travel", 1001)
    gnusmail.catch_up()
    assert {*gnusmail.offers(waiting), *gnusmail.offers(new), *gnusmail.learned()} == {
        "Bills",
        "Projects/Alpha",
    }


def test_11_a_folder_under_archive_is_no_longer_filed_to_automatically(gnusmail, start, maildir):
    start(maildir, 60)
    gnusmail("auto", "on", "--when", "arrival", "--precision", "0.6")
    maildir.rename_folder("Travel", "Archive/Travel")
    travel, bill = arrive(maildir, "travel"), arrive(maildir, "bills")
    gnusmail.catch_up()
    assert (maildir.where(travel), maildir.where(bill)) == (["INBOX"], ["Bills"])
    assert gnusmail.offers(travel)[0] == "Archive/Travel"


def test_12_deleting_or_archiving_erases_no_lesson_but_undo_does(gnusmail, start, program):
    program.create_folder("Archive")
    deleted, archived, shelved = start(program)["Travel"]
    program.create_folder("Archive/Old")
    program.delete(deleted, "Travel")
    program.move(archived, "Travel", "Archive")
    program.move(shelved, "Travel", "Archive/Old")
    raw = arrive(program, "travel")
    gnusmail("accept", message_id(raw))
    assert gnusmail.learned() == HISTORY | {"Travel": 4, "Archive/Old": 0}
    gnusmail("undo")
    assert gnusmail.learned() == HISTORY | {"Archive/Old": 0}


def test_12_a_folder_that_slept_through_a_change_of_habits_is_still_suggested(gnusmail, maildir):
    for number in range(10):
        date = time.time() - (400 + number) * DAY
        maildir.deliver(message_about("choir", number, date=date), "Choir", "S", date)
    for number in range(300):
        date = time.time() - (310 - number) * DAY
        topic = ("travel", "bills")[number % 2]
        folder = ("Travel", "Bills")[(number + (number > 150)) % 2]
        maildir.deliver(message_about(topic, number, date=date), folder, "S", date)
    raw = arrive(maildir, "choir")
    gnusmail.add(maildir).catch_up()
    assert gnusmail.offers(raw)[0] == "Choir"


def renumber(imap):
    for folder in imap.folders():
        imap.renumber(folder, 2_100_000_000)
    imap.connect()


def download_again(maildir):
    for file in [file for file in maildir.root.rglob("*") if file.is_file()]:
        flags = "".join(file.name.partition(":")[1:])
        new = file.with_name(f"{uuid.uuid4().hex},U=7{flags}")
        new.write_bytes(b"X-TUID: AbCdEfGh1234\n" + file.read_bytes().replace(b"\r\n", b"\n"))
        file.unlink()


@pytest.mark.parametrize(("kind", "resync"), [("imap", renumber), ("maildir", download_again)])
def test_13_a_resync_doubles_nothing_and_announces_nothing(gnusmail, start, request, kind, resync):
    start(program := request.getfixturevalue(kind))
    waiting, dismissed, filed = (arrive(program, "travel", number) for number in (97, 98, 99))
    gnusmail("dismiss", message_id(dismissed))
    gnusmail("accept", message_id(filed), "--folder", "Travel")
    known = gnusmail.suggestion(waiting)["id"]
    with gnusmail.serving() as events:
        resync(program)
        new = arrive(program, "bills")
        eventually(lambda: announced(events))
    gnusmail.catch_up()
    assert announced(events) == [gnusmail.suggestion(new)["id"]]
    assert {each["id"] for each in gnusmail.json("suggestions")} == {known, *announced(events)}
    assert gnusmail.learned() == HISTORY | {"Travel": 4}
    gnusmail("undo")
    assert len(program.messages()) == 4


def test_13_after_a_restored_backup_mail_under_an_old_uid_is_new(gnusmail, start, imap, tmp_path):
    start(imap)
    kept = arrive(imap, "travel", 97)
    mail = imap.server.maildir(imap.user)
    shutil.copytree(mail, tmp_path / "backup")
    lost = arrive(imap, "travel", 98)
    gnusmail.catch_up()
    stale = gnusmail.suggestion(lost)["id"]
    imap.client.logout()
    mail.rename(tmp_path / "lost")
    shutil.copytree(tmp_path / "backup", mail)
    imap.server.hand_over(mail)
    imap.connect()
    new = arrive(imap, "bills", body="Not the size of the one that was lost.")
    imap.client.select_folder("INBOX", readonly=True)
    assert imap.client.search() == [1, 2]
    assert gnusmail.attempt("accept", stale).status == 1
    gnusmail.catch_up()
    assert {each["message_id"] for each in gnusmail.json("suggestions")} == set(map(message_id, (kept, new)))
    assert gnusmail.learned() == HISTORY


def test_14_with_nothing_learned_it_says_so(gnusmail, maildir):
    maildir.create_folder("Travel")
    arrive(maildir, "garden")
    assert "Nothing has been learned" in gnusmail.add(maildir).catch_up()
    assert all(each["folders"][0]["probability"] < 0.9 for each in gnusmail.json("suggestions"))


def test_14_with_little_learned_it_says_so_and_moves_nothing(gnusmail, maildir):
    fill_folders(maildir, 1)
    assert "too little" in gnusmail.add(maildir).catch_up()
    assert "not been earned" in gnusmail("auto", "on", "--when", "arrival")
    known, strange = arrive(maildir, "travel"), arrive(maildir, "garden")
    gnusmail.catch_up()
    assert (maildir.where(known), maildir.where(strange)) == (["INBOX"], ["INBOX"])
    assert gnusmail.suggestion(strange)["folders"][0]["probability"] < 0.9


def test_15_special_folders_are_never_destinations(gnusmail, imap):
    special = ["Postkorb", "Entwürfe", "Spam", "Corbeille", "Archive", "Archive/2025", "All Mail", "Calendar"]
    for number, folder in enumerate([*special, "Clients/Drafts"]):
        imap.deliver(message_about("travel", number), folder, "S")
    raw = arrive(imap, "travel")
    gnusmail.add(imap).catch_up()
    assert gnusmail.offers(raw) == list(gnusmail.learned()) == ["Clients/Drafts"]
    for folder in ("Postkorb", "Corbeille", "Clients"):
        assert gnusmail.attempt("accept", message_id(raw), "--folder", folder).status == 1
    assert imap.where(raw) == ["INBOX"]


def test_15_any_folder_can_be_excluded_or_included(gnusmail, start, program):
    program.deliver(message_about("garden"), "Notes", "S")
    start(program)
    raw = arrive(program, "travel")
    gnusmail("folders", "include", "Notes")
    gnusmail("folders", "exclude", "Travel")
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Bills": 3, "Projects/Alpha": 3, "Notes": 1}
    assert "Travel" not in gnusmail.offers(raw)
    gnusmail("folders", "include", "Travel")
    gnusmail.catch_up()
    assert gnusmail.learned() == HISTORY | {"Notes": 1}
