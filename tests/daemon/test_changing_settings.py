"""`config.toml` is caught half-written, broken, or in the hands of several commands."""

import os
import sys
import time

import pytest

from gnusmail.storage.settings import load_settings, settings_in_force
from tests.support.mail_programs import MaildirProgram
from tests.support.product import arrive, eventually, fill_folders

NEVER = '[[rules]]\ndomain = "bills.example"\nnever_move = true\n'


@pytest.fixture
def gnusmail(filing, maildir):
    gnusmail = filing(maildir)
    gnusmail("folders", "exclude", "Projects")
    with gnusmail.home.settings_file.open("a") as file:
        file.write(f"\n{NEVER}")
    gnusmail.catch_up()
    return gnusmail


def age(file, seconds):
    os.utime(file, (time.time() - seconds,) * 2)


def test_a_cut_at_any_byte_ends_no_exclusion_and_lets_nothing_be_filed(gnusmail):
    file, settings = gnusmail.home.settings_file, load_settings(gnusmail.home)
    whole = file.read_bytes()
    for length in range(len(whole)):
        file.write_bytes(whole[:length])
        assert gnusmail.client.status()[0]["accounts"], length
        in_force = settings_in_force(gnusmail.home)
        assert in_force.settings.account(None).exclude == ("Projects",), length
        assert not in_force.is_current or in_force.settings == settings, length
    file.unlink()
    assert load_settings(gnusmail.home) == settings


@pytest.mark.parametrize("damage", ["cut", "emptied", "missing", "broken"])
def test_the_service_files_nothing_until_the_file_is_whole_again(gnusmail, maildir, damage):
    file = gnusmail.home.settings_file
    whole = file.read_text()
    with gnusmail.running():
        file.write_text({"cut": whole.removesuffix(NEVER), "broken": whole + "[["}.get(damage, ""))
        if damage == "missing":
            file.unlink()
        raw = arrive(maildir, "travel")
        eventually(lambda: "1 waiting" in gnusmail.attempt("status").out)
        time.sleep(0.5)  # in which it would have moved
        assert maildir.where(raw) == ["INBOX"]
        assert "nothing is filed automatically" in gnusmail.attempt("status").out
        file.write_text(whole)
        eventually(lambda: maildir.where(raw) == ["Travel"])


def test_a_rule_that_was_really_deleted_goes_after_a_while(gnusmail, maildir):
    file = gnusmail.home.settings_file
    file.write_text(file.read_text().removesuffix(NEVER))
    raw = arrive(maildir, "travel")
    assert "half-written" in gnusmail.attempt("run", "--once").err
    assert maildir.where(raw) == ["INBOX"]
    age(file, 21)
    gnusmail.catch_up()
    assert (maildir.where(raw), len(load_settings(gnusmail.home).rules)) == (["Travel"], 1)


def test_commands_go_by_a_deleted_last_rule_at_once(gnusmail):
    file = gnusmail.home.settings_file
    file.write_text(file.read_text().removesuffix(NEVER))
    assert len(load_settings(gnusmail.home).rules) == 1
    gnusmail("folders", "exclude", "Bills")
    assert settings_in_force(gnusmail.home).is_current


def test_commands_go_by_a_deleted_last_account_at_once(gnusmail):
    file = gnusmail.home.settings_file
    whole = file.read_text()
    file.write_text(f'{whole}\n[accounts.broken]\nmaildir = "/nowhere"\n')
    assert gnusmail.attempt("run", "--once").status
    file.write_text(whole)
    assert not gnusmail.attempt("run", "--once").status
    assert gnusmail.json("search", "travel")


def test_other_edits_count_at_once(gnusmail):
    file = gnusmail.home.settings_file
    file.write_text(file.read_text().replace('exclude = ["Projects"]', ""))
    assert load_settings(gnusmail.home).account(None).exclude == ()
    file.write_text(file.read_text().replace('domain = "bills.example"', 'sender = "a@bank.example"'))
    assert "a@bank.example" in str(load_settings(gnusmail.home).rules[-1])
    file.write_text("[notifcations]")
    assert "notifcations" in gnusmail.attempt("run", "--once").err


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_a_slow_writer_is_waited_for(gnusmail):
    file, settings = gnusmail.home.settings_file, load_settings(gnusmail.home)
    whole = file.read_text()
    with file.open("w") as stream:
        stream.write(whole.removesuffix(NEVER))
        stream.flush()
        age(file, 60)
        assert load_settings(gnusmail.home) == settings


def test_simultaneous_commands_keep_each_others_changes(gnusmail, maildir, tmp_path):
    other = MaildirProgram(tmp_path / "Other")
    fill_folders(other, each=1)
    for number in range(3):
        maildir.create_folder(f"Old{number}")
    commands = [("folders", "exclude", f"Old{number}", "--account", "test") for number in range(3)]
    commands += [("account", "add", name, "--maildir", other.account.maildir) for name in "abc"]
    assert [process.wait(60) for process in [gnusmail.start(*each) for each in commands]] == [0] * 6
    settings = load_settings(gnusmail.home)
    assert {each.name for each in settings.accounts} == {"test", "a", "b", "c"}
    assert set(settings.account("test").exclude) == {"Projects", "Old0", "Old1", "Old2"}
