"""Puts digests in the inbox, one a period.

A digest is recorded as pending, and then delivered. If a crash comes in between, the next catch-up either
finds it in the mailbox or does not, and only then is another considered.
"""

import time
from collections.abc import Sequence
from dataclasses import replace

from gnusmail.core.dates import DAY
from gnusmail.core.mailbox import Mailbox
from gnusmail.engine.digest.message import compose
from gnusmail.mail.digests import claimed_digest_id
from gnusmail.storage.digest_log import DigestLog
from gnusmail.storage.state import State
from gnusmail.views.digest import FailingAccount, digest


def deliver_if_due(state: State, mailbox: Mailbox, days: int, failing: Sequence[FailingAccount]) -> bool:
    """Delivers what has happened since the last digest. Call it just after a catch-up."""
    log, period_ago = DigestLog.load(state.directory), time.time() - days * DAY
    since = log.told_until if 0 < log.told_until < time.time() else period_ago
    return log.is_due(days) and deliver(state, mailbox, since, failing)


def deliver(state: State, mailbox: Mailbox, since: float, failing: Sequence[FailingAccount]) -> bool:
    """False if there is nothing to say."""
    if not (contents := digest(state, since, failing)).has_news:
        return False
    raw, log = compose(contents), DigestLog.load(state.directory)
    leaves_gap = 0 < log.told_until < since  # which the next scheduled one is then to cover
    log.pending_id = claimed_digest_id(raw)
    log.pending_until = log.told_until if leaves_gap else contents.until
    log.save(state.directory)
    mailbox.deliver(raw)
    replace(log, latest=contents.until, told_until=log.pending_until).save(state.directory)
    return True
