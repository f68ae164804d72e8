"""Makes sure that mail which is filed in a synchronised Maildir reaches the server.

To a synchroniser a move is a deletion from one folder, and a new message in another. If the server lacks that
other folder, only the deletion reaches it. So such a move is refused, or taken back if it shows only later.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from gnusmail.core.errors import FolderNotOnServerError
from gnusmail.core.mailbox import INBOX, Role
from gnusmail.mail.maildir.listing import FileName
from gnusmail.mail.maildir.moving import OWN_HOST, transfer
from gnusmail.mail.maildir.sampling import sample_checksums
from gnusmail.mail.maildir.sync_paths import file_names, modified_at
from gnusmail.mail.maildir.synchronisers import ALLOW_FILE, Synchroniser
from gnusmail.mail.roles import assign_roles

_OVERDUE_FILE = ".gnusmail-overdue"  # made when a sync is first seen to have left filed mail behind
_RECALLED_FILE = ".gnusmail-recalled"  # made when such mail is taken back to the inbox
_UPLOAD_TIME = 3600  # that we allow, since many synchronise the inbox more often than the other folders


class Uploads:
    """Checks that a synchroniser uploads the mail that is filed in these folders."""

    def __init__(self, synchroniser: Synchroniser, folders: Mapping[str, Path]) -> None:
        self._synchroniser = synchroniser
        self._folders = folders

    def check(self, name: str) -> None:
        """Fails unless mail that is moved there will reach the server, as far as the disk can tell."""
        program, folder = self._synchroniser, self._folders[name]
        if (folder / ALLOW_FILE).exists():
            return
        if not program.has_paired(name, self._folders):
            raise FolderNotOnServerError(
                f'{program.name} has not yet synchronised the folder "{name}", so nothing was moved there: '
                "the mail would be deleted from the server.",
                f"{program.remedy}; then try again. If that is not enough, put one message into the folder "
                "by webmail or from your phone, and synchronise once more.",
            )
        if objection := program.objection_to(name, self._folders) or self.recall_notice(name):
            raise objection
        if self._not_uploaded(name, filed_before=program.last_run(self._folders) - _UPLOAD_TIME):
            raise FolderNotOnServerError(
                f'{program.name} has not uploaded the mail that was filed to "{name}" earlier, so nothing '
                "more was moved there.",
                f"Check that the server still has the folder. {program.remedy}; then try again.",
            )
        if new_name := self._renamed_to(name):
            raise FolderNotOnServerError(
                f'"{name}" seems to be called "{new_name}" on the server, so nothing was moved there: the '
                "mail would be deleted from the server.",
                f"If so, remove {folder} from the disk. If the server has both, create {folder / ALLOW_FILE}",
            )

    def recall(self, name: str) -> bool:
        """Takes back the mail that two syncs have left behind. Returns whether any still awaits its upload.

        The first of them must be an hour old, since it may have been under way when it was seen.
        """
        program, folder = self._synchroniser, self._folders[name]
        overdue, waiting = folder / _OVERDUE_FILE, self._not_uploaded(name, filed_before=time.time())
        last_run, noticed = program.last_run(self._folders), modified_at(overdue)
        if not any(filed <= noticed for filed in waiting.values()):
            overdue.unlink(missing_ok=True)
            if any(filed < last_run for filed in waiting.values()) and self._should_be_uploaded(name):
                overdue.touch(0o600)
        elif noticed < min(last_run, time.time() - _UPLOAD_TIME) and self._should_be_uploaded(name):
            (folder / _RECALLED_FILE).touch(0o600)
            for file in waiting:
                if not transfer(folder, file, self._folders[INBOX]):
                    (folder / file).unlink()
            overdue.unlink()
        return bool(waiting)

    def recall_notice(self, name: str) -> FolderNotOnServerError | None:
        """Why the folder takes no mail since a recall, until a download into it or the user ends that."""
        folder = self._folders[name]
        if (
            modified_at(folder / _RECALLED_FILE) <= modified_at(folder / "tmp")
            or (folder / ALLOW_FILE).exists()
        ):
            return None
        return FolderNotOnServerError(
            f'{self._synchroniser.name} did not upload the mail that was filed to "{name}", so it was put '
            "back in the inbox, and nothing more is moved there.",
            f"If the server no longer has the folder, remove it from the disk. Otherwise, have "
            f"{self._synchroniser.name} synchronise it, and delete {folder / _RECALLED_FILE}",
        )

    def _should_be_uploaded(self, name: str) -> bool:
        """False for a folder that is kept on disk on purpose: never synchronised, or allowed."""
        return (
            not (self._folders[name] / ALLOW_FILE).exists()
            and self._synchroniser.has_paired(name, self._folders)
            and self._synchroniser.deletes_from_server(self._folders)
        )

    def _not_uploaded(self, name: str, filed_before: float) -> dict[str, float]:
        """The filed files that the synchroniser has not taken up, and when each was filed."""
        folder, found = self._folders[name], {}
        # A synchroniser adds a UID to the name of each file that it takes up, or keeps it in a database.
        own = [file for file in file_names(folder) if OWN_HOST in file and ",U=" not in file]
        for file in self._synchroniser.without_uids(folder, own) if own else ():
            with suppress(FileNotFoundError):
                if not _is_deleted(file) and (filed := (folder / file).lstat().st_ctime) < filed_before:
                    found[file] = filed
        return found

    def _renamed_to(self, name: str) -> str | None:
        """The folder's likely new name: one with much the same mail, all downloaded since its own last."""
        folder = self._folders[name]
        since, files = modified_at(folder / "tmp"), list(_messages(folder))
        sample = cache(lambda: set(sample_checksums(folder, files)))
        for other, role in assign_roles(self._folders) if files else ():
            path = self._folders[other]
            if (
                other == name
                or role in (Role.INBOX, Role.VIEW, Role.SENT)
                or modified_at(path / "tmp") < since
            ):
                continue
            theirs = list(islice(_messages(path), 2 * len(files) + 1))
            with suppress(FileNotFoundError):
                if (
                    len(files) <= 2 * len(theirs) <= 4 * len(files)
                    and all((path / file).lstat().st_ctime > since for file in theirs)
                    and 2 * len(sample().intersection(sample_checksums(path, theirs))) > len(sample())
                ):
                    return other
        return None


def _messages(folder: Path) -> Iterator[str]:
    return (file for file in file_names(folder) if not _is_deleted(file))


def _is_deleted(file: str) -> bool:
    return "T" in FileName.parse(file).letters
