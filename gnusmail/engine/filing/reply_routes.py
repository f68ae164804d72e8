"""Decides where each of the user's sent messages belongs, given where the rest of its thread lies."""

from collections.abc import Sequence
from typing import NamedTuple

from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Role
from gnusmail.core.message_state import MessageState
from gnusmail.engine.filing.moving import MoveRequest
from gnusmail.mail.roles import is_gmail_folder
from gnusmail.storage.journal import Move, Transfer
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.state import State

_CLOCK_SLACK = 600  # seconds, by which a server's clock may be behind


class RepliesStart(NamedTuple):
    """When replies began to follow their threads."""

    at: float
    messages: int  # how many were known by then


class _PlacedMessage(NamedTuple):
    message: KnownMessage
    folders: list[Label]
    followed: list[Move]  # as a reply


class ReplyRouter:
    """Plans the moves of replies from the state alone. It serves for one look at the folders."""

    def __init__(self, state: State, start: RepliesStart, *, keeps_original: bool) -> None:
        self._state = state
        self._start = start
        self._keeps_original = keeps_original
        self._folders = state.folders.all()

    def plan(self, thread: Sequence[int]) -> list[MoveRequest]:
        """The moves that bring the thread's replies to it, or back to Sent."""
        members = {number: self._member(number) for number in thread}
        replies = [member for member in members.values() if self._may_move(member)]
        filed = [member for member in members.values() if replies and self._is_newly_filed(member)]
        requests = filter(None, (self._request(reply, filed, members) for reply in replies))
        # Sent may hold one reply twice, as saved by the mail program and by the server.
        return list({each.message.message_id or each.message.number: each for each in requests}.values())

    def is_filed(self, thread: Sequence[int]) -> bool:
        """Whether a reply in this thread has a folder to follow it to."""
        return any(self._is_newly_filed(self._member(number)) for number in thread)

    def _member(self, number: int) -> _PlacedMessage:
        state = self._state
        folders = [copy.folder for copy in state.copies.of(number)]
        return _PlacedMessage(state.messages.get(number), folders, state.journal.as_reply(number))

    def _may_move(self, member: _PlacedMessage) -> bool:
        """Only mail that lies in Sent, or where it followed to. Whatever the user has handled is theirs."""
        message, folders, followed = member
        elsewhere = [label for label in folders if self._folders[label].role is not Role.SENT]
        if followed:
            is_untouched = elsewhere == [followed[-1].target]
        else:
            is_untouched = bool(folders) and not elsewhere and message.state is MessageState.GONE
        return is_untouched and not message.inboxed and not self._state.replies.is_recalled(message.number)

    def _is_newly_filed(self, member: _PlacedMessage) -> bool:
        message, folders, followed = member
        if followed or not any(self._folders[label].offered for label in folders):
            return False
        for move in self._state.journal.standing(message.number)[-1:]:
            if move.target in folders:  # its state also changes when the move is merely confirmed
                return move.at >= self._start.at
        # Old mail that only now comes to be read, as in a folder that was excluded, was filed long ago.
        is_uncovered = (
            message.number > self._start.messages
            and message.received < self._start.at - _CLOCK_SLACK
            and not message.inboxed
        )
        return (message.decided_at or 0) >= self._start.at and not is_uncovered

    def _request(
        self, reply: _PlacedMessage, filed: list[_PlacedMessage], members: dict[int, _PlacedMessage]
    ) -> MoveRequest | None:
        message, folders, followed = reply
        before = members.get(followed[-1].follows or 0) if followed else None
        roles = {self._folders[label].role for label in before.folders} if before else set()
        if followed and not roles - {Role.SENT}:
            return None  # what it went after has been deleted or archived, which corrects nothing
        if not filed:
            return self._return_request(reply) if Role.INBOX in roles else None
        parents = self._state.threads.parents(message.number)
        leader = min(
            filed,
            key=lambda each: (
                each.message.number not in parents,
                each is not before,
                each.message.time > message.time,
                abs(each.message.time - message.time),
            ),
        )
        targets = [label for label in leader.folders if self._folders[label].offered]
        if set(targets) & set(folders) or self._has_namesake(message, targets):
            return None
        source = followed[-1].target if followed else folders[-1]
        is_copied = not followed and (self._keeps_original or is_gmail_folder(self._folders[source].name))
        transfer = Transfer.COPY if is_copied else Transfer.MOVE
        return MoveRequest(message, source, targets[-1], transfer=transfer, follows=leader.message.number)

    def _return_request(self, reply: _PlacedMessage) -> MoveRequest | None:
        request = return_to_sent(reply.message, reply.followed)
        has_original = request.transfer is Transfer.MOVE or request.target in reply.folders
        return request if has_original and self._folders[request.target].watched else None

    def _has_namesake(self, message: KnownMessage, targets: list[Label]) -> bool:
        """A reply that came back by Bcc or from a list would otherwise lie in the folder twice."""
        namesakes = self._state.messages.with_message_id(message.message_id) if message.message_id else []
        return any(
            copy.folder in targets or self._folders[copy.folder].role is Role.INBOX
            for namesake in namesakes
            for copy in self._state.copies.of(namesake.number)
        )


def return_to_sent(message: KnownMessage, followed: Sequence[Move]) -> MoveRequest:
    """The move that takes back all those by which a reply has followed its thread."""
    transfer = Transfer.REMOVE if followed[0].transfer is Transfer.COPY else Transfer.MOVE
    return MoveRequest(message, followed[-1].target, followed[0].source, transfer=transfer)
