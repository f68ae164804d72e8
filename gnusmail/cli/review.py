"""`gnusmail review`: goes through waiting mail at the terminal."""

from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from gnusmail.cli.connection import client
from gnusmail.cli.dialogue import need_terminal
from gnusmail.cli.explain import print_explanation
from gnusmail.cli.options import AccountName
from gnusmail.cli.output import print_error, say
from gnusmail.cli.suggestions import ALL_HELP, warn_of_outages, why_none
from gnusmail.core.errors import GnusmailError
from gnusmail.views.suggestion_wording import likeliest_first

if TYPE_CHECKING:
    from gnusmail.views.results import CommandResult
    from gnusmail.views.suggestions import SuggestionView

_FILED, _LEFT, _SKIPPED = "Filed", "Left", "Skipped"
_COUNTED = 500  # counting a whole backlog would slow every key


def review(
    *,
    backlog: Annotated[bool, Parameter(name="--all", help=ALL_HELP)] = False,
    account: AccountName = None,
) -> None:
    """Go through the waiting mail, with one key for each message."""
    need_terminal("review", "In a script, use: gnusmail suggestions --json, and gnusmail accept ID")
    overview = client().overview(account)
    warn_of_outages(overview)
    if overview.suggestions(backlog=backlog, only_suggested=not backlog, limit=1):
        _ReviewSession(account, backlog=backlog).run()
    else:
        say(why_none(overview, backlog=backlog))


class _ReviewSession:
    """One run of `gnusmail review`, with the decisions that it can undo."""

    def __init__(self, account: str | None, *, backlog: bool) -> None:
        from gnusmail.cli.review_excerpts import ExcerptFetcher

        self._client = client()
        self._overview = self._client.overview(account)
        self._backlog = backlog
        self._excerpts = ExcerptFetcher(
            lambda owner, name: self._client.operations(owner).excerpt(message=name)
        )
        self._decisions: list[tuple[SuggestionView, str]] = []
        self._again: SuggestionView | None = None  # stays in view until it is decided

    def run(self) -> None:
        from gnusmail.cli import review_screen, screen_parts

        while True:
            waiting = self._waiting()
            message = self._again = waiting[0] if waiting else None
            if message:
                excerpt = self._excerpts.request(*_message_ref(message))
                key = review_screen.read_key(message, excerpt, self._position(waiting))
            else:
                key = screen_parts.read_last_key("That was the last one.")
            if key == "q":
                break
            try:
                if key == "u":
                    self._undo()
                elif message:
                    self._act(key, message)
            except GnusmailError as error:
                print_error(error)
        outcomes = [outcome for _, outcome in self._decisions]
        say(f"{outcomes.count(_FILED)} filed, {outcomes.count(_LEFT)} left in the inbox.", bold=True)

    def _waiting(self) -> "list[SuggestionView]":
        """Read afresh, since each lesson may change the next suggestion."""
        decided = {_message_ref(message) for message, _ in self._decisions}
        found = self._overview.suggestions(
            backlog=self._backlog, only_suggested=not self._backlog, limit=len(decided) + _COUNTED + 1
        )
        waiting = [each for each in found if _message_ref(each) not in decided]
        in_view = self._again and _message_ref(self._again)
        return sorted(waiting, key=lambda each: _message_ref(each) != in_view)

    def _position(self, waiting: "list[SuggestionView]") -> str:
        left = f"over {_COUNTED}" if len(waiting) > _COUNTED else len(waiting)
        account = f" · {waiting[0]['account']}" if waiting and len(self._overview.accounts) > 1 else ""
        return f"{left} to go{account}"

    def _act(self, key: str, message: "SuggestionView") -> None:
        account, name = _message_ref(message)
        if key == "w":
            say()
            print_explanation(self._client.explain(name, account=account))
        elif key == "s":
            self._note(message, _SKIPPED)
        elif key == "l":
            _check(self._client.dismiss([name], account=account))
            self._note(message, _LEFT, " in the inbox")
        elif key == "f":
            self._file_elsewhere(message)
        else:
            self._file(message, message["folders"][int(key) - 1]["name"])

    def _file_elsewhere(self, message: "SuggestionView") -> None:
        from gnusmail.cli import review_screen

        (status,) = self._client.overview(message["account"]).status()["accounts"]
        folders = likeliest_first([folder["name"] for folder in status["folders"]], message)
        if folder := review_screen.read_folder(message, folders):
            self._file(message, folder, create=folder not in folders)

    def _file(self, message: "SuggestionView", folder: str, *, create: bool = False) -> None:
        account, name = _message_ref(message)
        _check(self._client.accept([name], folder=folder, create=create, account=account))
        self._note(message, _FILED, f" in {folder}")

    def _undo(self) -> None:
        if not self._decisions:
            say("Nothing in this review is left to undo. For earlier moves: gnusmail undo")
            return
        message, outcome = self._decisions[-1]
        account, name = _message_ref(message)
        result = None if outcome == _SKIPPED else self._client.undo([name], account=account)
        self._decisions.pop()  # also if it was refused, or it would bar the way to those before it
        if result:
            _check(result)
        self._again = message
        say(f"Undone: {message['subject'] or '(no subject)'}")

    def _note(self, message: "SuggestionView", outcome: str, where: str = "") -> None:
        self._decisions.append((message, outcome))
        say(f"{outcome}{where}: {message['subject'] or '(no subject)'}")


def _message_ref(message: "SuggestionView") -> tuple[str, str]:
    return message["account"], message["id"] or ""


def _check(result: "CommandResult") -> None:
    for error in result.refused:
        raise error
