"""What the ways of starting at login have in common."""

import os
import subprocess
import sys
from abc import ABC, abstractmethod
from importlib import import_module
from pathlib import Path
from string import Template
from typing import ClassVar, NamedTuple

from gnusmail.core.errors import GnusmailError

_TIMEOUT = 60


class Program(NamedTuple):
    """A gnusmail command to start at login."""

    name: str
    subcommand: str

    @property
    def command(self) -> list[str]:
        return module_command("gnusmail", self.subcommand)


SERVICE = Program("gnusmail", "run")
TRAY = Program("gnusmail-tray", "tray")


class AutostartEntry(ABC):
    """Starts one program at login."""

    kind: ClassVar[str]

    def __init__(self, program: Program) -> None:
        self.program = program

    @property
    @abstractmethod
    def file(self) -> Path: ...

    @abstractmethod
    def content(self) -> bytes: ...

    @abstractmethod
    def start(self) -> None: ...

    def can_start(self) -> bool:
        """Whether it can be started now, rather than only at the next login."""
        return True

    def stops_at_logout(self) -> bool:
        """Whether it ends with the user's last session, although `keep_after_logout` could prevent that."""
        return False

    def keep_after_logout(self) -> None:  # noqa: B027 - only systemd has a way
        """Has it start with the machine, and run while nobody is logged in."""

    def install(self) -> None:
        self.file.parent.mkdir(parents=True, exist_ok=True)
        self.file.write_bytes(self.content())

    def uninstall(self) -> None:
        self.file.unlink(missing_ok=True)


def module_command(module: str, *arguments: str) -> list[str]:
    """The command that runs a module. -P keeps a clone in the home folder from being imported."""
    return [sys.executable, "-P", "-m", module, *arguments]


def environment() -> dict[str, str]:
    """The variables that a login would lack: where gnusmail's files and the user's commands are."""
    kept = {name: os.environ.get(name) for name in ("PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME")}
    if home := os.environ.get("GNUSMAIL_HOME"):
        kept["GNUSMAIL_HOME"] = str(Path(home).expanduser().absolute())
    return {name: value for name, value in kept.items() if value}


def packaged(name: str) -> Path:
    # importlib.resources cannot read a namespace package that is installed as editable.
    return Path(next(iter(import_module("gnusmail_packaging").__path__)), name)


def fill(template: str, **values: str) -> str:
    return Template(packaged(template).read_text(encoding="utf-8")).substitute(values)


def spawn(command: list[str], *, detached: bool) -> subprocess.Popen[bytes]:
    """Starts a process with no input or output. A `detached` one outlives this session."""
    quiet = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=detached)


def succeeds(*command: str) -> bool:
    try:
        call(*command)
    except GnusmailError:
        return False
    return True


def call(*command: str) -> str:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=_TIMEOUT, check=True
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        reason = " ".join(str(getattr(error, "stderr", None) or error).split())
        raise GnusmailError(
            f"{command[0]} failed: {reason}", "Mend that and try again. Meanwhile you can use: gnusmail run"
        ) from None
