"""Takes back moves and dismissals."""

from collections.abc import Collection, Sequence

from gnusmail.core.errors import GnusmailError
from gnusmail.core.message_state import MessageState
from gnusmail.engine.engine import Engine
from gnusmail.engine.filing.actions import Refusals
from gnusmail.engine.filing.moving import MoveRequest
from gnusmail.engine.filing.reply_routes import return_to_sent
from gnusmail.engine.policy.lessons import update_lessons
from gnusmail.engine.policy.lifecycle import LifeEvent
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_BY_HAND = "Move it back in your mail program."


def undo(engine: Engine, numbers: Sequence[int], only: Collection[int] | None = None) -> Refusals:
    """Takes back each message's dismissal or last move. With `only`, the moves of those numbers instead."""
    state = engine.state
    if not all(_is_kept(state, state.messages.get(number), only) for number in numbers):
        engine.catch_up()  # a dismissal moved nothing, so it is undone without the mailbox
    replies = {number: None for number in numbers if state.journal.as_reply(number)}
    refusals = _undo_moves(engine, [number for number in numbers if number not in replies], only)
    return refusals | _undo_replies(engine, list(replies), only) if replies else refusals


def _undo_replies(engine: Engine, numbers: Sequence[int], only: Collection[int] | None) -> Refusals:
    """They come last, so that it shows whether their threads have gone back too."""
    for number in numbers:
        engine.replies.recall(number)
    with engine.replies.watching_sent():
        engine.catch_up()
        engine.finish_backfill()  # which an older original may be part of
        return _undo_moves(engine, numbers, only)


def _undo_moves(engine: Engine, numbers: Sequence[int], only: Collection[int] | None) -> Refusals:
    state = engine.state
    refusals: Refusals = {}
    while numbers:
        requests, kept = [], []
        for message in map(state.messages.get, numbers):
            if _is_kept(state, message, only):
                kept.append(message)
                continue
            try:
                requests.append(_undo_request(engine, message, only))
            except GnusmailError as error:
                refusals[message.number] = error
        _undo_dismissals(state, kept)
        refusals |= engine.mover.move(requests, MoveKind.UNDO)
        # A message that was filed and then refiled goes back one move at a time.
        numbers = [
            message.number
            for message, _, target, *_ in requests
            for move in state.journal.standing(message.number)[-1:]
            if message.number not in refusals and move.number in (only or ()) and move.target == target
        ]
    return refusals


def _is_kept(state: State, message: KnownMessage, only: Collection[int] | None) -> bool:
    """Whether the action to take back is the user's keeping it in the inbox."""
    moves = state.journal.standing(message.number)
    if any(move.number in (only or ()) for move in moves):
        return False
    is_kept = message.state in (MessageState.DISMISSED, MessageState.PUT_BACK)
    is_last_action = not moves or state.dismissals.of(message.number)
    return bool(is_kept and is_last_action and state.copies.is_in_inbox(message.number))


def _undo_dismissals(state: State, messages: Sequence[KnownMessage]) -> None:
    """Has these messages wait again."""
    with state.db:
        for message in messages:
            state.dismissals.remove(message.number)
            state.messages.update(message.number, arrived=None)
        update_lessons(state, messages, LifeEvent.UNDO)


def _undo_request(engine: Engine, message: KnownMessage, only: Collection[int] | None) -> MoveRequest:
    state = engine.state
    moves = state.journal.standing(message.number)
    if not moves:
        raise GnusmailError(f"There is no move of {message.id} to undo.", "See the moves: gnusmail history")
    move, followed = moves[-1], state.journal.as_reply(message.number)
    name, source = state.folders.get(move.target).name, state.folders.get((followed or [move])[0].source)
    if all(copy.folder != move.target for copy in state.copies.of(message.number)):
        if state.copies.is_in_inbox(message.number):
            raise GnusmailError(
                f"Message {message.id} is already back in your inbox.", "Nothing needs doing."
            )
        raise GnusmailError(f'Message {message.id} is no longer in "{name}", so it was left alone.', _BY_HAND)
    if only is not None and move.number not in only:
        raise GnusmailError(
            f'Message {message.id} has since been filed in "{name}", so it was left alone.',
            f"To take that back: gnusmail undo {message.id}",
        )
    if not source.watched:
        raise GnusmailError(
            f'Message {message.id} came from "{source.name}", which has gone or is no longer filed to.',
            f"Choose a folder: gnusmail accept {message.id} --folder NAME",
        )
    if move.target_copies and engine.mailbox.has_labels:
        raise GnusmailError(
            f'Undo would take away the label "{name}", which {message.id} already had.', _BY_HAND
        )
    return return_to_sent(message, followed) if followed else MoveRequest(message, move.target, move.source)
