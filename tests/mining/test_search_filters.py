import socket
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date

import pytest

from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.mail.archives import find_archives
from gnusmail.mail.digests import with_digest_id
from gnusmail.mining.search import connecting, index
from gnusmail.mining.search.dates import first_day
from gnusmail.replay.stream import load_stream
from gnusmail.storage.settings_editing import save_account
from tests.support.archives import write_maildir_plus
from tests.support.product import Gnusmail

TODAY = date(2026, 3, 18)  # a Wednesday
ANN, ZOE = "Ann Lee <ann@bank.example>", "Zoë Ray <z@pipes.example>"


def letter(subject, body, sender, day):
    return f"From: {sender}\nTo: {ANN}\nSubject: {subject}\nDate: {day} 12:00 +0000\n\n{body}\n".encode()


MAIL = [
    ("Tax Returns", letter("Invoice", "A payment for the insurance.", ANN, "10 Jan 2026")),
    ("House/Repairs", letter("Boiler", "The invoice is a pain. Hospital next.", ZOE, "10 Feb 2026")),
    ("INBOX", letter("Lunch", "Hot soup, and a boil.", "Joann <joann@bank.example>", "10 Mar 2026")),
    ("Sent", letter("Thanks", "See you. A new subject.", "Me <me@home.example>", "10 Apr 2026")),
]
DIGEST = with_digest_id(letter("Summary", "One invoice was filed.", "gnusmail <g@x.invalid>", "1 May 2026"))


@pytest.fixture
def subjects(tmp_path, run):
    root = write_maildir_plus(tmp_path / "mail", [*MAIL, ("INBOX", DIGEST)])
    return lambda *query: " ".join(
        each["subject"] for each in run("search", *query, "--path", root, "--json")
    )


def test_filters_and_beginnings(subjects):
    expected = {
        ("from:ann",): "Invoice",
        ("FROM:ANN@bank.example",): "Invoice",
        ("from:@bank.example",): "Lunch Invoice",
        ("from:", "zoe"): "Boiler",
        ("from:Zoë Ray",): "Boiler",
        ('from:"ray, zoe" invoice',): "Boiler",
        ("from:zoe invoice",): "Boiler",
        ("from:ann", "from:zoe"): "Boiler Invoice",
        ("from:ann", "OR", "from:zoe"): "Boiler Invoice",
        ("from:bank.example AND in:inbox",): "Lunch",
        ("Subject:soup",): "Lunch",
        ('"subject:soup"',): "",
        ("from:%",): "",
        ("from:x' OR 1 --",): "",
        ("in:tax returns", "invoice"): "Invoice",
        ("in:Tax Returns invoice",): "Invoice",
        ("in:house",): "Boiler",
        ("In:repairs",): "Boiler",
        ("in:inbox",): "Lunch",
        ("in:sent", "invoice"): "",
        ("after:2026-03-10",): "Thanks Lunch",
        ("before:10 March 2026",): "Boiler Invoice",
        ("after:Feb", "1,", "2026", "invoice", "before:2026-04"): "Boiler",
        ("after:0001", "before:9999-12-31", "soup"): "Lunch",
        ('"from:ann"',): "",
        ("invoi",): "Invoice Boiler",
        ("invoi*", "from:zoe"): "Boiler",
        ("invoicin",): "Invoice Boiler",
        ("insuran",): "Invoice",
        ("hos*",): "Boiler",
        ("paym",): "Invoice",
        ("boil",): "Lunch Boiler",
        ("summary",): "",
    }
    assert {query: subjects(*query) for query in expected} == expected
    assert "Invoice" in subjects("pay*")


def test_names_in_any_script(tmp_path, run):
    root = write_maildir_plus(
        tmp_path / "mail", [("发票", letter("Hi", "", "山田太郎 <y@a.example>", "1 May 2026"))]
    )
    assert len(run("search", "in:发票", "from:太郎", "--path", root, "--json")) == 1


def test_what_cannot_be_meant_is_refused_by_name(subjects):
    for query, cause in {
        "after:03/04/2026": "4 March or 3 April",
        "before:3/4/26": "four digits",
        "after:February 31 2026": "February 31 2026",
        "after:soon": "soon",
        "from: in:house": "no value",
        "-from:ann": "cannot leave",
        "after:2026 before:2025": "No mail",
    }.items():
        with pytest.raises(UsageError, match=cause):
            subjects(query)
    with pytest.raises(GnusmailError, match='no folder "Huose"'):
        subjects("in:Huose")


