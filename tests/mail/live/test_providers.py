"""The providers' peculiarities, on scripted servers."""

from contextlib import ExitStack, closing
from dataclasses import replace

import pytest

from gnusmail.core.errors import RefusedError, SignInError, UnreachableError
from gnusmail.core.mailbox import Flag, Role
from gnusmail.mail.imap import idle
from gnusmail.mail.mailboxes import open_mailbox
from tests.support.messages import make_message
from tests.support.providers import Gmail, ICloud, Microsoft, ProtonBridge, Yahoo
from tests.support.scripted_server import RefusalError, ScriptedFolder, ScriptedSession


@pytest.fixture
def play(tmp_path, opened):
    def start(provider):
        server = servers.enter_context(provider(tmp_path))
        return server, opened(server.account)

    with ExitStack() as servers:
        yield start


def keys_of(mailbox, folder="INBOX"):
    return mailbox.changes(folder, None).keys


@pytest.mark.parametrize("provider", [Gmail, Microsoft, ICloud, Yahoo, ProtonBridge])
def test_only_the_users_own_folder_is_a_destination_and_mail_gets_there(play, provider):
    server, mailbox = play(provider)
    server.deliver(make_message(), "Folders/Bücher")
    message = server.deliver(make_message())
    mailbox.wait()
    assert [name for name, role in mailbox.folders() if role.takes_mail] == ["Folders/Bücher"]
    mailbox.move("INBOX", keys_of(mailbox), "Folders/Bücher")
    assert set(server.where(message.raw)) - {Gmail.all_mail} == {"Folders/Bücher"}
    assert mailbox.has_labels == (provider is Gmail)


def test_gmail_names_a_message_alike_under_each_label(play):
    gmail, mailbox = play(Gmail)
    message = gmail.deliver(make_message())
    gmail.put(message, "Work")
    stamp = mailbox.changes("INBOX", None).stamp
    later = gmail.deliver(make_message())
    assert list(mailbox.changes("INBOX", stamp).server_ids.values()) == [str(later.server_id)]
    for folder in ("INBOX", "Work"):
        changes = mailbox.changes(folder, None)
        first = next(mailbox.fetch(folder, changes.keys))
        assert first.server_id == changes.server_ids[first.key] == str(message.server_id)


def test_gmail_filing_and_undoing_keep_the_other_labels(play):
    gmail, mailbox = play(Gmail)
    gmail.deliver(make_message(), "Work")
    message = gmail.deliver(make_message())
    gmail.put(message, "Receipts")
    mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert gmail.where(message.raw) == ["Receipts", "Work", Gmail.all_mail]
    mailbox.move("Work", keys_of(mailbox, "Work")[-1:], "INBOX")
    assert gmail.where(message.raw) == ["INBOX", "Receipts", Gmail.all_mail]


def test_gmail_labels_take_turns_to_be_opened_until_a_star_shows(play):
    gmail, mailbox = play(Gmail)
    messages = {f"Label {number}": gmail.deliver(make_message(), f"Label {number}") for number in range(20)}
    stamps = {label: mailbox.changes(label, None).stamp for label in messages}
    gmail.touch(messages["Label 19"], r"\Flagged")
    gmail.commands.clear()
    assert [mailbox.changed(stamps) for _ in range(4)] == [[], [], [], ["Label 19"]]
    assert sum(command.startswith("EXAMINE") for command in gmail.commands) == 20
    assert list(mailbox.changes("Label 19", stamps["Label 19"]).flags.values()) == [Flag.FLAGGED]


def test_microsoft_hanging_up_on_an_expired_token_needs_no_help(play, opened, tmp_path, monkeypatch):
    monkeypatch.setattr(idle, "STEADY_SECONDS", 0)
    server, _ = play(Microsoft)
    token = tmp_path / "token"
    token.write_text(server.secret)
    mailbox = opened(replace(server.account, token_command=f"cat {token}"))
    mailbox.wait()
    assert keys_of(mailbox) == []
    server.secret = "the next token"
    token.write_text(server.secret)
    server.expire_token()
    server.deliver(make_message())
    mailbox.wait()
    assert len(keys_of(mailbox)) == 1


def test_a_refused_token_is_answered_as_xoauth2_asks(play):
    server, mailbox = play(Microsoft)
    server.secret = "another"
    with pytest.raises(SignInError, match=r"refused the token .*AUTHENTICATE failed"):
        mailbox.folders()


@pytest.mark.parametrize("password", ["hunter2", "hunter2é", 'hunter2"', "hunter2\\x", "'hunter2\""])
@pytest.mark.parametrize("status", ["NO", "BAD"])
def test_a_password_that_the_server_repeats_is_not_shown(play, status, password, monkeypatch):
    def refuse(_, arguments):
        raise RefusalError(f"{status} Cannot sign in with {arguments}")

    monkeypatch.setattr(ScriptedSession, "on_login", refuse)
    server, _ = play(ICloud)
    with closing(open_mailbox(server.account, password)) as mailbox, pytest.raises(SignInError) as raised:
        mailbox.folders()
    assert "Cannot sign in with" in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_refusal_in_the_servers_own_language_can_be_read(play):
    server, mailbox = play(ICloud)
    server.refusals = {"LOGIN": "NO L'accès est refusé"}
    with pytest.raises(SignInError, match=": L'accès est refusé\n"):
        mailbox.folders()


