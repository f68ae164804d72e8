"""What each notification says, and what its buttons do."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from gnusmail.core.figures import count, percent
from gnusmail.desktop.notifier import Notice
from gnusmail.desktop.snapshot import message_ref
from gnusmail.desktop.view_model import ViewModel
from gnusmail.desktop.wording import bidi_isolate, sender, subject, truncate
from gnusmail.views.history import PastMove
from gnusmail.views.suggestion_wording import offered
from gnusmail.views.suggestions import SuggestionView


class Notices:
    """Builds the notice for each kind of event."""

    def __init__(self, view_model: ViewModel, open_window: Callable[[], object]) -> None:
        self._view_model = view_model
        self._review = ("Review", open_window)

    def arrived(self, messages: Sequence[SuggestionView]) -> Notice:
        if len(messages) > 1:
            folders = _tally(each["folders"][0]["name"] for each in messages)
            held = sum(bool(each["held"]) for each in messages)
            note = f"\n{count(held, 'message')} will not move without you." if held else ""
            return Notice(f"{len(messages):,} new messages to file", folders + note, [self._review])
        (message,) = messages
        best = message["folders"][0]
        buttons = [
            (truncate(name, 28), partial(self._view_model.file, {message_ref(message): name}))
            for name in (choice["name"] for choice in offered(message)[:2])
        ]
        about = self._subject(message) + (f"{message['held']}\n" if message["held"] else "")
        return Notice(
            sender(message),
            f"{about}File in {bidi_isolate(best['name'])}? {percent(best['probability'])} sure.",
            [*buttons, ("Leave", partial(self._view_model.leave, [message_ref(message)]))],
        )

    def filed(self, moves: Sequence[PastMove]) -> Notice:
        undo = partial(self._view_model.undo_moves, moves)
        if len(moves) > 1:
            folders = _tally(move["folder"] for move in moves)
            return Notice(f"Filed {len(moves):,} messages", folders, [("Undo all", undo), self._review])
        (move,) = moves
        body = f"{self._subject(move)}Moved automatically."
        buttons: list[tuple[str, Callable[[], object]]] = [("Undo", undo)]
        if other := move["runner_up"]:
            buttons.append((f"Move to {truncate(other, 20)}", partial(self._view_model.refile, moves, other)))
        buttons.append(("Other folder…", partial(self._view_model.refile_wanted.emit, move)))
        return Notice(f"Filed in {bidi_isolate(move['folder'])}", body, buttons)

    def digest(self, waiting: Sequence[SuggestionView], filed: int) -> Notice:
        lines = (
            _tally(each["folders"][0]["name"] for each in waiting),
            f"{count(filed, 'message')} filed automatically since yesterday." if filed else "",
        )
        title = f"{count(len(waiting), 'message')} to file" if waiting else "Nothing to file"
        return Notice(title, "\n".join(filter(None, lines)), [self._review])

    def error(self, title: str, explanation: str) -> Notice:
        return Notice(title, truncate(explanation, 400), [("Open gnusmail", self._review[1])])

    def _subject(self, message: SuggestionView | PastMove) -> str:
        return (
            ""
            if self._view_model.snapshot.notifications.hide_subjects
            else f"{truncate(subject(message), 120)}\n"
        )


def _tally(folders: Iterable[str]) -> str:
    tally = Counter(folders).most_common()
    named = ", ".join(f"{bidi_isolate(folder, 28)} ({number:,})" for folder, number in tally[:3])
    return f"{named} and {count(len(tally) - 3, 'other folder')}" if len(tally) > 3 else named
