"""No command waits for ever, holds up the others, or signs in with a password that was just refused."""

import signal
import subprocess
import time
from dataclasses import replace
from threading import Event, Thread

import pytest

from gnusmail.daemon.ipc import service_or_lock
from gnusmail.daemon.service import Service
from gnusmail.engine.engine import Engine
from tests.daemon.test_stopping import suspended
from tests.support.dovecot import PASSWORD
from tests.support.product import Gnusmail, arrive, eventually, fill_folders


@pytest.fixture
def waiting(tmp_path):
    """Makes a gnusmail with one message waiting. Gives both, and the message's id."""

    def start(program):
        fill_folders(program, each=2)
        raw = arrive(program, "bills")
        gnusmail = Gnusmail(tmp_path / "home").add(program)
        gnusmail.catch_up()
        return gnusmail, raw, gnusmail.suggestion(raw)["id"]

    return start


def test_a_command_gives_up_on_a_suspended_service_for_good(waiting, maildir):
    gnusmail, raw, name = waiting(maildir)
    with gnusmail.running() as service:
        with suspended(service), gnusmail.start("accept", name, stderr=subprocess.PIPE) as accept:
            try:
                assert "does not answer" in accept.communicate(timeout=20)[1]
            finally:
                accept.kill()
        gnusmail("explain", name)
    assert maildir.where(raw) == ["INBOX"]


@pytest.mark.parametrize("command", ["accept", "auto"])
def test_a_command_that_gave_up_on_a_stalled_server_is_dropped(
    waiting, imap, relay_for, monkeypatch, command
):
    relay = relay_for(imap)
    gnusmail, raw, name = waiting(imap)
    monkeypatch.setattr("gnusmail.daemon.ipc._STALL_TIMEOUT", 0.5)
    with gnusmail.running():
        relay.stall()
        ran = gnusmail.attempt(command, name if command == "accept" else "on")
        relay.resume()
        monkeypatch.undo()
        gnusmail("explain", name)
    assert (ran.status, "no progress" in ran.err) == (1, True)
    assert (imap.where(raw), gnusmail.account()["auto"]) == (["INBOX"], None)


def test_a_command_interrupted_with_ctrl_c_is_dropped(waiting, imap, relay_for):
    relay = relay_for(imap)
    gnusmail, raw, name = waiting(imap)
    with gnusmail.running():
        relay.stall()
        with gnusmail.start("accept", name) as accept:
            time.sleep(3)  # for its request to reach the worker
            accept.send_signal(signal.SIGINT)
        relay.resume()
        gnusmail("explain", name)
    assert imap.where(raw) == ["INBOX"]


def test_a_command_gives_up_on_another_that_makes_no_progress(waiting, maildir, monkeypatch):
    gnusmail, _, name = waiting(maildir)
    monkeypatch.setattr("gnusmail.daemon.ipc._STALL_TIMEOUT", 0.2)
    with service_or_lock(gnusmail.home):
        assert "in the way" in gnusmail.attempt("dismiss", name).err


def test_a_command_that_needs_the_first_sync_waits_for_it_without_holding_up_others(
    maildir, tmp_path, monkeypatch
):
    """The sync is kept going, and writing, until the other command has been served."""
    fill_folders(maildir, each=2)
    gnusmail = Gnusmail(tmp_path / "home").add(maildir)
    may_finish, step, plans = Event(), Engine.step, []

    def slow_step(engine, **options):
        if may_finish.wait(0.05):
            return step(engine, **options)
        with engine.state.db:
            engine.state.metadata.bump_revision()
        return True

    monkeypatch.setattr(Engine, "step", slow_step)
    monkeypatch.setattr("gnusmail.daemon.ipc._STALL_TIMEOUT", 1.5)
    service = Service(gnusmail.home)
    threads = [
        Thread(target=service.run),
        Thread(target=lambda: plans.append(gnusmail.client.plan_backlog(0.5))),
        Thread(target=gnusmail.client.auto_on),
    ]
    try:
        threads[0].start()
        eventually(gnusmail.home.service_file.exists)
        threads[1].start()
        time.sleep(3)  # longer than a command waits when there is no progress
        threads[2].start()
        eventually(lambda: gnusmail.account()["auto"], within=10)
        assert not plans
        may_finish.set()
        assert eventually(lambda: plans) == [({"test": {}}, {})]
    finally:
        may_finish.set()
        service.stop()
        threads[0].join()


def test_nothing_signs_in_again_with_a_refused_password(waiting, imap, relay_for, tmp_path):
    relay = relay_for(imap)
    (password := tmp_path / "password").write_text(PASSWORD)
    imap.account = replace(imap.account, password_command=f"cat {password}")
    gnusmail, raw, name = waiting(imap)
    password.write_text("stale")
    before = relay.accepted

    def use_everything():
        gnusmail("explain", name)
        for command in (["accept", name], ["folders"], ["search", "bill"], ["accept", "--above", "0.9"]):
            assert "refused the password" in gnusmail.attempt(*command).err
        gnusmail.attempt("doctor")

    with gnusmail.start("run") as service:
        try:
            eventually(lambda: gnusmail.account()["error"])
            use_everything()
        finally:
            service.terminate()
    use_everything()
    assert relay.accepted == before + 1
    password.write_text(PASSWORD)
    gnusmail("accept", name, "--folder", "Bills")
    assert imap.where(raw) == ["Bills"]
