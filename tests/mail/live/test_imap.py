"""What is sent to a real Dovecot, and what a move does when the server or the line lets it down."""

import logging
import re
import shutil
from contextlib import closing, suppress

import pytest

from gnusmail.core.errors import RefusedError, UnreachableError
from gnusmail.core.mailbox import Flag, Role
from gnusmail.mail.imap import open_folder
from tests.support.dovecot import EXTENSIONS, Dovecot
from tests.support.mail_programs import ImapProgram
from tests.support.messages import make_message

WITHOUT_MOVE = {"hide": ("MOVE",), "prefix": "INBOX."}
BARE = {"hide": EXTENSIONS, "separator": "/"}
WRITING = re.compile(r"(UID )?(SELECT|STORE|COPY|MOVE|EXPUNGE|CLOSE|CREATE|APPEND|SUBSCRIBE)\b")


def keys_of(mailbox, folder="INBOX"):
    return mailbox.changes(folder, None).keys


def writes(user):
    return [match[0] for command in user.commands() if (match := WRITING.match(command))]


def test_reading_only_examines_and_peeks_and_logs_no_body(imap, opened, caplog):
    caplog.set_level(logging.DEBUG)
    imap.deliver(make_message(body="a private word"))
    caplog.clear()
    mailbox = opened(imap.account)
    mailbox.wait()
    assert b"private" in next(mailbox.fetch("INBOX", keys_of(mailbox))).raw
    assert writes(imap) == []
    assert set(re.findall(r"BODY[.\w]*\[", " ".join(imap.commands()))) == {"BODY.PEEK["}
    assert not re.search("private|AUTHENTICATE", caplog.text)


@pytest.mark.parametrize(
    ("variations", "expected"),
    [
        ({}, ["SELECT", "UID MOVE"]),
        (WITHOUT_MOVE, ["SELECT", "UID COPY", "UID STORE", "UID EXPUNGE"]),
        (BARE, ["SELECT", "UID COPY", "UID STORE"]),
    ],
)
def test_a_move_uses_what_is_offered_and_never_a_bare_expunge_or_close(
    imap_user, opened, variations, expected
):
    user = imap_user(**variations)
    user.create_folder("Work")
    message = user.deliver(make_message())
    user.client.select_folder("INBOX")
    user.client.add_flags([1], ["$Label1"])
    mailbox = opened(user.account)
    mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert keys_of(mailbox) == []
    assert writes(user) == expected
    assert user.where(message) == ["Work"]
    user.messages("Work")
    assert b"$Label1" in user.client.get_flags([1])[1]


def test_the_message_stays_and_the_user_is_told_why_when_over_quota(imap_user, opened):
    user = imap_user(hide=("MOVE",), quota=1)
    user.create_folder("Work")
    user.deliver(make_message())
    before = user.snapshot()
    mailbox = opened(user.account)
    with pytest.raises(RefusedError, match=r"Quota exceeded.*\n.*Free some space"):
        mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert user.snapshot() == before


@pytest.mark.parametrize("variations", [{}, WITHOUT_MOVE])
def test_a_move_cut_off_at_any_point_leaves_a_copy_and_is_never_repeated(
    imap_user, relay_for, opened, variations
):
    user = imap_user(**variations)
    user.create_folder("Work")
    relay = relay_for(user)
    mailbox = opened(user.account)
    outcomes = set()
    for chunks in range(16):
        message = user.deliver(make_message())
        keys = keys_of(mailbox)[-1:]
        relay.cut_after(chunks)
        with suppress(UnreachableError):
            mailbox.move("INBOX", keys, "Work")
        relay.cut_after(None)
        outcomes.add(tuple(user.where(message)))
    halfway = {("INBOX", "Work")} if variations else set()
    assert outcomes == {("INBOX",), ("Work",)} | halfway


def test_keys_of_another_uidvalidity_are_never_acted_on(imap, opened):
    imap.create_folder("Work")
    imap.deliver(make_message())
    mailbox = opened(imap.account)
    old = mailbox.changes("INBOX", None)
    imap.renumber("INBOX", 2_100_000_000)
    for change in (
        lambda: mailbox.move("INBOX", old.keys, "Work"),
        lambda: mailbox.remove("INBOX", old.keys),
    ):
        with pytest.raises(RefusedError, match="renumbered"):
            change()
    assert list(mailbox.fetch("INBOX", old.keys)) == []
    assert mailbox.changed({"INBOX": old.stamp}) == ["INBOX"]
    assert mailbox.changes("INBOX", old.stamp).renumbered
    assert set(writes(imap)) == {"SELECT"}


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_restored_backup_does_not_hide_new_mail_under_old_uids(imap, opened, count):
    def restore(received_times):
        imap.close()
        shutil.rmtree(imap.server.maildir(imap.user))
        imap.connect()
        for received in received_times:
            imap.deliver(make_message(), received=received)
        imap.renumber("INBOX", 2_100_000_000)

    restore([1_600_000_000, 1_600_000_001])
    with closing(opened(imap.account)) as mailbox:
        stamp = mailbox.changes("INBOX", None).stamp
    restore([1_600_000_000, 1_700_000_000, 1_700_000_001][:count])
    mailbox = opened(imap.account)
    assert mailbox.changed({"INBOX": stamp}) == ["INBOX"]
    assert mailbox.changes("INBOX", stamp).renumbered


