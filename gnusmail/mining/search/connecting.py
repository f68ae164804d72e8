"""Connects to several accounts at once, so that a silent server holds up no other."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import AbstractContextManager, ExitStack, contextmanager
from threading import Thread
from typing import TypeAlias

from gnusmail.core.errors import UnreachableError
from gnusmail.core.mailbox import ReadableMailbox

PATIENCE = 5  # seconds

OpenedMailbox: TypeAlias = AbstractContextManager[ReadableMailbox]


def connect_in_background(open_mailbox: Callable[[], OpenedMailbox]) -> OpenedMailbox:
    """Starts to connect. Entering the result raises `UnreachableError` if no answer has come in time."""
    answer: Future[ReadableMailbox] = Future()
    stack, deadline = ExitStack(), time.monotonic() + PATIENCE

    def connect() -> None:
        try:
            mailbox = stack.enter_context(open_mailbox())
            mailbox.folders()
            answer.set_result(mailbox)
        except Exception as error:
            answer.set_exception(error)

    @contextmanager
    def connected() -> Iterator[ReadableMailbox]:
        if not wait([answer], deadline - time.monotonic()).done:
            raise UnreachableError(
                f"The mailbox did not answer within {PATIENCE} seconds.",
                "To wait for it, search it alone with --account.",
            )
        with stack:
            yield answer.result()

    Thread(target=connect, daemon=True).start()  # a pool's thread would hold up the command's exit
    return connected()
