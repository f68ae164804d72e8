import subprocess
import sys
from pathlib import Path

import pytest

from gnusmail import Classifier
from tests.support.archives import archive_message, filed_mail

QUESTION = archive_message("hotel booking", "The flight and the passport.", hours=200)


@pytest.fixture
def classifier():
    classifier = Classifier()
    for folder, raw in filed_mail(30):
        classifier.learn(raw, folder)
    return classifier


def test_with_nothing_learned_it_suggests_nothing():
    classifier = Classifier()
    classifier.unlearn(QUESTION)
    assert classifier.suggest(QUESTION) == []


def test_a_correction_replaces_a_lesson_and_unlearning_takes_it_back(classifier):
    def folders():
        return [choice.folder for choice in classifier.suggest(QUESTION)]

    classifier.learn(QUESTION, "Wrong")
    classifier.learn(QUESTION, "Holiday")
    assert "Holiday" in folders()
    assert "Wrong" not in folders()
    classifier.unlearn(QUESTION)
    assert "Holiday" not in folders()
    assert folders()[0] == "Travel"


def test_the_example_script(tmp_path):
    for number, (folder, raw) in enumerate(filed_mail(30)):
        (tmp_path / folder.replace("/", "-")).mkdir(exist_ok=True)
        (tmp_path / folder.replace("/", "-") / f"{number}.eml").write_bytes(raw)
    (tmp_path / "new.eml").write_bytes(QUESTION)
    script = Path(__file__).parents[3] / "examples/classify.py"
    printed = subprocess.check_output([sys.executable, script, tmp_path, tmp_path / "new.eml"], text=True)
    assert printed.splitlines()[0].endswith("% Travel")
