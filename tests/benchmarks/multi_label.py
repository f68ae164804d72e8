"""Our stack and the thesis's transformations on `enron-labels` (Carmona-Cejudo, 2013, chapter 4).

python -m tests.benchmarks.multi_label DATA [METHOD...]
"""

import sys
import time
from pathlib import Path

from gnusmail.lab.multi_label.measures import measure
from gnusmail.lab.multi_label.run import METHODS, replay_sets
from gnusmail.lab.multi_label.stream import load_labelled
from gnusmail.mail.archives import find_archives

SHOWN = ("accuracy", "hamming_loss", "recall", "micro_precision", "micro_recall", "macro_f1")


def main(data, methods):
    (archive,) = find_archives([data / "enron-labels"])
    messages = load_labelled(archive, min_folder_size=1)
    print(f"{'':16}", *(f"{name:>16}" for name in (*SHOWN, "seconds")))
    for method in methods or METHODS:
        started = time.process_time()
        result = replay_sets(archive.name, messages, method, "default")
        figures = measure(result.predicted, result.actual)
        seconds = time.process_time() - started
        print(f"{method:16}", *(f"{figures[name]:16.4f}" for name in SHOWN), f"{seconds:16.0f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
