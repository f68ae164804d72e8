"""What old mail adds to accuracy: learned whole, as the service learns it, or not at all.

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
from gnusmail.engine.sync.old_mail import LESSONS_PER_SOURCE
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import parse_unguarded
from gnusmail.replay.stream import load_stream


def by_headers(entry, key, extractor):
    message = parse_unguarded(entry.stored.raw, entry.stored.size, headers_only=True).message
    return extractor.example(message, key, entry.time)


def old_keys(history, recent):
    """The keys of the old lessons, and of those among them that the service would learn."""
    in_folder, from_sender, old, learned = Counter(), Counter(), set(), set()
    for age, (example, label) in enumerate(reversed(history)):
        source = label, example.terms_of(Field.SENDER).tobytes()
        if age >= recent and in_folder[label] >= recent // 10:
            old.add(example.key)
            if from_sender[source] < LESSONS_PER_SOURCE:
                learned.add(example.key)
        in_folder[label] += 1
        from_sender[source] += 1
    return old, learned


def count_right(lessons, tried):
    outcomes = backtest(Ensemble(), lessons, tried)
    return sum(prediction.first == label for _, label, prediction in outcomes if prediction)


def main(data, horizons):
    extractor, right, counts = FeatureExtractor([Field.OWN_WORDS]), Counter(), Counter()
    for archive in find_archives([data / "enron-tuning"]):
        stream = load_stream(archive)
        lessons = list(stream.lessons(extractor))
        synced = len(lessons) * 3 // 4
        tried = range(synced, len(lessons))
        counts.update({"synced": synced, "predicted": len(tried)})
        right["all learned whole"] += count_right(lessons, tried)
        for recent in horizons:
            old, learned = old_keys(lessons[:synced], recent)
            counts.update({f"old beyond {recent:,}": len(old), f"learned beyond {recent:,}": len(learned)})
            newer = [(example, label) for example, label in lessons if example.key not in old]
            rare = [(by_headers(stream.entries[key], key, extractor), lessons[key][1]) for key in learned]
            both = sorted(rare + newer, key=lambda lesson: lesson[0].key)
            right[f"beyond {recent:,}, as the service does"] += count_right(both, tried)
            right[f"beyond {recent:,}, not learned"] += count_right(newer, tried)
    print(dict(counts))
    print(*(f"{name}: {each / counts['predicted']:.2%}" for name, each in right.items()), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(each) for each in sys.argv[2:]] or [200, 500])
