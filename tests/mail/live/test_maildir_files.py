"""Messages that are compressed or linked, and paths that lead nowhere."""

import gzip
import lzma
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from gnusmail.core.account import Account
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import READ_LIMIT
from tests.support.messages import make_message, message_about
from tests.support.product import Gnusmail, arrive, eventually, fill_folders

ZLIB = "mail_plugins = zlib\nplugin {{\n  zlib_save = {}\n}}\n"


@pytest.fixture
def gnusmail(tmp_path):
    return Gnusmail(tmp_path / "home")


def on_disk(user):
    user.account = Account("test", maildir=str(user.server.maildir(user.user)))
    return user


@pytest.mark.parametrize("method", ["gz", "bz2"])
def test_mail_that_dovecot_compressed_is_read_and_filed(method, imap_user, gnusmail):
    user = imap_user(extra=ZLIB.format(method))
    filed = fill_folders(user, 2)
    raw = arrive(user, "travel")
    gnusmail.add(on_disk(user)).catch_up()
    assert gnusmail.suggestion(raw)["folders"][0]["name"] == "Travel"
    gnusmail("accept", gnusmail.suggestion(raw)["id"])
    assert user.where(raw) == ["Travel"]
    (archive,) = find_archives([user.account.maildir])
    bills = {stored.raw for stored in archive if stored.folder == "Bills"}
    assert bills == {each.replace(b"\r\n", b"\n") for each in filed["Bills"]}


@pytest.mark.parametrize(("method", "named"), [("zstd", "zstd"), ("lz4", "LZ4")])
def test_a_format_that_cannot_be_read_is_named_and_not_learned(method, named, imap_user, gnusmail):
    user = imap_user(extra=ZLIB.format(method))
    fill_folders(user, 3)
    arrive(user, "travel")
    gnusmail.add(on_disk(user)).catch_up()
    assert f"compressed with {named}" in " ".join(gnusmail("status").split())
    assert not any(gnusmail.learned().values())
    assert named in gnusmail.attempt("replay", user.account.maildir).err


def test_xz_is_read_and_a_damaged_file_holds_back_no_other(maildir, gnusmail):
    maildir.deliver(gzip.compress(make_message())[:-30])
    maildir.deliver(lzma.compress(raw := message_about("travel")))
    fill_folders(maildir, 2)
    gnusmail.add(maildir).catch_up()
    assert gnusmail.suggestion(raw)
    assert "is damaged" in " ".join(gnusmail("status").split())


def test_no_more_is_decompressed_than_is_read(maildir, opened):
    maildir.deliver(gzip.compress(make_message()) + gzip.compress(bytes(10**6)) * 2000)
    mailbox = opened(maildir.account)
    keys = mailbox.changes("INBOX", None).keys
    tracemalloc.start()
    (fetched,) = mailbox.fetch("INBOX", keys)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fetched.raw.startswith(b"From: ")
    assert len(fetched.raw) == READ_LIMIT
    assert peak < 2_000_000


def test_a_relative_link_still_leads_to_its_message_after_a_move_and_an_undo(maildir, gnusmail, tmp_path):
    fill_folders(maildir, 2)
    (tmp_path / "stored.eml").write_bytes(raw := message_about("travel", 9))
    (maildir.root / "cur/1.linked:2,S").symlink_to("../../stored.eml")
    gnusmail.add(maildir).catch_up()
    message = gnusmail.suggestion(raw)["id"]
    gnusmail("accept", message, "--folder", "Travel")
    assert maildir.where(raw) == ["Travel"]
    gnusmail("undo", message)
    assert maildir.where(raw) == ["INBOX"]
    assert not maildir.file_of(raw).readlink().is_absolute()


@pytest.mark.parametrize(
    ("path", "said"),
    [("~Mail", "~/Mail"), ("~no-one/Mail", "no-one"), (r"a\u0000b", "NUL"), ("/" + "x" * 5000, "too long")],
    ids=["no slash", "unknown user", "NUL", "too long"],
)
def test_a_bad_path_fails_only_its_own_account(path, said, maildir, gnusmail):
    fill_folders(maildir, 2)
    gnusmail.add(maildir).configure(f'[accounts.bad]\nmaildir = "{path}"')

    def accounts():
        return {each["name"]: each for each in gnusmail.json("status")["accounts"]}

    with gnusmail.start("run") as service:
        try:
            eventually(lambda: accounts()["test"]["synced"] and accounts()["bad"]["error"], within=10)
            assert said in accounts()["bad"]["error"]
            assert service.poll() is None
        finally:
            service.terminate()


def test_adding_a_path_in_an_unknown_users_home_says_what_to_write(gnusmail):
    assert "~/Mail" in gnusmail.attempt("account", "add", "mail", "--maildir", "~Mail").err


def test_compressed_files_that_were_learned_as_noise_are_unlearned(maildir, gnusmail, monkeypatch):
    for number in range(3):
        maildir.deliver(gzip.compress(message_about("travel", number)), "Travel", "S")
    with monkeypatch.context() as as_first_released:
        as_first_released.setattr("gnusmail.mail.maildir.compression._READABLE", {})
        gnusmail.add(maildir).catch_up()
    (database,) = gnusmail.home.account_dir("test").glob("state.*")
    with closing(sqlite3.connect(database)) as db, db:
        db.execute("UPDATE examples SET version = 0")
    for _ in range(2):
        gnusmail.catch_up()
    assert gnusmail.learned() == {"Travel": 3}
    assert gnusmail.json("keywords")["Travel"]
