"""Adds a new message to a folder, as a mail server would."""

import secrets
import time
from pathlib import Path

from gnusmail.core.files import flush_file


def write_new(folder: Path, raw: bytes) -> None:
    """It is written in `tmp` and renamed into `new`, so that nobody sees half of it."""
    name = f"{int(time.time())}.R{secrets.token_hex(12)}.localhost"
    draft = folder / "tmp" / name
    for directory in ("tmp", "new"):
        (folder / directory).mkdir(mode=0o700, exist_ok=True)
    try:
        draft.touch(mode=0o600, exist_ok=False)
        with draft.open("wb") as stream:
            stream.write(raw.replace(b"\r\n", b"\n"))
            flush_file(stream)
        draft.rename(folder / "new" / name)
    finally:
        draft.unlink(missing_ok=True)
