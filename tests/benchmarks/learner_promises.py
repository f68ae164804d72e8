"""What the default learner promises besides accuracy: lists, threads, unlearning, a backlog and its size.

python -m tests.benchmarks.learner_promises DATA [lists|threads|unlearning|backlog|size ...]
"""

import sys
import time
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from statistics import fmean

from gnusmail.core import Address
from gnusmail.core.fields import Field
from gnusmail.core.learner import UNFILED
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.model.prequential import prequential
from gnusmail.lab.fitting.backlogs import add_unfiled, small_folders
from gnusmail.lab.fitting.streams import read_mailboxes
from gnusmail.learning.ensemble import Ensemble
from gnusmail.mail.parsing import parse
from tests.learning.streams import teach

NOBODY = (Address("", "me@example.org"),)


def first(learner, example):
    return learner.predict(example).ranking[0][0]


def introduced(names):
    learner = Ensemble()
    for label, terms in names.items():
        learner.name_folder(label, terms)
    return learner


def list_mail(data):
    """Without the list's name in the subject, the receivers or any header but List-Id."""
    mail = []
    for label, folder in enumerate(sorted((data / "mailing-lists").iterdir()), 1):
        for file in sorted(folder.iterdir()):
            message = parse(file.read_bytes()).message
            headers = {"list-id": message.header("List-Id")}
            subject = message.subject.rpartition("]")[2]
            mail.append(
                (replace(message, subject=subject, to=NOBODY, cc=(), reply_to=(), headers=headers), label)
            )
    return sorted(mail, key=lambda pair: pair[0].date or datetime.fromtimestamp(0, UTC))


def lists(data):
    """The lists date from different years, so their mail is shuffled: or else habit alone would do."""
    mail = list_mail(data)
    Random(0).shuffle(mail)
    others = Random(1).sample(mail, len(mail))
    bare = [
        (replace(other, headers=own.headers), label)
        for (own, label), (other, _) in zip(mail, others, strict=True)
    ]
    for name, messages in {"name hidden": mail, "all else another message's": bare}.items():
        for disabled in ([], ["mailing-list"]):
            extractor = FeatureExtractor(disabled)
            lessons = [
                (extractor.example(one, key, 3600 * key), label) for key, (one, label) in enumerate(messages)
            ]
            run = prequential(Ensemble(), lessons)
            top1 = fmean(label in dict(prediction.ranking[:1]) for _, label, prediction in run)
            print(f"Lists, {name}, {'without' if disabled else 'with'} List-Id: top-1 {top1:.1%}")


def threads(data):
    """Each reply gets the subject, sender and text of a stranger's message, and keeps only its references."""
    mail, extractor, learner = list_mail(data), FeatureExtractor(["mailing-list"]), Ensemble()
    rng = Random(0)
    folders, hits = {}, {True: [], False: []}
    strangers = sorted(file for file in (data / "enron-ten" / "lokay-m").rglob("*") if file.is_file())
    for key, (message, _) in enumerate(mail):
        when = message.date.timestamp() if message.date else 0
        known = [folders[token] for token in message.ancestors if token in folders]
        folders[message.token] = label = known[-1] if known else rng.randint(1, 8)
        if known:
            stranger = parse(rng.choice(strangers).read_bytes()).message
            for linked, found in hits.items():
                reply = replace(stranger, ancestors=message.ancestors if linked else ())
                found.append(first(learner, extractor.example(reply, key, when)) == label)
        learner.learn(extractor.example(message, key, when), label)
    print(
        f"Threads: {fmean(hits[True]):.1%} of {len(hits[True])} follow, "
        f"{fmean(hits[False]):.1%} without References"
    )


def unlearning(data):
    """Twenty wrong lessons come among the last `span` of 1,000, and are then undone."""
    mailboxes = read_mailboxes(data / "enron-ten", with_unfiled=False)
    for span in (0, 200, 800):
        agreement = []
        for names, lessons in mailboxes:
            rng = Random(span)
            taught, later = lessons[:1000], lessons[1000:1500]
            labels = sorted({label for _, label in taught})
            mixed, wrong = list(taught), []
            for key in range(-20, 0):
                place = len(mixed) - rng.randint(0, span)
                example, label = rng.choice(later)
                mistake = rng.choice([other for other in labels if other != label] or [label + 1])
                wrong.append((replace(example, key=key, time=mixed[place - 1][0].time), mistake))
                mixed.insert(place, wrong[-1])
            clean, repaired = teach(introduced(names), taught), teach(introduced(names), mixed)
            for lesson in wrong:
                repaired.unlearn(*lesson)
            agreement.append(fmean(first(clean, one) == first(repaired, one) for one, _ in later))
        print(
            f"Unlearning, up to {span} lessons later: "
            f"{fmean(agreement):.1%} agree, at worst {min(agreement):.1%}"
        )


