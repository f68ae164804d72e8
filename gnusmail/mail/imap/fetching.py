"""Downloads the start of messages, without marking them read, and gets past those that fail."""

import logging
import random
import time
from collections.abc import Callable, Iterator, Sequence

from gnusmail.core.errors import BusyError, GnusmailError, RefusedError
from gnusmail.core.figures import count
from gnusmail.core.mailbox import Fetched, Trait
from gnusmail.mail.imap.connection import Access, Connection
from gnusmail.mail.imap.errors import ConnectionLostError, DamagedMailError, ServerSilentError
from gnusmail.mail.imap.open_folder import (
    BATCH,
    FetchItems,
    OpenFolder,
    flag_names,
    flags_of,
    parse_fetch,
    received_time,
    server_id_of,
)
from gnusmail.mail.imap.reconnecting import ReconnectingConnection
from gnusmail.mail.parsing import READ_LIMIT

_BUDGET_CHECK_EVERY = 1000  # messages; no fewer than callers store at once, so that no download is wasted
_MOST_FAILURES = 40  # in one batch; with more, the trouble is the server's, and the rest are left for later
_MOST_STALLS = 2  # likewise in one call, since each takes a minute
_DAMAGED_SECONDS = 600
_NO_TEXT = RefusedError("The mail server did not give its text.", "")

log = logging.getLogger(__name__)


class _StalledError(Exception):
    """The server went silent in the middle of a download, which is therefore not repeated."""

    def __init__(self, silence: ServerSilentError, found: dict[str, Fetched]) -> None:
        self.silence = silence
        self.found = found


