"""The digest: the one kind of message that gnusmail adds to a mailbox, and only when asked."""

import email
import email.policy
import errno
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import replace
from unittest import mock

import pytest
from selectolax.lexbor import LexborHTMLParser

from gnusmail.mail.digests import is_digest
from gnusmail.mail.imap.mailbox import ImapMailbox
from gnusmail.mail.maildir.mailbox import MaildirMailbox
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import message_about
from tests.support.product import DAY, Gnusmail, arrive, eventually, fill_folders
from tests.support.synchronisers import RealMbsync, RealOfflineimap

pytestmark = pytest.mark.usefixtures("midday")


def digests(program, folder="INBOX"):
    return [each.raw for each in program.messages(folder) if b"Subject: Your mail:" in each.raw]


def part(raw, subtype="plain"):
    return email.message_from_bytes(raw, policy=email.policy.default).get_body((subtype,)).get_content()


def words(raw):
    return " ".join(part(raw).split())


def schedule(gnusmail, period="daily"):
    with gnusmail.home.settings_file.open("a") as file:
        file.write(f'\n[digest]\ndeliver = "{period}"\n')


def days_later(days):
    return mock.patch("time.time", lambda now=time.time: now() + days * DAY)


@pytest.fixture
def filing(gnusmail, start):
    """Starts on a mailbox, and has one message filed automatically."""

    def begin(program):
        start(program)
        gnusmail.file_travel_automatically()
        arrive(program, "travel", subject="First flight")
        gnusmail.catch_up()
        return program

    return begin


def test_01_no_digest_is_delivered_unasked_and_printing_one_changes_nothing(gnusmail, filing, program):
    before = filing(program).snapshot()
    assert "First flight" in gnusmail("digest")
    assert "First flight" not in gnusmail("digest", "--since", "0")
    assert (digests(program), program.snapshot()) == ([], before)


def test_27_a_digest_tells_of_moves_and_waiting_mail_with_the_unread_first(gnusmail, filing, program):
    filing(program)
    arrive(program, "travel", 2, flags="S", subject="Read already")
    arrive(program, "bills", subject="Still here")
    gnusmail("digest", "--deliver")  # which files nothing
    gnusmail.catch_up()
    gnusmail("digest", "--deliver")
    (raw,) = (each for each in digests(program) if b"2 filed, 1 waiting" in each)
    for text in words(raw), LexborHTMLParser(part(raw, "html")).text():
        assert text.index("First flight") < text.index("Read already") < text.index("Still here")
        assert all(each in text for each in ("2 to Travel", "Suggested: Bills", "on any device"))
    assert {each.flags for each in program.messages()} == {""}


@pytest.mark.parametrize(("period", "days"), [("daily", 1), ("weekly", 7)])
def test_27_one_digest_comes_a_period_and_none_without_news(gnusmail, filing, maildir, period, days):
    filing(maildir)
    schedule(gnusmail, period)
    gnusmail.catch_up()
    (first,) = digests(maildir)
    arrive(maildir, "travel", 2, subject="Second flight")
    with days_later(days - 1):
        gnusmail.catch_up()
    assert digests(maildir) == [first]
    for passed in (days, 3 * days):
        with days_later(passed):
            gnusmail.catch_up()
        (second,) = set(digests(maildir)) - {first}
    assert "Second flight" in words(second)
    assert "First flight" not in words(second)


def test_27_the_caution_comes_with_news_and_is_not_repeated_alone(gnusmail, start, maildir):
    start(maildir, each=20)
    gnusmail("auto", "on", "--when", "arrival")
    arrive(maildir, "travel")
    schedule(gnusmail)
    gnusmail.catch_up()
    (first,) = digests(maildir)
    with days_later(8):
        gnusmail.catch_up()
        assert "Nobody seems to have looked" in gnusmail("digest")
        assert digests(maildir) == [first]
        maildir.deliver(message_about("bills", 1000), received=time.time())
        gnusmail.catch_up()
    (second,) = set(digests(maildir)) - {first}
    assert "Nobody seems to have looked" in words(second)