def test_a_quiet_account_of_200_folders_costs_a_few_commands(imap, opened):
    for number in range(200):
        imap.create_folder(f"Folder {number}")
    mailbox = opened(imap.account)
    stamps = {name: mailbox.changes(name, None).stamp for name, _ in mailbox.folders()}
    assert mailbox.changed(stamps) == []
    sent = len(imap.commands())
    assert len(mailbox.folders()) == 201
    assert mailbox.changed(stamps) == []
    assert [command.split()[0] for command in imap.commands()[sent:] if command != "UNSELECT"] == [
        "LIST",
        "LIST",
    ]


def test_only_changed_flags_are_downloaded_with_condstore(imap, opened):
    messages = [imap.deliver(make_message()) for _ in range(5)]
    mailbox = opened(imap.account)
    before = mailbox.changes("INBOX", None)
    imap.flag(messages[2], "INBOX", "R")
    assert mailbox.changes("INBOX", before.stamp).flags == {before.keys[2]: Flag.ANSWERED}


def test_without_condstore_folders_take_turns_and_a_copy_elsewhere_opens_them_all(imap_user, opened):
    user = imap_user(**BARE)
    messages = {f"F{number}": user.deliver(make_message(), f"F{number}", "S") for number in range(10)}
    mailbox = opened(user.account)
    stamps = {name: mailbox.changes(name, None).stamp for name in messages}
    user.flag(messages["F9"], "F9", "FS")
    assert [mailbox.changed(stamps) for _ in range(2)] == [[], ["F9"]]
    user.copy(messages["F8"], "F8", "F0")
    user.flag(messages["F8"], "F8", "ST")
    assert mailbox.changed(stamps) == ["F0", "F8", "F9"]


@pytest.mark.parametrize("variations", [{}, BARE])
def test_a_large_folder_makes_no_long_command_or_reply(imap_user, opened, monkeypatch, variations):
    monkeypatch.setattr(open_folder, "WINDOW", 50)
    monkeypatch.setattr(open_folder, "BATCH", 20)
    user = imap_user(**variations)
    user.create_folder("Work")
    user.client.select_folder("INBOX")
    for number in range(600):
        name = f"{1_600_000_000 + number}.example:2,{'T' * (number % 2)}"
        (user.server.maildir(user.user) / "cur" / name).write_bytes(make_message())
    mailbox = opened(user.account)
    keys = keys_of(mailbox)
    assert len({fetched.raw for fetched in mailbox.fetch("INBOX", keys)}) == 300
    mailbox.move("INBOX", keys, "Work")
    assert (len(keys_of(mailbox)), len(keys_of(mailbox, "Work"))) == (0, 300)
    # The server's list of what it can do is as long whatever the folder holds.
    replies = [line for line in user.server.replies(user.user) if "CAPABILITY IMAP4rev1" not in line]
    assert max(map(len, user.commands() + replies)) < 400


def test_mail_that_goes_in_the_middle_of_a_long_fetch_is_left_out(imap, opened, monkeypatch):
    monkeypatch.setattr("gnusmail.mail.imap.fetching.BATCH", 2)
    messages = [imap.deliver(make_message()) for _ in range(5)]
    mailbox = opened(imap.account)
    fetching = mailbox.fetch("INBOX", keys_of(mailbox))
    next(fetching)
    imap.delete(messages[2], "INBOX")
    imap.flag(messages[3], "INBOX", "T")
    assert [fetched.raw for fetched in fetching] == [messages[1], messages[4]]
    assert imap.commands().count('EXAMINE "INBOX"') == 1


def test_a_message_that_makes_the_server_hang_up_stops_no_other(imap, relay_for, opened):
    messages = [imap.deliver(make_message(subject)) for subject in ("a", "damaged", "c", "d")]
    relay = relay_for(imap)
    mailbox = opened(imap.account)
    keys = keys_of(mailbox)
    files = (file for file in imap.server.maildir(imap.user).glob("*/*") if b"damaged" in file.read_bytes())
    next(files).chmod(0)
    for _ in range(2):
        assert [fetched.raw for fetched in mailbox.fetch("INBOX", keys)] == [messages[0], *messages[2:]]
        assert keys_of(mailbox) == keys  # which connects again, if the last hang-up ended the fetch
        assert relay.accepted == 4


def test_a_folder_is_known_by_its_attribute_whatever_its_name(imap, opened):
    imap.create_folder("Postkorb")
    imap.create_folder("Only/Child")
    mailbox = opened(imap.account)
    assert dict(mailbox.folders()).items() >= {"Postkorb": Role.SENT, "Only": Role.CONTAINER}.items()
    assert all(mailbox.abilities().values())


def test_reading_goes_on_after_a_server_restart(opened):
    with Dovecot() as server, closing(ImapProgram(server)) as user:
        user.deliver(make_message())
        mailbox = opened(user.account)
        keys = keys_of(mailbox)
        server.stop()
        with pytest.raises(UnreachableError, match="Cannot reach"):
            keys_of(mailbox)
        assert server.start()
        assert keys_of(mailbox) == keys
