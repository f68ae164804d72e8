"""The wait after a refused password, since providers lock an account that keeps trying."""

import json
import time
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple

from gnusmail.core.errors import SignInError

_FIRST_WAIT, _LONGEST_WAIT = 60, 1800


def sign_in_delay(refusals: int) -> float:
    """The seconds to wait after so many refusals in a row."""
    return float(min(_FIRST_WAIT * 2 ** min(refusals - 1, 10), _LONGEST_WAIT))


class _Refusal(NamedTuple):
    checksum: str
    number: int  # in a row
    at: float
    cause: str
    remedy: str


class SignInBackoff:
    """An account's last refused sign-in. It is kept on disk, so that every process waits."""

    def __init__(self, account_dir: Path) -> None:
        self._file = account_dir / "refused.json"

    def check(self, login: str) -> None:
        """Raises the refusal again if it is too soon to retry this server, user and secret."""
        last = self._last(login)
        if last and 0 <= time.time() - last.at < sign_in_delay(last.number):
            raise SignInError(last.cause, last.remedy)

    def record(self, login: str, error: SignInError) -> None:
        last = self._last(login)
        number = last.number + 1 if last and time.time() - last.at < 2 * _LONGEST_WAIT else 1
        refusal = _Refusal(_checksum(login), number, time.time(), error.cause, error.remedy)
        with suppress(OSError):  # a full disk must not hide the refusal
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._file.touch(mode=0o600)
            self._file.write_bytes(json.dumps(refusal).encode())

    def clear(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def _last(self, login: str) -> _Refusal | None:
        try:
            refusal = _Refusal(*json.loads(self._file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        return refusal if refusal.checksum == _checksum(login) else None


def _checksum(login: str) -> str:
    """A checksum of sixteen bits: enough to show that a password has changed, and too few to find it by."""
    return blake2b(login.encode(errors="replace"), digest_size=2).hexdigest()