def test_a_line_break_in_a_folders_name_starts_no_command(play, monkeypatch):
    monkeypatch.setattr("imapclient.imap_utf7.encode", str.encode)  # the server sends names as they are
    server, mailbox = play(ICloud)
    server.folders["Shared\r\na CREATE Injected\r\nb NOOP x"] = ScriptedFolder()
    server.refusals = {'STATUS "Shared': "BAD Missing quote"}
    mailbox.changed(dict.fromkeys(folder.name for folder in mailbox.folders()))
    assert "Injected" not in server.folders


def test_a_folder_whose_messages_the_server_does_not_count_is_not_deleted(play, monkeypatch):
    server, mailbox = play(ICloud)
    server.deliver(make_message(), "New")
    monkeypatch.setattr(ScriptedSession, "report", lambda self, name, _: self.say(f"* STATUS {name} ()"))
    mailbox.delete_if_empty("New")
    assert not [command for command in server.commands if command.startswith(("RENAME", "DELETE"))]


def test_a_busy_server_is_neither_a_wrong_password_nor_missing_mail(play):
    server, mailbox = play(ICloud)
    server.deliver(make_message())
    keys = keys_of(mailbox)
    for command in ("UID FETCH", "LOGIN"):
        server.refusals = {command: "NO [UNAVAILABLE] Try later"}
        with pytest.raises(UnreachableError, match="Try later"):
            list(mailbox.fetch("INBOX", keys))


def test_icloud_leaving_out_a_body_stops_no_other_message_and_makes_none_up(play):
    icloud, mailbox = play(ICloud)
    once, twice, always, never = (icloud.deliver(make_message()) for _ in range(4))
    icloud.withheld = {once: 1, twice: 2, always: 9}
    fetched = [each.raw for each in mailbox.fetch("INBOX", keys_of(mailbox))]
    assert fetched == [once.raw, twice.raw.removesuffix(b"Some text.\r\n"), never.raw]


@pytest.mark.parametrize("reply", ["NO [NOPERM] Not allowed", "OK Ignored"])
def test_a_refused_removal_is_reported_and_the_spare_copy_can_be_taken_back(play, reply):
    icloud, mailbox = play(ICloud)
    icloud.deliver(make_message(), "Work")
    message = icloud.deliver(make_message())
    icloud.refusals = {"UID STORE": reply}
    with pytest.raises(RefusedError, match="would not move"):
        mailbox.move("INBOX", keys_of(mailbox), "Work")
    assert icloud.where(message.raw) == ["INBOX", "Work"]
    icloud.refusals = {}
    mailbox.remove("Work", keys_of(mailbox, "Work")[-1:])
    assert icloud.where(message.raw) == ["INBOX"]


def test_nothing_is_copied_out_of_a_folder_that_allows_no_removal(play):
    icloud, mailbox = play(ICloud)
    icloud.permanent_flags = r"\Seen"
    message = icloud.deliver(make_message())
    with pytest.raises(RefusedError, match="cannot be taken out"):
        mailbox.move("INBOX", keys_of(mailbox), "Notes")
    assert icloud.where(message.raw) == ["INBOX"]


def test_yahoo_hiding_old_mail_is_a_change_but_no_renumbering(play):
    yahoo, mailbox = play(Yahoo)
    messages = [yahoo.deliver(make_message()) for _ in range(10)]
    before = mailbox.changes("INBOX", None)
    assert [each.raw for each in mailbox.fetch("INBOX", before.keys)] == [each.raw for each in messages]
    yahoo.deliver(make_message())
    assert mailbox.changed({"INBOX": before.stamp}) == ["INBOX"]
    after = mailbox.changes("INBOX", before.stamp)
    assert (after.keys[:-1], after.renumbered) == (before.keys[1:], False)


def test_protons_labels_are_views_of_its_folders(play):
    bridge, mailbox = play(ProtonBridge)
    bridge.copy(bridge.deliver(make_message(), "Folders/Work"), "Labels/Urgent")
    assert dict(mailbox.folders()).items() >= {"Folders/Work": Role.TOPIC, "Labels/Urgent": Role.VIEW}.items()


@pytest.mark.parametrize(
    ("namespaces", "own"),
    [
        ('(("" "/")) (("user/" "/")) (("Team/" "/"))', "Work"),
        ('(("INBOX/" "/")) (("user/" "/")) (("" "/"))', "INBOX/Work"),
    ],
)
def test_other_peoples_and_shared_folders_are_never_destinations(play, namespaces, own):
    server, mailbox = play(ICloud)
    server.namespaces = namespaces
    for folder in (own, "user/bob/Work", "Team", "Team/News"):
        server.deliver(make_message(), folder)
    assert [name for name, role in mailbox.folders() if role.takes_mail] == ["Work"]
