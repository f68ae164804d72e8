"""Messages that have left the watched folders, and the erasing of what could be read of them."""

from gnusmail.core.learner import Label
from gnusmail.storage.database import Table

ERASED_SUBJECT = "(no longer stored)"


class Departures(Table):
    """The `departures` table, which triggers keep to the messages that have no copy left."""

    def date_new(self, last_seen: float) -> None:
        """Gives the messages that have just gone a time at which they were still there."""
        if self._exists("SELECT 1 FROM departures WHERE at IS NULL"):
            self._db.execute("UPDATE departures SET at = ? WHERE at IS NULL", (last_seen,))

    def count_new(self) -> int:
        """How many have gone since `date_new`."""
        return int(self._value("SELECT count(*) FROM departures WHERE at IS NULL"))

    def before(self, moment: float, limit: int) -> list[int]:
        return self._column("SELECT message FROM departures WHERE at <= ? LIMIT ?", moment, limit)

    def erase(self, message: int) -> None:
        """Erases a message's text, but not its id, hashes, lessons or moves. It is refetched on return."""
        self._db.execute(
            """UPDATE messages SET subject = ?, message_id = NULL, sender_name = '', sender_address = '',
                                   mailing_list = '', receivers = '' WHERE number = ?""",
            (ERASED_SUBJECT, message),
        )
        self._db.execute("UPDATE kinds SET list_name = '' WHERE message = ?", (message,))
        self._db.execute("UPDATE examples SET version = 0 WHERE message = ?", (message,))
        self._db.execute("DELETE FROM departures WHERE message = ?", (message,))

    def erase_sent_only_threads(self) -> bool:
        """Erases the subject and receivers of mail that lies only in Sent, as does all of its thread."""
        in_view = "JOIN folders ON label = copies.folder AND role != 'sent'"
        numbers = self._db.execute(
            f"""SELECT number FROM folders AS sent JOIN copies AS own ON own.folder = sent.label
                JOIN messages ON number = own.message WHERE sent.role = 'sent' AND subject != ?
                AND NOT EXISTS (SELECT 1 FROM copies {in_view} WHERE copies.message = number)
                AND NOT EXISTS (
                    SELECT 1 FROM thread_links AS link JOIN thread_links AS other USING (token)
                    JOIN copies ON copies.message = other.message {in_view} WHERE link.message = number)""",
            (ERASED_SUBJECT,),
        ).fetchall()
        self._db.executemany(
            "UPDATE messages SET subject = ?, receivers = '' WHERE number = ?",
            ((ERASED_SUBJECT, number) for (number,) in numbers),
        )
        return bool(numbers)

    def unerased(self, label: Label) -> list[int]:
        """The messages with this lesson that still have their text, newest first."""
        return self._column(
            """SELECT message FROM lessons AS lesson WHERE label = ?
               AND (EXISTS (SELECT 1 FROM copies WHERE message = lesson.message)
                    OR EXISTS (SELECT 1 FROM departures WHERE message = lesson.message))
               ORDER BY message DESC""",
            label,
        )
