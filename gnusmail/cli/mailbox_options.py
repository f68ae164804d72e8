"""What `search`, `phrases` and `propose` share: which mailbox to read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gnusmail.core.account import Account
from gnusmail.core.errors import UsageError
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings

if TYPE_CHECKING:
    from gnusmail.mining.sources import Source


def check_options(path: Path | None, account: str | None, top: int | None = None) -> None:
    if top is not None and top < 1:
        raise UsageError(f"--top cannot be {top}.", "Give 1 or more.")
    if path and account:
        raise UsageError("--path and --account each name a mailbox.", "Give only one of them.")


def account_dir(account: str | None) -> Path:
    return Home.find().account_dir(_account(account).name)


@contextmanager
def open_source(path: Path | None, account: str | None) -> Iterator["Source"]:
    """An account's folders have the roles that `gnusmail folders` shows."""
    from gnusmail.engine.sync.exclusions import Exclusions
    from gnusmail.mail.mailboxes import open_mailbox
    from gnusmail.mining.excluding import ExcludingSource
    from gnusmail.mining.sources import ArchiveSource

    source = (
        ArchiveSource(path) if path else open_mailbox(_account(account), account_dir=account_dir(account))
    )
    with closing(source):
        yield (
            source
            if path
            else ExcludingSource(source, Exclusions(account_dir(account), _account(account)).chosen_folders)
        )


def _account(name: str | None) -> Account:
    return load_settings(Home.find()).account(name)
