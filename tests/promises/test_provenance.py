"""Only mail that was delivered to the inbox moves by itself."""

import shutil
import time
import uuid

import pytest

from gnusmail.storage.state import State
from tests.support.mail_programs import ImapProgram, MaildirProgram
from tests.support.messages import message_about
from tests.support.product import arrive, fill_folders, message_id
from tests.support.providers import Gmail
from tests.support.synchronisers import RealMbsync

ELSEWHERE = ("Junk", "Trash", "Archive", "Drafts", "Medical")


@pytest.fixture
def filing(gnusmail, start):
    def filing(program, when="arrival"):
        for folder in ELSEWHERE:
            program.create_folder(folder)
        start(program)
        gnusmail("folders", "exclude", "Medical")
        gnusmail.file_travel_automatically(when)
        return program

    return filing


def travel(number):
    """Each has a size of its own, as mail of the same second has."""
    return message_about("travel", number, body="Your seat. " * number)


def deliver_with(program, raw, flag):
    if isinstance(program, ImapProgram):
        program.client.append("INBOX", raw, [flag])
    else:
        (program.root / "dovecot-keywords").write_text(f"0 {flag}\n")
        program.deliver(raw, flags="D" if flag == r"\Draft" else "a")
    return raw


def switched_on_long_ago(gnusmail):
    with State.own(gnusmail.home, "test") as state, state.db:
        state.metadata.set(
            "auto-file policy", state.metadata.get("auto-file policy") | {"since": time.time() - 86400}
        )


def test_09_mail_that_was_seen_in_another_folder_stays(gnusmail, filing, program):
    filing(program)
    rescued = {folder: program.deliver(travel(number), folder) for number, folder in enumerate(ELSEWHERE, 20)}
    gnusmail.catch_up()
    for folder, raw in rescued.items():
        program.move(raw, folder, "INBOX")
    new = program.deliver(travel(50))
    gnusmail.catch_up()
    assert [program.where(raw) for raw in rescued.values()] == [["INBOX"]] * len(ELSEWHERE)
    assert program.where(new) == ["Travel"]
    assert all(map(gnusmail.suggestion, rescued.values()))


@pytest.mark.parametrize("folder", ["Junk", "Trash", "Medical"])
def test_09_mail_that_passed_through_a_folder_between_two_looks_stays(gnusmail, filing, program, folder):
    filing(program)
    time.sleep(0.02)  # a tick of the file system's clock
    program.move(program.deliver(raw := travel(20), folder), folder, "INBOX")
    gnusmail.catch_up()
    new = program.deliver(travel(50))
    gnusmail.catch_up()
    assert (program.where(raw), program.where(new)) == (["INBOX"], ["Travel"])


def test_09_a_rescue_shows_beside_junk_that_stays(gnusmail, filing, program):
    filing(program)
    time.sleep(0.02)
    raw, _ = (program.deliver(travel(number), "Junk") for number in (20, 21))
    time.sleep(0.1)
    program.move(raw, "Junk", "INBOX")
    gnusmail.catch_up()
    assert program.where(raw) == ["INBOX"]


def test_09_behind_mbsync_rescued_mail_stays_and_late_mail_is_filed(gnusmail, imap, tmp_path):
    fill_folders(imap, 3)
    rescued = imap.deliver(travel(20), "Junk")
    (mbsync := RealMbsync(imap, tmp_path / "synced", channel="CopyArrivalDate yes")).sync()
    gnusmail.add(mbsync).catch_up()
    gnusmail.configure('[[rules]]\ndomain = "travel.example"\nfolder = "Travel"')
    gnusmail("auto", "on", "--when", "arrival")
    switched_on_long_ago(gnusmail)
    imap.move(rescued, "Junk", "INBOX")
    late = imap.deliver(travel(21), received=time.time() - 3600)
    mbsync.sync()
    gnusmail.catch_up()
    mbsync.sync()
    assert [kept.raw for kept in imap.messages()] == [rescued]
    assert message_id(late) in [
        message_id(kept.raw) for kept in imap.messages("Travel")
    ]  # mbsync adds a header


def test_09_on_gmail_mail_taken_out_of_the_archive_stays(gnusmail, tmp_path):
    with Gmail(tmp_path) as gmail:
        gmail.deliver(message_about("travel"), "Travel")
        archived = gmail.deliver(travel(20), gmail.all_mail, received=time.time() - 3600)
        gnusmail.add(gmail).catch_up()
        gnusmail.file_travel_automatically()
        switched_on_long_ago(gnusmail)
        gmail.put(archived, "INBOX")
        new = gmail.deliver(travel(21))
        gnusmail.catch_up()
        assert ("INBOX" in gmail.where(archived.raw), "INBOX" in gmail.where(new.raw)) == (True, False)


def test_09_of_a_nights_mail_only_what_was_rescued_stays(gnusmail, filing, imap):
    filing(imap)
    switched_on_long_ago(gnusmail)
    hours_ago = [time.time() - hours * 3600 for hours in range(9)]
    rescued = imap.deliver(travel(20), "Junk", received=hours_ago[7])
    imap.deliver(travel(21), "Junk", received=hours_ago[6])
    night = [imap.deliver(travel(30 + hours), received=hours_ago[hours]) for hours in (8, 5, 3)]
    imap.move(rescued, "Junk", "INBOX")
    night.append(imap.deliver(travel(50)))
    gnusmail.catch_up()
    assert imap.where(rescued) == ["INBOX"]
    assert [imap.where(raw) for raw in night] == [["Travel"]] * 4


