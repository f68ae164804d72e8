"""All that the desktop shows, as it stood at one moment."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self, TypeAlias

from gnusmail.core.errors import GnusmailError
from gnusmail.daemon.overview import Overview
from gnusmail.desktop.wording import bidi_isolate
from gnusmail.storage.errors import to_user_error
from gnusmail.storage.home import Home
from gnusmail.storage.settings import Notifications, load_settings
from gnusmail.views.history import PastMove
from gnusmail.views.results import HandledMessage
from gnusmail.views.status import AccountStatus
from gnusmail.views.suggestions import SuggestionView

HISTORY_SHOWN = 5_000

MessageRef: TypeAlias = tuple[str, str]  # an account, and a message's id in it


def message_ref(message: SuggestionView | PastMove | HandledMessage) -> MessageRef:
    return message["account"], message["id"] or ""


@dataclass(frozen=True)
class Snapshot:
    """The status, waiting mail and moves that the desktop shows."""

    is_loaded: bool = False
    is_running: bool = False
    is_paused: bool = False
    accounts: list[AccountStatus] = field(default_factory=list)
    waiting: list[SuggestionView] = field(default_factory=list)
    unsuggested: list[SuggestionView] = field(default_factory=list)  # waiting, but with no likely folder
    has_backlog: bool = False
    history: list[PastMove] = field(default_factory=list)
    notifications: Notifications = field(default_factory=Notifications)
    problem: GnusmailError | None = None  # why nothing could be read

    @classmethod
    def read(cls, home: Home, *, backlog: bool) -> Self:
        settings = load_settings(home)
        settings.at_least_one()
        status = Overview(home, settings).status()
        waiting, history = [], []
        for account in status["accounts"]:
            overview = Overview(home, settings, account["name"])
            try:
                waiting += [each for each in overview.suggestions(backlog=backlog) if each["folders"]]
                history += overview.history(limit=HISTORY_SHOWN)
            except Exception as error:  # one whose state cannot be read must not hide the others
                account["error"] = account["error"] or to_user_error(error).one_line
        waiting.sort(key=lambda each: each["received"] or 0, reverse=True)
        return cls(
            is_loaded=True,
            is_running=status["running"],
            is_paused=status["paused"],
            accounts=status["accounts"],
            waiting=[each for each in waiting if each["suggested"]],
            unsuggested=[each for each in waiting if not each["suggested"]],
            has_backlog=backlog,
            history=sorted(history, key=lambda move: move["at"], reverse=True),
            notifications=settings.notifications,
        )

    @property
    def listed(self) -> list[SuggestionView]:
        """What the window lists. With the backlog comes the mail that has no suggestion, at the end."""
        return self.waiting + self.unsuggested if self.has_backlog else self.waiting

    def folders_for(self, messages: Iterable[SuggestionView | PastMove]) -> set[str]:
        """The names of the folders in these messages' accounts."""
        names = {message["account"] for message in messages}
        return {
            folder["name"] for each in self.accounts if each["name"] in names for folder in each["folders"]
        }

    @property
    def is_synced(self) -> bool:
        return all(account["synced"] for account in self.accounts)

    @property
    def can_start_service(self) -> bool:
        return self.is_loaded and not self.is_running and not self.problem

    @property
    def errors(self) -> dict[str, str]:
        """By account."""
        return {account["name"]: account["error"] for account in self.accounts if account["error"]}

    @property
    def is_automatic(self) -> bool:
        return any(
            account["auto"] or any(folder["switched_on"] for folder in account["folders"])
            for account in self.accounts
        )

    @property
    def warnings(self) -> list[str]:
        """What keeps gnusmail from working."""
        if self.problem:
            return [self.problem.one_line]
        if self.can_start_service:
            return ["The service is not running, so new mail is not noticed."]
        return [f"{bidi_isolate(name)}: {error}" for name, error in self.errors.items()]

    @property
    def remarks(self) -> list[str]:
        """What is out of the ordinary, without being an error."""
        remarks = ["Paused: no automatic moves and no notifications."] if self.is_paused else []
        for account in self.accounts:
            name = bidi_isolate(account["name"])
            if account["progress"] and not account["synced"]:
                remarks.append("{1} {0}: {2:,} of {3:,} messages.".format(name, *account["progress"]))
            if account["notice"]:
                remarks.append(f"{name}: {account['notice']}")
            if account["caution"]:
                remarks.append(f"{name}: {account['caution']}")
            if account["preview_pending"] and account["synced"]:
                remarks.append(f"{name}: The folders' track records are being worked out afresh.")
        return remarks
