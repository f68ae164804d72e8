import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from gnusmail.cli.replay import replay
from gnusmail.cli.report import report
from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.core.learner import UNFILED, Prediction
from gnusmail.core.mailbox import Folder, Role
from gnusmail.core.outcome import Outcome
from gnusmail.replay.report.page import render
from gnusmail.replay.results import ReplayResult
from gnusmail.storage.home import Home
from gnusmail.storage.settings_editing import save_account
from gnusmail.storage.state import State
from tests.support.archives import archive_message, filed_mail, write_enron
from tests.support.product import Gnusmail, fill_folders

AWKWARD = {"Garden": "<script>document.title='run'<", "Travel": '$x$ & "y" {z}'}
MAIL = [(AWKWARD.get(folder, folder), raw) for folder, raw in filed_mail(60)]
LEARNERS = ("majority", "nnge")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GNUSMAIL_HOME", str(tmp_path / "home"))
    monkeypatch.setattr("gnusmail.replay.run.MOST_PROCESSES", 1)
    return tmp_path / "home"


@pytest.fixture
def mailboxes(tmp_path):
    return [write_enron(tmp_path / "ann", MAIL), write_enron(tmp_path / "<i>bob", MAIL[10:])]


def texts(page, selector):
    return [node.text() for node in page.css(selector)]


