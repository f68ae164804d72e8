"""What happened in an account over some time, as the digest and `report` tell it."""

import time
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple, TypedDict

from gnusmail.core.errors import GnusmailError
from gnusmail.core.mailbox import INBOX, Flag
from gnusmail.storage.state import State
from gnusmail.views.history import PastMove, history
from gnusmail.views.status import AccountStatus, account_status
from gnusmail.views.suggestions import SuggestionView, suggestions

_DOUBTFUL = 0.9  # a move that was less likely than this is worth a look, even if the message was read


class FiledMessage(PastMove):
    """A move, and whether its message is still unread."""

    unread: bool


class FailingAccount(TypedDict):
    """An account that is not working."""

    name: str
    error: str
    since: float | None


class Digest(NamedTuple):
    """The contents of a digest."""

    account: str
    since: float
    until: float
    filed: list[FiledMessage]  # those most worth a look first
    arrived: list[SuggestionView]  # the suggestions for mail that came in this time, newest first
    waiting: int  # with the older
    failing: list[FailingAccount]
    caution: str | None

    @property
    def has_news(self) -> bool:
        """The caution is not news, since it lasts for as long as the user is away."""
        return bool(self.filed or self.arrived or self.failing)


def failing_accounts(
    statuses: Sequence[AccountStatus], just_met: Mapping[str, GnusmailError] | None = None
) -> list[FailingAccount]:
    """The errors that a command has `just_met` are not in any status, unless the service met them too."""
    met = {name: error.one_line for name, error in (just_met or {}).items()}
    return [
        {"name": each["name"], "error": error, "since": each["failing_since"]}
        for each in statuses
        if (error := each["error"] or met.get(each["name"]))
    ]


def digest(state: State, since: float, failing: Sequence[FailingAccount] = ()) -> Digest:
    status, waiting = account_status(state), suggestions(state, only_suggested=True)
    arrived = [each for each in waiting if (each["received"] or 0) > since]
    filed = sorted(_filed(state, since), key=_order_of_interest)
    return Digest(
        state.account, since, time.time(), filed, arrived, len(waiting), list(failing), status["caution"]
    )


def _filed(state: State, since: float) -> list[FiledMessage]:
    """Each message's latest move, unless it was taken back, or is the user's own reply."""
    unread = {
        short_id
        for (short_id,) in state.db.execute(
            """SELECT id FROM moves JOIN messages ON messages.number = moves.message
               JOIN copies ON copies.message = moves.message WHERE at >= ? AND NOT copies.flags & ?""",
            (since, Flag.SEEN),
        )
    }
    latest = {move["id"]: move for move in reversed(history(state, since=since))}
    return [
        {**move, "unread": move["id"] in unread}
        for move in latest.values()
        if not move["undone"] and not move["reply"] and move["now_in"] != INBOX
    ]


def _order_of_interest(message: FiledMessage) -> tuple[bool, bool, float, float]:
    """What the user chose or has moved on comes last. Before it, the unread and the least sure lead."""
    probability = 1.0 if message["probability"] is None else message["probability"]
    is_checked = not message["automatic"] or message["now_in"] != message["folder"]
    stands_out = message["unread"] or probability < _DOUBTFUL
    return is_checked, not stands_out, probability, -datetime.fromisoformat(message["at"]).timestamp()
