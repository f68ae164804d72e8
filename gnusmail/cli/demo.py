"""`gnusmail demo`."""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from gnusmail.cli.connection import client
from gnusmail.cli.dialogue import interrupt_on_termination
from gnusmail.cli.output import say
from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import Home

if TYPE_CHECKING:
    from gnusmail.daemon.sample import SampleMailbox

T = TypeVar("T")
_STEP_PAUSE = 0.7  # seconds between steps, for the eye to follow
_TIMEOUT = 60


def demo(*, desktop: bool = False) -> None:
    """See it all work on a made-up mailbox. Your own mail and settings are not touched.

    Parameters
    ----------
    desktop
        Open the review window on that mailbox instead.
    """
    from gnusmail.daemon.accounts import add_account
    from gnusmail.daemon.sample import SampleMailbox
    from gnusmail.desktop.launch import check_desktop

    if desktop:
        check_desktop()
    say("This is gnusmail at work on a made-up mailbox, in a scratch folder that is deleted at the end.")
    with _scratch_home() as home:
        maildir = home.config_dir / "Maildir"
        sample = SampleMailbox(maildir)
        add_account(home, Account("sample", maildir=str(maildir)))
        _step("It learns from the mail that is already filed, and changes nothing.", "run", "--once")
        with _running_service(home):
            if desktop:
                _open_window(home)
            else:
                _tour(sample)
    say()
    say("The scratch folder is gone. To use it on your own mail: gnusmail setup")


def _tour(sample: "SampleMailbox") -> None:
    message_id = sample.deliver()

    def arrival() -> str | None:
        waiting = client().overview().suggestions()
        return next((each["id"] for each in waiting if each["message_id"] == message_id), None)

    new = _wait_for(arrival)
    _step("The service is now watching, and new mail has just come: the first line here.", "suggestions")
    _step("Its sender writes about two projects. Why this one?", "explain", new)
    _step("Mail moves when you say so. Your mail program would do as well.", "accept", new)
    _step("Any move can be taken back, and is then unlearned.", "undo")
    _step("Every move is on record.", "history")


def _open_window(home: Home) -> None:
    from gnusmail.desktop.launch import run_desktop

    say()
    say("Opening the review window. Close it, or press Ctrl-C here, to end the demo.")
    run_desktop(home, window=True)


def _step(caption: str, *command: str) -> None:
    from gnusmail.cli.app import build_app

    if sys.stdout.isatty():
        time.sleep(_STEP_PAUSE)
    say()
    say(caption, lead="# ")
    say(f"$ gnusmail {shlex.join(command)}", bold=True)
    if build_app()(command, exit_on_error=False):
        raise GnusmailError("The demo stopped, as that command failed.", "Please report what it printed.")


@contextmanager
def _scratch_home() -> Iterator[Home]:
    """The commands of this process use it as their home."""
    import logging
    import tempfile

    with interrupt_on_termination(), tempfile.TemporaryDirectory(prefix="gnusmail-demo-") as root:
        os.environ["GNUSMAIL_HOME"] = root
        try:
            yield Home.find()
        finally:
            logging.shutdown()  # Windows deletes no file that is open


@contextmanager
def _running_service(home: Home) -> Iterator[None]:
    from threading import Thread

    from gnusmail.daemon.service import Service

    service = Service(home)
    thread = Thread(target=service.run)
    thread.start()
    try:
        _wait_for(lambda: client().overview().status()["running"])
        yield
    finally:
        service.stop()
        thread.join()


def _wait_for(find: Callable[[], T | None]) -> T:
    deadline = time.monotonic() + _TIMEOUT
    while not (found := find()):
        if time.monotonic() > deadline:
            raise GnusmailError("The demo's service did not answer.", "Please report this.")
        time.sleep(0.05)
    return found
