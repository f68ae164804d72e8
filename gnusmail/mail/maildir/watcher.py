"""Watches a Maildir tree for files that come, go or are renamed."""

import logging
import threading
import time
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from gnusmail.mail.maildir.layout import MESSAGE_DIRECTORIES

FULL_POLL_SECONDS = 20.0  # events get lost, and none come from a network disk or a linked folder
POLL_SECONDS = 3.0
_BURST_SECONDS = 0.02

# Not opening and closing, or our own reading would count as a change.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]

log = logging.getLogger(__name__)


class MaildirWatcher(events.FileSystemEventHandler):
    """Waits for a change in a Maildir tree, by file system events or by polling."""

    def __init__(self, root: Path, changed: threading.Event) -> None:
        self._root = root
        self._changed = changed
        self._observer: BaseObserver | None = None
        self._watched: tuple[int, int] | None = None

    def wait(self) -> None:
        status = self._root.stat()
        has_stopped = self._observer and not all(emitter.is_alive() for emitter in self._observer.emitters)
        if has_stopped or self._watched != (status.st_dev, status.st_ino):  # restored, or mounted again
            self._listen()
            self._watched = status.st_dev, status.st_ino
        elif self._changed.wait(FULL_POLL_SECONDS if self._observer else POLL_SECONDS):
            time.sleep(_BURST_SECONDS)
            self._changed.clear()

    def stop(self) -> None:
        observer, self._observer, self._watched = self._observer, None, None
        if observer:
            observer.stop()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        directories = {Path(str(path)).parent.name for path in (event.src_path, event.dest_path)}
        if event.is_directory or not directories.isdisjoint(MESSAGE_DIRECTORIES):
            self._changed.set()

    def _listen(self) -> None:
        self.stop()
        observer = self._observer = Observer()
        try:
            observer.schedule(self, self._root.resolve(), recursive=True, event_filter=_EVENTS)
            observer.start()
        except OSError as error:
            log.warning("Cannot watch %s (%s): looking every %d s.", self._root, error.strerror, POLL_SECONDS)
            self.stop()
