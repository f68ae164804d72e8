"""The model's arrays, saved in pieces. Pieces that are unchanged or all zero are not written."""

import zlib

import numpy as np

from gnusmail.core.learner import Arrays
from gnusmail.core.paged import paged_zeros
from gnusmail.storage.state import State

_PIECE = 1 << 16
_ZEROS = bytes(_PIECE)


def save_checkpoint(state: State, arrays: Arrays, version: str) -> None:
    rows = state.db.execute("SELECT name, start, checksum FROM checkpoint")
    stale = {(name, start): checksum for name, start, checksum in rows}
    pieces = 0
    for name, array in arrays.items():
        flat = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
        for start in range(0, len(flat), _PIECE):
            piece = flat[start : start + _PIECE].tobytes()
            if _ZEROS.startswith(piece):
                continue
            pieces += 1
            if stale.pop((name, start), None) != (checksum := zlib.crc32(piece)):
                state.db.execute(
                    "REPLACE INTO checkpoint VALUES (?, ?, ?, ?)", (name, start, checksum, _packed(piece))
                )
    state.db.executemany("DELETE FROM checkpoint WHERE name = ? AND start = ?", stale)
    layout = {name: (array.dtype.str, array.shape) for name, array in arrays.items()}
    state.metadata.set("checkpoint", {"version": version, "layout": layout, "pieces": pieces})


def load_checkpoint(state: State, version: str) -> Arrays | None:
    """The saved arrays: empty if there are none yet, and None if they are damaged or of another version."""
    if not (saved := state.metadata.get("checkpoint")):
        return {}
    if saved["version"] != version:
        return None
    arrays = {name: paged_zeros(tuple(shape), dtype) for name, (dtype, shape) in saved["layout"].items()}
    pieces = 0
    for name, start, packed in state.db.execute("SELECT name, start, bytes FROM checkpoint"):
        try:
            piece = np.frombuffer(zlib.decompress(packed, bufsize=_PIECE), np.uint8)
        except zlib.error:
            return None
        arrays[name].reshape(-1).view(np.uint8)[start : start + len(piece)] = piece
        pieces += 1
    return arrays if pieces == saved["pieces"] else None


def drop_checkpoint(state: State) -> None:
    state.db.execute("DELETE FROM checkpoint")
    state.metadata.set("checkpoint", None)


def _packed(piece: bytes) -> bytes:
    """Compresses a piece only if it is sparse, since a command must load them all within half a second."""
    return zlib.compress(piece, level=1 if piece.count(0) > 0.9 * len(piece) else 0)
