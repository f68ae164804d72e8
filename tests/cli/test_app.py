import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from gnusmail.cli.app import COMMANDS
from tests.support.product import Gnusmail, arrive, fill_folders


@pytest.fixture
def gnusmail(tmp_path):
    return Gnusmail(tmp_path / "home")


def test_help_lists_every_command(gnusmail):
    listed = gnusmail("--help").split()
    assert all(name in listed for commands in COMMANDS.values() for name in commands)


@pytest.mark.parametrize("arguments", [("stauts",), ("status", "--jsno"), ("accept",), ("explain",)])
def test_wrong_usage_is_two_lines_and_status_2(gnusmail, arguments):
    ran = gnusmail.attempt(*arguments)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (2, "", 2)


@pytest.mark.parametrize("arguments", [("run", "--once"), ("accept", "abc"), ("classify", "nosuch.eml")])
def test_a_failure_is_two_lines_and_status_1(gnusmail, arguments):
    ran = gnusmail.attempt(*arguments)
    assert (ran.status, ran.out, len(ran.err.splitlines())) == (1, "", 2)


def test_reading_commands_work_without_an_account_and_create_nothing(gnusmail):
    assert gnusmail.json("status") == {"running": False, "paused": False, "accounts": []}
    assert gnusmail.json("suggestions") == gnusmail.json("history") == []
    assert not gnusmail.root.exists()


@pytest.mark.parametrize("command", ["status", "suggestions", "history", "--help"])
def test_quick_commands_import_nothing_heavy(gnusmail, maildir, command):
    fill_folders(maildir, each=2)
    gnusmail.add(maildir).catch_up()
    arguments = (sys.executable, "-X", "importtime", "-m", "gnusmail", command)
    imports = subprocess.run(arguments, env=gnusmail.environment, capture_output=True, text=True, check=True)
    for heavy in ("numpy", "gnusmail.engine", "gnusmail_plugins", "imapclient"):
        assert f" {heavy}" not in imports.stderr


def test_the_engine_imports_nothing_that_only_mining_or_imap_needs():
    arguments = (sys.executable, "-X", "importtime", "-c", "import gnusmail.daemon.session")
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert " gnusmail.engine.operations" in imports.stderr
    for heavy in ("gnusmail.mining.phrases", "gnusmail.mining.search", "numpy.random", "imapclient"):
        assert f" {heavy}" not in imports.stderr


def test_a_closed_pipe_is_no_error(gnusmail, maildir):
    fill_folders(maildir, each=2)
    arrive(maildir, "bills")
    gnusmail.add(maildir).catch_up()
    reader, writer = os.pipe()
    os.close(reader)
    with gnusmail.start("suggestions", stdout=writer, stderr=subprocess.PIPE) as command:
        os.close(writer)
        assert (command.communicate()[1], command.wait()) == ("", 0)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion_knows_commands_and_flags(gnusmail, shell):
    script = gnusmail("completion", shell)
    assert "suggestions" in script
    assert "precision" in script


def test_the_reference_page_is_current():
    generator = runpy.run_path(str(Path(__file__).parents[2] / "docs" / "make_reference.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["reference"](), "run: make reference"
