"""The log, which rotates and holds no secret and no text of a message."""

import logging
import os
import shutil
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from gnusmail.core.plain import plain
from gnusmail.storage.home import Home, make_private

LOG_SIZE = 1_000_000
LOGS_KEPT = 3
NEWS = logging.INFO + 5  # the level of moves and recoveries, which the service also shows as it runs


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        make_private(Path(self.baseFilename))
        return super()._open()

    def rotate(self, source: str, dest: str) -> None:
        """Renames the log, or copies and empties it where Windows will not rename a file that is open."""
        try:
            super().rotate(source, dest)
        except PermissionError:
            shutil.copy(source, dest)
            os.truncate(source, 0)

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """Ignores a failure to log. A full disk is reported by the work that it stops."""


class _OneLine(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        """Keeps an error's remedy on the line of its cause, where a search of the log finds both."""
        return plain(super().formatMessage(record))


class _MessageOnly(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return plain(record.getMessage())


def start_logging(home: Home, *, with_news: bool = False) -> None:
    """Logs to the file, and shows warnings, or also news, on the terminal."""
    terminal = logging.StreamHandler()
    terminal.setLevel(NEWS if with_news else logging.WARNING)
    terminal.setFormatter(_MessageOnly())
    log_to_file(home).addHandler(terminal)


def log_to_file(home: Home) -> logging.Logger:
    """Logs gnusmail's own records to its file. Those of libraries are left out, as they may quote mail."""
    logging.addLevelName(NEWS, "NEWS")
    logger = logging.getLogger("gnusmail")
    for handler in logger.handlers[:]:
        logger.removeHandler(handler)
        handler.close()
    file = _PrivateLog(home.log_file, maxBytes=LOG_SIZE, backupCount=LOGS_KEPT, encoding="utf-8", delay=True)
    file.setFormatter(_OneLine("%(asctime)s %(levelname)s %(message)s"))
    logger.addHandler(file)
    logger.setLevel(logging.INFO)
    return logger
