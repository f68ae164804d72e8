"""Lays the accounts' folders out as the rows of a tree."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from gnusmail.core.folder_search import has_words
from gnusmail.core.folder_spelling import last_level
from gnusmail.views.status import AccountStatus, FolderStatus

FolderRef: TypeAlias = tuple[str, str]  # an account and a folder's name, which is empty for the account


class TreeRow(NamedTuple):
    """A folder, a level that only holds other folders, or one of several accounts."""

    account: str
    name: str
    depth: int
    status: FolderStatus | None  # None if it takes no mail itself
    below: list[FolderStatus]
    is_open: bool

    @property
    def key(self) -> FolderRef:
        return self.account, self.name

    @property
    def title(self) -> str:
        return last_level(self.name) or self.account

    @property
    def folders(self) -> list[FolderStatus]:
        """Those that its switch is for."""
        return [self.status] if self.status else self.below


def tree_rows(accounts: Sequence[AccountStatus], typed: str, closed: Collection[FolderRef]) -> list[TreeRow]:
    """The rows to show. A search shows what it finds with the levels above, even closed ones."""
    return [
        row
        for account in accounts
        for row in _rows(account, typed, () if typed.strip() else closed, has_heading=len(accounts) > 1)
    ]


def _rows(
    account: AccountStatus, typed: str, closed: Collection[FolderRef], *, has_heading: bool
) -> Iterator[TreeRow]:
    def above(name: str) -> list[str]:
        levels = name.split("/") if name else []
        return ["/".join(levels[:depth]) for depth in range(0 if has_heading else 1, len(levels))]

    owner = account["name"]
    found = {each["name"]: each for each in account["folders"] if has_words(each["name"], typed)}
    below = defaultdict(list)
    for name, folder in found.items():
        for parent in above(name):
            below[parent].append(folder)
    for name in sorted(found.keys() | below.keys(), key=_order):
        if not any((owner, parent) in closed for parent in above(name)):
            is_open = (owner, name) not in closed
            yield TreeRow(owner, name, len(above(name)), found.get(name), below[name], is_open)


def _order(name: str) -> list[tuple[str, str]]:
    return [(level.casefold(), level) for level in name.split("/")]
