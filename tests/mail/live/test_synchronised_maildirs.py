"""Maildirs that real mbsync and offlineimap keep in step with a real Dovecot, through the command line."""

import os
import shutil
import time
from email.utils import formatdate
from functools import partial

import pytest

from gnusmail.mail.maildir.mbsync import Mbsync
from tests.support.messages import make_message, message_about, reply_to
from tests.support.product import DAY, Gnusmail, arrive, message_id
from tests.support.synchronisers import RealMbsync, RealOfflineimap

RULE = '[[rules]]\ndomain = "travel.example"\nfolder = "{}"'
LONG = "flight hotel booking " * 400
SYNCHRONISERS = {
    "mbsync": RealMbsync,
    "mbsync, state in each folder": partial(RealMbsync, style="Legacy", channel="SyncState *"),
    "mbsync, state elsewhere": partial(RealMbsync, style="Flatten", channel="SyncState ~/kept/work-"),
    "mbsync, UIDs in a database": partial(RealMbsync, style="Maildir++", store="AltMap yes"),
    "offlineimap": RealOfflineimap,
    "offlineimap, nested": partial(RealOfflineimap, local="sep = /"),
}


@pytest.fixture
def server(imap_user):
    user = imap_user(separator="/")
    for number in range(3):
        user.deliver(message_about("travel", number), "Trips/Abroad", "S")
    return user


@pytest.fixture
def gnusmail(tmp_path):
    return Gnusmail(tmp_path / "gnusmail")


@pytest.fixture
def synchronised(server, gnusmail, tmp_path, monkeypatch):
    """Sets a synchroniser up, runs it once, and has gnusmail read its Maildir."""

    def set_up(kind, **options):
        monkeypatch.setenv("HOME", str(tmp_path / "user"))
        for variable in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "MBSYNCRC"):
            monkeypatch.delenv(variable, raising=False)
        synchroniser = kind(server, tmp_path / "user", **options)
        synchroniser.sync()
        gnusmail.add(synchroniser).catch_up()
        return synchroniser

    return set_up


def on_server(server, raw):
    """The folder of each copy that has the message's whole text. Synchronisers may add a header."""
    body = raw.partition(b"\r\n\r\n")[2].strip()
    return [
        folder
        for folder, messages in server.snapshot().items()
        for kept in messages
        if message_id(kept.raw) == message_id(raw) and body in kept.raw
    ]


def accept(gnusmail, raw, folder, *options):
    return gnusmail.attempt("accept", gnusmail.suggestion(raw)["id"], "--folder", folder, *options)


def said(output):
    return " ".join(output.split())


def flag_inbox(synchroniser):
    for file in list(synchroniser.root.glob("INBOX/[cn]*/*")):
        file.rename(synchroniser.root / "INBOX/cur" / f"{file.name.partition(':')[0]}:2,FS")


@pytest.mark.parametrize("kind", SYNCHRONISERS)
def test_nothing_is_filed_to_a_new_folder_until_the_server_has_it(kind, server, gnusmail, synchronised):
    server.create_folder("Trips")  # offlineimap fails if it has to make the parent too
    raw = arrive(server, "garden")
    synchroniser = synchronised(SYNCHRONISERS[kind])
    for _ in range(2):  # the second time, after a sync that could not make the folder
        refusal = accept(gnusmail, raw, "Trips/Home", "--create")
        assert refusal.status == 1
        assert f"run {kind.partition(',')[0]}" in refusal.err
        synchroniser.sync()
        assert on_server(server, raw) == ["INBOX"]
    synchroniser.sync(create_on_server=True)
    assert accept(gnusmail, raw, "Trips/Home").status == 0
    synchroniser.sync()
    assert on_server(server, raw) == ["Trips/Home"]


@pytest.mark.parametrize("kind", [RealMbsync, RealOfflineimap])
def test_no_rule_files_to_a_folder_that_the_user_made_only_on_disk(kind, server, gnusmail, synchronised):
    synchroniser = synchronised(kind)
    for directory in ("cur", "new", "tmp"):
        (synchroniser.root / "Abroad" / directory).mkdir(parents=True)
    moved_by_hand = next(synchroniser.root.rglob("cur/*,U=*"))
    moved_by_hand.rename(synchroniser.root / "Abroad/cur" / moved_by_hand.name)
    gnusmail.configure(RULE.format("Abroad"))
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    raw = arrive(server, "travel")
    for _ in range(2):
        synchroniser.sync()
        gnusmail.attempt("run", "--once")
    assert on_server(server, raw) == ["INBOX"]
    assert 'not yet synchronised the folder "Abroad"' in " ".join(gnusmail("status").split())
    (synchroniser.root / "Abroad/.gnusmail-allow").touch()
    gnusmail.catch_up()
    assert "INBOX" not in synchroniser.files()


