"""Secrets as private files, in a folder that the user has named in place of a keyring."""

import os
import tempfile
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from gnusmail.core.files import delete_file, flush_file, replace_file


class SecretFiles:
    """One file for each secret, behind the calls of a keyring."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory

    def get_password(self, service: str, entry: str) -> str | None:
        with suppress(FileNotFoundError):
            return self._file(service, entry).read_text(encoding="utf-8")
        return None

    def set_password(self, service: str, entry: str, secret: str) -> None:
        """Writes it whole or not at all, since a refresh token that is lost means signing in again."""
        self._directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, draft = tempfile.mkstemp(dir=self._directory)  # for its owner alone
        try:
            with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
                stream.write(secret)
                flush_file(stream)
            replace_file(Path(draft), self._file(service, entry))
        finally:
            Path(draft).unlink(missing_ok=True)

    def delete_password(self, service: str, entry: str) -> None:
        delete_file(self._file(service, entry))

    def _file(self, service: str, entry: str) -> Path:
        return self._directory / f"{service}-{sha256(entry.encode()).hexdigest()[:16]}"
