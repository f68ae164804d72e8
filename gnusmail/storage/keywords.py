"""Each folder's keywords, spelt out: the only words of message bodies that the state holds."""

from collections.abc import Iterable

from gnusmail.core.learner import Label
from gnusmail.storage.database import Table
from gnusmail.storage.folders import Folders


class Keywords(Table):
    """The `keywords` table."""

    def by_folder(self) -> dict[str, list[tuple[str, float]]]:
        """Weightiest first."""
        query = "SELECT word, weight FROM keywords WHERE label = ? ORDER BY weight DESC"
        folders = Folders(self._db).offered()
        return {name: self._db.execute(query, (folder.label,)).fetchall() for name, folder in folders.items()}

    def spellings(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT term, word FROM keywords"))

    def labels(self) -> set[Label]:
        return set(self._column("SELECT DISTINCT label FROM keywords"))

    def terms(self, label: Label) -> set[int]:
        return set(self._column("SELECT term FROM keywords WHERE label = ?", label))

    def remove(self, label: Label, terms: Iterable[int]) -> None:
        rows = ((label, term) for term in terms)
        self._db.executemany("DELETE FROM keywords WHERE label = ? AND term = ?", rows)

    def replace(self, label: Label, keywords: Iterable[tuple[int, str, float]]) -> None:
        self._db.execute("DELETE FROM keywords WHERE label = ?", (label,))
        self._db.executemany("REPLACE INTO keywords VALUES (?, ?, ?, ?)", ((label, *row) for row in keywords))
