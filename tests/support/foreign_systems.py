"""Stand-ins for the limits of Windows, macOS and network disks."""

import errno
import fcntl
import os
import socket
import stat
import sys
from datetime import UTC, datetime
from pathlib import Path

from tests.support.authorisation import MemoryKeyring


class CredentialManager(MemoryKeyring):
    """Windows' keyring, whose entries hold 2,560 bytes of UTF-16."""

    def set_password(self, service, username, password):
        if len(password.encode("utf-16-le")) > 2560:
            raise OSError(1783, "The stub received bad data")
        super().set_password(service, username, password)


class WindowsDatetime(datetime):
    """Windows' C library converts no time before 1970 or after 3000."""

    @classmethod
    def fromtimestamp(cls, timestamp, tz=None):
        _check_range(timestamp)
        return super().fromtimestamp(timestamp, tz)

    def astimezone(self, tz=None):
        if tz is None:
            _check_range(self.timestamp())
        return super().astimezone(tz)


def _check_range(timestamp):
    if not 0 <= timestamp < datetime(3001, 1, 19, tzinfo=UTC).timestamp():
        raise OSError(errno.EINVAL, "Invalid argument")


def limit_dates(monkeypatch):
    """Affects the modules of gnusmail that have been imported."""
    for name, module in list(sys.modules.items()):
        if name.startswith("gnusmail.") and getattr(module, "datetime", None) is datetime:
            monkeypatch.setattr(module, "datetime", WindowsDatetime)
    monkeypatch.setattr("gnusmail.core.dates._EPOCH", WindowsDatetime(1970, 1, 1, tzinfo=UTC))


def protect_open_files(monkeypatch):
    """As on Windows, a file that is open in this process cannot be renamed, replaced or deleted."""

    def guarded(change):
        def attempt(*paths, dir_fd=None):
            for path in paths:
                if _is_open(path, dir_fd):
                    error = PermissionError(errno.EACCES, "The file is in use by another process", str(path))
                    error.winerror = 32
                    raise error
            return change(*paths) if dir_fd is None else change(*paths, dir_fd=dir_fd)

        return attempt

    for name in ("rename", "replace", "unlink", "remove"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name)))


def _is_open(path, dir_fd):
    folder = f"/proc/self/fd/{dir_fd}" if dir_fd is not None else ""
    opened = {os.path.realpath(link) for link in Path("/proc/self/fd").iterdir()}
    return os.path.realpath(Path(folder, path)) in opened


def limit_fsync(monkeypatch):
    """As on Windows, a read-only descriptor is refused. As on an SMB share, so is a directory."""
    real = os.fsync

    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")
        if fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_RDONLY:
            raise OSError(errno.EBADF, "Bad file descriptor")
        real(descriptor)

    monkeypatch.setattr(os, "fsync", fsync)


def forbid_sockets(monkeypatch, folder):
    """As on an SMB share, the folder cannot hold a socket."""
    real = socket.socket.bind

    def bind(self, address):
        if isinstance(address, str) and Path(address).is_relative_to(folder):
            raise OSError(errno.EOPNOTSUPP, "Operation not supported")
        real(self, address)

    monkeypatch.setattr(socket.socket, "bind", bind)
