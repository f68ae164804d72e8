"""Brings an index of format 1, which has no sender's address, up to date without building it anew."""

import sqlite3
from itertools import groupby
from operator import itemgetter

from gnusmail.core.mailbox import ReadableMailbox
from gnusmail.core.progress import ProgressBar
from gnusmail.mail.digests import DOMAIN
from gnusmail.mail.parsing import parse
from gnusmail.mining.reading import skipping_refused

# Format 1 indexed digests. A message that may be one loses its places, so that it is read again.
FROM_FORMAT_1 = f"""
    ALTER TABLE messages ADD COLUMN address TEXT;
    CREATE INDEX messages_by_date ON messages (date);
    UPDATE messages SET identity = NULL WHERE message_id LIKE '%@{DOMAIN}>';
    DELETE FROM places WHERE message IN (SELECT id FROM messages WHERE message_id LIKE '%@{DOMAIN}>');
    UPDATE folders SET whole = 0;
"""


def read_addresses(
    index: sqlite3.Connection, mailbox: ReadableMailbox, match: str, progress: ProgressBar
) -> None:
    """Downloads once more those of the matching messages whose sender's address is not known."""
    select = """
        SELECT folder, key, id FROM words(?) JOIN messages ON id = words.rowid JOIN places ON message = id
        WHERE address IS NULL GROUP BY id ORDER BY folder"""
    if not (rows := index.execute(select, (match,)).fetchall()):
        return
    done = 0
    with progress() as advance:
        for folder, group in groupby(rows, itemgetter(0)):
            numbers = {key: number for _, key, number in group}
            try:
                with skipping_refused(folder):
                    listed = mailbox.changes(folder, None).keys  # a mailbox fetches only what it has listed
                    for fetched in mailbox.fetch(
                        folder, [key for key in listed if key in numbers], bulk=True
                    ):
                        sender = parse(fetched.raw, fetched.size).message.sender
                        index.execute(
                            "UPDATE messages SET address = ? WHERE id = ?",
                            (sender.address if sender else "", numbers[fetched.key]),
                        )
                        advance(done := done + 1, len(rows))
            finally:
                index.commit()
