import json
import random

import pytest

from gnusmail.cli.replay import replay
from gnusmail.core.errors import GnusmailError, UsageError
from tests.support.archives import archive_message, filed_mail, write_enron, write_maildir_plus, write_mbox

MAIL = filed_mail(120)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("GNUSMAIL_HOME", str(tmp_path / "home"))


@pytest.fixture
def run(tmp_path, capsys):
    """Gives the figures and the predictions."""

    def run(*paths, **flags):
        replay(list(paths), predictions=tmp_path / "lines", as_json=True, **flags)
        lines = (tmp_path / "lines").read_text().splitlines()
        return json.loads(capsys.readouterr().out), [json.loads(line) for line in lines]

    return run


def is_right(line):
    return [folder["name"] for folder in line["folders"][:1]] == [line["folder"]]


def test_the_figures_follow_from_the_predictions(tmp_path, run):
    figures, lines = run(write_enron(tmp_path / "ann", [*MAIL, ("INBOX", archive_message("unfiled"))]))
    (mailbox,) = figures["mailboxes"]
    assert (mailbox["name"], mailbox["messages"], mailbox["folders"]) == ("ann", 120, 4)
    assert figures["mean"]["top1"] == pytest.approx(sum(map(is_right, lines)) / 120)
    assert figures["mean"]["top1"] > 0.85
    assert [line["file"] for line in lines] == [f"{folder}/{n}." for n, (folder, _) in enumerate(MAIL, 1)]
    assert not (tmp_path / "home").exists()


def test_a_folder_is_unknown_until_its_first_label_arrives(tmp_path, run):
    _, lines = run(write_enron(tmp_path / "ann", MAIL[:30]), delay="4")
    for place, line in enumerate(lines):
        known = {earlier["folder"] for earlier in lines[: place - place % 4]}
        assert {folder["name"] for folder in line["folders"]} <= known


def test_with_shuffled_folders_accuracy_falls_to_chance(tmp_path, run):
    folders = random.Random(2).sample([folder for folder, _ in MAIL], len(MAIL))
    telltale = "X-Folder: {0}\nX-Origin: {0}\nX-FileName: {0}\nMessage-ID: <{1}@{0}>\n"
    mail = [(folder, telltale.format(folder, n).encode() + MAIL[n][1]) for n, folder in enumerate(folders)]
    assert run(write_enron(tmp_path / "ann", mail))[0]["mean"]["top1"] < 0.4


@pytest.mark.parametrize("learner", ["default", "abc-dynf"])
def test_later_mail_changes_no_earlier_prediction(learner, tmp_path, run):
    flags = {"learner": (learner,), "min_folder_size": 1}
    _, whole = run(
        write_enron(tmp_path / "whole/ann", [*MAIL, ("Art", archive_message("late", hours=999))]), **flags
    )
    _, cut = run(write_enron(tmp_path / "cut/ann", MAIL[:70]), **flags)
    assert cut == whole[:70]


def test_every_kind_of_archive_gives_the_same_predictions_in_parallel(tmp_path, run):
    writers = (write_enron, write_maildir_plus, write_mbox)
    figures, lines = run(*(write(tmp_path / write.__name__, MAIL[:30]) for write in writers))
    assert [mailbox["name"] for mailbox in figures["mailboxes"]] == [write.__name__ for write in writers]
    rankings = [line["folders"] for line in lines]
    assert rankings[:30] == rankings[30:60] == rankings[60:]


def test_automatic_filing_must_be_earned(tmp_path, run):
    unfiled = [("INBOX", archive_message("lunch", "Noon?", 20 * n, "bob@example.net")) for n in range(30)]
    figures, lines = run(
        write_enron(tmp_path / "ann", filed_mail(400) + unfiled), auto=0.8, learner=("abc-dynf",)
    )
    moves = [line["moved"] == line["folder"] for line in lines if line["moved"]]
    assert sum(line["folder"] is None for line in lines) == 30
    assert not any(line["moved"] for line in lines[:10])
    assert figures["mean"]["precision"] == pytest.approx(sum(moves) / len(moves))
    assert figures["mean"]["coverage"] == pytest.approx(sum(moves) / 400)


def test_a_table_for_each_learner(tmp_path, capsys):
    replay([write_enron(tmp_path / "ann", MAIL[:20])], learner=("abc-dynf", "default"))
    printed = capsys.readouterr().out
    assert printed.index("abc-dynf") < printed.index("default")
    assert printed.count("\nann ") == 2


@pytest.mark.parametrize("flags", [{"delay": "week"}, {"delay": "-1"}, {"auto": 95}, {"min_folder_size": 0}])
def test_wrong_flags(flags, tmp_path):
    with pytest.raises(UsageError, match="cannot be"):
        replay([tmp_path], **flags)


def test_a_mailbox_without_filed_mail(tmp_path):
    with pytest.raises(GnusmailError, match="no folder with 3 filed messages"):
        replay([write_enron(tmp_path / "ann", MAIL[:2])])


def test_a_directory_is_refused_for_the_predictions_before_any_work(tmp_path):
    with pytest.raises(UsageError, match="is a directory"):
        replay([tmp_path / "nowhere"], predictions=tmp_path)
