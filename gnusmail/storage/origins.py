"""Where each message says it is from, and a tally of that for the mail that the user has filed."""

from gnusmail.core.message import Address
from gnusmail.core.screening import FiledOrigin, Origin, OriginPart, Suspicion
from gnusmail.storage.database import Table

_PARTS = ", ".join(Origin._fields)


class Origins(Table):
    """The `origins` table, and the `filed_origins` that triggers keep in step with it and with lessons."""

    def of(self, message: int) -> Origin:
        query = f"SELECT {_PARTS} FROM origins WHERE message = ?"
        return Origin._make(self._db.execute(query, (message,)).fetchone())

    def put(self, message: int, origin: Origin) -> None:
        self._db.execute("DELETE FROM origins WHERE message = ?", (message,))  # REPLACE would fire no trigger
        self._db.execute("INSERT INTO origins VALUES (?, ?, ?, ?, ?, ?)", (message, *origin))

    def missing(self) -> list[tuple[int, Address, str]]:
        """The number, sender and mailing list of each message that was stored without an origin."""
        counting = "SELECT (SELECT count(*) FROM messages) = (SELECT count(*) FROM origins)"
        if self._value(counting):  # which is far quicker than comparing them
            return []
        rows = self._db.execute(
            """SELECT number, sender_name, sender_address, mailing_list FROM messages
               WHERE number IN (SELECT number FROM messages EXCEPT SELECT message FROM origins)"""
        )
        return [(number, Address(name, address), its_list) for number, name, address, its_list in rows]

    def failing_dmarc(self, mailing_list: int) -> list[Origin]:
        """The origins of this list's mail that failed DMARC, among what was there before gnusmail watched."""
        rows = self._db.execute(
            f"""SELECT DISTINCT {_PARTS} FROM origins WHERE mailing_list = ? AND suspicions = ?
                AND EXISTS (SELECT 1 FROM messages WHERE number = message AND arrived IS NULL)""",
            (mailing_list, int(Suspicion.FAILED_DMARC)),
        )
        return list(map(Origin._make, rows))

    def sharing(self, part: OriginPart, value: int) -> list[FiledOrigin]:
        rows = self._db.execute(
            f"SELECT {_PARTS}, label, messages FROM filed_origins WHERE {part} = ?", (value,)
        )
        return [FiledOrigin(Origin._make(row[:-2]), *row[-2:]) for row in rows]