def test_27_the_service_delivers_the_next_days_digest_unless_paused(gnusmail, filing, imap):
    filing(imap)
    schedule(gnusmail)
    gnusmail("pause")
    gnusmail.catch_up()
    assert digests(imap) == []
    gnusmail("resume")
    with gnusmail.serving():
        eventually(lambda: "Put the digest" in gnusmail.log())
        raw = arrive(imap, "travel", 2)
        eventually(lambda: imap.where(raw) == ["Travel"])
        assert len(digests(imap)) == 1
        with days_later(1):
            eventually(lambda: len(digests(imap)) == 2)


@pytest.mark.parametrize("fate", ["lost", "stored", "rewritten"])
def test_27_a_delivery_that_is_cut_off_ends_with_one_digest(gnusmail, filing, program, fate):
    filing(program)
    schedule(gnusmail)
    backend = ImapMailbox if program.account.imap else MaildirMailbox

    def cut_off(mailbox, raw, deliver=backend.deliver):
        if fate != "lost":
            deliver(
                mailbox, raw.replace(b"quoted-printable", b"Quoted-Printable") if fate == "rewritten" else raw
            )
        raise OSError(errno.EIO, "Cut off")

    with mock.patch.object(backend, "deliver", cut_off):
        assert "digest was not delivered" in gnusmail.attempt("run", "--once").err
    gnusmail.catch_up()
    (raw,) = digests(program)
    program.move(raw, "INBOX", "Bills")
    with days_later(1):
        gnusmail.catch_up()
    assert (digests(program), gnusmail.learned()["Bills"]) == ([], 3)


KILLED_IN_DELIVERY = """
import os, signal, sys
from unittest import mock
from gnusmail.cli.app import main

def killing(*arguments):
    if original.__name__ == "replace_file" and arguments[1].parent.name != "new":
        return original(*arguments)
    if sys.argv[2] == "after":
        original(*arguments)
    os.kill(os.getpid(), signal.SIGKILL)

patch = mock.patch(sys.argv[1], killing)
original, _ = patch.get_original()
with patch:
    main(["run", "--once"])
"""


@pytest.mark.parametrize(
    ("program", "step", "moment"),
    [
        ("maildir", "gnusmail.core.files.replace_file", "before"),
        ("maildir", "gnusmail.mail.maildir.mailbox.write_new", "after"),
        ("gmail_user", "gnusmail.mail.imap.connection.Connection.append", "after"),
    ],
    indirect=["program"],
)
def test_27_a_kill_in_mid_delivery_ends_with_one_digest(gnusmail, filing, program, step, moment):
    filing(program)
    schedule(gnusmail)
    killed = subprocess.run(
        (sys.executable, "-c", KILLED_IN_DELIVERY, step, moment), env=gnusmail.environment, check=False
    )
    assert (killed.returncode, len(digests(program))) == (-signal.SIGKILL, moment == "after")
    gnusmail.catch_up()
    with days_later(1):
        gnusmail.catch_up()
    (raw,) = digests(program)
    assert "First flight" in words(raw)


@pytest.mark.parametrize("program", ["imap", "maildir", "gmail_user"], indirect=True)
def test_27_a_digest_is_never_learned_from_or_filed_on_any_machine(gnusmail, filing, program, tmp_path):
    filing(program)
    gnusmail.configure('[[rules]]\nsubject = "Your mail"\nfolder = "Travel"')
    schedule(gnusmail)
    for _ in range(2):
        gnusmail.catch_up()
    (raw,) = digests(program)
    assert gnusmail.json("suggestions") == []
    program.copy(raw, "INBOX", "Bills")
    arrive(program, "bills")
    gnusmail.catch_up()
    assert gnusmail.learned()["Bills"] == 3

    shutil.rmtree(gnusmail.home.account_dir(program.account.name))
    schedule(other := Gnusmail(tmp_path / "other").add(program))
    for machine in gnusmail, other:
        machine.catch_up()
        assert (machine.learned()["Bills"], machine.account()["waiting"]) == (3, 1)
    assert digests(program) == [raw]


