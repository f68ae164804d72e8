"""When an account's digests were delivered. It is a file of its own, so that it outlasts a rebuilt state."""

import json
import time
from dataclasses import asdict, dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Self

from gnusmail.storage.home import replace_text

_FILE = "digests.json"
_MORNING = timedelta(hours=6)


def digest_day(moment: float) -> date:
    """The local day, taken to begin in the morning, so that no digest comes at midnight."""
    return (datetime.fromtimestamp(moment) - _MORNING).date()  # noqa: DTZ006 - local time is meant


@dataclass
class DigestLog:
    """The record that keeps digests to one a period."""

    latest: float = 0  # when the newest known digest was made, on whichever machine
    told_until: float = 0  # the end of what this machine's digests have covered
    pending_id: str | None = None  # the Message-ID of one that is not yet seen in the mailbox
    pending_until: float = 0  # what `told_until` becomes once it has arrived
    rewritten: list[str] = field(default_factory=list)  # fingerprints of those that the server changed

    @classmethod
    def load(cls, account_dir: Path) -> Self:
        try:
            return cls(**json.loads((account_dir / _FILE).read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return cls()

    def save(self, account_dir: Path) -> None:
        replace_text(account_dir / _FILE, json.dumps(asdict(self)))

    def is_due(self, days: int) -> bool:
        """Whether a period has passed. A digest dated a whole period ahead, by a wrong clock, is ignored."""
        elapsed = (digest_day(time.time()) - digest_day(self.latest)).days if self.latest else days
        return not -days <= elapsed < days
