"""Flat layouts, names that merely hold a dot, and names as the first release showed them."""

import sqlite3
from contextlib import closing

import pytest

from gnusmail.mail.maildir.layout import find_folders
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import message_about
from tests.support.product import Gnusmail, arrive, fill_folders


def tree(root, *directories):
    program = MaildirProgram(root, "plain")
    for directory in directories:
        program.create_folder(directory)
    return program


@pytest.mark.parametrize(
    ("directories", "names", "new"),
    [
        ("INBOX.Trash Work.Alpha lists.dev", "INBOX/Trash Work/Alpha lists/dev", "A.B"),
        ("Trash.Old", "Trash/Old", "A.B"),
        ("Work Work.Alpha Archive.2020", "Work Work/Alpha Archive/2020", "A.B"),
        ("Work.Alpha Work.Beta", "Work/Alpha Work/Beta", "A.B"),
        ("example.com example.org archive.org v1 v1.2", "example.com example.org archive.org v1 v1.2", "A/B"),
        ("Work/Alpha Work.Old example.com C/v1.2", "Work/Alpha Work.Old example.com C/v1.2", "A/B"),
        ("Work/Alpha Trash.Old example.com", "Work/Alpha Trash/Old example.com", "A/B"),
    ],
)
def test_a_dot_divides_levels_only_in_a_flat_layout(directories, names, new, tmp_path, opened):
    program = tree(tmp_path, *directories.split())
    assert set(find_folders(tmp_path)) == {"INBOX", *names.split()}
    opened(program.account).create("A/B")
    assert find_folders(tmp_path)["A/B"] == tmp_path / new


def test_a_nested_folder_beside_its_flat_twin_is_not_hidden(tmp_path):
    tree(tmp_path, "INBOX.Trash", "INBOX.Junk", "Work.Alpha", "Work/Alpha")
    folders = find_folders(tmp_path)
    assert folders["Work/Alpha"] == tmp_path / "Work.Alpha"
    assert folders["Work/Alpha (nested)"] == tmp_path / "Work/Alpha"


def test_dotted_names_in_the_state_settings_and_commands_keep_working(tmp_path):
    program, gnusmail = tree(tmp_path / "mail", "INBOX.Trash"), Gnusmail(tmp_path / "home")
    fill_folders(program, 3, {"Work.Alpha": "alpha", "Home.Garden": "garden", "Home.Medical": "bills"})
    gnusmail.add(program)
    gnusmail("folders", "exclude", "Home.Medical")
    gnusmail.catch_up()
    for kept in program.messages("Work.Alpha"):  # so that only its name can tell which folder it is
        program.delete(kept.raw, "Work.Alpha")
    gnusmail.catch_up()
    (database,) = gnusmail.home.account_dir("test").glob("state.*")
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE folders SET name = replace(name, '/', '.')")
        db.execute("UPDATE folders SET role = 'topic' WHERE name = 'INBOX.Trash'")

    gnusmail.configure('[[rules]]\ndomain = "choir.example"\nfolder = "Home.Garden"')
    gnusmail("auto", "on", "--folder", "Home.Garden", "--when", "arrival", "--after", "0")
    assert gnusmail.learned() == {"Home/Garden": 3, "Work/Alpha": 3}
    assert not gnusmail.account()["notice"]
    from_user_rule, named, made = (
        arrive(program, "choir"),
        arrive(program, "alpha"),
        program.deliver(message_about("bills")),
    )
    gnusmail.catch_up()
    gnusmail("accept", gnusmail.suggestion(named)["id"], "--folder", "Work.Alpha")
    gnusmail("accept", gnusmail.suggestion(made)["id"], "--folder", "Home.Bills", "--create")
    assert [program.where(raw) for raw in (from_user_rule, named, made)] == [
        ["Home.Garden"],
        ["Work.Alpha"],
        ["Home.Bills"],
    ]
