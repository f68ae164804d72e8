"""What the user has decided, while tidying, about later mail."""

from typing import NamedTuple

from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mail_kind import MailKind
from gnusmail.core.message_state import USER_ACTIONS
from gnusmail.storage.database import Table

ANY_SOURCE = -1


class Route(NamedTuple):
    """Where later mail of one kind goes, from one list or sender or from any."""

    kind: MailKind
    source: int  # a `Source.key`, a person's `Source.key_toward`, or `ANY_SOURCE`
    folder: Label | None  # `UNFILED` is the inbox, and None exempts a source from its kind's route
    at: float
    batch: int  # which takes it back, if undone


class Routes(Table):
    """The `routes` table, and the `batch_policies` by which a batch turned automatic filing on."""

    def add(self, route: Route) -> None:
        self._db.execute("INSERT INTO routes VALUES (?, ?, ?, ?, ?)", route)

    def current(self) -> dict[tuple[MailKind, int], Route]:
        """The latest for each kind and source. Earlier ones are kept, in case it is undone."""
        rows = self._db.execute("SELECT * FROM routes ORDER BY rowid")
        return {
            (MailKind(kind), source): Route(MailKind(kind), source, *rest) for kind, source, *rest in rows
        }

    def clear(self) -> None:
        self._db.execute("DELETE FROM routes")

    def user_actions(self, since: float) -> list[tuple[str, int, int, Label, float]]:
        """When the user last put mail of each kind, sender and list into each folder."""
        return self._db.execute(
            f"""SELECT kind, address, origins.mailing_list, coalesce(label, ?) AS place, max(decided_at)
                FROM messages CROSS JOIN kinds ON number = kinds.message JOIN origins USING (message)
                LEFT JOIN lessons USING (message)
                WHERE decided_at > ? AND state IN ({", ".join("?" * len(USER_ACTIONS))})
                GROUP BY kind, address, origins.mailing_list, place""",
            (UNFILED, since, *USER_ACTIONS),
        ).fetchall()

    def note_policy(self, batch: int, folder: Label, before: str | None) -> None:
        """Call once the folder has its new policy."""
        self._db.execute(
            "INSERT INTO batch_policies SELECT ?, label, ?, policy FROM folders WHERE label = ?",
            (batch, before, folder),
        )

    def retract_undone(self) -> bool:
        """Takes back the routes and policies of each batch that is undone. True if there was one.

        Most of its moves are enough, since mail that the user has moved on cannot be put back.
        """
        undone = self._db.execute(
            """SELECT batch FROM moves WHERE kind != 'undo' AND stage = 'done'
               AND batch IN (SELECT batch FROM routes UNION SELECT batch FROM batch_policies)
               GROUP BY batch HAVING avg(undone) > 0.5
               UNION SELECT batch FROM routes WHERE folder = 0 EXCEPT SELECT batch FROM dismissals"""
        ).fetchall()
        for batch in undone:
            query = "SELECT earlier, folder, given FROM batch_policies WHERE batch = ? ORDER BY rowid DESC"
            self._db.executemany(
                "UPDATE folders SET policy = ? WHERE label = ? AND policy = ?",
                self._db.execute(query, batch).fetchall(),
            )
            self._db.execute("DELETE FROM batch_policies WHERE batch = ?", batch)
            self._db.execute("DELETE FROM routes WHERE batch = ?", batch)
        return bool(undone)