@pytest.mark.parametrize(
    "imitate",
    [
        lambda raw: b"Received: from stranger.example by mx.example.org\n" + raw,
        lambda raw: raw.replace(b"First flight", b"Pay us today"),
        lambda raw: raw.replace(b"Subject: Your mail:", b"Subject: Pay us:"),
    ],
    ids=["sent", "other text", "other subject"],
)
def test_27_an_imitation_is_ordinary_mail(gnusmail, filing, maildir, imitate):
    filing(maildir)
    gnusmail("digest", "--deliver")
    (raw,) = digests(maildir)
    assert is_digest(b"X-TUID: abc\n" + raw)
    gnusmail.catch_up()
    maildir.deliver(imitate(raw), "Bills")
    gnusmail.catch_up()
    assert gnusmail.learned()["Bills"] == 4


def test_27_commands_that_are_given_a_digest_say_what_it_is(gnusmail, filing, maildir):
    filing(maildir)
    gnusmail("digest", "--deliver")
    (raw,) = digests(maildir)
    file = maildir.file_of(raw, "INBOX")
    with file.open() as piped, mock.patch("sys.stdin", piped):
        answers = [gnusmail.attempt("accept", "-"), gnusmail.attempt("classify", file, "--plain")]
    assert [(each.status, each.out, "own digest" in each.err) for each in answers] == [(1, "", True)] * 2


def test_27_a_failing_account_is_reported_in_a_working_ones_inbox(gnusmail, start, maildir, tmp_path):
    start(maildir)
    fill_folders(broken := MaildirProgram(tmp_path / "other"), each=1)
    broken.account = replace(broken.account, name="club")
    schedule(gnusmail.add(broken))
    gnusmail.catch_up()
    assert digests(maildir) == []
    shutil.rmtree(broken.root)
    assert gnusmail.attempt("run", "--once").status == 1
    (raw,) = digests(maildir)
    assert 'The account "club" has been failing since' in words(raw)
    opening = gnusmail("digest", "--account", "test").splitlines()[0]
    assert opening.startswith("For test, since")


def test_26_a_digest_is_bounded_and_its_subjects_stay_text(gnusmail, filing, maildir, tmp_path):
    filing(maildir)
    for number in range(60):
        arrive(maildir, "travel", number + 2000, subject=f"<img src=x>\u202e\x1b[2J {'é' * 300}")
    gnusmail.catch_up()
    gnusmail("digest", "--deliver")
    gnusmail("report", tmp_path / "report.html")
    (raw,) = digests(maildir)
    assert "And 36 more" in words(raw)
    assert not set("\u202e\x1b") & set(words(raw) + gnusmail("digest"))
    assert (len(raw) < 60_000, is_digest(raw)) == (True, True)
    for html in part(raw, "html"), (tmp_path / "report.html").read_text():
        page = LexborHTMLParser(html)
        assert not page.css("img")
        assert "<img src=x>" in page.text()
    assert page.text().index("61 messages filed") < page.text().index("Right first time")


@pytest.mark.parametrize("kind", [RealMbsync, RealOfflineimap])
def test_27_a_digest_stays_one_when_a_synchroniser_uploads_it(gnusmail, imap, tmp_path, monkeypatch, kind):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    fill_folders(imap, folders={"Travel": "travel", "Bills": "bills"})
    arrive(imap, "bills")
    (synchroniser := kind(imap, tmp_path / "user")).sync()
    schedule(gnusmail.add(synchroniser))
    gnusmail.catch_up()
    synchroniser.sync()
    gnusmail.catch_up()
    (uploaded,) = digests(imap)
    assert is_digest(uploaded)
    assert len(gnusmail.json("suggestions")) == 1
