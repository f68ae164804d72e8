import os
import plistlib
import re
import shlex
import signal
import subprocess
import sys
from configparser import ConfigParser
from contextlib import suppress
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

import pytest

from gnusmail.daemon.errors import ServiceStoppedError
from gnusmail.daemon.ipc import connect_to_service
from gnusmail.desktop import autostart
from gnusmail.desktop.autostart import SERVICE, TRAY, DesktopEntry, LaunchAgent, LogonTask, SystemdUnit
from tests.support.newcomer import FreshMachine
from tests.support.product import eventually, fill_folders

AWKWARD = ["my venv", "100% %h é", "$HOME ${USER} <&>", 'it\'s "a" `b` \\n']
UNIT, LINK = (
    ".config/systemd/user/gnusmail.service",
    ".config/systemd/user/default.target.wants/gnusmail.service",
)
TRAY_ENTRY = ".config/autostart/gnusmail-tray.desktop"


@pytest.fixture
def person(tmp_path):
    """This process takes on their environment, so nothing reaches the real home or service manager."""
    with FreshMachine(tmp_path) as person, mock.patch.dict(os.environ, person.environment, clear=True):
        yield person


@pytest.fixture
def gnusmail(person, maildir):
    fill_folders(maildir, each=1)
    return person.gnusmail.add(maildir)


@pytest.fixture(params=AWKWARD)
def awkward(request, person, tmp_path, monkeypatch):
    """A folder that holds both Python and gnusmail's home."""
    (folder := tmp_path / request.param).mkdir()
    (folder / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(folder / "python"))
    os.environ["GNUSMAIL_HOME"] = str(folder)
    return folder


def written(entry):
    entry.install()
    return entry.file


def value(file, section, key):
    parser = ConfigParser(interpolation=None)
    parser.read(file)
    return parser[section][key]


