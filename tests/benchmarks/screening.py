"""How much honest mail screening holds. Each archive is taken in date order, and filed as it was.

python -m tests.benchmarks.screening ARCHIVE...

Mail that lies in no folder counts as filed in one. Enron's senders take their names from X-From.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from gnusmail.core.screening import screen
from gnusmail.mail.archives import find_archives
from gnusmail.mail.origins import origin_of
from gnusmail.replay.stream import load_stream
from tests.support.filed_mail import FiledInMemory


def has_folders(archive):
    return any(stored.folder for stored in archive)


def with_name(message):
    name = message.header("X-From").partition(" <")[0].strip('"')
    is_plain_name = name and "@" not in name  # the rest are gateways' spellings of the address
    return (
        replace(message, sender=message.sender._replace(name=name))
        if message.sender and is_plain_name
        else message
    )


def holds(archive):
    filed = FiledInMemory()
    for entry in load_stream(archive, with_unfiled=not has_folders(archive)).entries:
        origin = origin_of(with_name(entry.message()))
        yield screen(origin, entry.label, filed)
        filed.add(origin, entry.label)


if __name__ == "__main__":
    for path in sys.argv[1:]:
        tally = Counter(hold for archive in find_archives([path]) for hold in holds(archive))
        total, held = tally.total(), {str(hold): number for hold, number in tally.items() if hold}
        print(f"{Path(path).name}: {sum(held.values()) / total:.2%} of {total:,} held {held}")
