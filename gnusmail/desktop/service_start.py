"""Starts the service from the desktop."""

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.control import is_running, wait_until
from gnusmail.desktop import autostart
from gnusmail.desktop.actions import ActionResult
from gnusmail.desktop.autostart.entry import SERVICE, spawn
from gnusmail.storage.home import Home


def start_service(home: Home) -> ActionResult:
    """Starts it as a login would, if that is set up, and otherwise as a process that outlives the window."""
    if not is_running(home):
        if (entry := autostart.service_entry()) and entry.can_start():
            entry.start()
        else:
            spawn(SERVICE.command, detached=True)
        if not wait_until(lambda: is_running(home)):
            raise GnusmailError("The service did not start.", "See why, in a terminal: gnusmail run")
    return ActionResult("The service is running.")
