import re
import signal
import subprocess

import pytest

from gnusmail.onboarding.sample import SampleMailbox
from tests.support.newcomer import FreshMachine


@pytest.fixture
def person(tmp_path):
    with FreshMachine(tmp_path) as person:
        person.environment |= {"TMPDIR": str(person.home), "PYTHONUNBUFFERED": "1"}
        yield person


def test_the_demo_learns_suggests_files_and_undoes_leaving_nothing(person):
    with person.gnusmail.start("demo", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as demo:
        out, err = demo.communicate()
    assert (demo.returncode, err) == (0, "")
    commands = re.findall(r"^\$ gnusmail (\w+)", out, re.MULTILINE)
    assert commands == ["run", "suggestions", "explain", "accept", "undo", "history", "tidy", "tidy"]
    assert "Filed in Lists/choir" in out
    assert "made-up" in out
    assert 70 <= int(re.search(r"right\s+(\d+)%", out)[1]) < 100
    assert "Filed in Projects/Harbour: Crane" in out
    assert "Back in INBOX: Crane" in out
    assert not any(person.home.iterdir())
    assert not person.gnusmail.root.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_demo_leaves_nothing(person, number):
    terminal = person.opens("demo").sees("$ gnusmail suggestions")
    terminal.kill(number)
    assert terminal.ends() == 130
    assert not any(person.home.iterdir())


def test_the_sample_names_only_example_domains(tmp_path):
    SampleMailbox(tmp_path / "Maildir")
    text = "".join(file.read_text() for file in tmp_path.rglob("*") if file.is_file())
    domains = set(re.findall(r"@([\w.]+)", text))
    assert len(domains) > 10
    assert all(re.fullmatch(r".*\.example|example\.(org|net|com)", domain) for domain in domains)
