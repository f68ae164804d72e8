"""A systemd user unit."""

import os
import shlex
from contextlib import suppress
from getpass import getuser
from pathlib import Path

import platformdirs

from gnusmail.core.errors import GnusmailError
from gnusmail.desktop.autostart.entry import AutostartEntry, call, environment, fill, succeeds

_SYSTEMCTL = ("systemctl", "--user")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n", "%": "%%"})


class SystemdUnit(AutostartEntry):
    """Starts a program at login through systemd."""

    kind = "systemd user unit"

    @property
    def file(self) -> Path:
        return platformdirs.user_config_path() / "systemd" / "user" / f"{self.program.name}.service"

    @property
    def _link(self) -> Path:
        """What `systemctl enable` would make, if there were a session to ask."""
        return self.file.parent / "default.target.wants" / self.file.name

    def content(self) -> bytes:
        words = self.program.command
        if any(character in words[0] for character in "$'\"\\"):  # systemd takes these only in an argument
            words = ["/usr/bin/env", *words]
        command = " ".join(_quoted(word.replace("$", "$$")) for word in words)
        variables = " ".join(_quoted(f"{name}={value}") for name, value in environment().items())
        return os.fsencode(fill("gnusmail.service", command=command, environment=variables))

    def can_start(self) -> bool:
        return succeeds(*_SYSTEMCTL, "show-environment")

    def stops_at_logout(self) -> bool:
        with suppress(GnusmailError):  # it fails for a user who neither lingers nor is logged in
            return "Linger=yes" not in call("loginctl", "show-user", getuser(), "--property=Linger")
        return True

    def keep_after_logout(self) -> None:
        if not succeeds("loginctl", "--no-ask-password", "enable-linger", getuser()):
            raise GnusmailError(
                "gnusmail will stop when you log out, since lingering could not be turned on.",
                f"To keep it running: sudo loginctl enable-linger {shlex.quote(getuser())}",
            )

    def install(self) -> None:
        super().install()
        self._link.parent.mkdir(exist_ok=True)
        self._link.unlink(missing_ok=True)
        self._link.symlink_to(self.file)

    def start(self) -> None:
        call(*_SYSTEMCTL, "daemon-reload")
        succeeds(*_SYSTEMCTL, "reset-failed", self.file.name)
        call(*_SYSTEMCTL, "restart", self.file.name)

    def uninstall(self) -> None:
        succeeds(*_SYSTEMCTL, "stop", self.file.name)
        self._link.unlink(missing_ok=True)
        super().uninstall()
        succeeds(*_SYSTEMCTL, "daemon-reload")
        succeeds(*_SYSTEMCTL, "reset-failed", self.file.name)


def _quoted(word: str) -> str:
    return f'"{word.translate(_ESCAPES)}"'
