"""Puts an archive's mail in the order in which it was sent."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from gnusmail.core import Message
from gnusmail.core.example import Example
from gnusmail.core.learner import UNFILED, Label
from gnusmail.engine.model.features import BATCH, FeatureExtractor
from gnusmail.mail.archives import Archive, ArchivedMessage
from gnusmail.mail.digests import is_digest
from gnusmail.mail.parsing import parse, sent_date

MIN_FOLDER_SIZE = 3

_NEWEST_FILED = 2_400


class StreamEntry(NamedTuple):
    """One message of a stream, with its time and label."""

    stored: ArchivedMessage
    time: float  # 0 for a message without a usable date
    label: Label

    def message(self) -> Message:
        return parse(self.stored.raw, self.stored.size).message


@dataclass(frozen=True, slots=True)
class Stream:
    """An archive's messages in the order of sending. It holds where each lies, and none of its text."""

    name: str
    folders: dict[Label, str]  # numbered as they first appear, so that a number says nothing of later mail
    entries: list[StreamEntry]

    def lessons(self, extractor: FeatureExtractor) -> Iterator[tuple[Example, Label]]:
        """An example's key is its entry's place in the stream."""
        for start in range(0, len(self.entries), BATCH):
            entries = self.entries[start : start + BATCH]
            batch = [(entry.message(), key, entry.time) for key, entry in enumerate(entries, start)]
            yield from zip(extractor.examples(batch), (entry.label for entry in entries), strict=True)

    def keeping_one_folder(self) -> "Stream":
        """The newest filed mail, in which the folder whose size is nearest a tenth is kept in the inbox."""
        filed = [entry for entry in self.entries if entry.label != UNFILED][-_NEWEST_FILED:]
        sizes = Counter(entry.label for entry in filed)
        kept = min(sizes, key=lambda label: abs(10 * sizes[label] - len(filed)))
        return Stream(
            self.name,
            {label: self.folders[label] for label in sizes if label != kept},
            [entry._replace(label=UNFILED) if entry.label == kept else entry for entry in filed],
        )


def load_stream(
    archive: Archive, min_folder_size: int = MIN_FOLDER_SIZE, with_unfiled: bool = False
) -> Stream:
    dated = list(_by_date(archive.mail(with_unfiled=with_unfiled)))
    sizes = Counter(stored.folder for _, stored in dated)
    labels: dict[str | None, Label] = {None: UNFILED}
    entries = [
        StreamEntry(stored, time, labels.setdefault(stored.folder, len(labels)))
        for time, stored in dated
        if stored.folder is None or sizes[stored.folder] >= min_folder_size
    ]
    return Stream(archive.name, {label: name for name, label in labels.items() if name is not None}, entries)


def _by_date(messages: Iterable[ArchivedMessage]) -> Iterator[tuple[float, ArchivedMessage]]:
    """Leaves out digests. Ties go by SHA-1, because the order of the files would give the folder away."""
    read = ((stored.raw, stored) for stored in messages)
    dated = sorted(((_instant(raw), stored) for raw, stored in read if not is_digest(raw)), key=itemgetter(0))
    for instant, group in groupby(dated, key=itemgetter(0)):
        tied = [stored for _, stored in group]
        for stored in sorted(tied, key=ArchivedMessage.sha1) if len(tied) > 1 else tied:
            yield instant if math.isfinite(instant) else 0.0, stored


def _instant(raw: bytes) -> float:
    date = sent_date(raw)
    return date.timestamp() if date else -math.inf
