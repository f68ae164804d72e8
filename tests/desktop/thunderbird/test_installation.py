"""`gnusmail thunderbird install`, with the offer in `setup` and the check in `doctor`."""

import json
import sys
from pathlib import Path
from unittest import mock
from zipfile import ZipFile

import pytest

from gnusmail.desktop.thunderbird import installation
from tests.support.newcomer import FreshMachine
from tests.support.product import Gnusmail, fill_folders


@pytest.fixture
def user(tmp_path, monkeypatch):
    (home := tmp_path / "Zoë's 100% $home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    return home


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("linux", ".mozilla/native-messaging-hosts"), ("darwin", "Library/Mozilla/NativeMessagingHosts")],
)
def test_it_registers_a_helper_that_starts_and_removes_it_again(user, monkeypatch, platform, folder):
    monkeypatch.setattr(installation, "sys", mock.Mock(platform=platform))
    gnusmail = Gnusmail(user / "it's here")
    said = gnusmail("thunderbird", "install")
    host = json.loads((user / folder / "gnusmail.json").read_text())
    installation.check_helper()

    (file,) = user.rglob("*.xpi")
    assert str(file) in said
    with ZipFile(file) as add_on:
        manifest = json.loads(add_on.read("manifest.json"))
        assert {*manifest["background"]["scripts"], *manifest["icons"].values()} <= set(add_on.namelist())
    assert host["allowed_extensions"] == [manifest["browser_specific_settings"]["gecko"]["id"]]

    assert "is removed" in gnusmail("thunderbird", "uninstall")
    assert not files_in(user)
    assert "was not registered" in gnusmail("thunderbird", "uninstall")


def test_on_windows_the_registry_names_the_manifest(user, monkeypatch):
    monkeypatch.setattr(installation, "sys", mock.Mock(platform="win32"))
    monkeypatch.setitem(sys.modules, "winreg", registry := mock.Mock())
    Gnusmail(user / "mail")("thunderbird", "install")
    root, key, _, manifest = registry.SetValue.call_args.args
    assert (root, key) == (registry.HKEY_CURRENT_USER, r"SOFTWARE\Mozilla\NativeMessagingHosts\gnusmail")
    launcher = Path(json.loads(Path(manifest).read_text())["path"])
    assert launcher.suffix == ".bat"
    assert "Zoë's 100%% $home" in launcher.read_text(encoding="utf-8")

    installation.uninstall()
    registry.DeleteKey.assert_called_once_with(root, key)


def test_doctor_follows_the_add_on_from_absent_to_broken(user, maildir):
    gnusmail = Gnusmail(user / "mail").add(maildir)
    assert "Thunderbird" not in gnusmail("doctor")
    (extensions := user / ".thunderbird/abc.default/extensions").mkdir(parents=True)
    assert "gnusmail thunderbird install" in gnusmail("doctor")
    gnusmail("thunderbird", "install")
    assert "was not found" in gnusmail("doctor")
    (extensions / f"{installation.ADD_ON_ID}.xpi").touch()
    assert "gnusmail thunderbird install" not in gnusmail("doctor")

    launcher = Path(json.loads(installation.manifest_file().read_text())["path"])
    launcher.write_text(launcher.read_text().replace(sys.executable, "/moved/python"))
    status, said, _ = gnusmail.attempt("doctor")
    assert status == 1
    assert "helper does not start" in said


def test_setup_offers_it_to_a_user_of_thunderbird(tmp_path, maildir):
    fill_folders(maildir, 2)
    with FreshMachine(tmp_path) as person:
        (person.home / ".thunderbird").mkdir()
        person.gnusmail.add(maildir)
        terminal = person.opens("setup")
        while terminal.expect([r"Set it up\? \[Y/n\]: ", r"\[[^\]\n]+\]: $"]):
            terminal.sendline("n" if "/" in terminal.after else "")
        terminal.sendline("")
        assert terminal.sees("gnusmail.xpi").ends() == 0
        assert ".mozilla/native-messaging-hosts/gnusmail.json" in person.files()
