"""Reads file paths as people write them."""

from pathlib import Path

from gnusmail.core.errors import GnusmailError


def expand_path(written: str | Path) -> Path:
    """The path with `~` and `~USER` replaced by that home folder."""
    path = Path(written)
    if "\0" in str(path):
        raise GnusmailError(f"The path {str(path)!r} holds a NUL character.", "Take it out.")
    try:
        return path.expanduser()
    except RuntimeError:
        raise GnusmailError(
            f'The path {path} starts in the home folder of a user "{path.parts[0][1:]}", and there is none.',
            f"If it is in your own home folder, write ~/{str(path)[1:].lstrip('/')}",
        ) from None
