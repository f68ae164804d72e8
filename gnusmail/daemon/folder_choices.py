"""Lists an account's folders from its mailbox, and records which the user includes or excludes."""

from contextlib import closing
from dataclasses import replace

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, did_you_mean
from gnusmail.core.folder_spelling import is_within
from gnusmail.core.mailbox import INBOX, Folder
from gnusmail.daemon.accounts import change_account
from gnusmail.engine.sync.exclusions import Exclusions
from gnusmail.mail.mailboxes import open_mailbox
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings


def choose_folder(home: Home, name: str, account_name: str | None, *, wanted: bool) -> None:
    """Includes or excludes a folder and those under it."""
    account = load_settings(home).account(account_name)
    if name.upper() == INBOX:
        raise GnusmailError("The inbox is always watched, and never filed to.", "Name another folder.")
    names = [folder.name for folder in folders_of(home, account)]
    if not any(is_within(each, name) for each in names):
        raise GnusmailError(f'There is no folder "{name}".', did_you_mean(name, names))

    def change(current: Account) -> Account:
        excluded = [each for each in current.exclude if not is_within(each, name)]
        included = [each for each in current.include if not is_within(each, name)]
        (included if wanted else excluded).append(name)
        return replace(current, exclude=tuple(excluded), include=tuple(included))

    change_account(home, account.name, change)


def folders_of(home: Home, account: Account) -> list[Folder]:
    """The mailbox's folders, with the roles that the user has chosen."""
    directory = home.account_dir(account.name)
    with closing(open_mailbox(account, account_dir=directory)) as mailbox:
        return Exclusions(directory, account).chosen_folders(mailbox)