def test_09_delayed_mail_is_filed_whatever_else_goes_on(gnusmail, filing, program):
    filing(program)
    switched_on_long_ago(gnusmail)
    junk = program.deliver(travel(20), "Junk")
    program.deliver(travel(21))
    gnusmail.catch_up()
    program.move(junk, "Junk", "Trash")
    delayed = program.deliver(travel(22), received=time.time() - 3600)
    gnusmail.catch_up()
    assert program.where(delayed) == ["Travel"]


@pytest.mark.parametrize("flag", [r"\Draft", "$NotJunk", "NonJunk"])
def test_09_drafts_and_mail_marked_as_not_junk_stay(gnusmail, filing, program, flag):
    filing(program)
    held, new = deliver_with(program, travel(20), flag), program.deliver(travel(21))
    gnusmail.catch_up()
    assert (program.where(held), program.where(new)) == (["INBOX"], ["Travel"])


def test_09_a_draft_without_its_flag_is_known_by_its_header(gnusmail, filing, maildir):
    filing(maildir)
    headers = {
        "X-Mozilla-Draft-Info": "internal/draft; vcard=0",
        "X-Unsent": "1",
        "X-Uniform-Type-Identifier": "com.apple.mail-draft",
    }
    drafts = [arrive(maildir, "travel", 20, headers={name: value}) for name, value in headers.items()]
    gnusmail.catch_up()
    assert [maildir.where(raw) for raw in drafts] == [["INBOX"]] * 3


def test_09_not_junk_tells_nothing_where_all_mail_is_marked_so(gnusmail, filing, program):
    for number in range(10):
        deliver_with(program, message_about("garden", number), "NonJunk")
    filing(program)
    new = deliver_with(program, travel(20), "NonJunk")
    gnusmail.catch_up()
    assert program.where(new) == ["Travel"]


def test_09_the_inbox_of_another_mailbox_stays(gnusmail, filing, program, imap_user, tmp_path):
    filing(program)
    is_imap = isinstance(program, ImapProgram)
    other = imap_user() if is_imap else MaildirProgram(tmp_path / "Other")
    fill_folders(other, 2)
    theirs = [other.deliver(travel(number)) for number in (20, 21)]
    old, new = (each.user if is_imap else str(each.root) for each in (program, other))
    gnusmail.home.settings_file.write_text(gnusmail.home.settings_file.read_text().replace(old, new))
    gnusmail.catch_up()
    later = other.deliver(travel(22))
    gnusmail.catch_up()
    assert [other.where(raw) for raw in (*theirs, later)] == [["INBOX"], ["INBOX"], ["Travel"]]


@pytest.mark.parametrize("how", ["undo", "by hand"])
def test_09_mail_put_back_after_a_backup_stays_when_that_is_restored(
    gnusmail, filing, program, tmp_path, how
):
    filing(program)
    shutil.copytree(gnusmail.root, tmp_path / "backup")
    put_back, filed = (program.deliver(travel(number)) for number in (20, 21))
    gnusmail.catch_up()
    if how == "undo":
        gnusmail("undo", message_id(put_back))
    else:
        program.move(put_back, "Travel", "INBOX")
    new = program.deliver(travel(22))
    shutil.rmtree(gnusmail.root)
    shutil.copytree(tmp_path / "backup", gnusmail.root)
    gnusmail.catch_up()
    assert [program.where(raw) for raw in (put_back, filed, new)] == [["INBOX"], ["Travel"], ["Travel"]]


def test_09_old_mail_that_is_copied_into_a_plain_maildir_with_its_times_stays(gnusmail, filing, maildir):
    filing(maildir)
    old = maildir.deliver(message_about("travel", 20), received=time.time() - 365 * 86400)
    new = arrive(maildir, "travel", 21)
    gnusmail.catch_up()
    assert (maildir.where(old), maildir.where(new)) == (["INBOX"], ["Travel"])


def resync(program):
    for folder in program.folders():
        if isinstance(program, ImapProgram):
            program.renumber(folder, 2_100_000_000)
        else:
            for file in list(program.path(folder).glob("[cn]*/*")):
                file.rename(file.with_name(uuid.uuid4().hex + "".join(file.name.partition(":")[1:])))
    if isinstance(program, ImapProgram):
        program.close()
        program.connect()


def test_13_mail_that_waited_during_a_resync_is_still_filed(gnusmail, filing, program):
    filing(program, when="read")
    waiting, put_back = (arrive(program, "travel", number) for number in (20, 21))
    gnusmail.catch_up()
    for folders in (("INBOX", "Trash"), ("Trash", "INBOX")):
        program.move(put_back, *folders)
        gnusmail.catch_up()
    resync(program)
    gnusmail.catch_up()
    for raw in (waiting, put_back):
        program.flag(raw, "INBOX", "S")
    gnusmail.catch_up()
    assert (program.where(waiting), program.where(put_back)) == (["Travel"], ["INBOX"])
