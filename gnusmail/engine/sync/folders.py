"""Follows the mailbox's folders as they come, go and are renamed."""

from collections.abc import Iterable, Mapping, Sequence

from gnusmail.core.account import Account
from gnusmail.core.folder_spelling import find_name, is_within, last_level
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Folder, Role
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.state import State

# How many of the newest are read when a folder shows many new messages at once, as on the first sync.
FOLDER_LIMIT = 5_000
INBOX_LIMIT = 50_000


def apply_chosen_roles(folders: Iterable[Folder], account: Account) -> list[Folder]:
    """Applies the user's `exclude` and `include`. Each covers subfolders, and the nearest wins."""
    choices = dict.fromkeys(account.include, Role.TOPIC) | dict.fromkeys(account.exclude, Role.EXCLUDED)

    def role(folder: Folder) -> Role:
        covering = [name for name in choices if is_within(folder.name, name)]
        if not covering or folder.role in (Role.INBOX, Role.CONTAINER):
            return folder.role
        return choices[max(covering, key=len)]

    return [Folder(folder.name, role(folder)) for folder in folders]


def sync_folders(state: State, listed: Sequence[Folder]) -> None:
    """A folder that has gone keeps its label and its lessons, in case it turns up under another name."""
    known = sorted(state.folders.all().values(), key=lambda folder: (folder.present, folder.learned))
    by_name = {folder.name: folder for folder in known}
    unlisted = {folder.name for folder in known if folder.present} - {folder.name for folder in listed}
    for folder in listed:
        old = by_name.pop(folder.name, None)
        if not (old and old.present) and (former := find_name(folder.name, unlisted)):  # only respelled
            unlisted.remove(former)
            old = by_name.pop(former)
            state.folders.update(old.label, name=folder.name, name_terms=None)
            _invalidate_predictions(state)
        if old is None:
            state.folders.add(folder)
        elif not old.present or old.role != folder.role:
            _change(state, old, folder.role, present=True)
    for old in by_name.values():
        if old.present:
            _change(state, old, old.role, present=False)


def recognise_renames(state: State) -> None:
    """A new folder that holds most of a vanished one's mail is that folder. Call once its mail is read."""
    with state.db:
        new_folders = state.folders.new()
        vanished = state.folders.gone() if new_folders else {}
        for new in new_folders:
            if new.offered and (old := _renamed_from(state, new, vanished)):
                state.folders.rename(vanished.pop(old.label), new)
                _invalidate_predictions(state)
            else:
                state.folders.update(new.label, is_new=False)
                state.folders.drop_deleted_members(new.label)


def _renamed_from(
    state: State, new: KnownFolder, vanished: Mapping[Label, KnownFolder]
) -> KnownFolder | None:
    if not vanished:
        return None
    for label, shared in state.folders.shared_with_deleted(new.label):
        if label == new.label:  # it has come back under its own name
            return None
        if label in vanished and 2 * shared >= min(vanished[label].size_when_deleted, FOLDER_LIMIT):
            return vanished[label]
    # An emptied folder has only its own name to be known by.
    emptied = {
        last_level(old.name): old for old in vanished.values() if old.learned and not old.size_when_deleted
    }
    return None if new.learned else emptied.get(last_level(new.name))


def _change(state: State, old: KnownFolder, role: Role, *, present: bool) -> None:
    # A name that returns may now be another folder's.
    state.folders.update(old.label, role=role, present=present, is_new=present and not old.present)
    if old.watched and not old._replace(role=role, present=present).watched:
        if not present:
            state.folders.record_deleted_members(old.label)
        state.folders.update(old.label, stamp=None)
        state.copies.clear(old.label)
        state.predictions.forget(old.label)
    _invalidate_predictions(state)


def _invalidate_predictions(state: State) -> None:
    state.metadata.bump_revision()
    state.metadata.set("eligibility stale", True)
