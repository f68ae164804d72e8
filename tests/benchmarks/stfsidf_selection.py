"""ABC-DynF with sketched and with exact selection of features (Carmona-Cejudo, 2013, section 8.4.3).

python -m tests.benchmarks.stfsidf_selection DATA
"""

import sys
from pathlib import Path

import numpy as np

from gnusmail.engine.model.features import FeatureExtractor, installed_filters
from gnusmail.engine.model.prequential import prequential
from gnusmail.lab.learners.stfsidf_selection import PER_FOLDER, StfsidfSelector
from gnusmail.lab.significance import MCNEMAR_LIMIT, running_mcnemar
from gnusmail.learning.abc_dynf import AbcDynF, Settings
from gnusmail.mail.archives import find_archives
from gnusmail.replay.stream import load_stream
from gnusmail.sketches.stfsidf import SPARE_FOLDERS
from tests.benchmarks.newsgroups import newsgroup_stream

SIZES = (1 / 2, 1 / 4)  # of the exact counters
BYTES_A_COUNTER = 2
FADING = 0.99  # of McNemar's test, as in the thesis


class ExactSelector:
    """The same weights from exact counts, over the whole vocabulary."""

    def __init__(self, lessons):
        self.terms = np.unique(np.concatenate([example.terms for example, _ in lessons]))
        self.counts = np.zeros((max(label for _, label in lessons) + 1, len(self.terms)), np.int32)

    def counters(self):
        """Equation 8.3, summed over the folders: two for each of a folder's terms."""
        return 2 * np.count_nonzero(self.counts)

    def learn(self, example, label):
        self.counts[label, self.terms.searchsorted(example.terms)] += 1

    def select(self, statistics, current):
        folders = self.counts[self.counts.any(axis=1)]
        rarity = np.log((len(folders) + SPARE_FOLDERS) / np.count_nonzero(folders, axis=0).clip(1))
        chosen = []
        for counts in folders:
            present = np.flatnonzero(counts)
            chosen.append(
                present[np.argsort(-(counts[present] * rarity[present]), kind="stable")[:PER_FOLDER]]
            )
        return statistics.vocabulary[np.isin(statistics.vocabulary, self.terms[np.concatenate(chosen)])]


def hits(lessons, selector):
    """Without the drift monitor, as in the thesis: one false alarm would swamp any difference."""
    predictions = prequential(AbcDynF(Settings(monitor=False), selector), lessons)
    return np.array([label in dict(prediction.ranking[:1]) for _, label, prediction in predictions])


def compare(lessons):
    """The exact accuracy; then each size's, and the share of the stream in which the two are alike."""
    exact = ExactSelector(lessons)
    exact_hits = hits(lessons, exact)
    figures = [exact_hits.mean()]
    for size in SIZES:
        sketched_hits = hits(lessons, StfsidfSelector(int(size * exact.counters() * BYTES_A_COUNTER)))
        statistic = running_mcnemar(exact_hits, sketched_hits, FADING)
        figures += [sketched_hits.mean(), np.mean(abs(statistic) < MCNEMAR_LIMIT)]
    return figures


def show(name, figures):
    print(f"{name:<12}", *(f"{figure:12.2%}" for figure in figures), flush=True)


def main(data):
    extractor = FeatureExtractor(
        [entry.name for entry in installed_filters() if AbcDynF().ignores(entry.name)]
    )
    print(f"{'':12}{'exact':>13}", *(f"{size:>12} {'alike for':>12}" for size in SIZES))
    labels = {}
    news = [
        (extractor.example(message, key, 0), labels.setdefault(group, len(labels) + 1))
        for key, (message, group) in enumerate(newsgroup_stream(data))
    ]
    show("20news", compare(news))
    rows = []
    for archive in find_archives([data / "enron-ten"]):
        rows.append(compare(list(load_stream(archive).lessons(extractor))))
        show(archive.name, rows[-1])
    show("enron-ten", np.mean(rows, axis=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
