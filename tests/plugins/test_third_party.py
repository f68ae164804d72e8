import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gnusmail.cli.filters import filters
from gnusmail.core.example import term_code
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.mail.parsing import parse
from tests.support.archives import archive_message

EXAMPLE = Path(__file__).parents[2] / "examples/ticket-filter"
MESSAGE = parse(archive_message("OPS-4711 is fixed")).message
FAULTY = """
from gnusmail.core import Feature

class Faulty:
    def extract(self, message):
        yield Feature("faulty", "first")
        {}
"""


@pytest.fixture
def listed(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("GNUSMAIL_HOME", str(tmp_path))

    def by_name():
        filters(as_json=True)
        return {one["name"]: one for one in json.loads(capsys.readouterr().out)}

    return by_name


def test_the_example_works_once_installed(tmp_path, monkeypatch, listed):
    source = shutil.copytree(EXAMPLE, tmp_path / "source")
    offline = ["--no-index", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", "--quiet", *offline]
    subprocess.run([*install, "--target", tmp_path / "site", source], check=True)
    assert "tickets" not in listed()
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert listed()["tickets"]["description"].startswith("The project of each ticket")
    assert list(FeatureExtractor().example(MESSAGE, 1, 0).terms_of("tickets")) == [term_code("OPS")]


@pytest.mark.parametrize(
    "source",
    [
        FAULTY.format("raise KeyError(message.subject)"),
        FAULTY.format("raise SystemExit"),
        FAULTY.format("yield 'junk'"),
        FAULTY.format("yield Feature('faulty', 7)"),
        FAULTY.format("yield Feature('faulty', ['junk'])"),
        "import not_installed",
        "class Faulty(",
        "class Faulty: pass",
    ],
)
def test_a_faulty_filter_is_reported_once_and_skipped(source, tmp_path, monkeypatch, caplog):
    expected = FeatureExtractor().example(MESSAGE, 1, 0).pack()
    (tmp_path / f"{tmp_path.name}.py").write_text(source)
    (tmp_path / "faulty-1.dist-info").mkdir()
    (tmp_path / "faulty-1.dist-info/METADATA").write_text("Name: faulty\nVersion: 1")
    (tmp_path / "faulty-1.dist-info/entry_points.txt").write_text(
        f"[gnusmail.filters]\nfaulty = {tmp_path.name}:Faulty"
    )
    monkeypatch.syspath_prepend(tmp_path)
    extractor = FeatureExtractor()
    assert [extractor.example(MESSAGE, 1, 0).pack() for _ in range(2)] == [expected] * 2
    assert list(extractor.problems) == ["faulty"]
    assert len(caplog.records) == 1
    assert "OPS" not in caplog.text


def test_a_filter_can_be_switched_off(tmp_path, listed):
    (tmp_path / "config.toml").write_text("[filters]\nsender = false")
    assert [name for name, one in listed().items() if not one["enabled"]] == ["sender"]
    assert not len(FeatureExtractor(["sender"]).example(MESSAGE, 1, 0).terms_of("sender"))
