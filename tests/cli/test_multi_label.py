import json

import pytest

from gnusmail.cli.replay import replay
from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.lab.multi_label.measures import measure
from tests.support.archives import archive_message, filed_mail, write_enron, write_maildir_plus, write_mbox


@pytest.fixture
def run(tmp_path, capsys, monkeypatch):
    """Gives the figures and the predictions."""
    monkeypatch.setenv("GNUSMAIL_HOME", str(tmp_path / "home"))

    def run(path, **flags):
        replay([path], multi_label=True, predictions=tmp_path / "lines", as_json=True, **flags)
        lines = (tmp_path / "lines").read_text().splitlines()
        return json.loads(capsys.readouterr().out), [json.loads(line) for line in lines]

    return run


@pytest.fixture
def categorised(tmp_path):
    """As UC Berkeley's Enron set is laid out."""
    for number, categories in enumerate([b"1,1,2\n3,6,1\n", b"\xef\xbb\xbf1, 4, 1\r\n\r\n", b""]):
        directory = tmp_path / "set" / str(number % 2)
        directory.mkdir(parents=True, exist_ok=True)
        (directory / f"{number}.txt").write_bytes(archive_message("Hello", hours=number))
        (directory / f"{number}.cats").write_bytes(categories)
    return tmp_path / "set"


def test_the_measures_agree_with_table_4_5_of_the_thesis():
    predicted, actual = (list(map(frozenset, sets.split())) for sets in ("ad bd ad b ad", "ac bd ad bc a"))
    expected = {
        "hamming_loss": 4 / 20,
        "accuracy": 2 / 3,
        "precision": 4 / 5,
        "recall": 4 / 5,
        "f1": 23 / 30,
        "exact_match": 2 / 5,
        "micro_precision": 7 / 9,
        "micro_recall": 7 / 9,
        "micro_f1": 7 / 9,
        "macro_precision": 2.5 / 4,
        "macro_recall": 3 / 4,
        "macro_f1": (2 + 2 / 3) / 4,
    }
    assert measure(predicted, actual) == pytest.approx(expected)


@pytest.mark.parametrize("write", [write_enron, write_maildir_plus, write_mbox])
def test_copies_become_one_message_with_several_labels(tmp_path, run, write):
    mail = filed_mail(60)
    copies = [("Money", b"Message-ID: <a@b>\n" + raw) for folder, raw in mail if folder == "Work/Budget"]
    same_instant = ("Travel", archive_message("passport", hours=0))
    figures, lines = run(write(tmp_path / "ann", [*mail, *copies, same_instant, ("Rare", mail[5][1])]))
    assert (figures["mailboxes"][0]["messages"], figures["mailboxes"][0]["labels"]) == (61, 5)
    assert sum(line["labels"] == ["Money", "Work/Budget"] for line in lines) == len(copies)
    assert lines[0]["predicted"] == []
    assert all(line["predicted"] == line["labels"] for line in lines[-20:])


def test_category_files_give_the_labels(categorised, run):
    figures, lines = run(categorised, method=("label-powerset", "stack"))
    assert [line["labels"] for line in lines] == [["1.1", "3.6"], ["1.4"]] * 2
    assert [one["method"] for one in figures["methods"]] == ["label-powerset", "stack"]


def test_a_broken_category_file_is_named(categorised, run):
    (categorised / "0" / "0.cats").write_text("1,1,1\npersonal\n")
    with pytest.raises(GnusmailError, match=r"Line 2 of .*0\.cats"):
        run(categorised)


@pytest.mark.parametrize("flags", [{"method": ("rakle",)}, {"delay": "day"}, {"auto": 0.9}])
def test_flags_that_do_not_fit_are_refused(categorised, run, flags):
    with pytest.raises(UsageError):
        run(categorised, **flags)
