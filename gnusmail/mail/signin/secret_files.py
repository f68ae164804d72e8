"""Secrets as private files, in a folder that the user has named in place of a keyring."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from gnusmail.core.files import atomic_write, delete_file


class SecretFiles:
    """One file for each secret, behind the calls of a keyring."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get_password(self, service: str, entry: str) -> str | None:
        with suppress(FileNotFoundError):
            return self._file(service, entry).read_text(encoding="utf-8")
        return None

    def set_password(self, service: str, entry: str, secret: str) -> None:
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(self._file(service, entry)) as stream:
            stream.write(secret.encode())

    def delete_password(self, service: str, entry: str) -> None:
        delete_file(self._file(service, entry))

    def _file(self, service: str, entry: str) -> Path:
        return self._directory / f"{service}-{sha256(entry.encode()).hexdigest()[:16]}"
