"""Batches: moves that were made together, and are undone together.

A batch is a random number, so that every account can record the same one without asking the others.
"""

import base64
import secrets

from gnusmail.core.errors import UsageError

_BYTES = 5  # which are eight characters


def new_batch() -> int:
    return 1 + secrets.randbelow(256**_BYTES - 1)


def batch_id(batch: int | None) -> str | None:
    """The batch as users see and type it."""
    return base64.b32encode(batch.to_bytes(_BYTES)).decode().lower() if batch else None


def parse_batch_id(text: str) -> int:
    try:
        found = base64.b32decode(text.strip(), casefold=True, map01="L")
    except ValueError:
        found = b""
    if len(found) != _BYTES:
        raise UsageError(f'"{text}" is not the id of a batch.', "See the batches: gnusmail history")
    return int.from_bytes(found)
