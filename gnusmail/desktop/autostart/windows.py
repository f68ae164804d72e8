"""A logon task, for Windows."""

import getpass
import os
import subprocess
import sys
from html import escape
from pathlib import Path

import platformdirs

from gnusmail.core.errors import GnusmailError
from gnusmail.desktop.autostart.entry import AutostartEntry, call, environment, fill, succeeds

# A task cannot set variables.
_LAUNCHER = (
    "import os; os.environ.update({variables!a}); "
    "from gnusmail.desktop.autostart.keeper import keep_running; keep_running()"
)


class LogonTask(AutostartEntry):
    """Starts a program at login through the Task Scheduler."""

    kind = "logon task"

    @property
    def file(self) -> Path:
        """The task as it was given to the scheduler."""
        return platformdirs.user_data_path() / f"{self.program.name}-task.xml"

    @property
    def _task(self) -> tuple[str, str]:
        """The task's name, which holds the user's, since all users share one list of tasks."""
        return "/TN", f"{self.program.name} for {getpass.getuser()}"

    def content(self) -> bytes:
        variables = {name: value for name, value in environment().items() if name != "PATH"}
        launcher = _LAUNCHER.format(variables=variables).replace("%", r"\x25")  # or %NAME% would be expanded
        text = fill(
            "logon-task.xml",
            user=escape("\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))),
            python=escape(f'"{Path(sys.executable).with_name("pythonw.exe")}"'),
            arguments=escape(subprocess.list2cmdline(["-P", "-c", launcher, self.program.subcommand])),
        )
        return text.encode("utf-16")

    def install(self) -> None:
        super().install()
        try:
            call("schtasks", "/Create", *self._task, "/XML", str(self.file), "/F")
        except GnusmailError:
            super().uninstall()
            raise

    def start(self) -> None:
        succeeds("schtasks", "/End", *self._task)
        call("schtasks", "/Run", *self._task)

    def uninstall(self) -> None:
        if succeeds("schtasks", "/Query", *self._task):
            succeeds("schtasks", "/End", *self._task)
            call("schtasks", "/Delete", *self._task, "/F")
        super().uninstall()
