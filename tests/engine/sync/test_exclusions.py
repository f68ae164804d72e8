"""An excluded folder stays excluded under another name."""

from dataclasses import replace

import pytest

from gnusmail.storage.settings_editing import save_account
from tests.support.messages import make_message, message_about
from tests.support.product import Gnusmail, fill_folders


@pytest.fixture
def gnusmail(tmp_path, program):
    fill_folders(program, 2, {"Travel": "travel"})
    for folder in ("Medical", "Medical/Scans"):
        for number in range(2):
            program.deliver(make_message(f"Biopsy {number}"), folder, "S")
    program.create_folder("Medical/Empty")
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail("folders", "exclude", "Medical")
    gnusmail.catch_up()
    return gnusmail


def excluded(gnusmail):
    return {folder["name"] for folder in gnusmail.json("folders") if folder["role"] == "excluded"}


def test_it_is_followed_through_renames_and_moves_until_it_is_included(gnusmail, program):
    for old, new in (("Medical", "Health"), ("Health", "Travel/Doctor")):
        program.deliver(make_message("Biopsy again"), old)
        program.rename_folder(old, new)
        gnusmail.catch_up()
        assert gnusmail.learned() == {"Travel": 2}
        assert excluded(gnusmail) == {new, f"{new}/Scans", f"{new}/Empty"}
    assert not any(b"Biopsy" in file.read_bytes() for file in gnusmail.root.rglob("*.sqlite*"))
    gnusmail("folders", "include", "Travel/Doctor")
    assert excluded(gnusmail) == set()
    assert gnusmail.learned()["Travel/Doctor/Scans"] == 2


def test_commands_that_read_the_mailbox_themselves_follow_it_too(gnusmail, program):
    program.rename_folder("Medical", "Health")
    assert gnusmail.json("search", "biopsy") == []
    assert "Health" in excluded(gnusmail)


def test_the_old_name_may_be_used_again_at_once(gnusmail, program):
    program.rename_folder("Medical/Scans", "Old scans")
    program.deliver(make_message("A new scan of the other knee"), "Medical/Scans")
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 2}


def test_a_folder_made_as_an_excluded_one_is_deleted_is_learned(gnusmail, program):
    program.delete_folder("Medical/Scans")
    for number in range(2):
        program.deliver(message_about("bills", number), "Bills", "S")
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Bills": 2, "Travel": 2}


@pytest.mark.parametrize("program", ["imap"], indirect=True)
def test_a_rename_that_renumbers_is_followed_without_a_download(gnusmail, program):
    program.rename_folder("Medical/Scans", "Pictures")
    program.renumber("Pictures", 7)
    before = len(program.commands())
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 2}
    assert not any("BODY" in str(command) for command in program.commands()[before:])


def test_an_exclusion_holds_if_the_folder_is_renamed_before_the_next_look(tmp_path, program):
    fill_folders(program, 2, {"Projects/Alpha": "alpha", "Medical": "bills"})
    gnusmail = Gnusmail(tmp_path / "home").add(program)
    gnusmail.catch_up()
    save_account(gnusmail.home, replace(program.account, exclude=("Medical",)))
    program.rename_folder("Medical", "Health")
    assert excluded(gnusmail) == {"Health"}
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Projects/Alpha": 2}
