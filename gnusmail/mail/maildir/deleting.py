"""Deletes a folder's directory, provided that it holds no mail."""

from contextlib import ExitStack
from pathlib import Path

from gnusmail.mail.maildir.layout import OWN_DIRECTORIES

_SERVER_FILES = ("dovecot", "courierimap", "maildirfolder")  # how the names of indexes and markers start


def delete_if_empty(folder: Path) -> None:
    """Deletes the folder by `rmdir`, which fails if mail is delivered at the last moment."""
    others = [path for path in folder.iterdir() if path.name not in OWN_DIRECTORIES]
    if not all(path.is_file() and path.name.startswith(_SERVER_FILES) for path in others):
        return
    directories = [folder / name for name in OWN_DIRECTORIES if (folder / name).is_dir()]
    if folder.is_symlink() or any(any(directory.iterdir()) for directory in directories):
        return
    with ExitStack() as restoring:
        for directory in directories:
            directory.rmdir()
            restoring.callback(directory.mkdir, mode=0o700, exist_ok=True)
        for path in others:
            path.unlink(missing_ok=True)
        folder.rmdir()
        restoring.pop_all()