def backlog(data):
    """What belongs nowhere is the owner's own unfiled mail, or other people's mail, lists and news."""
    mailboxes, extractor = read_mailboxes(data / "enron-ten"), FeatureExtractor([Field.OWN_WORDS])
    files = [*sorted(data.glob("20news/*test/*/*")), *sorted(data.glob("mailing-lists/*/*"))]
    public = [
        extractor.example(parse(file.read_bytes()).message, 0, 0) for file in Random(0).sample(files, 2250)
    ]
    counts = defaultdict(list)
    for owner in mailboxes:
        rng = Random(0)
        unfiled = [lesson for lesson in owner.lessons if lesson[1] == UNFILED]
        filed = [lesson for lesson in owner.lessons if lesson[1] != UNFILED]
        kept = sorted(filed + unfiled[-4000:], key=lambda lesson: lesson[0].key)
        counts["own unfiled mail"].append(cleared(owner.names, kept, min(len(unfiled), 4000) // 4))
        others = [one for other in mailboxes if other is not owner for one, _ in other.lessons]
        strangers = rng.sample(others, 2250) + public
        for kind, lessons in {"all folders": filed, "small folders": small_folders(filed, rng)}.items():
            mixed = add_unfiled(lessons, strangers, rng)
            counts[f"unrelated mail, {kind}"].append(cleared(owner.names, mixed, 500))
    for kind, rows in counts.items():
        right, moved, belonging = map(sum, zip(*rows, strict=True))
        print(
            f"Backlog, {kind}: {moved} moved at 0.9, {right} rightly, of {belonging} that belong in a folder"
        )
        print("  right/moved by mailbox:", *(f"{right}/{moved}" for right, moved, _ in rows))


def cleared(names, lessons, overlooked):
    """Leaves so many filed messages in the inbox, or a quarter of them, and counts what is then moved."""
    filed = [example.key for example, label in lessons if label != UNFILED]
    belonging = set(Random(0).sample(filed, min(overlooked, len(filed) // 4)))
    taught = [(example, UNFILED if example.key in belonging else label) for example, label in lessons]
    learner, moves = teach(introduced(names), taught), []
    for example, label in lessons:
        if label == UNFILED or example.key in belonging:
            prediction = learner.predict(example)
            if prediction.ranking[0][1] * prediction.filed >= 0.9:
                moves.append(prediction.ranking[0][0] == label)
    return sum(moves), len(moves), len(belonging)


def size(data):
    """Real mail, over and over, in folders that go by the sender."""
    examples = [
        one for _, lessons in read_mailboxes(data / "enron-ten", with_unfiled=False) for one, _ in lessons
    ]
    for folders, count in (4, 200), (100, 100_000), (1000, 20_000):
        learner, started = Ensemble(), time.process_time()
        for key in range(count):
            example = examples[key % len(examples)]
            is_unfiled = key % 20 == 0
            label = UNFILED if is_unfiled else 1 + int(example.terms_of("sender").sum()) % folders
            learner.learn(replace(example, key=key), label)
        learned = time.process_time()
        for example in examples[:500]:
            learner.predict(example)
        asked = time.process_time() - learned
        arrays = learner.dump().values()
        print(
            f"{folders} folders, {count:,} lessons: {learned - started:.1f} s, "
            f"then {asked * 2:.2f} ms a prediction; "
            f"{sum(array.nbytes for array in arrays) / 1e6:.0f} MB, of which "
            f"{sum((array != 0).sum() * array.itemsize for array in arrays) / 1e6:.1f} MB is not zero"
        )


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (lists, threads, unlearning, backlog, size)}
    for name in sys.argv[2:] or measures:
        measures[name](Path(sys.argv[1]))
