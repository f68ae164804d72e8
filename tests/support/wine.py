"""Windows' own Python under Wine. As a program, installs gnusmail in the Python whose folder is given."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.builds import ROOT, build_wheel, uv
from tests.support.product import CommandOutput

PYTHON = ROOT / "build" / "windows-python" / "python.exe"
_TIMEOUT = 120
_QT = "PySide6-Essentials==6.8.3"  # later ones need libraries that Wine 8 lacks


class Wine:
    """A new Windows installation. Leaving its block ends every process in it."""

    def __init__(self, folder):
        self._folder = folder
        self._started = []
        self._environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder),
            "LC_ALL": "C.UTF-8",
            "WINEPREFIX": str(folder / "prefix"),
            "WINEDEBUG": "-all",
            # numpy needs Microsoft's C library. The others would open dialogues or write desktop menus.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree=;mshtml=;winedbg.exe=;winemenubuilder.exe=",
            "WINEQT_QPA_PLATFORM": "offscreen",
        }

    def __enter__(self):
        """Wine's own processes stay up, so that they never inherit a command's pipes and hold them open."""
        (self._folder / "prefix").mkdir()
        try:
            self._manage("wineserver", "--persistent")
            self._manage("wineboot", "--init")
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self._manage("wineserver", "--kill", check=False)
        for process in self._started:
            process.kill()
            process.wait()

    def start(self, *arguments, **variables):
        """Starts Python with these arguments, and these further variables in its environment."""
        process = subprocess.Popen(
            ["wine", PYTHON, *map(str, arguments)],
            env=self._environment | variables,
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )
        self._started.append(process)
        return process

    def _manage(self, *command, check=True):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.run(command, env=self._environment, timeout=_TIMEOUT, check=check, **quiet)


def finish(process, typed=""):
    out, err = process.communicate(typed, timeout=_TIMEOUT)
    return CommandOutput(process.returncode, out, err)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def install(python):
    packages = python / "Lib" / "site-packages"
    shutil.rmtree(packages, ignore_errors=True)
    target = "--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.11", "--target", packages
    with tempfile.TemporaryDirectory() as folder:
        wheel = build_wheel(Path(folder))
        uv("pip", "install", *target, "--only-binary", ":all:", f"{wheel}[desktop]", _QT)


if __name__ == "__main__":
    install(Path(sys.argv[1]))
