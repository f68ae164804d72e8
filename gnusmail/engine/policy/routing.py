"""Sends later bulk mail where the user's tidying sent the earlier, unless they have since corrected that."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from gnusmail.core.learner import UNFILED, Label, Prediction
from gnusmail.core.mail_kind import MailKind
from gnusmail.storage.kinds import Source
from gnusmail.storage.predictions import Suggestion
from gnusmail.storage.routes import ANY_SOURCE, Route
from gnusmail.storage.state import State

_ONLY_BULK = 0.9  # of a folder's lessons
_MOVED_MEMBERS = 3  # whose mail, sent to one other place, shows that the whole list now goes there


def retract_undone_routes(state: State) -> None:
    """Takes back what the batches that have been undone had switched on."""
    with state.db:
        if state.routes.retract_undone():
            state.metadata.bump_revision()
            state.metadata.set("eligibility stale", True)


class Router:
    """The routes, and where each source's mail lies, as of one revision of the state."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.routes = state.routes.current()
        self.folders_of = cache(self._folders_of)

    def route(self, source: Source) -> Route | None:
        """The route that this mail follows. One for a whole kind gives way to a sender's own history."""
        if not source.kind.is_bulk:
            return None
        route = self.routes.get((MailKind.LIST, source.mailing_list)) or self.routes.get(
            (source.kind, source.key)
        )
        if not route:
            route = self.routes.get((source.kind, ANY_SOURCE))
            if route and (filed := self.folders_of(source)) and filed.most_common(1)[0][0] != route.folder:
                return None
        if not route or route.folder is None:
            return None
        return None if self._is_corrected(route, source) else route

    def apply(self, suggestion: Suggestion, source: Source, arrived: float | None) -> Suggestion:
        """A route counts as a rule of the user's, but does not send mail that was already waiting.

        Other mail is kept out of the routes' folders that hold only other kinds: a learner that has been
        taught nothing but bulk mail would put every letter in one of them.
        """
        route, prediction = self.route(source), suggestion.prediction
        if route and route.folder == UNFILED:
            return Suggestion(None, True, prediction)
        if route and route.folder in self._offered and (arrived or 0) > route.at:
            return Suggestion(route.folder, True, prediction)
        kinds = self._routed_bulk_folders
        ranking = tuple(each for each in prediction.ranking if self.admits(each[0], source, kinds))
        admitted = Prediction(ranking, prediction.filed)
        left = self.routes.get((MailKind.PERSON, source.key_toward(admitted.first or UNFILED)))
        if left and not self._is_corrected(left, source):
            return Suggestion(None, True, prediction)
        return Suggestion(admitted.first, False, admitted)

    def admits(self, folder: Label, source: Source, bulk_folders: dict[Label, Collection[MailKind]]) -> bool:
        """Whether this mail could belong there, given the kinds in the folders that hold only bulk mail."""
        if folder not in bulk_folders or folder in self.folders_of(source):
            return True
        return source.kind is not MailKind.LIST and source.kind in bulk_folders[folder]

    def bulk_folders(self, among: Collection[Label]) -> dict[Label, Collection[MailKind]]:
        folders = self._state.folders.all()
        return {
            label: kinds
            for label, kinds in self._state.kinds.bulk_in(among).items()
            if kinds.total() >= _ONLY_BULK * folders[label].learned
        }

    def _is_corrected(self, route: Route, source: Source) -> bool:
        return route in self._abandoned or bool(self._corrections(route, source))

    def _corrections(self, route: Route, source: Source) -> set[Label]:
        """Where else the user has put this source's mail since the route was made."""
        actions = self._user_actions.get(source, ())
        return {folder for folder, at in actions if at > route.at and folder != route.folder}

    @cached_property
    def _abandoned(self) -> set[Route]:
        """The routes of the lists that the user now keeps elsewhere."""
        members = Counter(
            (route, folder)
            for source in self._user_actions
            if (route := self.routes.get((MailKind.LIST, source.mailing_list)))
            for folder in self._corrections(route, source)
        )
        return {route for (route, _), moved in members.items() if moved >= _MOVED_MEMBERS}

    @cached_property
    def _offered(self) -> set[Label]:
        return {folder.label for folder in self._state.folders.offered().values()}

    @cached_property
    def _routed_bulk_folders(self) -> dict[Label, Collection[MailKind]]:
        return self.bulk_folders({route.folder for route in self.routes.values() if route.folder})

    @cached_property
    def _user_actions(self) -> dict[Source, list[tuple[Label, float]]]:
        since = min((route.at for route in self.routes.values()), default=math.inf)
        actions = defaultdict(list)
        for kind, address, its_list, folder, at in self._state.routes.user_actions(since):
            actions[Source(MailKind(kind), address, its_list)].append((folder, at))
        return actions

    def _folders_of(self, source: Source) -> Counter[Label]:
        """How many messages of its list, or else of its sender, the user has filed in each folder."""
        if not source.key:
            return Counter()
        if source.kind is MailKind.LIST and source.address:  # all of a list's members share one answer
            return self.folders_of(source._replace(address=0))
        is_list = source.kind is MailKind.LIST
        counts: Counter[Label] = Counter()
        for each in self._state.origins.sharing("mailing_list" if is_list else "address", source.key):
            if source.kind.is_bulk or each.origin.mailing_list == source.mailing_list:
                counts[each.folder] += each.messages
        return counts