def test_systemd_accepts_the_unit(awkward, tmp_path):
    file = written(SystemdUnit(SERVICE))
    verified = subprocess.run(
        ["systemd-analyze", "--user", "verify", file],
        env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert (verified.returncode, verified.stderr) == (0, "")
    command = shlex.split(value(file, "Service", "ExecStart").replace("%%", "%").replace("$$", "$"))
    assert command[-5:] == [str(awkward / "python"), "-P", "-m", "gnusmail", "run"]
    assert f"GNUSMAIL_HOME={awkward}" in shlex.split(value(file, "Service", "Environment").replace("%%", "%"))
    assert value(file, "Service", "Restart") == "on-failure"


def test_the_desktop_entry_is_valid(awkward):
    file = written(DesktopEntry(TRAY))
    validated = subprocess.run(["desktop-file-validate", file], capture_output=True, text=True)
    assert (validated.returncode, validated.stdout) == (0, "")
    line = value(file, "Desktop Entry", "Exec").replace("\\\\", "\\").replace("%%", "%")
    words = subprocess.check_output(f"printf '%s\\n' {line}", shell=True, text=True).splitlines()
    assert words[-6:-4] == [f"GNUSMAIL_HOME={awkward}", str(awkward / "python")]
    assert words[-1] == "tray"
    assert Path(value(file, "Desktop Entry", "Icon")).is_file()


def test_a_desktop_entry_restarts_after_a_crash_but_not_after_a_stop(gnusmail):
    def service_process():
        if line := connect_to_service(gnusmail.home):
            with line, suppress(ServiceStoppedError):
                return line.ping()["pid"]
        return None

    command = shlex.split(value(written(DesktopEntry(SERVICE)), "Desktop Entry", "Exec"))
    with subprocess.Popen(command) as keeper:
        try:
            os.kill(first := eventually(service_process), signal.SIGKILL)
            eventually(lambda: service_process() not in (None, first))
            gnusmail.client.stop_service()
            assert keeper.wait(30) == 0
        finally:
            keeper.terminate()


def test_the_launchd_agent_restarts_after_a_crash(awkward):
    agent = plistlib.loads(written(LaunchAgent(SERVICE)).read_bytes())
    assert agent["ProgramArguments"] == [str(awkward / "python"), "-P", "-m", "gnusmail", "run"]
    assert agent["EnvironmentVariables"]["GNUSMAIL_HOME"] == str(awkward)
    assert (agent["RunAtLoad"], agent["KeepAlive"]) == (True, {"SuccessfulExit": False})


def test_the_logon_task_runs_gnusmail_in_its_home(person, tmp_path):
    os.environ["GNUSMAIL_HOME"] = str(home := tmp_path / "%PATH% & <é>")
    task = ElementTree.parse(written(LogonTask(SERVICE._replace(subcommand="pause"))))
    assert task.findtext(".//{*}Command").endswith('pythonw.exe"')
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    assert int(task.findtext(".//{*}RestartOnFailure/{*}Count")) > 0
    arguments = task.findtext(".//{*}Arguments")
    assert "%" not in arguments
    code, command = re.fullmatch(r'-P -c "([^"]*)" (\w+)', arguments).groups()
    subprocess.run([sys.executable, "-c", code, command], env=person.environment, check=True)
    assert (home / "state" / "paused").exists()


def test_install_takes_over_from_a_service_started_by_hand_and_uninstall_leaves_nothing(person, gnusmail):
    with gnusmail.running() as by_hand:
        assert "is running" in gnusmail("service", "install")
        assert by_hand.wait(20) == 0
    assert person.files() == sorted([UNIT, LINK])
    assert "--user restart gnusmail.service" in person.calls()
    assert gnusmail.json("status")["running"]

    gnusmail("service", "uninstall")
    assert "--user stop gnusmail.service" in person.calls()
    assert (person.files(), gnusmail.json("status")["running"]) == ([], False)
    assert "was not set to start" in gnusmail("service", "uninstall")


@pytest.mark.parametrize(
    ("mechanism", "started", "removed"),
    [(LaunchAgent, "bootstrap gui/", "bootout gui/"), (LogonTask, "/Run /TN", "/Delete /TN")],
)
def test_other_systems_are_asked_in_their_own_way(person, gnusmail, monkeypatch, mechanism, started, removed):
    monkeypatch.setitem(autostart._NATIVE, sys.platform, mechanism)
    monkeypatch.setattr(autostart, "has_desktop_extra", lambda: False)
    gnusmail("service", "install")
    assert len(person.files()) == 1
    assert person.calls()[-1].startswith(started)
    gnusmail("service", "uninstall")
    assert person.calls()[-1].startswith(removed)
    assert person.files() == []


def test_without_systemd_a_desktop_starts_it(person, gnusmail, monkeypatch):
    monkeypatch.setattr(autostart, "has_desktop_extra", lambda: False)
    person.has_service_managers(refusing="*")
    assert "next login" in " ".join(gnusmail("service", "install").split())
    assert person.files() == [LINK, UNIT]

    os.environ["WAYLAND_DISPLAY"] = "made-up"
    gnusmail("service", "install")
    assert person.files() == [".config/autostart/gnusmail.desktop"]
    assert gnusmail.json("status")["running"]


def test_with_neither_it_says_what_to_do(person, gnusmail, tmp_path):
    os.environ["PATH"] = str(tmp_path / "nothing")
    ran = gnusmail.attempt("service", "install")
    assert (ran.status, person.files()) == (1, [])
    assert "crontab" in ran.err


def test_a_refusal_is_passed_on(person, gnusmail):
    person.has_service_managers(refusing="*restart*")
    ran = gnusmail.attempt("service", "install")
    assert (ran.status, ran.err.splitlines()[0]) == (1, "systemctl failed: Not allowed")


def test_without_an_account_nothing_is_started(person):
    assert "gnusmail setup" in " ".join(person.gnusmail("service", "install").split())
    assert not any("restart" in call for call in person.calls())


def test_without_a_display_there_is_no_tray_and_the_service_lingers(person):
    assert "Turned on lingering" in person.gnusmail("service", "install")
    assert "lingering" not in person.gnusmail("service", "install")
    assert sum("enable-linger" in call for call in person.calls()) == 1
    assert person.files() == [LINK, UNIT]


def test_lingering_that_is_refused_is_left_to_an_administrator(person):
    person.has_service_managers(refusing="*enable-linger*")
    ran = person.gnusmail.attempt("service", "install")
    assert (ran.status, person.files()) == (0, [LINK, UNIT])
    assert "sudo loginctl enable-linger" in ran.err


def test_a_desktop_gets_a_tray_which_a_later_install_over_ssh_keeps(person):
    os.environ["WAYLAND_DISPLAY"] = "made-up"
    person.gnusmail("service", "install")
    assert not any("linger" in call for call in person.calls())
    del os.environ["WAYLAND_DISPLAY"]
    person.gnusmail("service", "install")
    assert TRAY_ENTRY in person.files()
