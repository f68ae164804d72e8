"""Logs what an account's owner would want to look up: each move and each outage. It names no subject."""

import logging
import time
from collections.abc import Sequence
from datetime import timedelta

from gnusmail.core.figures import count
from gnusmail.core.plain import plain
from gnusmail.daemon.logs import NEWS
from gnusmail.views.history import PastMove, how_it_moved

_MOST_AS_NEWS = 20

log = logging.getLogger(__name__)


def log_moves(moves: Sequence[PastMove]) -> None:
    """Logs each move. On the terminal, a large batch is only summed up."""
    is_large = len(moves) > _MOST_AS_NEWS
    for move in reversed(moves):
        how = how_it_moved(move)
        source, target = (
            (move["folder"], move["source"]) if move["undone"] else (move["source"], move["folder"])
        )
        line = f'{move["account"]}: Moved {move["id"]} from "{source}" to "{target}" ({how}).'
        log.log(logging.INFO if is_large else NEWS, "%s", plain(line))
    if is_large:
        log.log(NEWS, "%s: Moved %s.", moves[0]["account"], count(len(moves), "message"))


def log_recovery(account: str, failing_since: float | None) -> None:
    if failing_since is None:  # the state itself could not be written
        log.log(NEWS, "%s works again.", account)
        return
    length = timedelta(seconds=round(max(0, time.time() - failing_since)))
    log.log(NEWS, "%s works again, after an outage of %s.", account, length)
