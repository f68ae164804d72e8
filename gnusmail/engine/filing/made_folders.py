"""Deletes the folders that an undone batch had made."""

import logging
from collections.abc import Sequence

from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_spelling import is_within
from gnusmail.engine.engine import Engine

log = logging.getLogger(__name__)


def delete_made_folders(engine: Engine, numbers: Sequence[int], after: int) -> list[str]:
    """Deletes the folders made for these messages' batches that the undos since `after` have emptied.

    Gives the names of those that have gone.
    """
    state = engine.state
    names = state.folders.names()
    left = {move.source for move in state.journal.after(after)}
    made = {
        name
        for batch, target in {
            (move.batch, move.target) for each in numbers for move in state.journal.of(each)
        }
        if batch and target in left
        for name in state.journal.made_folders(batch)
        if is_within(names[target], name)
    }
    if not made:
        return []
    try:
        for name in sorted(made, reverse=True):  # children first
            engine.mailbox.delete_if_empty(name)
        engine.catch_up()
    except GnusmailError as error:  # the mail is back, which is what was asked for
        log.warning("%s", error.cause)
    return sorted(made - {folder.name for folder in state.folders.present()})