@pytest.mark.parametrize("syncs", [0, 1])
@pytest.mark.parametrize("channel", ["", "SyncState *"])
def test_a_folder_that_was_renamed_only_on_disk_takes_no_mail(channel, syncs, server, gnusmail, synchronised):
    raw = arrive(server, "travel")
    mbsync = synchronised(RealMbsync, channel=channel)
    (mbsync.root / "Trips").rename(mbsync.root / "Journeys")
    for _ in range(syncs):
        mbsync.sync()
    assert "nothing was moved" in said(accept(gnusmail, raw, "Journeys/Abroad").err)


@pytest.mark.parametrize("kind", [RealMbsync, RealOfflineimap])
def test_a_folder_that_was_renamed_on_the_server_takes_no_mail(kind, server, gnusmail, synchronised):
    raw = arrive(server, "travel")
    synchroniser = synchronised(kind)
    server.rename_folder("Trips/Abroad", "Journeys")
    synchroniser.sync()
    assert 'called "Journeys"' in said(accept(gnusmail, raw, "Trips/Abroad").err)
    assert accept(gnusmail, raw, "Journeys").status == 0
    synchroniser.sync()
    assert on_server(server, raw) == ["Journeys"]


@pytest.mark.parametrize(
    ("channel", "remedy"),
    [
        ("Pattern !Trips/%", "Patterns"),
        ("Pattern !Trips/* Trips/Ab*", None),
        ("Pattern !Bob's !Trips/*", "Patterns"),
        ("Pattern !C# !Trips/*", "Patterns"),
        ('Pattern "!#news" !"Trips/Ab"\\road', "Patterns"),
        ("Pattern !Drafts # !Trips/*", None),
        ("Pattern !%\nPattern INBOX", None),
        ("Sync Pull PushFlags PushDelete", "Sync All"),
        ("Sync Delete Flags\nSync PullNew", "Sync All"),
        ("Sync Delete All", "Sync All"),
        ("Sync New Delete", None),
        ("Sync Pull", None),  # which leaves the server as it is
    ],
)
def test_mail_moves_only_where_mbsync_will_upload_it(channel, remedy, server, gnusmail, synchronised):
    raw = arrive(server, "travel")
    mbsync = synchronised(RealMbsync)
    with (mbsync.home / ".mbsyncrc").open("r+") as file:
        settings = file.read().rstrip()
        file.seek(0)
        file.write(f"{settings}\n{channel}\n")
    answer = accept(gnusmail, raw, "Trips/Abroad")
    mbsync.sync_as_configured()
    assert on_server(server, raw)
    assert remedy in said(answer.err) if remedy else answer.status == 0


@pytest.mark.parametrize("on_disk", ["R&D", "R&-D"])  # as it reads, and in modified UTF-7
def test_a_pattern_names_a_folder_as_it_is_spelt_on_disk(on_disk, tmp_path):
    root = tmp_path / "Mail"
    channel = f"Channel all\nFar :far:\nNear :near:\nPatterns * !{on_disk}"
    (tmp_path / "mbsyncrc").write_text(f"MaildirStore near\nPath {root}/\n\n{channel}\n")
    assert Mbsync(root).objection_to("R&D", {"INBOX": root / "INBOX", "R&D": root / on_disk})


def test_settings_that_are_kept_elsewhere_count_once_they_are_linked(server, gnusmail, synchronised):
    first, second = arrive(server, "travel", 1), arrive(server, "travel", 2)
    mbsync = synchronised(RealMbsync)
    settings = (mbsync.home / ".mbsyncrc").rename(mbsync.home / "kept/work.conf")
    settings.write_text(f"{settings.read_text().rstrip()}\nSync Pull PushFlags PushDelete\n")
    assert accept(gnusmail, first, "Trips/Abroad").status == 0
    (mbsync.root.parent / "mbsyncrc").symlink_to(settings)
    assert "Sync All" in said(accept(gnusmail, second, "Trips/Abroad").err)


