"""Puts a message's file into another folder."""

import errno
import os
import re
import secrets
import shutil
import time
from pathlib import Path

from gnusmail.core.files import atomic_write, flush_directory
from gnusmail.mail.maildir.keywords import translate_keywords
from gnusmail.mail.maildir.listing import FileName

OWN_HOST = ".gnusmail"  # stands for the host in the name of each file that is moved


def transfer(source: Path, file: str, target: Path) -> bool:
    """Renames the file into the target. If that cannot be done, copies it there and returns False."""
    destination = _destination(source, file, target)
    if (source / file).is_symlink() and not (source / file).readlink().is_absolute():
        _copy_link(source / file, destination)
        return False
    try:
        (source / file).rename(destination)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_durably(source / file, destination)
        return False
    return True


def duplicate(source: Path, file: str, target: Path) -> None:
    """Makes a copy, which appears in the target only once it is whole."""
    _copy_durably(source / file, _destination(source, file, target))


def _destination(source: Path, file: str, target: Path) -> Path:
    name = FileName.parse(file)
    letters = translate_keywords(name.letters, source, target)
    destination = target / name.directory / f"{_new_unique_name(name.unique)}{name.separator}{letters}"
    destination.parent.mkdir(mode=0o700, exist_ok=True)
    return destination


def _new_unique_name(unique: str) -> str:
    """A name that no file has, and no synchroniser knows. It keeps the delivery time and Dovecot's sizes."""
    delivered = re.match(r"\d{9,10}\b", unique)
    sizes = "".join(re.findall(r",[SW]=\d+", unique))
    return f"{delivered[0] if delivered else int(time.time())}.R{secrets.token_hex(12)}{OWN_HOST}{sizes}"


def _copy_link(link: Path, destination: Path) -> None:
    """Makes a relative link that points to the same file from its new folder."""
    destination.symlink_to(os.path.relpath(link.resolve(strict=True), destination.parent.resolve()))
    flush_directory(destination.parent)


def _copy_durably(original: Path, destination: Path) -> None:
    draft = destination.parent.with_name("tmp") / destination.name
    draft.parent.mkdir(mode=0o700, exist_ok=True)
    with original.open("rb") as source, atomic_write(destination, draft) as copy:
        shutil.copyfileobj(source, copy)
        copy.flush()  # or a later write would change the time that is copied
        shutil.copystat(original, draft)
    flush_directory(destination.parent)
