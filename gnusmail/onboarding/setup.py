"""The steps of setup that ask nothing: naming and saving an account, and following its first sync."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import count

from gnusmail.core.account import Account
from gnusmail.core.domains import registered_domain
from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.accounts import add_account, remove_account
from gnusmail.daemon.client import Client
from gnusmail.mail.imap.endpoint import Endpoint
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings
from gnusmail.storage.state import State
from gnusmail.views.status import AccountStatus

_LONGEST_NAME = 14  # characters, each of up to four bytes

_LARGE_INBOX = 100


def free_name(wanted: str, taken: Collection[str]) -> str:
    """A short account name made from `wanted`, with a number if it is taken."""
    name = re.sub(r"\W+", "-", wanted.lower())[:_LONGEST_NAME].strip("-") or "mail"
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in names if each not in taken)


def natural_name(account: Account) -> str:
    """The word that tells an IMAP account from others, such as "firm". It is empty for a bare IP address."""
    domain = (account.user or "").partition("@")[2]
    if not domain and not (host := Endpoint.of(account).host)[-1].isdigit() and ":" not in host:
        domain = registered_domain(host)
    return domain.partition(".")[0]


def with_same_mailbox(account: Account, others: Iterable[Account]) -> Account | None:
    return next((other for other in others if _mailbox_address(other) == _mailbox_address(account)), None)


def add_unless_interrupted(home: Home, account: Account) -> None:
    """Saves the account, and takes it out again if Ctrl-C comes meanwhile."""
    try:
        add_account(home, account)
    except KeyboardInterrupt:
        if account in load_settings(home).accounts:
            remove_account(home, account.name)
        raise


def account_status(home: Home, name: str) -> AccountStatus:
    return Client(home).overview(name).status()["accounts"][0]


def follow_first_sync(home: Home, name: str) -> Iterator[AccountStatus]:
    """The account's status at each event of the running service, until it has a preview or an error."""
    for _ in Client(home).events():
        status = account_status(home, name)
        if status["error"] or (
            _has_fetched_all_it_can(status) and status["preview"] and not status["progress"]
        ):
            return
        yield status


def check_first_sync(status: AccountStatus) -> None:
    """Raises if the first sync failed or was cut short."""
    if not _has_fetched_all_it_can(status):
        raise GnusmailError(
            status["error"] or "Learning was cut short.", "To carry on from there: gnusmail setup"
        )


def _has_fetched_all_it_can(status: AccountStatus) -> bool:
    return status["synced"] or (not status["error"] and bool(status["postponed"] or status["failures"]))


def _mailbox_address(account: Account) -> object:
    if account.maildir:
        return os.path.realpath(os.path.expanduser(account.maildir.replace("\0", "")))  # noqa: PTH111 - it may be unusable
    return f"{account.user} {account.imap}".lower().removesuffix(":993")


def needs_tidying(home: Home, status: AccountStatus) -> bool:
    """Whether the inbox is large, or holds mail while no folder does."""
    with State.read(home, status["name"]) as state:
        waiting = state.messages.count_waiting()
    return waiting >= (_LARGE_INBOX if any(folder["learned"] for folder in status["folders"]) else 1)