@pytest.mark.parametrize("is_deleted", [True, False])
@pytest.mark.parametrize("kind", [RealMbsync, partial(RealMbsync, store="AltMap yes"), RealOfflineimap])
def test_mail_that_never_reached_the_server_is_put_back(
    kind, is_deleted, server, gnusmail, synchronised, monkeypatch
):
    monkeypatch.setattr("gnusmail.mail.maildir.uploads._UPLOAD_TIME", 0)
    raw = arrive(server, "travel")
    synchroniser = synchronised(kind)
    if is_deleted:
        server.delete_folder("Trips/Abroad")
    assert accept(gnusmail, raw, "Trips/Abroad").status == 0
    for number in range(2):
        later = arrive(server, "garden", number)
        synchroniser.sync()
        gnusmail.attempt("run", "--once")
    synchroniser.sync()
    assert on_server(server, raw) == ["INBOX" if is_deleted else "Trips/Abroad"]
    assert ("put back in the inbox" in said(gnusmail("status"))) == is_deleted
    assert accept(gnusmail, later, "Trips/Abroad").status == is_deleted


@pytest.mark.parametrize("is_old_kept", [True, False])
@pytest.mark.parametrize("kind", [RealMbsync, RealOfflineimap])
def test_an_exclusion_follows_a_rename_on_the_server(kind, is_old_kept, server, gnusmail, synchronised):
    synchroniser = synchronised(kind)
    gnusmail("folders", "exclude", "Trips/Abroad")
    server.rename_folder("Trips/Abroad", "Journeys")
    server.deliver(message_about("garden"), "Garden")
    server.create_folder("Home")
    for directory in ("cur", "new", "tmp") * (
        kind is RealMbsync
    ):  # as it is seen while the sync is under way
        (synchroniser.root / "Journeys" / directory).mkdir(parents=True)
    gnusmail.catch_up()
    synchroniser.sync()
    if not is_old_kept:
        shutil.rmtree(next(synchroniser.root.glob("Trips[.]Abroad"), synchroniser.root / "Trips"))
    gnusmail.catch_up()
    assert {name for name, learned in gnusmail.learned().items() if learned} == {"Garden"}


@pytest.mark.parametrize("kind", [SYNCHRONISERS["mbsync, state elsewhere"], RealOfflineimap])
def test_with_its_state_out_of_sight_a_message_vouches_for_a_folder(kind, server, gnusmail, synchronised):
    server.create_folder("Garden")
    raw = arrive(server, "garden")
    synchroniser = synchronised(kind)
    with synchroniser.out_of_sight(keep=".mbsyncrc"):
        assert "put one message" in " ".join(accept(gnusmail, raw, "Garden").err.split())
    server.deliver(make_message(), "Garden")
    synchroniser.sync()
    with synchroniser.out_of_sight(keep=".mbsyncrc"):
        assert accept(gnusmail, raw, "Garden").status == 0


@pytest.mark.parametrize("kind", [RealMbsync, RealOfflineimap])
def test_filing_stops_when_earlier_mail_was_never_uploaded(kind, server, gnusmail, synchronised):
    first, second = arrive(server, "travel", 1000), arrive(server, "travel", 1001)
    synchroniser = synchronised(kind)
    assert accept(gnusmail, first, "Trips/Abroad").status == 0

    def pretend_that_only_the_inbox_was_synchronised_later():
        for state in synchroniser.home.glob(".*/**/*INBOX"):
            os.utime(state, (time.time() + DAY,) * 2)

    pretend_that_only_the_inbox_was_synchronised_later()
    assert "has not uploaded" in accept(gnusmail, second, "Trips/Abroad").err
    synchroniser.sync()
    pretend_that_only_the_inbox_was_synchronised_later()
    assert accept(gnusmail, second, "Trips/Abroad").status == 0


def test_a_placeholder_never_moves_and_holds_back_no_other(server, gnusmail, synchronised):
    large, small = arrive(server, "travel", flags="S", body=LONG), arrive(server, "travel", 1001, flags="S")
    mbsync = synchronised(RealMbsync, store="MaxSize 2k")
    both = [gnusmail.suggestion(raw)["id"] for raw in (large, small)]
    assert "placeholder" in gnusmail.attempt("accept", *both, "--folder", "Trips/Abroad").err
    gnusmail.configure(RULE.format("Trips/Abroad"))
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    later = arrive(server, "travel", 1002, body=LONG)
    mbsync.sync()
    gnusmail.catch_up()
    gnusmail.attempt("accept", "--above", "0.01", "--yes")
    mbsync.sync()
    assert [on_server(server, raw) for raw in (large, small, later)] == [
        ["INBOX"],
        ["Trips/Abroad"],
        ["INBOX"],
    ]

    gnusmail("auto", "off")
    flag_inbox(mbsync)
    mbsync.sync()
    gnusmail.catch_up()
    assert accept(gnusmail, large, "Trips/Abroad").status == 0
    mbsync.sync()
    assert on_server(server, large) == ["Trips/Abroad"]


