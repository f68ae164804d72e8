"""Reads and parses a mailbox's newest mail, for the commands that need its text."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gnusmail.core import Message
from gnusmail.core.errors import BusyError, FolderGoneError, RefusedError
from gnusmail.core.mailbox import ReadableMailbox
from gnusmail.core.progress import Progress, no_progress
from gnusmail.mail.digests import is_digest
from gnusmail.mail.parsing import fingerprint, parse

log = logging.getLogger(__name__)


class FolderMessage(NamedTuple):
    """A parsed message, and the folder that it was read from."""

    message: Message
    message_id: str | None
    fingerprint: bytes
    folder: str


@contextmanager
def skipping_refused(folder: str) -> Iterator[None]:
    """Lets the other folders be read when the mailbox refuses this one."""
    try:
        yield
    except FolderGoneError:
        pass
    except (RefusedError, BusyError) as error:
        log.warning('Passing over mail in "%s". %s', folder, error.cause)


def read_newest(
    mailbox: ReadableMailbox, folders: Sequence[str], limit: int, progress: Progress = no_progress
) -> list[FolderMessage]:
    """Reads up to `limit` messages. Where there are more, the largest folders lose their oldest."""
    keys = {}
    for folder in folders:
        with skipping_refused(folder):
            keys[folder] = mailbox.changes(folder, None).keys
    for done, folder in enumerate(sorted(keys, key=lambda folder: len(keys[folder]))):
        keys[folder] = keys[folder][-max(1, limit // (len(keys) - done)) :]
        limit -= len(keys[folder])
    total = sum(map(len, keys.values()))
    messages: list[FolderMessage] = []
    for folder, wanted in keys.items():
        with skipping_refused(folder):
            for fetched in mailbox.fetch(folder, wanted, bulk=True):
                if is_digest(fetched.raw):
                    continue
                messages.append(
                    FolderMessage(*parse(fetched.raw, fetched.size), fingerprint(fetched.raw), folder)
                )
                progress(len(messages), total)
    return messages