class Downloader:
    """Downloads in batches, and narrows a failed batch down to the messages at fault."""

    def __init__(
        self, commands: ReconnectingConnection, open_folder: Callable[[Connection, str, Access], OpenFolder]
    ) -> None:
        self._commands = commands
        self._open = open_folder
        self._damaged: dict[tuple[str, str], float] = {}  # when to try each again
        self._failures = 0
        self._stalls = 0
        self._busy: BusyError | None = None
        self._compressed: Connection | None = None  # the last on which compression was asked for
        self._does_compression_work = False
        self.reasons: dict[tuple[str, str], GnusmailError] = {}  # for what the last call passed over

    def fetch(self, folder: str, keys: Sequence[str], *, bulk: bool) -> Iterator[Fetched]:
        self._damaged = {message: due for message, due in self._damaged.items() if due > time.monotonic()}
        self._busy, self._stalls, self.reasons, has_any = None, 0, {}, False
        access = Access.READ_CACHED if len(keys) > BATCH else Access.READ
        for start in range(0, len(keys), BATCH):
            if start % _BUDGET_CHECK_EVERY == 0:
                self._commands.throttle.check_download(bulk=bulk)
            batch = [key for key in keys[start : start + BATCH] if (folder, key) not in self._damaged]
            self._failures = 0
            found = self._download(folder, batch, access)
            has_any |= bool(found)
            if failed := sum((folder, key) in self.reasons for key in batch):
                log.warning('The server would not give %s in "%s".', count(failed, "message"), folder)
            yield from (found[key] for key in batch if key in found)
            if not found and self._failures >= _MOST_FAILURES:
                self._commands.throttle.slow_down()
                break
        if self._busy and not has_any:
            self._commands.mark_stale()  # a new connection may reach a healthier machine
            raise self._busy

    def _download(self, folder: str, keys: list[str], access: Access) -> dict[str, Fetched]:
        """Downloads a batch. If the server hangs up, halves it until the message at fault is found."""
        if self._failures >= _MOST_FAILURES or self._stalls >= _MOST_STALLS:
            return {}
        for _ in range(2):
            try:
                return self._commands.read(
                    lambda connection: self._fetch_batch(self._open(connection, folder, access), folder, keys)
                )
            except _StalledError as stall:
                self._check_opens(folder, access)
                return self._skip_stalled(stall, folder, keys, access)
            except DamagedMailError as error:
                reason: GnusmailError = error
                self._failures += 1
                break
            except ConnectionLostError as error:
                reason = error
                self._failures += 2
                self._check_opens(folder, access)
                if len(keys) > 1:
                    break
        if half := len(keys) // 2:
            one, other = random.sample([keys[:half], keys[half:]], 2)  # so that the same are not always left
            return self._download(folder, one, access) | self._download(folder, other, access)
        for key in keys:
            self.reasons[folder, key] = reason
            self._damaged[folder, key] = time.monotonic() + _DAMAGED_SECONDS
        return {}

    def _check_opens(self, folder: str, access: Access) -> None:
        """Raises if the whole folder is out of reach, when no message is at fault."""
        self._commands.read(lambda connection: self._open(connection, folder, access))

    def _skip_stalled(
        self, stall: _StalledError, folder: str, keys: list[str], access: Access
    ) -> dict[str, Fetched]:
        """Keeps what came, leaves the first unanswered message for later, and asks for the rest singly."""
        self._stalls += 1
        found = stall.found
        rest = sorted(set(keys) - found.keys(), key=lambda key: (len(key), key))  # by UID, as servers answer
        if rest:
            self.reasons[folder, rest.pop(0)] = stall.silence
        for key in random.sample(rest, len(rest)):
            found |= self._download(folder, [key], access)
        return found

    def _compress(self, connection: Connection) -> None:
        """Asks for compression, unless the first try broke its connection, as a proxy in between may."""
        if self._does_compression_work or not self._compressed:
            self._compressed = connection
            connection.compress()

    def _fetch_batch(self, folder: OpenFolder, name: str, keys: list[str]) -> dict[str, Fetched]:
        """Fetches the messages together, and then singly those that the server left out."""
        uids = folder.uids(keys)
        found: dict[str, Fetched] = {}
        try:
            self._compress(folder.connection)
            found |= _fetch(folder, uids, section="")
            self._does_compression_work |= folder.connection is self._compressed
            left_out = folder.search("UNDELETED", among=[uid for uid in uids if folder.key(uid) not in found])
            for uid in random.sample(left_out, len(left_out)):
                if self._failures < _MOST_FAILURES:
                    found |= _fetch(folder, [uid], section="") or _fetch(folder, [uid], section="HEADER")
                if folder.key(uid) not in found:
                    self._failures += 1
                    self.reasons[name, folder.key(uid)] = folder.refusal or _NO_TEXT
        except ServerSilentError as error:
            raise _StalledError(error, found | _messages(folder, parse_fetch(error.replies))) from None
        if isinstance(folder.refusal, BusyError):
            self._busy = folder.refusal
        return found


def _fetch(folder: OpenFolder, uids: list[int], section: str) -> dict[str, Fetched]:
    wanted = f"FLAGS INTERNALDATE RFC822.SIZE{folder.server_id_item} BODY.PEEK[{section}]<0.{READ_LIMIT}>"
    return _messages(folder, folder.fetch_available(uids, wanted))


def _messages(folder: OpenFolder, answers: dict[int, FetchItems]) -> dict[str, Fetched]:
    return {
        folder.key(uid): Fetched(
            folder.key(uid),
            raw,
            _size(items, raw),
            received_time(items),
            flags,
            server_id_of(items),
            Trait.named(flag_names(items)),
        )
        for uid, items in answers.items()
        if (raw := _text(items)) is not None and (flags := flags_of(items)) is not None
    }


def _size(items: FetchItems, raw: bytes) -> int:
    """The size of the whole message. Exchange's RFC822.SIZE is an estimate, so it serves only for a part."""
    is_whole = len(raw) < READ_LIMIT and not any(name.startswith(b"BODY[HEADER") for name in items)
    stated = items.get(b"RFC822.SIZE")
    return max(stated, len(raw)) if isinstance(stated, int) and not is_whole else len(raw)


def _text(items: FetchItems) -> bytes | None:
    text = next((value for name, value in items.items() if name.startswith(b"BODY[")), None)
    return text if isinstance(text, bytes) and (text or items.get(b"RFC822.SIZE") == 0) else None
