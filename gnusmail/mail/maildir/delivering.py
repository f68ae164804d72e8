"""Adds a new message to a folder, as a mail server would."""

import secrets
import time
from pathlib import Path

from gnusmail.core.files import atomic_write


def write_new(folder: Path, raw: bytes) -> None:
    """Writes the message in `tmp`, and renames it into `new`."""
    name = f"{int(time.time())}.R{secrets.token_hex(12)}.localhost"
    for directory in ("tmp", "new"):
        (folder / directory).mkdir(mode=0o700, exist_ok=True)
    with atomic_write(folder / "new" / name, draft=folder / "tmp" / name) as stream:
        stream.write(raw.replace(b"\r\n", b"\n"))
