"""Carries out the user's decision on a pile."""

import time
from collections.abc import Sequence

from gnusmail.core.errors import FolderNotOnServerError, GnusmailError
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Flag, Role
from gnusmail.engine.engine import Engine
from gnusmail.engine.filing import actions
from gnusmail.engine.policy.ceilings import note_filed_pile
from gnusmail.engine.tidy.later_mail import ChosenMail, add_routes
from gnusmail.storage.auto_file import set_policy
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.listed_piles import ListedPiles
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State
from gnusmail.views.piles import OLD_AFTER, PileChoice

_SLICE = 500


class PileFiling:
    """Files a listed pile in slices. What is already there counts as filed, so it can be resumed."""

    def __init__(
        self, engine: Engine, choice: PileChoice, folder: str | None, batch: int, *, archive: bool
    ) -> None:
        """With `archive`, it files only old read mail, and teaches nothing."""
        self._engine, self._batch, self._is_archiving = engine, batch, archive
        self._mail = mail = _select(engine.state, choice)
        self._chosen = list(filter(_is_archivable, mail.chosen)) if archive else mail.chosen
        self.total = len(self._chosen)
        folder = folder or (_archive_folder(engine.state) if archive else mail.pile.folder)
        if not folder:
            raise GnusmailError(
                f"Pile {mail.pile.id} is mail from people and has no folder, so it stays in the inbox.",
                "Name one with --folder NAME, or put its old read mail away with --archive.",
            )
        self.folder = folder

    def file_slice(self, start: int) -> tuple[list[int], actions.Refusals]:
        """Gives the slice's messages, and why some stayed. Later mail is sent the same way."""
        engine, state = self._engine, self._engine.state
        engine.catch_up()
        messages = [state.messages.get(each.number) for each in self._chosen[start : start + _SLICE]]
        objections = {each.number: error for each in messages if (error := _objection(engine, each))}
        movable = [each for each in messages if each.number not in objections]
        if not find_name(self.folder, state.folders.offered()):
            if not movable:
                return [each.number for each in messages], objections
            self._make_folder()
        destination = actions.destination(engine, self.folder)
        target = destination.label
        refusals = {
            number: error for number, error in objections.items() if not _lies_in(state, number, target)
        }
        refusals |= self._move(movable, target)
        has_moved = any(each.number not in refusals for each in movable)
        if has_moved and not self._is_archiving:
            add_routes(engine, self._mail, target, self._batch)
            if self._mail.is_as_listed and destination.name == self._mail.pile.folder:
                note_filed_pile(state, target)
        engine.refresh_suggestions()
        return [each.number for each in messages], refusals

    def _make_folder(self) -> None:
        """A topic's folder starts with automatic filing off.

        Its mail was chosen for being alike, so its track record hides what else would be taken for it.
        """
        state = self._engine.state
        actions.create_folder(self._engine, self.folder, self._batch)
        folder = actions.destination(self._engine, self.folder)
        if self._mail.pile.kind in ("topic", "people"):
            with state.db:
                set_policy(state, None, folder)
                state.routes.note_policy(self._batch, folder.label, folder.policy)

    def _move(self, messages: Sequence[KnownMessage], target: Label) -> actions.Refusals:
        needs, kind = (Flag.SEEN, MoveKind.BACKLOG) if self._is_archiving else (Flag(0), MoveKind.ACCEPTED)
        requests = [
            actions.filing_request(self._engine, each, target)._replace(needs=needs, forbids=Flag.FLAGGED)
            for each in messages
        ]
        return self._engine.mover.move(requests, kind, self._batch)


def awaits_sync(refusals: actions.Refusals) -> bool:
    return any(isinstance(error, FolderNotOnServerError) for error in refusals.values())


def leave(engine: Engine, choice: PileChoice, batch: int) -> tuple[list[int], actions.Refusals]:
    """Dismisses the chosen, and keeps later mail of their kind too. Gives them, and the refusals."""
    engine.catch_up()
    mail = _select(engine.state, choice)
    numbers = [each.number for each in mail.chosen]
    refusals = actions.dismiss(engine, numbers, batch)
    if len(refusals) < len(numbers):
        add_routes(engine, mail, UNFILED, batch)
    return numbers, refusals


def _select(state: State, choice: PileChoice) -> ChosenMail:
    pile = ListedPiles(state.directory).get(choice["pile"])
    members = state.messages.with_ids(pile.members)
    left_out, picked = set(choice["without"]), set(choice["only"])
    chosen = [
        each
        for each in members
        if left_out.isdisjoint(names := (each.id, each.sender_address))
        and not (picked and picked.isdisjoint(names))
    ]
    return ChosenMail(pile, members, chosen, is_part=bool(picked))


def _is_archivable(message: KnownMessage) -> bool:
    """What an earlier slice has moved still counts, so that the slices stay the same."""
    return message.received < time.time() - OLD_AFTER and bool(message.read_since or not message.waiting)


def _archive_folder(state: State) -> str:
    """A folder under the archive. The archive itself is not watched, so a move there could not be undone."""
    archives = [each.name for each in state.folders.present() if each.role is Role.ARCHIVE]
    return f"{min(archives, key=len, default='Archive')}/Old mail"


def _objection(engine: Engine, message: KnownMessage) -> GnusmailError | None:
    copies = engine.state.copies
    if not copies.is_in_inbox(message.number):
        return actions.left_inbox_error(engine, message)
    if copies.is_flagged(message.number):
        change = "flagged"
    elif message.hold or not message.waiting:
        change = "held" if message.hold else "kept"
    else:
        return None
    return GnusmailError(
        f"Message {message.id} has been {change} since it was listed, so it was left alone.",
        f"To file it all the same: gnusmail accept {message.id} --folder NAME",
    )


def _lies_in(state: State, number: int, target: Label) -> bool:
    return any(copy.folder == target for copy in state.copies.of(number))
