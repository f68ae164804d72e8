"""What a user does every day between two looks holds back no new mail, and rescued mail still stays."""

import time

import pytest

from gnusmail.storage.state import State
from tests.support.messages import message_about
from tests.support.product import arrive, eventually

TICK = 0.06  # longer than one of the file system's clock


@pytest.fixture
def filing(gnusmail, start, program):
    for folder in ("Junk", "Trash", "Sent"):
        program.create_folder(folder)
    start(program)
    known = [arrive(program, "garden", number) for number in range(2)]
    gnusmail.catch_up()
    gnusmail.file_travel_automatically()
    with State.own(gnusmail.home, "test") as state, state.db:
        policy = state.metadata.get("auto-file policy")
        state.metadata.set("auto-file policy", policy | {"since": time.time() - 86400})
    time.sleep(TICK)
    return known


def correct_a_move(program, known):
    program.move(raw := arrive(program, "garden", 9), "INBOX", "Bills")
    program.move(raw, "Bills", "Projects/Alpha")


def trash_filtered_mail(program, known):
    program.move(program.deliver(message_about("bills", 77), "Bills"), "Bills", "Trash")
    program.move(arrive(program, "garden", 9), "INBOX", "Trash")


def empty_trash(program, known):
    program.move(known[0], "INBOX", "Trash")
    program.delete(known[0], "Trash")


def trash_spam(program, known):
    program.move(program.deliver(message_about("garden", 9), "Junk"), "Junk", "Trash")


def empty_junk(program, known):
    for number in range(10, 15):
        program.delete(program.deliver(message_about("garden", number), "Junk"), "Junk")


@pytest.mark.parametrize("action", [correct_a_move, trash_filtered_mail, empty_trash, trash_spam, empty_junk])
@pytest.mark.parametrize("hours_ago", [(0,), (1, 5, 0, 3)])
def test_09_new_mail_is_filed_after(gnusmail, program, filing, action, hours_ago):
    new = [
        program.deliver(message_about("travel", 50 + hours), received=time.time() - hours * 3600)
        for hours in hours_ago
    ]
    time.sleep(TICK)
    action(program, filing)
    gnusmail.catch_up()
    assert [program.where(raw) for raw in new] == [["Travel"]] * len(new)


def test_09_a_rescue_shows_among_new_mail_and_deletions(gnusmail, program, filing):
    rescued = program.deliver(message_about("travel", 50), "Junk")
    time.sleep(1)  # servers give received times in whole seconds
    new = [arrive(program, "travel", number) for number in (51, 52)]
    empty_trash(program, filing)
    time.sleep(TICK)
    program.move(rescued, "Junk", "INBOX")
    gnusmail.catch_up()
    assert [program.where(raw) for raw in (rescued, *new)] == [["INBOX"], ["Travel"], ["Travel"]]


def test_09_the_service_files_mail_that_follows_deleted_spam(gnusmail, program, filing):
    with gnusmail.running():
        program.delete(program.deliver(message_about("garden", 9), "Junk"), "Junk")
        new = arrive(program, "travel", 50)
        assert eventually(lambda: program.where(new) == ["Travel"], within=15)


def test_09_mail_that_is_copied_to_oneself_is_filed(gnusmail, program, filing):
    program.deliver(raw := message_about("travel", 50), "Sent", flags="S")
    program.deliver(raw)
    gnusmail.catch_up()
    assert sorted(program.where(raw)) == ["Sent", "Travel"]


def test_09_mail_that_was_filed_and_put_back_between_two_looks_stays(gnusmail, imap, start):
    start(imap)
    gnusmail.file_travel_automatically()
    imap.move(raw := arrive(imap, "travel", 50), "INBOX", "Travel")
    imap.move(raw, "Travel", "INBOX")
    gnusmail.catch_up()
    assert imap.where(raw) == ["INBOX"]
