"""What every mailbox must do, whatever the server or the layout."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gnusmail.core.errors import FolderGoneError, RefusedError
from gnusmail.core.mailbox import Flag, Role
from gnusmail.mail.parsing import READ_LIMIT
from tests.support.dovecot import EXTENSIONS
from tests.support.mail_programs import MailboxMessage, MaildirProgram
from tests.support.messages import make_message

SERVERS = {
    "dovecot": {},
    "without MOVE": {"hide": ("MOVE",), "prefix": "INBOX."},
    "without extensions": {"hide": EXTENSIONS, "separator": "/"},
}
LONG_AGO = 1_600_000_000


@pytest.fixture(params=[*SERVERS, "maildir++", "plain", "legacy"])
def user(request, imap_user, tmp_path):
    if request.param in SERVERS:
        return imap_user(**SERVERS[request.param])
    return MaildirProgram(tmp_path, request.param)


@pytest.fixture
def mailbox(user, opened):
    return opened(user.account)


def keys_of(mailbox, folder="INBOX"):
    return mailbox.changes(folder, None).keys


def settled_stamps(mailbox, folders):
    time.sleep(0.06)  # a Maildir vouches for nothing within a tick of the file system's clock
    return {folder: mailbox.changes(folder, None).stamp for folder in folders}


def test_mail_is_listed_oldest_first_and_fetched_with_its_details(user, mailbox):
    long = user.deliver(make_message(body="line\n" * 20_000), flags="FS", received=LONG_AGO)
    short = user.deliver(make_message(), flags="R", received=LONG_AGO + 1)
    changes = mailbox.changes("INBOX", None)
    assert [changes.flags[key] for key in changes.keys] == [Flag.SEEN | Flag.FLAGGED, Flag.ANSWERED]
    assert [fetched[1:6] for fetched in mailbox.fetch("INBOX", changes.keys)] == [
        (long[:READ_LIMIT], len(long), LONG_AGO, Flag.SEEN | Flag.FLAGGED, None),
        (short, len(short), LONG_AGO + 1, Flag.ANSWERED, None),
    ]
    assert not mailbox.has_labels


def test_reading_changes_nothing_and_never_marks_read(user, mailbox):
    for folder, flags in [("INBOX", ""), ("INBOX", "T"), ("Work", "S"), ("Work", "")]:
        user.deliver(make_message(), folder, flags)
    before = user.snapshot()
    mailbox.wait()
    for folder, _ in mailbox.folders():
        changes = mailbox.changes(folder, None)
        assert list(mailbox.fetch(folder, changes.keys))
        mailbox.changed({folder: changes.stamp})
    assert user.snapshot() == before


def test_every_kind_of_change_shows_and_nothing_else_does(user, mailbox):
    message = user.deliver(make_message(), "Work", "S")
    user.deliver(make_message(), "Quiet")
    for change in [
        lambda: user.deliver(make_message(), "Work"),
        lambda: user.flag(message, "Work", "FS"),
        lambda: user.flag(message, "Work", "FRS"),
        lambda: user.flag(message, "Work", "FRST"),
        lambda: user.delete_folder("Work"),
    ]:
        stamps = settled_stamps(mailbox, ["INBOX", "Work", "Quiet"])
        assert mailbox.changed(stamps) == []
        change()
        assert mailbox.changed(stamps) == ["Work"]
    assert mailbox.changed({"Quiet": None}) == ["Quiet"]


def test_a_key_holds_through_flag_changes_until_the_message_is_flagged_deleted(user, mailbox):
    message = user.deliver(make_message())
    first = mailbox.changes("INBOX", None)
    user.flag(message, "INBOX", "S")
    assert [fetched.raw for fetched in mailbox.fetch("INBOX", first.keys)] == [message]
    second = mailbox.changes("INBOX", first.stamp)
    assert (second.keys, second.flags, second.renumbered) == (first.keys, {first.keys[0]: Flag.SEEN}, False)
    user.flag(message, "INBOX", "ST")
    assert list(mailbox.fetch("INBOX", first.keys)) == []
    assert mailbox.changes("INBOX", second.stamp).keys == []


def test_a_move_keeps_bytes_flags_and_received_date(user, mailbox):
    unread = user.deliver(make_message("a"), received=LONG_AGO)
    answered = user.deliver(make_message("b"), flags="FRS", received=LONG_AGO + 1)
    user.create_folder("Work/Alpha")
    mailbox.move("INBOX", keys_of(mailbox), "Work/Alpha")
    assert user.messages("Work/Alpha") == [
        MailboxMessage(unread, "", LONG_AGO),
        MailboxMessage(answered, "FRS", LONG_AGO + 1),
    ]
    assert keys_of(mailbox) == []


def test_a_copy_keeps_bytes_flags_and_received_date_and_its_original(user, mailbox):
    raw = user.deliver(make_message(), flags="RS", received=LONG_AGO)
    user.create_folder("Work")
    mailbox.copy("INBOX", keys_of(mailbox), "Work")
    assert user.messages("Work") == user.messages() == [MailboxMessage(raw, "RS", LONG_AGO)]


def test_only_the_message_meant_is_moved_and_other_deleted_mail_is_left(user, mailbox):
    twin = {"Message-ID": "<twin@example.org>"}
    gone, doomed, first, second = (
        user.deliver(make_message(str(number), headers=twin), received=LONG_AGO + number)
        for number in range(4)
    )
    user.create_folder("Work")
    keys = keys_of(mailbox)
    user.delete(gone, "INBOX")
    user.flag(doomed, "INBOX", "T")
    mailbox.move("INBOX", keys[:3], "Work")
    assert [kept.raw for kept in user.messages("Work")] == [first]
    assert user.where(first) + user.where(second) == ["Work", "INBOX"]
    assert MailboxMessage(doomed, "T", LONG_AGO + 1) in user.messages()


def test_removing_a_spare_copy_touches_no_other_message(user, mailbox):
    spare = user.deliver(make_message(), received=LONG_AGO)
    doomed = user.deliver(make_message(), flags="T", received=LONG_AGO)
    user.deliver(spare, "Work")
    for keys in ([], keys_of(mailbox), []):
        mailbox.remove("INBOX", keys)
    assert user.where(spare) == ["Work"]
    assert MailboxMessage(doomed, "T", LONG_AGO) in user.messages()


def test_the_message_stays_if_the_target_folder_has_gone(user, mailbox):
    user.deliver(make_message())
    user.create_folder("Work")
    keys = keys_of(mailbox)
    user.delete_folder("Work")
    before = user.snapshot()
    with pytest.raises(FolderGoneError, match="Work"):
        mailbox.move("INBOX", keys, "Work")
    with pytest.raises(FolderGoneError, match="Work"):
        mailbox.changes("Work", None)
    assert user.snapshot() == before


def test_any_folder_name(user, mailbox):
    names = ["Entwürfe alt", "测试", "R&D", "007", "NIL", 'a "b"', "back\\slash", "(x) {3}", "Work/Ré sumé"]
    messages = [user.deliver(make_message(), name) for name in names]
    assert {name for name, role in mailbox.folders() if role is Role.TOPIC} - {"Work"} == set(names)
    assert mailbox.changed(settled_stamps(mailbox, names)) == []
    for name, message in zip(names, messages, strict=True):
        mailbox.move(name, keys_of(mailbox, name), "INBOX")
        mailbox.move("INBOX", keys_of(mailbox), name)
        assert [fetched.raw for fetched in mailbox.fetch(name, keys_of(mailbox, name))] == [message]


def test_special_folders_are_never_destinations(user, mailbox):
    roles = {
        "Sent Items": Role.SENT,
        "Entwürfe": Role.DRAFTS,
        "Trash": Role.TRASH,
        "Trash/Old": Role.TRASH,
        "Archive/2024": Role.ARCHIVE,
        "Archive/Taxes": Role.SHELVED,
        "Work/Drafts": Role.TOPIC,
    }
    for name in roles:
        user.create_folder(name)
    assert dict(mailbox.folders()).items() >= (roles | {"INBOX": Role.INBOX}).items()


def test_a_created_folder_is_one_that_the_mail_program_sees(user, mailbox):
    user.create_folder("Work/Alpha")
    message = user.deliver(make_message())
    for _ in range(2):
        mailbox.create("Work/Bücher & Co")
    mailbox.move("INBOX", keys_of(mailbox), "Work/Bücher & Co")
    assert user.where(message) == ["Work/Bücher & Co"]
    for name in ("../outside", "a//b"):
        with pytest.raises(RefusedError):
            mailbox.create(name)


def test_any_message_is_fetched_and_none_stops_the_rest(user, mailbox):
    odd = [
        b"Subject: \xff\xfe\r\n\r\n\xe9\r\n",
        b"no header at all\r\n",
        b"\r\n",
        make_message(body=") {5}\n* 1 BYE"),
    ]
    for raw in odd:
        user.deliver(raw)
    assert sorted(fetched.raw for fetched in mailbox.fetch("INBOX", keys_of(mailbox))) == sorted(odd)


def test_mail_that_arrives_between_two_waits_is_noticed_and_close_ends_a_wait(program, opened):
    mailbox = opened(program.account)
    mailbox.wait()
    program.deliver(make_message())
    with ThreadPoolExecutor() as thread:
        thread.submit(mailbox.wait).result(timeout=10)
        waits = thread.submit(lambda: [mailbox.wait() for _ in range(5)])
        with pytest.raises(TimeoutError):
            waits.result(timeout=0.3)
        mailbox.close()
        waits.result(timeout=10)