def test_dates_as_people_write_them():
    for day, spellings in {
        "2026-03-04": [
            "2026/3/4",
            "20260304",
            "4 March 2026",
            "Mar 4th, 2026",
            "4-mar-2026",
            "4 march",
            "2w",
        ],
        "2025-12-25": ["25/12/2025", "12/25/2025", "25.12.2025", "25th of December"],
        "2026-02-01": ["2026-02", "02/2026", "Feb 2026", "february", "last month"],
        "2026-03-17": ["Yesterday", "1 day ago", "tuesday"],
        "2025-01-01": ["2025", "last year", "1/1/2025"],
    }.items():
        assert {first_day(each, TODAY).isoformat() for each in spellings} == {day}


def test_an_index_of_format_1_reads_again_only_what_a_sender_filter_needs(subjects, home, monkeypatch):
    with monkeypatch.context() as released:
        released.setattr(index, "is_digest", lambda raw: False)
        assert subjects("summary") == "Summary"
    (file,) = home.state_dir.rglob("search.sqlite")
    with closing(sqlite3.connect(file)) as old:
        old.executescript(
            "DROP INDEX messages_by_date; ALTER TABLE messages DROP address; PRAGMA user_version = 1"
        )
    assert subjects("invoice") == "Invoice Boiler"
    assert subjects("from:pipes.example") == "Boiler"
    with closing(sqlite3.connect(file)) as new:
        assert new.execute("SELECT address FROM messages WHERE address NOT NULL").fetchall() == [
            ("z@pipes.example",)
        ]


def test_ids_serve_explain_and_accept(maildir, tmp_path):
    for folder, raw in MAIL:
        if folder not in maildir.folders():
            maildir.create_folder(folder)
        maildir.deliver(raw, folder)
    gnusmail = Gnusmail(tmp_path / "other home").add(maildir)
    ids = {each["subject"]: each["id"] for each in gnusmail.json("search", "after:2020")}
    assert gnusmail.json("explain", ids["Boiler"])["subject"] == "Boiler"
    for subject in ("Lunch", "Boiler"):
        gnusmail("accept", ids[subject], "--folder", "Tax Returns")
    assert [each["id"] for each in gnusmail.json("search", "in:tax returns")] == [
        ids[subject] for subject in ("Lunch", "Boiler", "Invoice")
    ]
    for command in ("explain", "accept"):
        assert 'in "Sent"' in gnusmail.attempt(command, ids["Thanks"]).err


def test_an_id_names_the_twin_in_the_folder_that_is_shown(maildir, tmp_path):
    start = MAIL[0][1] + b"One more line of the same long start.\n" * 1000
    maildir.create_folder("Bills")
    maildir.deliver(start + b"Yes.\n")
    maildir.deliver(start + b"No.\n", "Bills")
    gnusmail = Gnusmail(tmp_path / "other home").add(maildir)
    gnusmail.catch_up()
    in_inbox, filed = (gnusmail.json("search", query)[0]["id"] for query in ("in:inbox", "in:bills"))
    assert filed not in (in_inbox, None)
    assert gnusmail.json("dismiss", in_inbox)["done"]


def test_a_silent_account_holds_up_no_other(maildir, imap, home, run, monkeypatch):
    monkeypatch.setattr(connecting, "PATIENCE", 3)
    maildir.deliver(MAIL[0][1])
    imap.deliver(MAIL[1][1])
    save_account(home, replace(maildir.account, name="home"))
    save_account(home, replace(imap.account, name="work"))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        save_account(home, replace(imap.account, name="down", imap=f"127.0.0.1:{silent.getsockname()[1]}"))
        found = run("search", "invoice", "--json")
    assert {(each["account"], each["subject"]) for each in found} == {("home", "Invoice"), ("work", "Boiler")}
    assert "down: The mailbox did not answer" in run.warnings


def test_replay_skips_digests(tmp_path):
    root = write_maildir_plus(tmp_path / "mail", [*MAIL[:3], ("INBOX", DIGEST), ("Tax Returns", DIGEST)])
    stream = load_stream(find_archives([root])[0], 1, with_unfiled=True)
    assert [entry.message().subject for entry in stream.entries] == ["Invoice", "Boiler", "Lunch"]
