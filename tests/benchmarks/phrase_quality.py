"""How many of the top 100 phrases are real terms, and how the forest compares with scikit-learn's.

python -m tests.benchmarks.phrase_quality DATA, where DATA holds enron-ten.

The verdicts in phrase_labels.tsv are model-labelled. A phrase without one counts as wrong, and is listed.
"""

import sys
import time
from contextlib import nullcontext
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from gnusmail.core.mailbox import Role
from gnusmail.mail.archive_mailbox import ArchiveMailbox
from gnusmail.mining import forest
from gnusmail.mining.phrases import mailbox_phrases
from gnusmail.mining.reading import read_newest

MAILBOXES = ("beck-s", "kaminski-v", "sanders-r")
READ = (Role.INBOX, Role.TOPIC, Role.ARCHIVE, Role.SENT)


def library_vote(features, known):
    """The same balanced samples, given to scikit-learn's trees as its random forest sets them."""
    random = np.random.default_rng(0)
    votes = np.zeros(len(features))
    for seed in range(forest.TREES):
        good = random.choice(len(known), forest.SAMPLE, p=known / known.sum())
        sample = np.concatenate([good, random.choice(np.flatnonzero(known == 0), forest.SAMPLE)])
        tree = DecisionTreeClassifier(max_features="sqrt", random_state=seed)
        votes += tree.fit(features[sample], known[sample] > 0).predict_proba(features)[:, 1]
    return votes / forest.TREES


def main(data):
    lines = Path(__file__).with_name("phrase_labels.tsv").read_text(encoding="utf-8").splitlines()
    verdicts = dict(line.split("\t") for line in lines if not line.startswith("#"))
    unlabelled = set()
    for name in MAILBOXES:
        source = ArchiveMailbox(data / "enron-ten" / name)
        folders = [folder for folder, role in source.folders() if role in READ]
        messages = [one.message for one in read_newest(source, folders, sys.maxsize)]
        for variant, tagged, trees in (
            ("with the tagger", True, nullcontext()),
            ("base install", False, nullcontext()),
            ("scikit-learn", True, patch.object(forest, "vote", library_vote)),
        ):
            started = time.process_time()
            with trees:
                top = [one.text.lower() for one in mailbox_phrases(messages, folders, tagged=tagged)[:100]]
            unlabelled |= set(top) - verdicts.keys()
            terms, people = (sum(verdicts.get(one) == kind for one in top) for kind in ("term", "person"))
            print(
                f"{name:11} {variant:16} {terms + people} of {len(top)} ({people} are people) "
                f"in {time.process_time() - started:.1f} s"
            )
    if unlabelled:
        print("Without a verdict:", " | ".join(sorted(unlabelled)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
