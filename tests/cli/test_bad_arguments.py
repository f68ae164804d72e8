"""Absurd settings, flags and files get a cause and a remedy."""

import os

import pytest

from tests.support.product import Gnusmail, with_filed_mail

HUGE = "9" * 400


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, each=1, synced=False)


def refusal(gnusmail, *arguments):
    ran = gnusmail.attempt(*arguments)
    assert ran.status
    assert "fault of its own" not in ran.err
    return ran.err


@pytest.mark.parametrize(
    ("text", "named"),
    [
        pytest.param(r'after_move = "a\u0000b"', "NUL", id="NUL"),
        pytest.param("a = " + "[" * 5000 + "]" * 5000, "nested", id="lists"),
        pytest.param("a = " + "{a = " * 5000 + "1" + "}" * 5000, "nested", id="tables"),
        pytest.param("a." * 5000 + "a = 1", "nested", id="keys"),
        pytest.param("a = {" + "a." * 5000 + "a = 1}", "nested", id="inline keys"),
        pytest.param(f"notifications.floor = {HUGE}", "too large", id="float"),
        pytest.param(f"notifications.floor = {HUGE * 20}", "too large", id="digits"),
        pytest.param("#" * 3_000_000, "limit of 2 MB", id="size"),
    ],
)
def test_settings(gnusmail, text, named):
    gnusmail.configure(text)
    assert named in refusal(gnusmail, "run", "--once")


@pytest.mark.parametrize(
    "command",
    [
        f"search flight --top {HUGE}",
        "search flight --top 1e400",
        "keywords --top 99999999999999999999",
        f"auto on --after {HUGE}d",
        "auto on --precision nan",
        f"replay . --delay {HUGE * 20}",
        f"undo --since {HUGE}h",
        "phrases --known ~nobody-at-all/known.txt",
        "search flight --path a\0b",
    ],
    ids=lambda command: ascii(command[:30]),
)
def test_flags(gnusmail, command):
    assert "--" in refusal(gnusmail, *command.split())


def test_a_huge_file(gnusmail, tmp_path):
    (file := tmp_path / "known.txt").touch()
    os.truncate(file, 3_000_000_000)
    assert "limit of 20 MB" in refusal(gnusmail, "phrases", "--known", file)
    server = ("--imap", "127.0.0.1:1", "--user", "a", "--password-command", "echo a")
    assert "10 MB" in refusal(gnusmail, "account", "add", "b", *server, "--cafile", file)


def test_a_stray_word_is_named_plainly(tmp_path):
    ran = Gnusmail(tmp_path).attempt("status", "work")
    assert (ran.status, ran.err.splitlines()[0]) == (2, '"gnusmail status" does not take: work')
