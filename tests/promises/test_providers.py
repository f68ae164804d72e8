"""The promises where providers and synchronisers differ. The providers are scripted; mbsync is real."""

import subprocess

import pytest

from tests.support.dovecot import program
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import message_about
from tests.support.product import arrive, eventually, fill_folders, message_id
from tests.support.providers import Gmail, ICloud, Microsoft, ProtonBridge, Yahoo
from tests.support.synchronisers import age_folders, mbsync_settings


@pytest.fixture
def gmail(tmp_path):
    with Gmail(tmp_path) as server:
        yield server


def test_08_on_gmail_a_message_teaches_each_label_and_is_downloaded_once(gnusmail, gmail):
    message = gmail.deliver(message_about("travel"), "Travel")
    gmail.put(message, "Bills")
    gmail.put(message, "[Gmail]/Wichtig")
    gnusmail.add(gmail).catch_up()
    assert gnusmail.learned() == {"Travel": 1, "Bills": 1}
    gmail.take(message, "Bills")
    gmail.put(message, "Work")
    gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 1, "Bills": 0, "Work": 1}
    assert sum("BODY.PEEK" in command for command in gmail.commands) == 1


def test_02_on_gmail_filing_and_undo_keep_the_other_labels(gnusmail, gmail):
    gmail.deliver(message_about("travel"), "Travel")
    gmail.put(gmail.deliver(raw := message_about("travel", 1)), "Bills")
    gnusmail.add(gmail).catch_up()
    gnusmail("accept", message_id(raw), "--folder", "Travel")
    assert gmail.where(raw) == ["Bills", "Travel", gmail.all_mail]
    assert gnusmail.learned() == {"Travel": 2, "Bills": 1}
    gnusmail("undo")
    assert gmail.where(raw) == ["Bills", "INBOX", gmail.all_mail]
    assert gnusmail.learned() == {"Travel": 1, "Bills": 1}


def test_02_on_gmail_undo_takes_no_label_that_was_there_before(gnusmail, gmail):
    gmail.put(gmail.deliver(raw := message_about("travel")), "Travel")
    gnusmail.add(gmail)("accept", message_id(raw), "--folder", "Travel")
    assert "already had" in gnusmail.attempt("undo").err
    assert gmail.where(raw) == ["Travel", gmail.all_mail]


def test_09_10_on_gmail_reading_confirms_and_mail_put_back_stays(gnusmail, gmail):
    gmail.deliver(message_about("travel"), "Travel")
    gnusmail.add(gmail).catch_up()
    gnusmail.file_travel_automatically()
    read, returned = (gmail.deliver(message_about("travel", number)) for number in (1, 2))
    gnusmail.catch_up()
    assert (gmail.where(read.raw)[0], gnusmail.learned()) == ("Travel", {"Travel": 1})
    gmail.touch(read, r"\Seen")
    gmail.take(returned, "Travel")
    gmail.put(returned, "INBOX")
    gnusmail.catch_up()
    assert (gmail.where(returned.raw)[0], gnusmail.learned()) == ("INBOX", {"Travel": 2})


def test_12_on_yahoo_mail_that_drops_out_of_view_keeps_what_it_taught(gnusmail, tmp_path):
    with Yahoo(tmp_path) as yahoo:
        for number in range(10):
            yahoo.deliver(message_about("travel", number), "Travel")
        news = [yahoo.deliver(message_about("travel", number)).raw for number in range(10, 19)]
        gnusmail.add(yahoo)("accept", *map(message_id, news))
        assert [yahoo.where(raw) for raw in news] == [["Travel"]] * 9
        assert gnusmail.learned() == {"Travel": 19}


def test_17_on_icloud_a_message_without_text_holds_up_no_other_and_is_read_later(gnusmail, tmp_path):
    with ICloud(tmp_path) as icloud:
        icloud.deliver(message_about("travel"), "Travel")
        shy, other = (icloud.deliver(message_about("travel", number)) for number in (1, 2))
        icloud.withheld[shy] = 3
        gnusmail.add(icloud).catch_up()
        assert gnusmail.suggestion(other.raw)
        assert not gnusmail.suggestion(shy.raw)
        gnusmail.catch_up()
        gnusmail("accept", gnusmail.suggestion(shy.raw)["id"])
        assert icloud.where(shy.raw) == ["Travel"]


def test_15_20_on_microsoft_only_mail_folders_count_and_an_expired_token_stops_nothing(gnusmail, tmp_path):
    with Microsoft(tmp_path) as microsoft:
        microsoft.deliver(message_about("travel"), "Travel")
        with gnusmail.add(microsoft).serving():
            eventually(lambda: any(session.is_idling for session in list(microsoft.sessions)))
            microsoft.expire_token()
            eventually(lambda: microsoft.commands.count("IDLE") > 1)
            raw = microsoft.deliver(message_about("travel", 1)).raw
            eventually(lambda: gnusmail.suggestion(raw))
        assert gnusmail.learned() == {"Travel": 1}


def test_15_on_proton_bridge_labels_are_not_taken_for_folders(gnusmail, tmp_path):
    with ProtonBridge(tmp_path) as bridge:
        bridge.put(bridge.deliver(message_about("travel"), "Folders/Travel"), "Labels/Urgent")
        gnusmail.add(bridge).catch_up()
        assert gnusmail.learned() == {"Folders/Travel": 1}


def test_05_13_mbsync_carries_a_move_and_its_undo_and_doubles_nothing(gnusmail, imap, tmp_path):
    def sync():
        age_folders(local.root)
        subprocess.run([program("mbsync"), "-qq", "-c", tmp_path / "mbsyncrc", "-a"], check=True)
        gnusmail.catch_up()

    def on_server():
        named = message_id(raw).encode()
        return [
            (name, kept.flags) for name, held in imap.snapshot().items() for kept in held if named in kept.raw
        ]

    local = MaildirProgram(tmp_path / "mail", "plain")
    settings = mbsync_settings(imap, local.root, channel="SyncState *", create="Both")
    (tmp_path / "mbsyncrc").write_text(settings)
    gnusmail.add(local)
    moved_on_the_phone = fill_folders(imap, 3)["Bills"][0]
    raw = arrive(imap, "travel")
    sync()
    shown = gnusmail.suggestion(raw)["id"]
    gnusmail("accept", shown)
    imap.move(moved_on_the_phone, "Bills", "Projects/Alpha")
    sync()
    assert on_server() == [("Travel", "")]
    assert gnusmail.learned() == {"Travel": 4, "Bills": 2, "Projects/Alpha": 4}
    gnusmail("undo")
    sync()
    assert on_server() == [("INBOX", "")]
    assert (gnusmail.suggestion(raw)["id"], gnusmail.learned()["Travel"]) == (shown, 3)
