"""The options `--path` and `--account`, which name the mailbox that a command reads."""

from contextlib import AbstractContextManager, closing
from pathlib import Path

from gnusmail.core.account import Account
from gnusmail.core.errors import UsageError
from gnusmail.core.mailbox import ReadableMailbox
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings


def check_options(path: Path | None, account: str | None, top: int | None = None) -> None:
    if top is not None and top < 1:
        raise UsageError(f"--top cannot be {top}.", "Give 1 or more.")
    if path and account:
        raise UsageError("--path and --account each name a mailbox.", "Give only one of them.")


def account_dir(account: str | None) -> Path:
    return Home.find().account_dir(_account(account).name)


def open_chosen_mailbox(path: Path | None, account: str | None) -> AbstractContextManager[ReadableMailbox]:
    """Opens what the options name. An account's folders have the roles that `gnusmail folders` shows."""
    from gnusmail.engine.sync.exclusions import Exclusions
    from gnusmail.mail.archive_mailbox import ArchiveMailbox
    from gnusmail.mail.excluding import ExcludingMailbox
    from gnusmail.mail.mailboxes import open_mailbox

    if path:
        return closing(ArchiveMailbox(path))
    chosen, directory = _account(account), account_dir(account)
    mailbox = open_mailbox(chosen, account_dir=directory)
    return closing(ExcludingMailbox(mailbox, Exclusions(directory, chosen).chosen_folders))


def _account(name: str | None) -> Account:
    return load_settings(Home.find()).account(name)
