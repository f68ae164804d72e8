"""Tells a learner about the folders, in the same way for the service, `Classifier` and `replay`."""

import numpy as np
from numpy.typing import NDArray

from gnusmail.core.learner import FolderAware, Label, Learner


class FolderNamer:
    """Passes on what has changed about a folder, if the learner is `FolderAware`."""

    def __init__(self, learner: Learner) -> None:
        self._learner = learner if isinstance(learner, FolderAware) else None
        self._told: dict[Label, tuple[bytes, bool]] = {}

    def update(self, label: Label, name_terms: NDArray[np.uint32], offered: bool = True) -> None:
        """Call it before the folder's first lesson, and whenever the folder may have changed."""
        if self._learner is not None and self._told.get(label) != (name_terms.tobytes(), offered):
            if offered:
                self._learner.name_folder(label, name_terms)
            self._learner.offer_folder(label, offered)
            self._told[label] = name_terms.tobytes(), offered
