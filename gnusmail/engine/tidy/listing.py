"""Lists the piles, predicting again only as much as a person can wait for."""

import base64
import hashlib
import time
from collections import Counter
from collections.abc import Collection

from gnusmail.core.folder_spelling import find_name
from gnusmail.core.learner import UNFILED
from gnusmail.core.mail_kind import MailKind
from gnusmail.core.sender_names import full_sender
from gnusmail.engine.engine import Engine
from gnusmail.engine.model.suggesting import rule_input
from gnusmail.engine.tidy.grouping import Grouper, Pile
from gnusmail.engine.tidy.topics import topic_piles
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.kinds import InboxMessage
from gnusmail.storage.listed_piles import ListedPile, ListedPiles
from gnusmail.storage.routes import ANY_SOURCE
from gnusmail.storage.state import State
from gnusmail.views.piles import LIKELY, OLD_AFTER, PileMember, PileView, sample_subjects

_ALL_PREDICTED = 1_000  # up to so many waiting messages are all predicted again
_SOME_PREDICTED = 300  # and of more, so many
_SUBJECTS = 5
_SAMPLED = 200


def list_piles(engine: Engine, *, thoroughly: bool) -> list[PileView]:
    """The piles, the most useful first. It remembers them, so that each can be accepted as it was listed."""
    state = engine.state
    if thoroughly or not _is_ready(state):
        engine.catch_up_fully()
    else:
        engine.catch_up()
        _predict_some(engine)
    piles, rest = Grouper(state, engine.suggester.router()).piles()
    if not piles and _is_outdated(state):  # the user must not be told that all is done, if it is not
        engine.catch_up_fully()
        piles, rest = Grouper(state, engine.suggester.router()).piles()
    piles = _missing_folder_piles(engine) + piles
    listed = ListedPiles(state.directory)
    people_route = engine.suggester.router().routes.get((MailKind.PERSON, ANY_SOURCE))
    topics = topic_piles(state, rest, listed, thoroughly=thoroughly)
    in_topics = {each.number for pile in topics for each in pile.members}
    piles += topics
    people = [each for each in rest if each.number not in in_topics]
    if people and not (people_route and people_route.folder == UNFILED):
        piles.append(Pile("people", "People", None, people))
    offered = state.folders.offered()
    views = [_view(state.account, pile, offered) for pile in piles]
    listed.save(
        ListedPile(each["id"], each["kind"], each["name"], each["folder"], each["is_new"], each["ids"])
        for each in views
    )
    return views


def plan_backlog(engine: Engine, least: float) -> dict[str, str]:
    """The ids of the read mail that is at least this likely to belong in a folder, each with that folder."""
    state = engine.state
    engine.catch_up_fully()
    return {
        message.id: folder
        for message, folder in reversed(Grouper(state, engine.suggester.router()).likely(least))
        # Whoever undoes a whole batch may try again with a higher bar; any other undo was about the message.
        if message.is_read and all(move.kind is MoveKind.BACKLOG for move in state.journal.of(message.number))
    }


def members_of(state: State, pile: str) -> list[PileMember]:
    """Those of a listed pile's messages that can still be filed with it, in its order."""
    inbox = {each.id: each for each in state.kinds.inbox() + state.kinds.inbox(ruled_nowhere=True)}
    return [
        _member_view(inbox[id_]) for id_ in ListedPiles(state.directory).get(pile).members if id_ in inbox
    ]


def _missing_folder_piles(engine: Engine) -> list[Pile]:
    """The mail that rules send to folders that do not exist. Filing such a pile makes its folder."""
    state = engine.state
    present = {folder.name for folder in state.folders.all().values() if folder.present}
    by_folder: dict[str, list[InboxMessage]] = {}
    for message in state.kinds.inbox(ruled_nowhere=True):
        rule = engine.rules.first_match(rule_input(state.messages.get(message.number)))
        if rule and rule.folder:
            by_folder.setdefault(rule.folder, []).append(message)
    return [
        Pile("folder", name, name, mail) for name, mail in by_folder.items() if not find_name(name, present)
    ]


def _is_ready(state: State) -> bool:
    """Whether all waiting mail has been read, screened and predicted under today's rules."""
    is_predicted = state.metadata.get("older suggestions revision") is not None
    return state.metadata.is_first_sync_done and is_predicted and not state.kinds.are_missing()


def _is_old(message: InboxMessage) -> bool:
    return bool(message.is_read) and message.received < time.time() - OLD_AFTER


def _member_view(message: InboxMessage) -> PileMember:
    return {
        "id": message.id,
        "from": full_sender(message.sender_name, message.sender_address),
        "address": message.sender_address,
        "subject": message.subject,
        "received": message.received,
        "is_read": bool(message.is_read),
    }


def _predict_some(engine: Engine) -> None:
    """Predicts what is new and, after a lesson, the mail that is likeliest to change piles."""
    state = engine.state
    numbers = state.messages.waiting(float("-inf"), float("inf"), unpredicted=True)
    revision = state.metadata.get("revision", 0)
    if _is_outdated(state) and state.metadata.get("piles revision") != revision:
        is_small = state.messages.count_waiting() <= _ALL_PREDICTED
        numbers += state.kinds.nearest(LIKELY, _ALL_PREDICTED if is_small else _SOME_PREDICTED)
    engine.suggester.suggest(numbers)
    with state.db:
        state.metadata.set("piles revision", revision)


def _is_outdated(state: State) -> bool:
    metadata = state.metadata
    predicted = {metadata.get("recent suggestions revision"), metadata.get("older suggestions revision")}
    return predicted != {metadata.get("revision", 0)}


def _view(account: str, pile: Pile, offered: Collection[str]) -> PileView:
    ids = [each.id for each in pile.members]
    digest = hashlib.blake2b(repr((account, pile.kind, pile.folder, sorted(ids))).encode()).digest()
    names = {each.sender_address: each.sender_name for each in reversed(pile.members)}
    return {
        "id": "p" + base64.b32encode(digest).decode().lower()[:6],
        "account": account,
        "kind": pile.kind,
        "name": pile.name,
        "folder": pile.folder,
        "is_new": bool(pile.folder and not find_name(pile.folder, offered)),
        "is_doubtful": pile.is_doubtful,
        "ids": ids,
        "message_ids": [each.message_id for each in pile.members],
        "senders": [
            {"from": full_sender(names[address], address), "address": address, "messages": messages}
            for address, messages in Counter(each.sender_address for each in pile.members).most_common()
        ],
        "subjects": sample_subjects((each.subject for each in pile.members[:_SAMPLED]), _SUBJECTS),
        "unread": sum(not each.is_read for each in pile.members),
        "old": sum(map(_is_old, pile.members)),
    }
