"""Rebuilds the weight file from a folder of mailboxes. The same mailboxes give the same weights."""

import argparse
from pathlib import Path

import numpy as np

from gnusmail.core.arrays import nest
from gnusmail.lab.fitting.backlogs import overlooked_streams
from gnusmail.lab.fitting.optimiser import WHERE_STEPS, WHETHER_STEPS, fit
from gnusmail.lab.fitting.streams import read_mailboxes, where_streams, whether_streams
from gnusmail.lab.fitting.training_rows import overlooked_rows, stack, where_rows, whether_rows
from gnusmail.learning import mixer


def main() -> None:
    parser = argparse.ArgumentParser("python -m gnusmail.lab.fitting", description=__doc__)
    parser.add_argument("mailboxes", type=Path, help="the folder of enron-tuning")
    mailboxes = read_mailboxes(parser.parse_args().mailboxes)
    where = fit(stack(where_rows(where_streams(mailboxes))), WHERE_STEPS)
    whether = fit(stack(whether_rows(whether_streams(mailboxes), where)), WHETHER_STEPS)
    overlooked = fit(stack(overlooked_rows(overlooked_streams(mailboxes), where)), WHETHER_STEPS)
    file = Path(mixer.__file__).with_name(mixer.WEIGHT_FILE)
    weights = nest(where=where.weights, whether=whether.weights, overlooked=overlooked.weights)
    np.savez(file, allow_pickle=False, **weights)
    print(f"Wrote {file}")


if __name__ == "__main__":
    main()
