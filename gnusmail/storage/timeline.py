"""Reads what became of each message, in date order, for judging the user's attention."""

from sys import intern

from gnusmail.core.mailbox import Flag
from gnusmail.core.message_state import MessageState, TimelineEntry
from gnusmail.storage.state import State

_HAS_MOVE = "SELECT target FROM moves WHERE moves.message = messages.number AND stage = 'done'"
_IS_LEFT_TO_USER = f"""
    NOT EXISTS ({_HAS_MOVE} AND kind != 'undo' AND NOT undone AND batch IS NOT NULL)
    AND (state = 'filed' OR (
        hold IS NULL
        AND (destination IS NULL OR state = 'dismissed')
        AND NOT EXISTS (SELECT 1 FROM predictions WHERE message = number AND from_user_rule)
        AND NOT EXISTS (SELECT 1 FROM copies WHERE message = number AND flags & {Flag.FLAGGED.value})
    ))"""
# History does not say when mail was read, and mail that has gone was dealt with.
_READ_AT = "CASE WHEN NOT waiting THEN time WHEN arrived THEN read_since WHEN read_since THEN time END"
_MAY_HAVE_BEEN_IN_INBOX = """inboxed OR (NOT direct AND EXISTS (
    SELECT 1 FROM lessons JOIN folders USING (label)
    WHERE lessons.message = number AND NOT filled_by_server))"""


def read_timeline(state: State, newest: int = -1) -> list[TimelineEntry]:
    """Oldest first, without the mail that a server's rule filed."""
    rows = state.db.execute(
        f"""SELECT number, time, sender_address, state, decided_at, {_READ_AT}, expected,
                   iif(inboxed, ({_HAS_MOVE} AND kind = 'automatic'), NULL), {_IS_LEFT_TO_USER}
            FROM messages LEFT JOIN assessments ON assessments.message = number
            WHERE {_MAY_HAVE_BEEN_IN_INBOX} ORDER BY time DESC, number DESC LIMIT ?""",
        (newest,),
    )
    # A first sync reads them all, so each sender is held once.
    entries = [TimelineEntry(*row[:2], intern(row[2]), MessageState(row[3]), *row[4:]) for row in rows]  # type: ignore[call-arg]
    return entries[::-1]
