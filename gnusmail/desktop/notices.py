"""What each notification says, and what its buttons do."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from gnusmail.core.figures import count, percent
from gnusmail.desktop.desk import Desk
from gnusmail.desktop.notifier import Notice
from gnusmail.desktop.snapshot import key
from gnusmail.desktop.wording import brief, inset, sender, subject
from gnusmail.storage.views import PastMove, Suggestion


class Notices:
    def __init__(self, desk: Desk, open_window: Callable[[], object]) -> None:
        self._desk = desk
        self._review = ("Review", open_window)

    def arrived(self, messages: Sequence[Suggestion]) -> Notice:
        if len(messages) > 1:
            folders = _tally(each["folders"][0]["name"] for each in messages)
            held = sum(bool(each["held"]) for each in messages)
            note = f"\n{count(held, 'message')} will not move without you." if held else ""
            return Notice(f"{len(messages):,} new messages to file", folders + note, [self._review])
        (message,) = messages
        best = message["folders"][0]
        buttons = [
            (brief(name, 28), partial(self._desk.file, {key(message): name}))
            for name in (choice["name"] for choice in message["folders"][:2])
        ]
        about = self._subject(message) + (f"{message['held']}\n" if message["held"] else "")
        return Notice(
            sender(message),
            f"{about}File in {inset(best['name'])}? {percent(best['probability'])} sure.",
            [*buttons, ("Leave", partial(self._desk.leave, [key(message)]))],
        )

    def filed(self, moves: Sequence[PastMove]) -> Notice:
        undo = partial(self._desk.undo_moves, moves)
        if len(moves) > 1:
            folders = _tally(move["folder"] for move in moves)
            return Notice(f"Filed {len(moves):,} messages", folders, [("Undo all", undo), self._review])
        (move,) = moves
        body = f"{self._subject(move)}Moved automatically."
        return Notice(f"Filed in {inset(move['folder'])}", body, [("Undo", undo)])

    def digest(self, waiting: Sequence[Suggestion], filed: int) -> Notice:
        lines = (
            _tally(each["folders"][0]["name"] for each in waiting),
            f"{count(filed, 'message')} filed automatically since yesterday." if filed else "",
        )
        title = f"{count(len(waiting), 'message')} to file" if waiting else "Nothing to file"
        return Notice(title, "\n".join(filter(None, lines)), [self._review])

    def trouble(self, title: str, explanation: str) -> Notice:
        return Notice(title, brief(explanation, 400), [("Open gnusmail", self._review[1])])

    def _subject(self, message: Suggestion | PastMove) -> str:
        return "" if self._desk.snapshot.notifications.hide_subjects else f"{brief(subject(message), 120)}\n"


def _tally(folders: Iterable[str]) -> str:
    tally = Counter(folders).most_common()
    named = ", ".join(f"{inset(folder, 28)} ({number:,})" for folder, number in tally[:3])
    return f"{named} and {count(len(tally) - 3, 'other folder')}" if len(tally) > 3 else named