def in_browser(file):
    """The page as Chromium has built it."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "This test needs Chromium: sudo apt-get install chromium"
    quiet = ["gpu", "quic", "background-networking", "component-update", "sync"]
    flags = ["--headless", "--no-first-run", *(f"--disable-{feature}" for feature in quiet)]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    command = [chromium, *flags, f"--user-data-dir={file.parent / 'profile'}", "--dump-dom", file.as_uri()]
    return LexborHTMLParser(subprocess.run(command, capture_output=True, check=True, timeout=120).stdout)


def test_a_browser_shows_every_part_and_names_stay_text(tmp_path, mailboxes):
    replay(mailboxes, learner=LEARNERS, report=tmp_path / "report.html")
    page = in_browser(tmp_path / "report.html")

    assert texts(page, "title")[0] == "Replay of 2 mailboxes · gnusmail"
    assert texts(page, "h2") == ["ann", "<i>bob"]
    parts = ["Which learner", "Accuracy", "McNemar", "Calibration", "Coverage", "Each folder", "confused"]
    assert all(part in " ".join(texts(page, "h3")) for part in parts)
    for name in AWKWARD.values():
        assert name in texts(page, ".clouds text")
        assert any(cell.startswith(name) for cell in texts(page, "td"))
    assert "roses" in texts(page, ".clouds text")
    assert not page.css("script, i, link, [src], [href]:not([href^='#'])")
    assert page.css(".chart .line path")
    assert {"Stated chance", "100%"} <= set(texts(page, ".chart text"))
    assert not any("nan" in line.attributes["d"] for line in page.css(".line path"))


def test_without_the_charts_extra_the_page_keeps_its_tables_and_words(tmp_path, mailboxes, monkeypatch):
    for library in "matplotlib", "wordcloud":
        monkeypatch.setitem(sys.modules, library, None)
    replay(mailboxes, learner=LEARNERS, report=tmp_path / "report.html")
    page = LexborHTMLParser((tmp_path / "report.html").read_bytes())
    assert {'".[charts]"' in note for note in texts(page, ".chart")} == {True}
    assert {"roses", *AWKWARD.values()} <= set(texts(page, ".clouds text"))
    assert "nnge" in texts(page, "td")


def test_several_learners_are_compared(mailboxes, capsys):
    replay(mailboxes, learner=LEARNERS, as_json=True)
    comparison = json.loads(capsys.readouterr().out)["comparison"]
    best, other = comparison["standings"]
    assert (best["learner"], best["mean_rank"], other["mean_rank"]) == ("nnge", 1, 2)
    assert other["mcnemar_p"] < 0.001
    assert (other["wilcoxon_p"], comparison["friedman_p"]) == pytest.approx((0.5, 0.5))
    replay(mailboxes, learner=LEARNERS)
    assert "Finner p" in capsys.readouterr().out


def test_without_scipy_mcnemar_still_compares(mailboxes, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy", None)
    replay(mailboxes, learner=("abc-dynf", "nnge"))
    printed = capsys.readouterr().out
    assert "McNemar p" in printed
    assert "needs the lab extra" in printed


def test_drifts_are_marked_where_they_were_detected(tmp_path):
    mail = [
        ("Old" if number < 150 else "New", archive_message("same", hours=number)) for number in range(210)
    ]
    replay([write_enron(tmp_path / "ann", mail)], learner=("abc-dynf",), report=tmp_path / "report.html")
    marks = texts(LexborHTMLParser((tmp_path / "report.html").read_bytes()), ".flag title")
    assert set(marks) == {"abc-dynf met a drift after message 200"}


def test_one_message_without_a_suggestion_makes_a_page():
    outcomes = [Outcome(0, Prediction(), 1), Outcome(0, Prediction(), UNFILED)]
    results = [ReplayResult("ann", learner, {1: "Only"}, [], outcomes, [], 0) for learner in "ab"]
    assert "Only" in texts(LexborHTMLParser(render("Title", "", [results], [{}])), "td")


def test_a_mailbox_that_gives_no_results_is_left_out_of_the_page(tmp_path, mailboxes):
    lone = write_enron(tmp_path / "lone", [pair for pair in MAIL if pair[0] == MAIL[0][0]])
    file = tmp_path / "report.html"
    replay([lone, mailboxes[0]], learner=("majority",), auto=0.95, keep_one_folder=True, report=file)
    assert texts(LexborHTMLParser(file.read_bytes()), "h1") == ["Replay of ann"]


def test_a_bad_file_name_is_refused_before_the_replay(tmp_path):
    with pytest.raises(UsageError, match=r"ends in \.html"):
        replay([tmp_path / "nowhere"], report=tmp_path / "report.pdf")
    with pytest.raises(GnusmailError, match="no directory"):
        replay([tmp_path / "nowhere"], report=tmp_path / "missing" / "report.html")


@pytest.fixture
def state(home, maildir):
    save_account(Home.under(home), maildir.account)
    with State.own(Home.under(home), maildir.account.name) as state:
        yield state


def test_an_account_reports_on_its_own_filing_but_not_on_a_servers_rules(state, home, capsys):
    with state.db:
        for name in "<script>", "Lists":
            state.folders.add(Folder(name, Role.TOPIC))
        state.folders.update(2, filled_by_server=True)
        state.keywords.replace(1, [(7, "roses", 1.0)])
        for number, (suggested, label) in enumerate([(1, 1), (1, 1), (1, 1), (2, 1), (2, 2), (1, UNFILED)]):
            state.outcomes.put(number, Outcome(1e9, Prediction(((suggested, 0.8),)), label))
    report()
    file = Path(capsys.readouterr().out.removeprefix("Wrote ").strip())
    page = LexborHTMLParser(file.read_bytes())
    tiles = dict(zip(texts(page, "dt"), texts(page, "dd"), strict=True))
    assert (tiles["Right first time"], tiles["Filed messages"], tiles["Folders"]) == ("75.0%", "4", "1")
    assert texts(page, ".clouds text") == ["<script>", "roses"]
    assert file.is_relative_to(home)
    assert file.stat().st_mode & 0o077 == 0


def test_an_account_without_outcomes_is_told_how_to_get_some(state):
    with pytest.raises(GnusmailError, match="run --once"):
        report()


def test_the_first_sync_gives_an_account_its_report(home, maildir, tmp_path):
    fill_folders(maildir, each=10)
    gnusmail = Gnusmail(home).add(maildir)
    gnusmail.catch_up()
    gnusmail("report", tmp_path / "mine.html")
    page = LexborHTMLParser((tmp_path / "mine.html").read_bytes())
    assert float(texts(page, "dd")[0].rstrip("%")) > 80
    assert {"Travel", "Bills", "Projects/Alpha", "luggage"} <= set(texts(page, ".clouds text"))
