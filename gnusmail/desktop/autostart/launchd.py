"""A launchd agent, for macOS."""

import os
import plistlib
import time
from pathlib import Path

from gnusmail.desktop.autostart.entry import AutostartEntry, call, environment, packaged, succeeds

EXIT_TIMEOUT = 25  # seconds; launchd kills a job that has not ended after 20


class LaunchAgent(AutostartEntry):
    """Starts a program at login through launchd."""

    kind = "launchd agent"

    @property
    def file(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self._label}.plist"

    @property
    def _label(self) -> str:
        return f"local.{self.program.name}"

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def content(self) -> bytes:
        own = {
            "Label": self._label,
            "ProgramArguments": self.program.command,
            "EnvironmentVariables": environment(),
        }
        return plistlib.dumps(plistlib.loads(packaged("launchd.plist").read_bytes()) | own)

    def can_start(self) -> bool:
        return succeeds("launchctl", "print", self._domain)  # over ssh there may be no such session

    def start(self) -> None:
        """Restarts the job. launchd refuses it until the earlier process has ended, which takes seconds."""
        self._unload()
        bootstrap = "launchctl", "bootstrap", self._domain, str(self.file)
        deadline = time.monotonic() + EXIT_TIMEOUT
        while time.monotonic() < deadline:
            if succeeds(*bootstrap):
                return
            time.sleep(0.25)
        call(*bootstrap)  # which says why not

    def uninstall(self) -> None:
        self._unload()
        super().uninstall()

    def _unload(self) -> None:
        succeeds("launchctl", "bootout", f"{self._domain}/{self._label}")
