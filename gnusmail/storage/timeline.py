"""Reads what became of each message, in date order, for judging the user's attention."""

from gnusmail.core.dates import DAY
from gnusmail.core.hold import Hold
from gnusmail.core.mailbox import Flag
from gnusmail.core.message_state import MessageState, TimelineEntry
from gnusmail.storage.state import State

_PROMPTLY = 3 * DAY

_HAS_MOVE = "SELECT target FROM moves WHERE moves.message = messages.number AND stage = 'done'"
# Clearing old mail in a batch does not show what the user was filing when it came.
_WAS_CLEARED_LATER = f"""EXISTS ({_HAS_MOVE} AND NOT undone AND batch IS NOT NULL
    AND (kind = 'backlog' OR (kind = 'accepted' AND at > received + {_PROMPTLY})))"""
# The user may be counting on us for it, so neither filing it nor leaving it shows how thorough they are.
_WAS_TO_MOVE = "destination IS NOT NULL AND state != 'dismissed'"
_COULD_NOT_MOVE = f"""state != 'filed' AND (
    coalesce(hold, '{Hold.UNCHECKED}') != '{Hold.UNCHECKED}'
    OR EXISTS (SELECT 1 FROM predictions WHERE message = number AND from_user_rule)
    OR EXISTS (SELECT 1 FROM copies WHERE message = number AND flags & {Flag.FLAGGED.value}))"""
_IS_LEFT_TO_USER = f"NOT ({_WAS_CLEARED_LATER} OR ({_WAS_TO_MOVE}) OR ({_COULD_NOT_MOVE}))"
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
    # Mail that was filed before the first sync tells only its sender. It may be most of a large mailbox,
    # so each sender's newest entry stands in for the others.
    history: dict[tuple[object, ...], TimelineEntry] = {}
    entries = []
    for row in rows:
        entry = TimelineEntry._make((*row[:3], MessageState(row[3]), *row[4:]))
        is_history = entry.state is MessageState.FILED and entry.decided_at is None
        entries.append(history.setdefault((entry.sender, *row[6:]), entry) if is_history else entry)
    return entries[::-1]
