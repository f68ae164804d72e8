"""`gnusmail service`: installs or removes starting at login."""

from cyclopts import App

from gnusmail.cli.output import print_error, say
from gnusmail.core.display import has_display
from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings

app = App(name="service", help="Start gnusmail at login, or stop doing so.")


@app.command
def install() -> None:
    """Start the service now and at each login, with the tray on a desktop, or lingering on a server."""
    from gnusmail.daemon.control import is_running, stop_and_wait, wait_until
    from gnusmail.desktop import autostart

    home = Home.find()
    has_account = bool(load_settings(home).accounts)
    service, tray = autostart.plan()
    entries = [service, tray] if tray else [service]
    for old in autostart.installed():
        if old.file not in [entry.file for entry in entries]:
            old.uninstall()
    for entry in entries:
        entry.install()
        say(f"Wrote a {entry.kind}: {entry.file}")
    if not has_display() and service.stops_at_logout():
        try:
            service.keep_after_logout()
            say("Turned on lingering, so gnusmail starts with the machine and runs after you log out.")
        except GnusmailError as error:
            print_error(error)
    if not has_account:
        say("It has not been started, as there is no account yet. Add one: gnusmail setup")
    elif not service.can_start():
        say(
            "The session that would start it cannot be reached from here, so it starts at your next login. "
            "If it does not, or to start it now: gnusmail run"
        )
    else:
        stop_and_wait(home)  # one that was started by hand would keep this one from starting
        service.start()
        if not wait_until(lambda: is_running(home)):
            raise GnusmailError("The service is installed, but did not start.", "See why: gnusmail run")
        if tray and tray.can_start():
            tray.start()
        say("gnusmail is running, and will start whenever you log in.")


@app.command
def uninstall() -> None:
    """Stop the service and the tray, now and at login. Accounts and what was learned stay."""
    from gnusmail.daemon.control import stop_and_wait
    from gnusmail.desktop import autostart
    from gnusmail.desktop.launch import stop_desktop

    entries = autostart.installed()
    if not entries:
        say("gnusmail was not set to start at login.")
        return
    stop_and_wait(home := Home.find())
    stop_desktop(home)
    for entry in entries:
        entry.uninstall()
        say(f"Removed {entry.file}")
    say("gnusmail has stopped, and no longer starts at login. What it has learned is kept.")
