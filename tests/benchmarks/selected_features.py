"""Classification with and without mined phrases and substrings.

python -m tests.benchmarks.selected_features DATA SET, where SET is 20news, enron-ten or enron-tuning.
"""

import sys
from pathlib import Path

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer
from sklearn.naive_bayes import ComplementNB

from gnusmail.core.text import words
from gnusmail.lab.mined_features import mined_features
from gnusmail.lab.selectors import SELECTORS, make_selector
from gnusmail.mail.archives import find_archives
from gnusmail.mail.parsing import parse
from gnusmail.replay.results import summary
from gnusmail.replay.run import ReplayPlan, replay_archive


def newsgroups(root):
    """As Sánchez Vera has it: complement naive Bayes on TF-IDF, with the collection split by date."""
    (train, train_groups), (test, test_groups) = (
        zip(*((parse(one.raw).message, one.folder) for one in find_archives([half])[0]), strict=True)
        for half in (root / "20news-bydate-train", root / "20news-bydate-test")
    )
    for name in (None, *SELECTORS):
        selector = make_selector(name or "phrases")  # it adds nothing until it has chosen
        if name:
            selector.choose(list(map(selector.text, train)), train_groups)

        def terms(message, selector=selector):
            own = [
                word for word in words(f"{message.subject} {message.body}") if word not in ENGLISH_STOP_WORDS
            ]
            return own + [f"<{feature}>" for feature in selector.features(message)]

        vectorizer = TfidfVectorizer(analyzer=terms)
        model = ComplementNB().fit(vectorizer.fit_transform(train), train_groups)
        print(f"{name or 'words':11} micro-F1 {model.score(vectorizer.transform(test), test_groups):.2%}")


def mailboxes(root):
    for name in (None, *SELECTORS):
        results = [
            one
            for archive in find_archives([root])
            for one in replay_archive(archive, ReplayPlan(added_features=name and mined_features(name)))
        ]
        top1, seconds = summary(results, False)["mean"]["top1"], sum(result.seconds for result in results)
        print(f"{name or 'words':11} top-1 {top1:.2%} in {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    data, chosen = sys.argv[1:]
    (newsgroups if chosen == "20news" else mailboxes)(Path(data, chosen))