def test_a_message_that_mbsync_would_upload_as_a_placeholder_stays(server, gnusmail, synchronised):
    raw = arrive(server, "travel", body=LONG)
    mbsync = synchronised(RealMbsync, channel="MaxSize 2k")
    flag_inbox(mbsync)
    mbsync.sync()  # which fetches it, and takes the flag away
    gnusmail.catch_up()
    assert "MaildirStore" in accept(gnusmail, raw, "Trips/Abroad").err
    flag_inbox(mbsync)
    assert accept(gnusmail, raw, "Trips/Abroad").status == 0
    mbsync.sync()
    assert on_server(server, raw) == ["Trips/Abroad"]


def test_a_subject_alone_makes_no_placeholder(server, gnusmail, synchronised):
    raw = arrive(server, "travel", subject="[placeholder] for the agenda")
    synchronised(RealMbsync)
    assert accept(gnusmail, raw, "Trips/Abroad").status == 0


@pytest.mark.parametrize("kind", [RealMbsync, RealOfflineimap])
def test_old_mail_that_is_downloaded_late_is_not_new(kind, server, gnusmail, synchronised):
    synchroniser = synchronised(kind)
    gnusmail.configure(RULE.format("Trips/Abroad"))
    gnusmail("auto", "on", "--when", "arrival", "--after", "0")
    long_ago = time.time() - 365 * DAY

    def received(at):
        return {"Received": f"from a.example by b.example\n\tfor <me@example.org>;\n\t{formatdate(at)} (UTC)"}

    old = [
        arrive(server, "travel", 1, date=long_ago),
        arrive(server, "travel", 2, headers=received(long_ago)),
    ]
    new = [arrive(server, "travel", 3), arrive(server, "travel", 4, date=0, headers=received(time.time()))]
    synchroniser.sync()
    gnusmail.catch_up()
    synchroniser.sync()
    assert [on_server(server, raw) for raw in old + new] == [["INBOX"]] * 2 + [["Trips/Abroad"]] * 2


@pytest.mark.parametrize("can_see_settings", [True, False])
@pytest.mark.parametrize(
    "kind",
    [
        RealOfflineimap,
        partial(RealOfflineimap, local="sep = _"),
        partial(RealMbsync, style="Flatten"),
        partial(RealMbsync, style="Maildir++"),
    ],
)
def test_flat_layouts_are_read_as_hierarchies(kind, can_see_settings, server, gnusmail, synchronised):
    for folder in ("INBOX/Trash", "INBOX/Junk", "Trash/Old", "INBOX/Bills"):
        server.deliver(make_message(), folder)
    synchroniser = synchronised(kind)
    with synchroniser.out_of_sight(not can_see_settings):
        gnusmail.catch_up()
        assert gnusmail.learned() == {"INBOX/Bills": 1, "Trips/Abroad": 3}


@pytest.mark.parametrize("style", ["Maildir++", "Flatten"])
def test_a_new_folder_under_the_inbox_is_where_mbsync_looks(style, server, gnusmail, synchronised):
    raw = arrive(server, "garden")
    mbsync = synchronised(RealMbsync, style=style)
    accept(gnusmail, raw, "INBOX/Garden", "--create")
    mbsync.sync(create_on_server=True)
    assert accept(gnusmail, raw, "INBOX/Garden").status == 0
    mbsync.sync()
    assert on_server(server, raw) == ["INBOX/Garden"]


def test_undo_returns_to_the_server_what_was_filed_to_a_folder_removed_there(server, gnusmail, synchronised):
    raw = arrive(server, "travel")
    mbsync = synchronised(RealMbsync)
    server.delete_folder("Trips/Abroad")
    message = gnusmail.suggestion(raw)["id"]
    gnusmail("accept", message)
    mbsync.sync()
    gnusmail("undo", message)
    mbsync.sync()
    assert on_server(server, raw) == ["INBOX"]


@pytest.mark.parametrize(
    ("kind", "setting"), [(RealMbsync, "copy"), (RealMbsync, "move"), (RealOfflineimap, "copy")]
)
def test_a_reply_follows_and_is_undone_on_the_server_too(synchronised, server, gnusmail, kind, setting):
    question = arrive(server, "travel")
    answer = server.deliver(reply_to(question), "Sent", "S")
    synchroniser = synchronised(kind)
    gnusmail.configure(f'replies = "{setting}"')
    gnusmail("accept", message_id(question), "--folder", "Trips/Abroad")
    synchroniser.sync()
    assert on_server(server, answer) == ["Sent"] * (setting == "copy") + ["Trips/Abroad"]
    gnusmail("undo", message_id(answer))
    synchroniser.sync()
    assert on_server(server, answer) == ["Sent"]
