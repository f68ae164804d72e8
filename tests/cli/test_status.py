"""What `status` says, and when the preview is good enough for `setup`."""

import sqlite3
import textwrap
from contextlib import closing

import pytest

from gnusmail.core.dates import local_time
from gnusmail.daemon.accounts import add_account
from gnusmail.storage.state import State, state_file
from gnusmail.views.preview_verdict import reason_to_wait
from tests.support.bulk_mail import post
from tests.support.dovecot import free_port
from tests.support.product import Gnusmail, eventually, fill_folders, with_filed_mail


def test_a_hundred_folders_fit_one_screen_and_all_lists_each_with_its_reason(tmp_path, maildir):
    fill_folders(maildir, 12)
    fill_folders(maildir, 1, {f"Clubs/{number}": "choir" for number in range(97)})
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    gnusmail("auto", "on")
    brief, full, account = gnusmail("status"), gnusmail("status", "--all"), gnusmail.account()
    assert sum(len(textwrap.wrap(line, 80)) or 1 for line in brief.splitlines()) < 24
    assert "Travel" in brief
    assert "of 100 folders" in brief
    assert all(folder["name"] in full and (folder["why"] or "") in full for folder in account["folders"])
    assert any(folder["why"] for folder in account["folders"])
    assert f"of its {account['preview']['moves']} moves right" in brief


def test_a_failing_account_says_since_when(tmp_path, maildir):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    maildir.root.rename(tmp_path / "unmounted")
    gnusmail.attempt("run", "--once")
    began = local_time(gnusmail.account()["failing_since"])
    assert f"failing since {began:%Y-%m-%d %H:%M}" in gnusmail("status")


def test_a_state_that_cannot_be_read_is_not_taken_for_a_new_one(tmp_path, maildir):
    gnusmail = with_filed_mail(tmp_path, maildir)
    with closing(sqlite3.connect(state_file(gnusmail.home, "test"))) as database:
        database.execute("PRAGMA user_version = 999")
    said = gnusmail("status")
    assert "test\nTrouble: " in said
    assert "waiting" not in said
    assert "first sync" not in said


def test_only_a_running_service_is_said_to_keep_trying(tmp_path, imap):
    gnusmail = Gnusmail(tmp_path / "home")
    add_account(gnusmail.home, imap.server.account(imap.user, port=free_port()))
    refusal = gnusmail.attempt("run", "--once").err
    assert "Cannot reach" in refusal
    assert "keeps trying" not in refusal + gnusmail("status")
    with gnusmail.start("run") as service:
        try:
            eventually(lambda: "the service keeps trying" in gnusmail("status"))
        finally:
            service.terminate()


def test_auto_on_reports_on_a_folder_that_is_written_with_another_separator(tmp_path, maildir):
    fill_folders(maildir, 12)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    assert "Earned by: Projects/Alpha." in gnusmail("auto", "on", "--folder", "Projects.Alpha")


@pytest.mark.parametrize(
    ("moves", "precision", "reason"),
    [
        (0, None, "no folder has a long enough record"),
        (3, 1.0, "the preview rests on only 3 moves"),
        (200, 0.62, "only 62% of the preview's moves were right"),
        (200, 0.94, None),
    ],
)
def test_a_poor_or_thin_preview_is_a_reason_to_wait(moves, precision, reason):
    preview = {"asked": 0.95, "moves": moves, "precision": precision}
    assert reason_to_wait({"preview_pending": False, "preview": preview}) == reason


def test_it_does_not_talk_down_folders_that_already_file_by_themselves(tmp_path, maildir):
    for number in range(8):
        maildir.deliver(post("growers", number))
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    gnusmail.catch_up()
    (pile,) = gnusmail.json("tidy")
    gnusmail("tidy", "accept", pile["id"], "--auto")
    gnusmail.catch_up()
    status = gnusmail("status")
    assert "on for each folder. Earned by 1 of 1" in status
    maildir.create_folder("Bills")
    gnusmail.catch_up()
    assert "For the others: gnusmail auto on" in gnusmail("status")
    assert "will follow as you file more" in status

    with State.own(gnusmail.home, maildir.account.name) as state, state.db:
        state.metadata.set("backtest due", True)
    assert "worked out afresh, and new mail waits" in gnusmail("status")


@pytest.mark.parametrize(("typed", "said"), [("24h", "1 day"), ("2h", "2 hours"), ("1.5h", "90 minutes")])
def test_the_wait_is_said_in_words(tmp_path, maildir, typed, said):
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    assert f"mail moves {said} after it is read" in gnusmail("auto", "on", "--after", typed)
