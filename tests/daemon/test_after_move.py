import json
import shlex
import subprocess
from contextlib import nullcontext

import pytest

from tests.support.product import COMMAND, arrive, eventually, message_id

GNUSMAIL = shlex.join(COMMAND)


@pytest.fixture
def gnusmail(filing, maildir):
    return filing(maildir)


def after_move(gnusmail, command):
    gnusmail.configure(f"after_move = {json.dumps(f'cd {gnusmail.root}; {command}')}")


def lines(gnusmail):
    trace = gnusmail.root / "trace"
    return trace.read_text().splitlines() if trace.exists() else []


def test_it_is_given_the_moves_as_history_has_them(gnusmail, maildir):
    after_move(gnusmail, "cat >> trace")
    arrive(maildir, "travel", 1), arrive(maildir, "travel", 2)
    gnusmail.catch_up()
    assert list(map(json.loads, lines(gnusmail))) == [gnusmail.json("history")]
    gnusmail("undo")
    assert json.loads(lines(gnusmail)[1]) == [move for move in gnusmail.json("history") if move["undone"]]


@pytest.mark.parametrize("way", ["command", "once", "service"])
def test_it_may_move_mail_itself_and_does_not_then_run_again(gnusmail, maildir, way):
    second = arrive(maildir, "bills")
    after_move(gnusmail, f"{GNUSMAIL} accept '{message_id(second)}' --folder Bills; echo $? >> trace")
    with gnusmail.running() if way == "service" else nullcontext():
        first = arrive(maildir, "alpha" if way == "command" else "travel")
        if way == "service":
            eventually(lambda: lines(gnusmail))
        else:
            command = (
                ["run", "--once"] if way == "once" else ["accept", message_id(first), "--folder", "Travel"]
            )
            subprocess.run([*COMMAND, *command], env=gnusmail.environment, timeout=40, check=True)
    assert (maildir.where(first), maildir.where(second)) == (["Travel"], ["Bills"])
    assert lines(gnusmail) == ["0"]


def test_a_slow_one_holds_up_no_filing(gnusmail, maildir):
    after_move(gnusmail, "cat >> trace; until [ -e done ]; do sleep 0.1; done")
    with gnusmail.running():
        try:
            for number in range(3):
                raw = arrive(maildir, "travel", 100 + number)
                eventually(lambda count=number + 1: len(gnusmail.json("history")) == count, within=15)
                assert maildir.where(raw) == ["Travel"]
        finally:
            (gnusmail.root / "done").touch()
        eventually(lambda: sum(len(json.loads(line)) for line in lines(gnusmail)) == 3)


def test_one_that_does_not_end_is_stopped_with_all_that_it_started(gnusmail, maildir, monkeypatch):
    monkeypatch.setattr("gnusmail.daemon.after_move._TIMEOUT", 0.3)
    after_move(gnusmail, "(while true; do echo >> trace; sleep 0.01; done) & wait")
    arrive(maildir, "travel")
    gnusmail.catch_up()
    written = lines(gnusmail)
    assert "was stopped" in gnusmail.home.log_file.read_text()
    gnusmail.catch_up()
    assert lines(gnusmail) == written
