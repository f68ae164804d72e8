"""Tells which folders a rule of the mail server's fills, and which the user does."""

from gnusmail.storage.folders import FolderStats
from gnusmail.storage.state import State

_NEARLY_ALL = 0.9


def mark_server_filled(state: State) -> None:
    all_stats = state.folders.stats()
    unseen_folders = sum(stats.unseen >= _NEARLY_ALL * stats.messages for stats in all_stats.values())
    for label, stats in all_stats.items():
        state.folders.update(
            label, filled_by_server=_is_server_filled(stats, 2 * unseen_folders < len(all_stats))
        )


def _is_server_filled(stats: FolderStats, unseen_is_unusual: bool) -> bool:
    """What was seen to happen decides. History does not say how mail came to be there, so it is a guess."""
    if stats.direct + stats.through_inbox >= 10:
        return stats.direct > stats.through_inbox
    signs = (stats.from_one_source, stats.from_lists, stats.unseen if unseen_is_unusual else 0)
    return stats.messages >= 20 and max(signs) >= _NEARLY_ALL * stats.messages
