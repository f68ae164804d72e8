"""Registers the helper with Thunderbird, and packs the add-on into a file that Thunderbird can install."""

import json
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

import platformdirs

from gnusmail.core.errors import GnusmailError
from gnusmail.desktop.autostart.entry import environment, module_command, packaged

ADD_ON_ID = "gnusmail@gnusmail.invalid"
_HOST = "gnusmail"
_REGISTRY_KEY = rf"SOFTWARE\Mozilla\NativeMessagingHosts\{_HOST}"
# Under the home folder. The last is the snap's.
_PROFILE_FOLDERS = (
    ".thunderbird",
    ".config/thunderbird",
    "Library/Thunderbird/Profiles",
    "AppData/Roaming/Thunderbird/Profiles",
    "snap/thunderbird/common/.thunderbird",
)
_START_TIMEOUT = 30


def has_thunderbird() -> bool:
    """Whether this user has ever run it."""
    return any((Path.home() / folder).is_dir() for folder in _PROFILE_FOLDERS)


def has_add_on() -> bool:
    """Whether a profile in one of the usual places holds the add-on."""
    patterns = (f"{folder}/*/extensions/{ADD_ON_ID}.xpi" for folder in _PROFILE_FOLDERS)
    return any(any(Path.home().glob(pattern)) for pattern in patterns)


def is_installed() -> bool:
    return manifest_file().exists()


def manifest_file() -> Path:
    """Tells Thunderbird where the helper is. On Windows, the registry points to it."""
    folders = {"win32": _own_folder(), "darwin": Path.home() / "Library/Mozilla/NativeMessagingHosts"}
    return folders.get(sys.platform, Path.home() / ".mozilla/native-messaging-hosts") / f"{_HOST}.json"


def install() -> Path:
    """Registers the helper and packs the add-on. Gives the add-on's file."""
    for folder in (_own_folder(), manifest_file().parent):
        folder.mkdir(parents=True, exist_ok=True)
    manifest = {
        "name": _HOST,
        "description": "Gives the Thunderbird add-on the folders that gnusmail suggests.",
        "path": str(_write_launcher()),
        "type": "stdio",
        "allowed_extensions": [ADD_ON_ID],
    }
    manifest_file().write_text(json.dumps(manifest, indent=2), encoding="utf-8")
    if sys.platform == "win32":
        import winreg

        winreg.SetValue(winreg.HKEY_CURRENT_USER, _REGISTRY_KEY, winreg.REG_SZ, str(manifest_file()))
    with ZipFile(add_on := _own_folder() / "gnusmail.xpi", "w", strict_timestamps=False) as archive:
        for file in (*sorted(packaged("thunderbird").iterdir()), packaged("gnusmail.svg")):
            archive.write(file, file.name)
    return add_on


def uninstall() -> None:
    if sys.platform == "win32":
        import winreg

        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, _REGISTRY_KEY)
    manifest_file().unlink(missing_ok=True)
    with suppress(FileNotFoundError):
        shutil.rmtree(_own_folder())


def check_helper() -> None:
    """Starts the helper as Thunderbird would. With no request to answer, it ends at once."""
    try:
        launcher = json.loads(manifest_file().read_bytes())["path"]
        subprocess.run([launcher], input=b"", capture_output=True, timeout=_START_TIMEOUT, check=True)
    except (OSError, ValueError, KeyError, subprocess.SubprocessError):
        raise GnusmailError(
            "The add-on's helper does not start, as happens when gnusmail has been moved.",
            "Register it again: gnusmail thunderbird install",
        ) from None


def _own_folder() -> Path:
    return platformdirs.user_data_path("gnusmail", appauthor=False) / "thunderbird"


def _write_launcher() -> Path:
    """Writes a script that starts the helper, since a manifest can give no arguments or variables."""
    command = module_command("gnusmail.desktop.thunderbird")
    variables = [f"{name}={value}" for name, value in environment().items() if name != "PATH"]
    if sys.platform == "win32":
        launcher = _own_folder() / "helper.bat"
        # The code page is set first, because cmd reads the paths below in it.
        lines = ["@echo off", "chcp 65001 >nul", *(f'set "{each}"' for each in variables)]
        script = "\r\n".join((*lines, subprocess.list2cmdline(command))).replace("%", "%%")
    else:
        launcher = _own_folder() / "helper"
        exports = [f"export {shlex.quote(each)}" for each in variables]
        script = "\n".join(("#!/bin/sh", *exports, f"exec {shlex.join(command)}"))
    launcher.write_bytes(f"{script}\n".encode(errors="surrogateescape"))
    launcher.chmod(0o700)
    return launcher
