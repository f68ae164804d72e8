"""What the user can ask of the mail itself: accept, refile, dismiss and clear a backlog."""

import time
from collections.abc import Mapping, Sequence
from typing import TypeAlias

from gnusmail.core import shell
from gnusmail.core.errors import GnusmailError, did_you_mean
from gnusmail.core.folder_spelling import find_name, is_within
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Flag, Role
from gnusmail.engine.engine import Engine
from gnusmail.engine.filing.moving import MoveRequest
from gnusmail.engine.policy.lessons import update_lessons
from gnusmail.engine.policy.lifecycle import LifeEvent
from gnusmail.engine.sync.folders import apply_chosen_roles
from gnusmail.mail.roles import assign_roles
from gnusmail.storage.dismissals import Dismissal
from gnusmail.storage.folders import KnownFolder
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.messages import KnownMessage

# By message number: why it stayed. Every other message asked for has moved.
Refusals: TypeAlias = dict[int, GnusmailError]


def accept(
    engine: Engine,
    numbers: Sequence[int],
    folder: str | None,
    *,
    create: bool = False,
    refile: bool = False,
    batch: int | None = None,
) -> Refusals:
    """Files each to `folder`, or to the first suggestion that the user was shown, not to a newer one.

    Mail that has left the inbox stays where it is, unless it is to be refiled.
    """
    state = engine.state
    if not folder:
        engine.suggester.suggest([number for number in numbers if not state.predictions.of(number)])
    shown = {number: suggestion.folder for number in numbers if (suggestion := state.predictions.of(number))}
    engine.catch_up()
    messages = [state.messages.get(number) for number in numbers]
    can_move = state.copies.of if refile else state.copies.is_in_inbox
    if folder and create and any(map(can_move, numbers)):
        create_folder(engine, folder, batch)
    named = destination(engine, folder).label if folder else None
    requests, refusals = [], {}
    for message in messages:
        try:
            if _confirm(engine, message, named):
                continue
            if refile and named and not state.copies.is_in_inbox(message.number):
                requests.append(_refiling_request(engine, message, named))
            else:
                requests.append(filing_request(engine, message, named or shown.get(message.number)))
        except GnusmailError as error:
            refusals[message.number] = error
    return refusals | engine.mover.move(requests, MoveKind.ACCEPTED, batch)


def dismiss(engine: Engine, numbers: Sequence[int], batch: int | None = None) -> Refusals:
    state, kept, refusals = engine.state, [], {}
    with state.db:
        for message in map(state.messages.get, numbers):
            if state.copies.is_in_inbox(message.number):
                kept.append(message)
                state.dismissals.add(Dismissal(message.number, time.time(), batch))
            else:
                refusals[message.number] = left_inbox_error(engine, message)
        update_lessons(state, kept, LifeEvent.DISMISS)
    return refusals


def clear_backlog(engine: Engine, plan: Mapping[int, str], batch: int) -> Refusals:
    state = engine.state
    engine.catch_up()
    offered, requests, refusals = state.folders.offered(), [], {}
    for number, name in plan.items():
        try:
            target = offered.get(name) or destination(engine, name)
            request = filing_request(engine, state.messages.get(number), target.label)
            requests.append(request._replace(needs=Flag.SEEN, forbids=Flag.FLAGGED))
        except GnusmailError as error:
            refusals[number] = error
    return refusals | engine.mover.move(requests, MoveKind.BACKLOG, batch)


def destination(engine: Engine, name: str) -> KnownFolder:
    present, offered = _present(engine), engine.state.folders.offered()
    name = find_name(name, present) or name
    if name in offered:
        return offered[name]
    if name in present and present[name].role not in (Role.INBOX, Role.CONTAINER):
        raise GnusmailError(
            f'"{name}" counts as "{present[name].role}", so mail is not filed there.',
            f"To change that: gnusmail folders include {shell.quote(name)}",
        )
    if name in present:
        raise GnusmailError(f'Mail cannot be filed to "{name}".', 'Choose one that "gnusmail status" lists.')
    hint = did_you_mean(name, offered)
    hint = hint if hint.endswith("?") else 'See them all with "gnusmail folders".'
    raise GnusmailError(
        f'There is no folder "{name}", so nothing was moved.',
        f"{hint} To make it: accept with --create",
    )


