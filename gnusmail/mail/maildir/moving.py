"""Puts a message's file into another folder."""

import errno
import os
import re
import secrets
import shutil
import time
from pathlib import Path

from gnusmail.core.files import flush_directory, flush_file
from gnusmail.mail.maildir.keywords import translate_keywords
from gnusmail.mail.maildir.listing import FileName

OWN_HOST = ".gnusmail"  # stands for the host in the name of each file that is moved


def transfer(source: Path, file: str, target: Path) -> bool:
    """Renames the file, which is atomic. Where that will not do it makes a copy, and returns False."""
    destination = _destination(source, file, target)
    if (source / file).is_symlink() and not (source / file).readlink().is_absolute():
        _link_anew(source / file, destination)
        return False
    try:
        (source / file).rename(destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_durably(source / file, target / "tmp" / destination.name, destination)
        return False
    return True


def duplicate(source: Path, file: str, target: Path) -> None:
    """Makes a copy, which appears in the target only once it is whole."""
    destination = _destination(source, file, target)
    _copy_durably(source / file, target / "tmp" / destination.name, destination)


def _destination(source: Path, file: str, target: Path) -> Path:
    name = FileName.parse(file)
    letters = translate_keywords(name.letters, source, target)
    destination = target / name.directory / f"{_fresh(name.unique)}{name.separator}{letters}"
    destination.parent.mkdir(mode=0o700, exist_ok=True)
    return destination


def _fresh(unique: str) -> str:
    """A name that no file has, and no synchroniser knows. It keeps the delivery time and Dovecot's sizes."""
    delivered = re.match(r"\d{9,10}\b", unique)
    sizes = "".join(re.findall(r",[SW]=\d+", unique))
    return f"{delivered[0] if delivered else int(time.time())}.R{secrets.token_hex(12)}{OWN_HOST}{sizes}"


def _link_anew(link: Path, destination: Path) -> None:
    """A relative link would point elsewhere from another folder."""
    destination.symlink_to(os.path.relpath(link.resolve(strict=True), destination.parent.resolve()))
    flush_directory(destination.parent)


def _copy_durably(original: Path, draft: Path, destination: Path) -> None:
    draft.parent.mkdir(mode=0o700, exist_ok=True)
    try:
        with original.open("rb") as source, draft.open("wb") as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()  # or a later write would change the time that is copied
            shutil.copystat(original, draft)
            flush_file(copy)
        draft.rename(destination)
    finally:
        draft.unlink(missing_ok=True)
    flush_directory(destination.parent)
