"""An XDG autostart entry, which every desktop on Linux and the BSDs reads."""

import os
import re
from pathlib import Path

import platformdirs

from gnusmail.core.display import has_display
from gnusmail.desktop.autostart.entry import (
    AutostartEntry,
    environment,
    fill,
    module_command,
    packaged,
    spawn,
)


class DesktopEntry(AutostartEntry):
    """Starts a program at login through the desktop session."""

    kind = "desktop autostart entry"

    @property
    def file(self) -> Path:
        return platformdirs.user_config_path() / "autostart" / f"{self.program.name}.desktop"

    @property
    def _command(self) -> list[str]:
        return module_command(f"{__package__}.keeper", self.program.subcommand)

    def content(self) -> bytes:
        words = ["env", *(f"{name}={value}" for name, value in environment().items()), *self._command]
        text = fill(
            "gnusmail.desktop",
            name=self.program.name.replace("-", " "),
            command=_string(" ".join(map(_argument, words))),
            icon=_string(str(packaged("gnusmail.svg"))),
        )
        return os.fsencode(text)

    def can_start(self) -> bool:
        return has_display()

    def start(self) -> None:
        spawn(self._command, detached=True)


def _argument(word: str) -> str:
    if re.fullmatch(r"[\w/=:.-]+", word):
        return word
    return '"{}"'.format(re.sub(r'["`$\\]', r"\\\g<0>", word).replace("%", "%%"))


def _string(text: str) -> str:
    """Escapes a value of a desktop entry. Arguments are split only after that is undone."""
    return text.replace("\\", r"\\").replace("\n", r"\n")
