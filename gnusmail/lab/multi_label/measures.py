"""Measures of predicted sets (Carmona-Cejudo, 2013, section 4.2.2)."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from statistics import fmean

from gnusmail.lab.multi_label.protocol import Labels


def measure(predicted: Sequence[Labels], actual: Sequence[Labels]) -> dict[str, float]:
    """Every measure by name. Each message must have a label, and predicting none has a precision of 0.

    Accuracy is the labels that are both predicted and true, over those that are either. Hamming loss is
    the wrong and missing labels, over all labels. The first six measures are means over messages, the
    micro measures are pooled over labels, and the macro measures are means over labels.
    """
    pairs = list(zip(predicted, actual, strict=True))
    said, had = Counter(chain(*predicted)), Counter(chain(*actual))
    right = Counter(label for guess, truth in pairs for label in guess & truth)
    labels = said.keys() | had.keys()
    return {
        "accuracy": fmean(len(guess & truth) / len(guess | truth) for guess, truth in pairs),
        "hamming_loss": fmean(len(guess ^ truth) for guess, truth in pairs) / len(labels),
        "precision": fmean(len(guess & truth) / max(len(guess), 1) for guess, truth in pairs),
        "recall": fmean(len(guess & truth) / len(truth) for guess, truth in pairs),
        "f1": fmean(2 * len(guess & truth) / (len(guess) + len(truth)) for guess, truth in pairs),
        "exact_match": fmean(guess == truth for guess, truth in pairs),
        "micro_precision": right.total() / max(said.total(), 1),
        "micro_recall": right.total() / had.total(),
        "micro_f1": 2 * right.total() / (said.total() + had.total()),
        "macro_precision": fmean(right[label] / max(said[label], 1) for label in labels),
        "macro_recall": fmean(right[label] / max(had[label], 1) for label in labels),
        "macro_f1": fmean(2 * right[label] / (said[label] + had[label]) for label in labels),
    }
