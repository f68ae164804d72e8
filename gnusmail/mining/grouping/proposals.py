"""Proposes new folders for a mailbox: reads its mail, and names the groups that are found in it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gnusmail.core.mailbox import Folder, ReadableMailbox, Role
from gnusmail.core.progress import Progress
from gnusmail.mining.grouping.groups import FILED_LIMIT, SMALLEST, UNFILED_LIMIT, Document, new_groups
from gnusmail.mining.grouping.naming import Namer
from gnusmail.mining.grouping.vectors import people_of, words_of
from gnusmail.mining.reading import FolderMessage, read_newest


class Proposal(NamedTuple):
    """A new folder, and the inbox mail that would go into it."""

    name: str
    members: list[FolderMessage]  # the most typical first


def read_mail(
    mailbox: ReadableMailbox, folders: Sequence[Folder], progress: Progress
) -> tuple[list[FolderMessage], list[FolderMessage]]:
    """The newest unfiled mail, and filed mail to compare it with."""
    unfiled = read_newest(
        mailbox, [name for name, role in folders if role is Role.INBOX], UNFILED_LIMIT, progress
    )
    if len(unfiled) < SMALLEST[0]:
        return unfiled, []
    filed = read_newest(mailbox, [name for name, role in folders if role.takes_mail], FILED_LIMIT, progress)
    # Inbox mail that also has a Gmail label, or a copy in a folder, is filed already.
    placed = {item.fingerprint for item in filed}
    return list({one.fingerprint: one for one in unfiled if one.fingerprint not in placed}.values()), filed


def propose(
    unfiled: Sequence[FolderMessage], filed: Sequence[FolderMessage], folders: Iterable[str]
) -> list[Proposal]:
    """Proposals, the large and tight first. No message is in two, and none has a name in `folders`."""
    groups = new_groups(documents(unfiled), documents(filed))
    if not groups:
        return []
    namer = Namer([item.message for item in unfiled], folders)
    return [Proposal(namer.name(group), [unfiled[member] for member in group]) for group in groups]


def documents(mail: Iterable[FolderMessage]) -> list[Document]:
    return [
        Document(
            words_of(message), people_of(message), message.date.timestamp() if message.date else None, folder
        )
        for message, _, _, folder in mail
    ]
