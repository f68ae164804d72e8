"""Fits mixers on a folder of mailboxes, and writes them to the weight file. It needs the `fit` extra."""

import argparse
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import numpy as np

from gnusmail.core.arrays import nest, part
from gnusmail.lab.fitting.backlogs import overlooked_streams
from gnusmail.lab.fitting.optimiser import fit
from gnusmail.lab.fitting.streams import read_mailboxes, where_streams, whether_streams
from gnusmail.lab.fitting.training_rows import TrainingRow, overlooked_rows, stack, where_rows, whether_rows
from gnusmail.learning.ensemble import MIXER_INPUTS
from gnusmail.learning.mixer import WEIGHT_FILE, Mixer, load_mixer

STEPS = {"where": 2400, "whether": 2000, "overlooked": 1200}  # of a teacher


def refit(folder: Path, names: Collection[str], file: Path = WEIGHT_FILE) -> None:
    """Replaces the named mixers in the file, and keeps the others."""
    mailboxes = read_mailboxes(folder)
    source = f"{folder.resolve().name}: {len(mailboxes)} mailboxes"
    with np.load(file) as arrays:
        stored = {name: part(arrays, name) for name in MIXER_INPUTS}
    if "where" not in names:
        load_mixer("where", MIXER_INPUTS["where"], file)  # the others are fitted on its output
    rows: dict[str, Callable[[Mixer], Iterable[TrainingRow]]] = {
        "where": lambda where: where_rows(where_streams(mailboxes)),
        "whether": lambda where: whether_rows(whether_streams(mailboxes), where),
        "overlooked": lambda where: overlooked_rows(overlooked_streams(mailboxes), where),
    }
    for name, inputs in MIXER_INPUTS.items():
        if name in names:
            mixer = fit(stack(rows[name](Mixer(stored["where"]))), STEPS[name])
            stored[name] = {**mixer.weights, **inputs.dump(), "fitted on": np.array(source)}
    np.savez(file, allow_pickle=False, **nest(**stored))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m gnusmail.lab.fitting", description=__doc__)
    parser.add_argument("mailboxes", type=Path, help="the folder of enron-tuning")
    parser.add_argument("--only", action="append", choices=MIXER_INPUTS, help="fit this mixer, keep the rest")
    arguments = parser.parse_args()
    refit(arguments.mailboxes, arguments.only or MIXER_INPUTS)
    print(f"Wrote {WEIGHT_FILE}")
