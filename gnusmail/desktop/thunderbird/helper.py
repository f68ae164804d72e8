"""Answers the add-on's requests. It decides what is shown and what a key moves, and Thunderbird moves it."""

from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_search import matches
from gnusmail.core.message_state import MessageState
from gnusmail.core.plain import plain
from gnusmail.daemon.client import Client
from gnusmail.daemon.ipc import connect_to_service
from gnusmail.desktop.thunderbird import display
from gnusmail.desktop.thunderbird.display import Advice, Display, FilingOption
from gnusmail.desktop.thunderbird.matching import MatchedAccount, UnknownAccountError, match_account
from gnusmail.desktop.thunderbird.selection import SelectedMessage, Selection
from gnusmail.mail.digests import is_digest
from gnusmail.mail.parsing import fingerprint
from gnusmail.storage.home import Home
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State
from gnusmail.views.suggestions import suggestions
from gnusmail.views.threads import rest_of_thread

PROTOCOL = 1  # the same as in packaging/thunderbird/helper.js
MOST_SELECTED = 1_000  # the add-on stops listing a selection once it is larger
_MOST_DOWNLOADED = 20
_MOST_FOUND = 8


class TextWanted(TypedDict):
    """Asks for the request again, with the `start` of these messages."""

    wanted: list[int]


class Helper:
    """The operations that the add-on can ask for. Each is given the selection, so none keeps any state."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._client = Client(home)

    def answer(self, request: Mapping[str, Any]) -> object:
        if request["protocol"] != PROTOCOL:
            raise GnusmailError(
                "The add-on is from another version of gnusmail.",
                "Add it again, as this command explains: gnusmail thunderbird install",
            )
        operations: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.suggest, self.reasons, self.find, self.dismiss)
        }
        return operations[request["operation"]](**request["arguments"])

    def suggest(self, selection: Selection) -> Display | TextWanted:
        """Uses the stored suggestions, and has the service classify the mail that has none."""
        messages = selection["messages"]
        if len(messages) > MOST_SELECTED:
            return display.notice_only(f"Select at most {MOST_SELECTED:,} messages, or run: gnusmail tidy")
        if not any(message["in_inbox"] for message in messages):
            return display.notice_only("gnusmail suggests folders for mail in the inbox.")
        advised: list[Advice] = []
        unknown = []
        for account, own in self._inbox_mail(selection):
            with State.read(self._home, account.name) as state:
                stored = _stored_advice(state, account, own)
            advised += stored.values()
            unknown += [(account, message) for message in own if message["id"] not in stored]
        if unknown and not any("start" in message for message in messages):
            return TextWanted(wanted=[message["id"] for _, message in unknown[:_MOST_DOWNLOADED]])
        advised += [self._classify(account, message) for account, message in unknown if "start" in message]
        if len(messages) == 1:
            return display.for_one(advised[0]._replace(thread=self._thread(advised[0].account, messages[0])))
        return display.for_several(advised, len(messages))

    def reasons(self, selection: Selection) -> dict[str, list[str]]:
        """The reasons for each folder, if one message is selected."""
        if len(selection["messages"]) != 1:
            return {}
        ((account, (message,)),) = self._inbox_mail(selection)
        explanation = self._client.explain(self._name(account, message), account=account.name)
        return {each["name"]: list(map(plain, each["reasons"])) for each in explanation["folders"]}

    def find(self, selection: Selection, typed: str) -> list[FilingOption]:
        """The folders that match what was typed, each as a move of the whole selection."""
        theirs, *others = selection["accounts"].values()
        if others:
            raise GnusmailError("These messages are in several accounts.", "Select those of one account.")
        if not (account := match_account(self._home, theirs)):
            raise UnknownAccountError
        ids = [message["id"] for message in selection["messages"]]
        found = [match.name for match in matches(typed, list(account.folders)) if not match.is_new]
        return [display.option(folder, account, ids) for folder in found[:_MOST_FOUND]]

    def dismiss(self, selection: Selection) -> None:
        for account, own in self._inbox_mail(selection):
            names = [self._name(account, message) for message in own]
            for error in self._client.dismiss(names, account=account.name).refused:
                raise error

    def _inbox_mail(self, selection: Selection) -> list[tuple[MatchedAccount, list[SelectedMessage]]]:
        """The selected inbox mail of each account that gnusmail knows."""
        self._require_service()
        found = [
            (account, [each for each in selection["messages"] if each["account"] == key and each["in_inbox"]])
            for key, theirs in selection["accounts"].items()
            if (account := match_account(self._home, theirs))
        ]
        if not found:
            raise UnknownAccountError
        return found

    def _require_service(self) -> None:
        """Raises unless the service runs. Without it, nothing would learn from the moves."""
        if not (connection := connect_to_service(self._home)):
            raise GnusmailError("gnusmail is not running.", "To start it, run: gnusmail service install")
        with connection:
            connection.check_version()

    def _classify(self, account: MatchedAccount, message: SelectedMessage) -> Advice:
        if is_digest(message["start"].encode("latin-1")):
            return Advice(message["id"], account, remark="It is gnusmail's own digest.", can_dismiss=False)
        view = self._client.operations(account.name).classify(start=message["start"], size=message["size"])
        return Advice.of(message["id"], account, view)

    def _thread(self, account: MatchedAccount, message: SelectedMessage) -> list[str]:
        """The Message-IDs of what `accept --thread` would file with it, as Thunderbird writes them."""
        with State.read(self._home, account.name) as state:
            known = _recognise(state, message)
            members = rest_of_thread(state, known.number) if known else []
        going = (member.message.message_id for member in members if not member.why_it_stays)
        return [message_id.strip("<>") for message_id in going if message_id]

    def _name(self, account: MatchedAccount, message: SelectedMessage) -> str:
        """Its id, or else a name for which the service catches up first."""
        with State.read(self._home, account.name) as state:
            known = _recognise(state, message)
        return known.id if known else _lasting_name(message)


def _recognise(state: State, message: SelectedMessage) -> KnownMessage | None:
    """The known message with that name and sender, if there is just one. Message-IDs can be copied."""
    match state.messages.find_by_name(_lasting_name(message)):
        case [known] if known.sender_address.lower() in message["author"].lower():
            return known
    return None


def _lasting_name(message: SelectedMessage) -> str:
    if "start" in message:
        return fingerprint(message["start"].encode("latin-1")).hex()
    return f"<{message['message_id']}>"


def _stored_advice(
    state: State, account: MatchedAccount, messages: list[SelectedMessage]
) -> dict[int, Advice]:
    """By Thunderbird's id, for those messages that have any."""
    recognised = {each["id"]: known for each in messages if (known := _recognise(state, each))}
    numbers = [known.number for known in recognised.values()]
    views = {view["id"]: view for view in suggestions(state, backlog=True, numbers=numbers)}
    advice = {}
    for theirs, known in recognised.items():
        if known.state is MessageState.DISMISSED:
            advice[theirs] = Advice(theirs, account, remark="You chose to leave it here.", can_dismiss=False)
        elif known.id in views:
            advice[theirs] = Advice.of(theirs, account, views[known.id])
    return advice
