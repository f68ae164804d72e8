"""Knows digests when they are read back from the mailbox, so that they never become messages."""

import time

from gnusmail.core.mailbox import Fetched
from gnusmail.mail.digests import claimed_digest_id, is_digest
from gnusmail.mail.parsing import fingerprint, sent_date
from gnusmail.storage.digest_log import DigestLog
from gnusmail.storage.state import State

_REWRITTEN_KEPT = 2_000


def recognise_digest(state: State, fetched: Fetched) -> bool:
    """Whether a copy is a digest, of this machine or another. If so, it counts as its period's."""
    if not (message_id := claimed_digest_id(fetched.raw)):
        return False
    log, its_fingerprint = DigestLog.load(state.directory), fingerprint(fetched.raw).hex()
    is_intact = is_digest(fetched.raw)
    if message_id == log.pending_id:  # nobody else has seen that id yet
        log.pending_id, log.told_until = None, log.pending_until
        if not is_intact:  # some servers store a message in their own form
            log.rewritten = [*log.rewritten, its_fingerprint][-_REWRITTEN_KEPT:]
    elif not is_intact and its_fingerprint not in log.rewritten:
        return False
    # A received time may tell only when it was moved or downloaded.
    made = date.timestamp() if (date := sent_date(fetched.raw)) else fetched.received
    log.latest = max(log.latest, min(made, time.time()))
    log.save(state.directory)
    return True
