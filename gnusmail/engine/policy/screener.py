"""Stores what screening and rules need of each message, and holds the waiting mail that is suspect."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from gnusmail.core.hold import SCREENING_HOLDS, Hold
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mailbox import Flag
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Message
from gnusmail.core.screening import FiledMail, FiledOrigin, Origin, OriginPart, Suspicion, screen
from gnusmail.mail.kinds import kind_of
from gnusmail.mail.origins import origin_of
from gnusmail.storage.state import State

_FAILING_MEMBERS = 3  # at different domains


def record_origin(state: State, number: int, message: Message) -> None:
    """Stores a message's origin and kind. It is called again for a message that is read again."""
    state.origins.put(number, origin_of(message))
    state.kinds.put(number, kind_of(message), mailing_list(message).name)


class Screener:
    """Keeps the holds of screening up to date, and leaves alone those that were set for other reasons."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._has_all_origins = False

    def update(self, suggested: Mapping[int, Label | None]) -> None:
        """Holds or releases each message, given its suggested folder. Call it within a transaction."""
        self._add_missing_origins()
        state, filed = self._state, _CachedFiledMail(self._state.origins)
        failing = cache(state.origins.failing_dmarc)
        for number, folder in suggested.items():
            old = state.messages.get(number).hold
            if old not in (None, *SCREENING_HOLDS):
                continue
            is_junk = any(copy.flags & Flag.JUNK for copy in state.copies.of(number))
            new = Hold.SPAM if is_junk else _screen(state.origins.of(number), folder, filed, failing)
            if new != old:
                state.messages.update(number, hold=new)

    def screen(self, origin: Origin, folder: Label | None) -> Hold | None:
        """Why mail of this origin must not move there by itself. Call it within a transaction."""
        self._add_missing_origins()
        return _screen(origin, folder, self._state.origins, self._state.origins.failing_dmarc)

    def _add_missing_origins(self) -> None:
        """Mail stored by the first release has a sender, which serves until its headers are read again."""
        if self._has_all_origins:
            return
        missing = self._state.origins.missing()
        for number, sender, its_list in missing:
            self._state.origins.put(number, Origin.of(sender, its_list, Suspicion.UNCHECKED))
        self._has_all_origins = not missing  # what was just added may yet be rolled back


def _screen(
    origin: Origin, folder: Label | None, filed: FiledMail, failing: Callable[[int], Sequence[Origin]]
) -> Hold | None:
    """A list that breaks its members' signatures shows that in the inbox, before any of its mail is filed.

    That excuses a message only for no folder, where it can but join its list's pile, or for the list's own.
    """
    hold = screen(origin, folder, filed)
    if hold is not Hold.FAILED_DMARC or not origin.mailing_list:
        return hold
    others = failing(origin.mailing_list)
    own_folders = {each.folder for each in filed.sharing("mailing_list", origin.mailing_list)}
    if len({each.owner for each in others}) < _FAILING_MEMBERS or (folder and folder not in own_folders):
        return hold
    assumed = [FiledOrigin(each, folder or UNFILED, 1) for each in others]
    return screen(origin, folder or UNFILED, _WithListMail(filed, assumed))


class _WithListMail:
    """Filed mail, and more of one list's as if it were filed too."""

    def __init__(self, filed: FiledMail, assumed: Sequence[FiledOrigin]) -> None:
        self._filed = filed
        self._assumed = assumed

    def sharing(self, part: OriginPart, value: int) -> Sequence[FiledOrigin]:
        return [*self._filed.sharing(part, value), *(self._assumed if part == "mailing_list" else ())]


class _CachedFiledMail:
    """Filed mail as it stands during one batch, so that a large list's members are looked up only once."""

    def __init__(self, filed: FiledMail) -> None:
        self._sharing = cache(filed.sharing)

    def sharing(self, part: OriginPart, value: int) -> Sequence[FiledOrigin]:
        return self._sharing(part, value)
