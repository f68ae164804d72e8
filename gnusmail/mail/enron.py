"""The layout of the Enron corpus: a directory for each folder, and a file for each message."""

import os
from pathlib import Path

from gnusmail.core.mailbox import Role

UNFILED_FOLDERS = ("inbox", "notes_inbox", "deleted_items")

# The folders that Notes and Outlook fill by themselves.
_ROLES = {
    "all_documents": Role.VIEW,
    "discussion_threads": Role.VIEW,
    "notes_inbox": Role.VIEW,
    "attachments": Role.VIEW,
    "archiving": Role.ARCHIVE,
    "deleted_items": Role.TRASH,
    "drafts": Role.DRAFTS,
    **dict.fromkeys(("sent", "sent_items", "_sent_mail", "_sent", "outbox"), Role.SENT),
    **dict.fromkeys(("contacts", "calendar", "tasks", "to_do", "notes"), Role.NOT_MAIL),
}


def role(folder: str) -> Role:
    top, *below = folder.lower().split("/")
    if top == "inbox" and not below:
        return Role.INBOX
    if below and below[-1] in ("sent", "sent_mail"):
        return Role.SENT
    return _ROLES.get(top, Role.TOPIC)


def mailboxes(root: Path) -> list[Path]:
    """The people's directories, if `root` holds a corpus; otherwise `root`, as one person's."""
    children = _subdirectories(root)
    is_corpus = children and all(role(child.name) is Role.TOPIC and _is_mailbox(child) for child in children)
    return children if is_corpus else [root]


def _is_mailbox(directory: Path) -> bool:
    """Whether it has a special folder, or else folders and no messages of its own."""
    folders = _subdirectories(directory)
    if any(role(folder.name) is not Role.TOPIC and folder.name != "sent" for folder in folders):
        return True
    return bool(folders) and not any(entry.is_file() for entry in visible_entries(directory))


def visible_entries(directory: Path) -> list[os.DirEntry[str]]:
    with os.scandir(directory) as entries:
        return sorted((entry for entry in entries if entry.name[0] != "."), key=lambda entry: entry.name)


def _subdirectories(directory: Path) -> list[Path]:
    return [Path(entry) for entry in visible_entries(directory) if entry.is_dir()]
