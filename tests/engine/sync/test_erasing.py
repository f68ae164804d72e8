"""Excluded and deleted mail leaves no readable text in any file."""

import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from unittest import mock

import pytest

from gnusmail.storage.settings_editing import save_account
from gnusmail.storage.state import state_file
from tests.storage.test_migrations import FILED, restore
from tests.support.messages import make_message, reply_to
from tests.support.product import DAY, Gnusmail, eventually, fill_folders, message_id

SECRETS = (b"biopsy", b"oncolog", b"quillfeather", b"clinic", b"biopsi")


def private(number):
    return make_message(
        f"Biopsy oncology {number}",
        sender="Quillfeather <quillfeather@clinic.example>",
        body=f"The biopsy oncology report of week {number} is ready.",
        headers={
            "Message-ID": f"<{number}@clinic.example>",
            "List-Id": "<patients.clinic.example>",
            "To": "ward@clinic.example",
        },
    )


def leaks(gnusmail):
    files = [file for file in gnusmail.root.rglob("*") if file.is_file()]
    return {file.name for file in files if any(word in file.read_bytes().lower() for word in SECRETS)}


def catch_up_after(days, gnusmail):
    with mock.patch("time.time", lambda now=time.time: now() + days * DAY):
        gnusmail.catch_up()


@pytest.fixture
def gnusmail(tmp_path):
    return Gnusmail(tmp_path / "home")


@pytest.fixture
def medical(gnusmail, program):
    """Mail in a folder of its own, from which every kind of file has been made."""
    fill_folders(program, 4)
    mail = [program.deliver(private(number), "Medical", "S") for number in range(6)]
    gnusmail.add(program).catch_up()
    gnusmail("search", "flight")
    gnusmail("report")
    state = state_file(gnusmail.home, "test")
    shutil.copy(state, state.with_name("damaged-20260101-000000.sqlite"))
    state.with_name("phrases.json").write_text('{"Medical": {"biopsy": "biopsy oncology"}}')
    state.with_name("proposals.json").write_text('{"Biopsy": []}')
    assert len(leaks(gnusmail)) == 6
    return mail


@pytest.mark.usefixtures("medical")
def test_excluding_erases_and_including_brings_back(gnusmail):
    gnusmail("folders", "exclude", "Medical")
    assert not leaks(gnusmail)
    assert gnusmail.json("search", "biopsy") == []
    assert gnusmail.json("search", "travel") != []
    assert not leaks(gnusmail)
    gnusmail("folders", "include", "Medical")
    assert gnusmail.learned()["Medical"] == 6
    assert "biopsy" in gnusmail("keywords", "Medical").lower()
    assert len(gnusmail.json("search", "biopsy")) == 6


@pytest.mark.usefixtures("medical")
def test_an_exclusion_typed_into_the_settings_of_a_running_service_erases(gnusmail, program):
    with gnusmail.running():
        save_account(gnusmail.home, replace(program.account, exclude=("Medical",)))
        eventually(lambda: "Medical" not in gnusmail.learned())
        eventually(lambda: not leaks_while_running(gnusmail))


def leaks_while_running(gnusmail):
    try:
        return leaks(gnusmail)
    except FileNotFoundError:
        return True


@pytest.mark.parametrize("source", ["INBOX", "Travel", "Archive"])
def test_mail_moved_into_an_excluded_folder_is_erased(gnusmail, program, source):
    fill_folders(program, 3)
    program.create_folder("Medical")
    gnusmail.add(program)("folders", "exclude", "Medical")
    mail = [program.deliver(private(number), source, "S") for number in range(3)]
    gnusmail.catch_up()
    gnusmail("search", "flight")
    gnusmail("report")
    assert leaks(gnusmail)
    for raw in mail:
        program.move(raw, source, "Medical")
    gnusmail.catch_up()
    assert not leaks(gnusmail)
    assert any(gnusmail.json("keywords", "Travel").values())


def test_deleted_mail_loses_its_text_within_30_days_and_keeps_its_lesson(gnusmail, program, medical):
    accepted = program.deliver(private(7))
    gnusmail("accept", message_id(accepted), "--folder", "Medical")
    for raw in (*medical, accepted):
        program.delete(raw, "Medical")
    gnusmail.catch_up()
    assert gnusmail.json("history")[0]["subject"] == "Biopsy oncology 7"
    catch_up_after(29, gnusmail)
    assert not leaks(gnusmail)
    assert gnusmail.learned()["Medical"] == 7
    (move,) = gnusmail.json("history")
    assert (move["subject"], move["folder"]) == ("(no longer stored)", "Medical")
    assert "(no longer stored)" in gnusmail("explain", move["id"])

    similar = program.deliver(private(8))
    program.deliver(accepted, "Medical")
    gnusmail.catch_up()
    assert gnusmail.suggestion(similar)["folders"][0]["name"] == "Medical"
    assert "no longer stored" not in gnusmail("explain", message_id(similar))
    assert gnusmail.json("history")[0]["subject"] == "Biopsy oncology 7"


def test_mail_deleted_while_it_was_stopped_for_a_month_is_erased_at_once(gnusmail, program, medical):
    for raw in medical:
        program.delete(raw, "Medical")
    catch_up_after(30, gnusmail)
    assert not leaks(gnusmail)


def test_a_folder_that_was_excluded_under_the_first_release_is_erased(gnusmail, maildir):
    maildir.deliver(FILED, "Travel")
    save_account(gnusmail.home, replace(maildir.account, exclude=("Travel",)))
    file = restore(1, state_file(gnusmail.home, "test"))
    with closing(sqlite3.connect(file)) as db, db:  # as that release left it, with text in freed space too
        db.execute("PRAGMA secure_delete = OFF")
        db.execute("UPDATE messages SET subject = 'Biopsy' WHERE subject = 'filed'")
        db.execute("INSERT INTO facts VALUES ('freed', ?)", ("oncology" * 5000,))
        db.execute("DELETE FROM facts WHERE name = 'freed'")
        db.execute("DELETE FROM copies WHERE folder = (SELECT label FROM folders WHERE name = 'Travel')")
        db.execute("UPDATE folders SET role = 'excluded' WHERE name = 'Travel'")
    assert leaks(gnusmail)
    gnusmail.catch_up()
    assert not leaks(gnusmail)
    gnusmail("folders", "include", "Travel")
    assert gnusmail.learned() == {"Travel": 3}


def test_archived_mail_keeps_its_text_while_the_excluded_folders_are_unchanged(gnusmail, program):
    fill_folders(program, 2)
    program.create_folder("Archive")
    raw = program.deliver(make_message("Lisbon flight"))
    gnusmail.add(program).catch_up()
    gnusmail("folders", "exclude", "Bills")
    gnusmail("accept", message_id(raw), "--folder", "Travel")
    program.move(raw, "Travel", "Archive")
    gnusmail.catch_up()
    assert "Lisbon flight" in gnusmail("history")


def test_replies_to_excluded_mail_lose_their_subject_until_they_follow_it(gnusmail, program):
    fill_folders(program, 2)
    program.create_folder("Medical")
    gnusmail.add(program).configure('replies = "copy"')
    gnusmail.catch_up()
    question = program.deliver(private(1), "Medical")
    answer = program.deliver(reply_to(question), "Sent", "S")
    gnusmail.catch_up()
    assert program.where(answer) == ["Medical", "Sent"]
    gnusmail("folders", "exclude", "Medical")
    assert not leaks(gnusmail)
    gnusmail("folders", "include", "Medical")
    assert gnusmail.json("history")[0]["subject"] == "Re: Biopsy oncology 1"
