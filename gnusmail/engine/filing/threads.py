"""Files messages together with the rest of their threads."""

from collections.abc import Sequence
from typing import NamedTuple

from gnusmail.core.errors import GnusmailError
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Flag
from gnusmail.engine.engine import Engine
from gnusmail.engine.filing import actions
from gnusmail.engine.filing.moving import MoveRequest
from gnusmail.storage.journal import MoveKind
from gnusmail.views.threads import ThreadMember, rest_of_thread


class ThreadFiling(NamedTuple):
    """What became of the threads' mail."""

    numbers: list[int]  # of the messages that were to move
    refusals: actions.Refusals
    left: dict[int, str]  # why each of the others stays in the inbox


def accept_threads(
    engine: Engine, numbers: Sequence[int], folder: str | None, *, create: bool, batch: int, is_alone: bool
) -> ThreadFiling:
    """Files each message as `accept` does, and then the rest of its thread to wherever it lies.

    `is_alone` says that the command names no other message, so that one with no thread needs no batch.
    """
    state = engine.state
    engine.catch_up()
    engine.refetch_waiting_mail()  # the first release stored no threads
    rest = _by_leader(engine, numbers)
    unplaced = [
        number
        for number in rest
        if state.copies.is_in_inbox(number) or not (rest[number] and _lies_in(engine, number, folder))
    ]
    own_batch = None if is_alone and not any(rest.values()) else batch
    refusals = actions.accept(engine, unplaced, folder, create=create, refile=True, batch=own_batch)
    filing = ThreadFiling(unplaced, refusals, {})
    requests: list[MoveRequest] = []
    for leader, members in rest.items():
        if leader in refusals or not members:
            continue
        waiting = [each.message.number for each in members if each.message.waiting]
        engine.suggester.suggest(waiting)  # which screens them
        target = _lies_in(engine, leader, folder)
        for message, why_it_stays in rest_of_thread(state, leader):
            if message.number in filing.numbers:
                continue
            if why_it_stays and message.number not in numbers:
                filing.left[message.number] = why_it_stays
                continue
            filing.numbers.append(message.number)
            try:
                request = actions.filing_request(engine, message, target)
                requests.append(
                    request._replace(forbids=Flag(0) if message.number in numbers else Flag.FLAGGED)
                )
            except GnusmailError as error:
                refusals[message.number] = error
    refusals.update(engine.mover.move(requests, MoveKind.ACCEPTED, batch))
    return filing


def _by_leader(engine: Engine, numbers: Sequence[int]) -> dict[int, list[ThreadMember]]:
    """The rest of each thread, by the first of it that is named, which decides its folder."""
    rest: dict[int, list[ThreadMember]] = {}
    seen: set[int] = set()
    for number in numbers:
        if number not in seen:
            rest[number] = [
                each for each in rest_of_thread(engine.state, number) if each.message.number not in seen
            ]
            seen.update([number], (each.message.number for each in rest[number]))
    return rest


def _lies_in(engine: Engine, number: int, name: str | None) -> Label | None:
    """The folder in which it was last filed, provided that it has the name given, if one is."""
    state = engine.state
    offered = state.folders.offered()
    meant = name and find_name(name, offered)
    wanted = {folder.label for folder in offered.values() if not name or folder.name == meant}
    filed = [copy.folder for copy in state.copies.of(number) if copy.folder in wanted]
    return filed[-1] if filed else None
