"""What old mail adds to accuracy, read whole, by its headers alone, or not at all.

python -m tests.benchmarks.old_mail DATA [RECENT...]

Each mailbox of enron-tuning is synced before its last quarter, which is then predicted a day at a time.
Mail is old unless it is among the RECENT newest of the mailbox, or a tenth as many of its folder.
"""

import sys
from collections import Counter
from pathlib import Path

from gnusmail.core.fields import Field
from gnusmail.engine.model.backtest import backtest
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import parse, sent_date


def lessons_of(archive, extractor):
    """In date order: each message's example, that of its headers alone, and its label."""
    dated = [(date.timestamp(), each) for each in archive if each.folder and (date := sent_date(each.raw))]
    labels, lessons = {}, []
    for key, (time, each) in enumerate(sorted(dated, key=lambda pair: pair[0]), 1):
        head = each.raw.replace(b"\r\n", b"\n").partition(b"\n\n")[0]
        batch = [(parse(raw, len(each.raw)).message, key, time) for raw in (each.raw, head)]
        label = labels.setdefault(each.folder, len(labels) + 1)
        lessons.append((*extractor.examples(batch, [Field.OWN_WORDS]), label))
    return lessons


def old_keys(history, recent):
    newer, old = Counter(), set()
    for age, (example, _, label) in enumerate(reversed(history)):
        if age >= recent and newer[label] >= recent // 10:
            old.add(example.key)
        newer[label] += 1
    return old


def count_right(lessons, tried):
    outcomes = backtest(Ensemble(), lessons, tried)
    return sum(prediction.first == label for _, label, prediction in outcomes if prediction)


def main(data, horizons):
    extractor, right, old_count, total = FeatureExtractor(), Counter(), Counter(), 0
    for archive in find_archives([data / "enron-tuning"]):
        lessons = lessons_of(archive, extractor)
        synced = len(lessons) * 3 // 4
        tried = {whole.key for whole, _, _ in lessons[synced:]}
        total += len(tried)
        right["all read whole"] += count_right([(whole, label) for whole, _, label in lessons], tried)
        for recent in horizons:
            old = old_keys(lessons[:synced], recent)
            old_count[recent] += len(old)
            right[f"beyond {recent:,}, headers alone"] += count_right(
                [(head if whole.key in old else whole, label) for whole, head, label in lessons], tried
            )
            right[f"beyond {recent:,}, not read"] += count_right(
                [(whole, label) for whole, _, label in lessons if whole.key not in old], tried
            )
    print(f"{total:,} predicted, after about {3 * total:,}. Of those were old: {dict(old_count)}")
    print(*(f"{name}: {each / total:.2%}" for name, each in right.items()), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(each) for each in sys.argv[2:]] or [200, 500])
