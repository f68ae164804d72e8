"""The folders that an account has, and has had."""

from typing import NamedTuple, TypedDict, Unpack

from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Folder, Role
from gnusmail.storage.database import Table


class KnownFolder(NamedTuple):
    """A row of `folders`."""

    label: Label
    name: str
    role: Role
    present: bool
    is_new: bool
    size_when_deleted: int
    stamp: str | None
    name_terms: bytes | None
    learned: int
    filled_by_server: bool
    policy: str | None
    automatic: bool
    why: str | None  # it is not filed to automatically, though switched on
    suggested: int
    correct: int
    watches_sent: bool  # true of the whole account, while replies follow their threads

    @property
    def offered(self) -> bool:
        return self.present and self.role.takes_mail

    @property
    def watched(self) -> bool:
        is_read = self.role is Role.INBOX or (self.role is Role.SENT and self.watches_sent)
        return self.present and (self.role.takes_mail or bool(is_read))


_WATCHES_SENT = "EXISTS (SELECT 1 FROM metadata WHERE metadata.name = 'replies' AND value != 'null')"
_COLUMNS = ", ".join((*KnownFolder._fields[:-1], _WATCHES_SENT))


class _FolderChanges(TypedDict, total=False):
    name: str
    role: Role
    present: bool
    is_new: bool
    size_when_deleted: int
    stamp: str | None
    name_terms: bytes | None
    filled_by_server: bool
    policy: str | None
    automatic: bool
    why: str | None
    suggested: int
    correct: int


class FolderStats(NamedTuple):
    """Counts over a folder's examples that tell who fills it."""

    messages: int
    from_one_source: int
    from_lists: int
    unseen: int
    through_inbox: int
    direct: int


class Folders(Table):
    """The `folders` table, and the messages that deleted folders held."""

    def all(self) -> dict[Label, KnownFolder]:
        return {folder.label: folder for folder in self._select("ORDER BY name")}

    def get(self, label: Label) -> KnownFolder:
        return self._select("WHERE label = ?", label)[0]

    def names(self) -> dict[Label, str]:
        return dict(self._db.execute("SELECT label, name FROM folders ORDER BY name"))

    def present(self) -> list[KnownFolder]:
        """Those that the mailbox has now, whatever their role."""
        return [folder for folder in self.all().values() if folder.present]

    def offered(self) -> dict[str, KnownFolder]:
        """The folders that mail can be filed to, by name."""
        return {folder.name: folder for folder in self.all().values() if folder.offered}

    def count_learned(self) -> int:
        """How many lessons the offered folders have in all."""
        return sum(folder.learned for folder in self.offered().values())

    def new(self) -> list[KnownFolder]:
        """Those that have not yet been compared with the folders that have gone."""
        return self._select("WHERE is_new ORDER BY name")

    def gone(self) -> dict[Label, KnownFolder]:
        return {folder.label: folder for folder in self._select("WHERE NOT present ORDER BY name")}

    def excluded(self) -> list[Label]:
        query = "SELECT label FROM folders WHERE role = ? AND present ORDER BY label"
        return self._column(query, Role.EXCLUDED)

    def inbox(self) -> KnownFolder | None:
        return next(iter(self._select("WHERE role = ?", Role.INBOX)), None)

    def add(self, folder: Folder) -> None:
        self._db.execute("INSERT INTO folders (name, role) VALUES (?, ?)", folder)

    def update(self, label: Label, **columns: Unpack[_FolderChanges]) -> None:
        self._update("folders", "label", label, columns)

    def record_deleted_members(self, label: Label) -> None:
        """Call as the folder goes, before its copies are cleared."""
        kept = self._db.execute(
            """REPLACE INTO deleted_folder_members
               SELECT DISTINCT message, folder FROM copies WHERE folder = ? AND message""",
            (label,),
        )
        self.update(label, size_when_deleted=kept.rowcount)

    def drop_deleted_members(self, label: Label) -> None:
        if self.get(label).size_when_deleted:
            self._db.execute("DELETE FROM deleted_folder_members WHERE folder = ?", (label,))
            self.update(label, size_when_deleted=0)

    def shared_with_deleted(self, label: Label) -> list[tuple[Label, int]]:
        """How many of this folder's messages each vanished one held, most first."""
        return self._db.execute(
            """SELECT member.folder, count(DISTINCT message) AS shared
               FROM copies JOIN deleted_folder_members AS member USING (message) WHERE copies.folder = ?
               GROUP BY member.folder ORDER BY shared DESC, member.folder = copies.folder DESC""",
            (label,),
        ).fetchall()

    def rename(self, old: KnownFolder, new: KnownFolder) -> None:
        """Makes `old` live on in the place of `new`, whose label is retired."""
        self._db.execute("UPDATE copies SET folder = ? WHERE folder = ?", (old.label, new.label))
        self.update(new.label, present=False, is_new=False, stamp=None)
        self.update(old.label, name=new.name, role=new.role, stamp=new.stamp, present=True, name_terms=None)
        self.drop_deleted_members(old.label)

    def stats(self) -> dict[Label, FolderStats]:
        rows = self._db.execute(
            """SELECT folder, sum(n), max(n), sum(n * listed), sum(unseen), sum(inboxed), sum(direct) FROM (
                   SELECT folder, count(*) AS n, mailing_list != '' AS listed, sum(flags & 1 = 0) AS unseen,
                          sum(inboxed) AS inboxed, sum(direct) AS direct
                   FROM copies JOIN messages ON number = message
                   GROUP BY folder, iif(mailing_list = '', sender_address, mailing_list)
               ) GROUP BY folder"""
        )
        return {label: FolderStats(*counts) for label, *counts in rows}

    def _select(self, clause: str, *values: object) -> list[KnownFolder]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM folders {clause}", values)
        return [KnownFolder(row[0], row[1], Role(row[2]), *row[3:]) for row in rows]