def create_folder(engine: Engine, name: str, batch: int | None) -> None:
    present = _present(engine)
    if find_name(name, present):
        return
    role = apply_chosen_roles(assign_roles([*present, name]), engine.account)[-1].role
    if not role.takes_mail:
        raise GnusmailError(
            f'A folder called "{name}" would count as "{role}", so it was not made.', "Choose another name."
        )
    engine.mailbox.create(name)
    engine.catch_up()
    if batch:
        made = [each for each in _present(engine).keys() - present.keys() if is_within(name, each)]
        with engine.state.db:
            engine.state.journal.add_made_folders(batch, made)


def _present(engine: Engine) -> dict[str, KnownFolder]:
    return {folder.name: folder for folder in engine.state.folders.present()}


def _locations(engine: Engine, message: KnownMessage) -> set[Label]:
    """Sent is left out, as only the `replies` setting takes mail from there."""
    labels = {copy.folder for copy in engine.state.copies.of(message.number)}
    return {label for label in labels if engine.state.folders.get(label).role is not Role.SENT}


def filing_request(engine: Engine, message: KnownMessage, target: Label | None) -> MoveRequest:
    choose = f"Choose a folder: gnusmail accept {message.id} --folder NAME"
    inbox = engine.state.folders.inbox()
    if not inbox or not engine.state.copies.is_in_inbox(message.number):
        raise left_inbox_error(engine, message)
    if not target:
        raise GnusmailError(f"There is no suggestion for {message.id}, so it is still in your inbox.", choose)
    if not (folder := engine.state.folders.get(target)).offered:
        raise GnusmailError(
            f'The folder "{folder.name}" has gone, so {message.id} is still in your inbox.', choose
        )
    return MoveRequest(message, inbox.label, target)


def _refiling_request(engine: Engine, message: KnownMessage, target: Label) -> MoveRequest:
    """Of a message in several folders, the copy that gnusmail filed is the one meant."""
    state = engine.state
    locations = _locations(engine, message)
    if not locations:
        raise GnusmailError(
            f"Message {message.id} is no longer in your inbox, or in a folder that mail is filed to.",
            "If it was archived or deleted, move it in your mail program.",
        )
    ours = {move.target for move in state.journal.standing(message.number)[-1:]}
    source, *others = locations & ours or locations
    if target in locations and (others or source == target):
        raise GnusmailError(
            f'Message {message.id} is already in "{state.folders.get(target).name}", so it was left alone.',
            "Nothing needs doing.",
        )
    if others:
        names = " and ".join(sorted(f'"{state.folders.get(label).name}"' for label in locations))
        raise GnusmailError(
            f"Message {message.id} is in {names}, so it was left alone.",
            "Move the copy that you mean in your mail program.",
        )
    return MoveRequest(message, source, target)


def _confirm(engine: Engine, message: KnownMessage, named: Label | None) -> bool:
    """Accepting a message that was filed automatically says that the move was right."""
    state = engine.state
    for move in state.journal.standing(message.number)[-1:]:
        if move.is_guess and _locations(engine, message) == {move.target} and named in (None, move.target):
            with state.db:
                update_lessons(state, [message], LifeEvent.CONFIRM)
            return True
    return False


def left_inbox_error(engine: Engine, message: KnownMessage) -> GnusmailError:
    locations = [
        engine.state.folders.get(copy.folder).name for copy in engine.state.copies.of(message.number)
    ]
    where = f'is already in "{locations[0]}"' if locations else "is no longer in your inbox"
    return GnusmailError(
        f"Message {message.id} {where}, so it was left alone.", "See what is waiting: gnusmail suggestions"
    )
