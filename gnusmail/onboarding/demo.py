"""The demo's steps, each a caption and a command, and the scratch home that they run in."""

import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread
from typing import TypeVar

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.accounts import add_account
from gnusmail.daemon.client import Client
from gnusmail.daemon.control import is_running, wait_until
from gnusmail.daemon.service import Service
from gnusmail.daemon.tidying import Tidying
from gnusmail.onboarding.sample import SampleMailbox
from gnusmail.storage.home import Home

T = TypeVar("T")
FIRST_STEP = ("It learns from the mail that is already filed, and changes nothing.", "run", "--once")


def tour(home: Home, sample: SampleMailbox) -> Iterator[tuple[str, ...]]:
    """Delivers a message, and yields the steps that follow it. The service must be running."""
    message_id = sample.deliver()

    def arrival() -> str | None:
        waiting = Client(home).overview().suggestions()
        return next((each["id"] for each in waiting if each["message_id"] == message_id), None)

    new = _wait_for(arrival)
    yield from [
        ("The service is now watching, and new mail has just come: the first line here.", "suggestions"),
        ("Its sender writes about two projects. Why this one?", "explain", new),
        ("Mail moves when you say so. Your mail program would do as well.", "accept", new),
        ("Any move can be taken back, and is then unlearned.", "undo"),
        ("Every move is on record.", "history"),
        (
            'The inbox also holds months of older mail. "gnusmail tidy" goes through it in piles.',
            "tidy",
            "--list",
        ),
    ]
    piles = [pile["id"] for pile in Tidying(home).piles()[0] if pile["is_new"] and pile["kind"] != "topic"]
    yield "One step files the bulk mail, and --auto keeps doing so.", "tidy", "accept", *piles, "--auto"


@contextmanager
def sample_home() -> Iterator[tuple[Home, SampleMailbox]]:
    """A scratch home with one account. The commands of this process use it as theirs."""
    with tempfile.TemporaryDirectory(prefix="gnusmail-demo-") as root:
        os.environ["GNUSMAIL_HOME"] = root
        try:
            home = Home.find()
            sample = SampleMailbox(maildir := home.config_dir / "Maildir")
            add_account(home, Account("sample", maildir=str(maildir)))
            yield home, sample
        finally:
            logging.shutdown()  # Windows deletes no file that is open


@contextmanager
def running_service(home: Home) -> Iterator[None]:
    service = Service(home)
    thread = Thread(target=service.run)
    thread.start()
    try:
        _wait_for(lambda: is_running(home))
        yield
    finally:
        service.stop()
        thread.join()


def _wait_for(find: Callable[[], T | None]) -> T:
    if not (found := wait_until(find, timeout=60)):
        raise GnusmailError("The demo's service did not answer.", "Please report this.")
    return found
