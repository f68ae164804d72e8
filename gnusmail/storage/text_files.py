"""Reads the small text files that people write by hand."""

from pathlib import Path

from gnusmail.core.errors import GnusmailError


def read_text(file: Path, megabytes: int) -> str:
    """The text of a UTF-8 file. One of more than `megabytes` is refused, without reading it all."""
    with file.open("rb") as stream:
        content = stream.read(megabytes * 1_000_000 + 1)
    if len(content) > megabytes * 1_000_000:
        raise GnusmailError(
            f"{file} is larger than the limit of {megabytes} MB.",
            "Check that it is the right file, or shorten it.",
        )
    try:
        return content.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise GnusmailError(f"{file} is not UTF-8 text.", "Save it again as UTF-8.") from error
