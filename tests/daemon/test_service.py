import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from gnusmail.daemon.ipc import service_or_lock
from gnusmail.daemon.service import Service
from tests.support.mail_programs import MaildirProgram
from tests.support.messages import message_about
from tests.support.product import Gnusmail, arrive, eventually, fill_folders, message_id, with_filed_mail


@pytest.fixture
def gnusmail(tmp_path, maildir):
    return with_filed_mail(tmp_path, maildir, synced=False)


def test_commands_go_through_the_running_service(gnusmail, maildir):
    with gnusmail.running() as service:
        assert gnusmail.json("status")["running"]
        second = gnusmail.attempt("run")
        assert second.status == 1
        assert str(service.pid) in second.err

        raw = arrive(maildir, "travel")
        gnusmail("accept", eventually(lambda: gnusmail.suggestion(raw))["id"])
        assert maildir.where(raw) == ["Travel"]
        with gnusmail.start("classify", "-", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as piped:
            assert (
                piped.communicate(message_about("bills", 99).decode())[0].splitlines()[1].startswith("Bills")
            )
        service.send_signal(signal.SIGINT)
        assert service.wait(20) == 0
    assert not gnusmail.json("status")["running"]


def test_listeners_hear_of_new_mail_but_not_of_what_came_before_the_start(gnusmail, maildir):
    gnusmail.catch_up()
    arrive(maildir, "bills")
    with ThreadPoolExecutor() as pool:
        with gnusmail.running():
            events = gnusmail.client.events()
            next(events)
            heard = pool.submit(list, events)
            raw = arrive(maildir, "travel")
            new = eventually(lambda: gnusmail.suggestion(raw))["id"]
            gnusmail("explain", new)
            eventually(lambda: gnusmail.suggestion(raw))
            maildir.move(raw, "INBOX", "Travel")
            eventually(lambda: gnusmail.learned()["Travel"] == 9)
        assert [event["ids"] for event in heard.result() if event["event"] == "arrived"] == [[new]]


def test_accounts_and_settings_change_under_the_service(gnusmail, maildir, tmp_path):
    other = MaildirProgram(tmp_path / "Other")
    other.account = replace(other.account, name="other")
    fill_folders(other, folders={"Choir": "choir", "Garden": "garden"})
    raw = arrive(other, "choir")
    with gnusmail.running():
        gnusmail.add(other)
        assert eventually(lambda: gnusmail.suggestion(raw))["account"] == "other"
        assert gnusmail.attempt("folders", "exclude", "Bills").status == 2
        gnusmail("accept", message_id(raw))

        gnusmail("folders", "exclude", "Projects", "--account", "test")
        assert set(gnusmail.learned()) == {"Bills", "Travel"}
        gnusmail("account", "remove", "other")
        assert not gnusmail.home.account_dir("other").exists()
    assert other.where(raw) == ["Choir"]


def test_a_killed_service_leaves_nothing_in_the_way(gnusmail, maildir, tmp_path):
    deep = Gnusmail(tmp_path / ("deep" * 30)).add(maildir)  # too long for a socket's path
    with deep.running() as service:
        assert deep.json("status")["running"]
        service.kill()
        service.wait()
    assert not deep.json("status")["running"]
    deep.catch_up()


def test_a_suspended_service_is_named_and_not_waited_for(gnusmail, monkeypatch):
    with gnusmail.running() as service:
        service.send_signal(signal.SIGSTOP)
        os.waitpid(service.pid, os.WUNTRACED)
        with monkeypatch.context() as patch:
            patch.setattr("gnusmail.daemon.ipc._ANSWER_TIMEOUT", 0.01)
            status, second = gnusmail.attempt("status"), gnusmail.attempt("run")
        service.send_signal(signal.SIGCONT)
        assert "does not answer" in status.out
        assert "does not answer" in second.err
        eventually(lambda: not gnusmail.account()["error"])


def test_a_service_can_be_stopped_while_it_waits_for_another_command(gnusmail):
    service = Service(gnusmail.home)
    with ThreadPoolExecutor() as pool, service_or_lock(gnusmail.home):
        run = pool.submit(service.run)
        service.stop()
        assert run.result(30) == {}
