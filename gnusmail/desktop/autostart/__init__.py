"""Starts gnusmail at login, in each system's own way."""

import shlex
import shutil
import sys
from importlib.util import find_spec
from typing import NamedTuple

from gnusmail.core.display import has_display
from gnusmail.core.errors import GnusmailError
from gnusmail.desktop.autostart.entry import SERVICE, TRAY, AutostartEntry
from gnusmail.desktop.autostart.launchd import LaunchAgent
from gnusmail.desktop.autostart.systemd import SystemdUnit
from gnusmail.desktop.autostart.windows import LogonTask
from gnusmail.desktop.autostart.xdg import DesktopEntry

_NATIVE: dict[str, type[AutostartEntry]] = {"darwin": LaunchAgent, "win32": LogonTask}


class AutostartPlan(NamedTuple):
    """The entries that suit this system."""

    service: AutostartEntry
    tray: AutostartEntry | None


def has_desktop_extra() -> bool:
    return all(find_spec(name) for name in ("PySide6", "desktop_notifier"))


def plan() -> AutostartPlan:
    """The entries that suit this system."""
    native = _NATIVE.get(sys.platform)
    service = native(SERVICE) if native else _on_unix()
    tray = (native or DesktopEntry)(TRAY)
    # One that was installed at the screen stays when the service is installed again over ssh.
    wants_tray = has_desktop_extra() and (has_display() or tray.file.exists())
    return AutostartPlan(service, tray if wants_tray else None)


def service_entry() -> AutostartEntry | None:
    return next((entry for entry in installed() if entry.program == SERVICE), None)


def installed() -> list[AutostartEntry]:
    mechanisms = [_NATIVE[sys.platform]] if sys.platform in _NATIVE else [SystemdUnit, DesktopEntry]
    entries = (mechanism(program) for program in (SERVICE, TRAY) for mechanism in mechanisms)
    return [entry for entry in entries if entry.file.exists()]


def _on_unix() -> AutostartEntry:
    unit, desktop_entry = SystemdUnit(SERVICE), DesktopEntry(SERVICE)
    for entry in (unit, desktop_entry):
        if entry.can_start():
            return entry
    if shutil.which("systemctl"):  # as after su: a real login will have a session
        return unit
    raise GnusmailError(
        "There is neither systemd nor a desktop here to start gnusmail at login.",
        f"Have your init system, or an @reboot line in your crontab, run: {shlex.join(SERVICE.command)}",
    )
