"""Records what a decision on a pile means for later mail: routes, and automatic filing."""

import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from gnusmail.core.dates import DAY
from gnusmail.core.errors import GnusmailError
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mail_kind import MailKind
from gnusmail.engine.engine import Engine
from gnusmail.engine.model.suggesting import invalidate_suggestions
from gnusmail.engine.policy.routing import Router
from gnusmail.engine.tidy.grouping import usual_folder
from gnusmail.storage.auto_file import (
    DEFAULT_PRECISION,
    AutoFilePolicy,
    account_policy,
    active_policies,
    set_policy,
)
from gnusmail.storage.journal import MoveKind
from gnusmail.storage.kinds import Source
from gnusmail.storage.listed_piles import ListedPile
from gnusmail.storage.messages import KnownMessage
from gnusmail.storage.routes import ANY_SOURCE, Route
from gnusmail.storage.state import State

_WHOLE_KINDS = (MailKind.NEWSLETTER, MailKind.NOTIFICATION)


class ChosenMail(NamedTuple):
    """A listed pile's messages, and those of them that the user has chosen."""

    pile: ListedPile
    members: list[KnownMessage]
    chosen: list[KnownMessage]
    is_part: bool  # the chosen were picked out, so the decision is not about their whole kind

    @property
    def is_as_listed(self) -> bool:
        """Whether all were chosen, of a pile for a folder that was there: the user may not have looked."""
        return not self.pile.is_new and len(self.chosen) == len(self.members)


def add_routes(engine: Engine, mail: ChosenMail, folder: Label, batch: int) -> None:
    """Routes each list or sender that was mostly chosen, and the pile's kind unless that has a route."""
    state, router, now = engine.state, engine.suggester.router(), time.time()
    with state.db:
        for (routed_kind, key), target in _wanted_routes(state, router, mail, folder).items():
            earlier = router.routes.get((routed_kind, key))
            if not earlier or (earlier.folder, earlier.batch) != (target, batch):
                state.routes.add(Route(routed_kind, key, target, now, batch))
        state.metadata.bump_revision()
        state.metadata.set("eligibility stale", True)


def _wanted_routes(
    state: State, router: Router, mail: ChosenMail, folder: Label
) -> dict[tuple[MailKind, int], Label | None]:
    kind = mail.pile.kind
    sources = {each.number: _source(state, each, is_list=kind == "list") for each in mail.members}
    totals = Counter(sources.values())
    chosen = Counter(sources[each.number] for each in mail.chosen)
    routes: dict[tuple[MailKind, int], Label | None] = {}
    declined = state.folders.offered().get(mail.pile.folder or "")
    is_whole_kind = kind in _WHOLE_KINDS and not mail.is_part
    if is_whole_kind and (folder == UNFILED or (MailKind(kind), ANY_SOURCE) not in router.routes):
        routes[MailKind(kind), ANY_SOURCE] = folder
    elif kind == "people" and folder == UNFILED and not mail.is_part:
        routes[MailKind.PERSON, ANY_SOURCE] = folder
    for source, total in totals.items():
        if not source or not source.key:
            continue
        if not source.kind.is_bulk:
            # A person writes of many things, so only what would go to the same folder is left.
            if folder == UNFILED and declined and 2 * chosen[source] > total:
                routes[MailKind.PERSON, source.key_toward(declined.label)] = UNFILED
            continue
        # The learner may have piled a sender's mail by what it says, which tells nothing of their next.
        is_plain = kind != "folder" or folder == UNFILED or usual_folder(router, source) == folder
        if 2 * chosen[source] > total and is_plain:
            routes[source.kind, source.key] = folder
        elif is_whole_kind and not chosen[source]:
            routes[source.kind, source.key] = None
    return routes


def keep_filing(engine: Engine, batch: int) -> dict[str, str]:
    """Turns automatic filing on for a batch's folders, until it is undone. Gives when each is filed to.

    Bulk mail, which is seldom read, moves on arrival. Other mail follows the account's policy, if any.
    """
    state = engine.state
    moves = [move for move in state.journal.batch(batch) if move.kind is MoveKind.ACCEPTED]
    totals = Counter(move.target for move in moves)
    bulk = Counter(
        move.target
        for move in moves
        if (source := state.kinds.source_of(move.message)) and source.kind.is_bulk
    )
    on, now, times = active_policies(state), time.time(), {}
    usual = account_policy(state) or AutoFilePolicy(DEFAULT_PRECISION, "read", DAY, now)
    with state.db:
        for label, total in totals.items():
            folder, policy = state.folders.get(label), on.get(label, usual)
            if 2 * bulk[label] > total:
                policy = policy._replace(when="arrival", after=0)
            if policy != on.get(label):
                set_policy(state, None, folder)  # so that it starts now, and takes no mail that is waiting
                set_policy(state, policy._replace(since=now), state.folders.get(label))
                state.routes.note_policy(batch, label, folder.policy)
            times[folder.name] = str(policy.when)
    with suppress(GnusmailError):
        engine.provenance.survey(set())
    engine.eligibility.refresh()
    return times


def forget_routes(state: State) -> None:
    with state.db:
        state.routes.clear()
        invalidate_suggestions(state)
        state.metadata.set("eligibility stale", True)


def _source(state: State, message: KnownMessage, *, is_list: bool) -> Source | None:
    """The same for all mail that shares a route."""
    source = state.kinds.source_of(message.number)
    if source and (is_list or source.kind is MailKind.LIST):
        return Source(MailKind.LIST, 0, source.mailing_list)
    return source and source._replace(mailing_list=0)
