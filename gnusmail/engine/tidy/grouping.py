"""The one way that inbox mail is grouped: by where it is likely to belong, and by its kind."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, cast

from gnusmail.core.folder_spelling import SEPARATORS, find_name
from gnusmail.core.learner import UNFILED, Label
from gnusmail.core.mail_kind import MailKind
from gnusmail.core.mailbox import Role
from gnusmail.engine.policy.routing import Router
from gnusmail.mail.folder_names import safe_name
from gnusmail.storage.kinds import InboxMessage, Source
from gnusmail.storage.routes import ANY_SOURCE
from gnusmail.storage.state import State
from gnusmail.views.piles import LIKELY, PileKind

POSSIBLE = 0.3  # the chance from which a message is a doubtful member of its first folder
SMALLEST_DOUBTFUL = 3

_USUAL_FOLDERS = {MailKind.NEWSLETTER: "Newsletters", MailKind.NOTIFICATION: "Notifications"}
_HOME_MESSAGES = 3  # fewer were only saved somewhere
_HOME_SHARE = {MailKind.LIST: 0.5, MailKind.NEWSLETTER: 0.8, MailKind.NOTIFICATION: 0.8}
_STRANGER_CHANCE = 0.9  # by which bulk mail from a sender with no filed mail leaves its kind's pile
_KIND_SENDERS = 4  # with fewer, a folder is those senders', and not their kind's
_KIND_SHARE = 0.7


class Pile(NamedTuple):
    """Inbox mail that goes together."""

    kind: PileKind
    name: str
    folder: str | None
    members: list[InboxMessage]
    is_doubtful: bool = False


class Grouper:
    """Groups the inbox as the state now has it. It predicts nothing, and does not read the mailbox."""

    def __init__(self, state: State, router: Router) -> None:
        self._state = state
        self._router = router
        self._folders = {folder.label: folder for folder in state.folders.offered().values()}
        self._present = state.folders.present()
        self.inbox = _with_whole_lists(state.kinds.inbox(), router)
        suggested = {message.folder for message in self.inbox if message.folder}
        self._bulk_folders = router.bulk_folders(suggested)
        self._kind_folder = cache(self._find_kind_folder)
        self._senders_own = cache(self._find_senders_own)
        self._route = cache(router.route)
        self.home = cache(self._find_home)

    def likely(self, least: float) -> list[tuple[InboxMessage, str]]:
        """The messages that are at least this likely to belong in a folder, each with that folder."""
        return [(each, folder) for each in self.inbox if (folder := self._suggested(each, least))]

    def piles(self) -> tuple[list[Pile], list[InboxMessage]]:
        """The piles that have a folder, and the rest: mail from people, with no folder in sight."""
        lists: defaultdict[int, list[InboxMessage]] = defaultdict(list)
        groups: defaultdict[tuple[PileKind, str, bool], list[InboxMessage]] = defaultdict(list)
        rest = []
        for message in self.inbox:
            source = message.source
            if (route := self._route(source)) and route.folder == UNFILED and not message.from_user_rule:
                continue
            if source.kind is MailKind.LIST and not self._is_ruled_elsewhere(message):
                lists[source.key].append(message)
            elif source.kind in _USUAL_FOLDERS:
                groups[self._place_bulk(message)].append(message)
            elif folder := self._suggested(message, POSSIBLE):
                groups["folder", folder, message.chance < LIKELY].append(message)
            else:
                rest.append(message)
        piles = self._list_piles(lists.values())
        for (kind, folder, is_doubtful), members in groups.items():
            if is_doubtful and len(members) < SMALLEST_DOUBTFUL:
                rest += members
            else:
                name = folder if kind == "folder" else _USUAL_FOLDERS[MailKind(kind)]
                piles.append(Pile(kind, name, folder, members, is_doubtful))
        piles.sort(key=lambda pile: (pile.is_doubtful, -len(pile.members), pile.name))
        return piles, sorted(rest, key=lambda message: (-message.received, -message.number))

    def _suggested(self, message: InboxMessage, least: float) -> str | None:
        folder = self._folders.get(message.folder or UNFILED)
        if not folder or message.chance < least:
            return None
        fits = message.from_user_rule or self._router.admits(folder.label, message.source, self._bulk_folders)
        return folder.name if fits else None

    def _is_ruled_elsewhere(self, message: InboxMessage) -> bool:
        return bool(message.from_user_rule) and self._suggested(message, 1) != self.home(message.source)

    def _place_bulk(self, message: InboxMessage) -> tuple[PileKind, str, bool]:
        source = message.source
        own_route = self._router.routes.get((source.kind, source.key))
        usual = self._kind_folder(source.kind, is_exempt=bool(own_route and own_route.folder is None))
        if self._router.folders_of(source):
            learned = self._suggested(message, LIKELY)
        elif message.folder in self._senders_own(source.kind):
            learned = None  # one shop sent elsewhere must not take the other shops with it
        else:
            learned = self._suggested(message, _STRANGER_CHANCE)
        ruled = self._suggested(message, 1) if message.from_user_rule else None
        folder = ruled or self._new_home([message]) or self.home(source) or learned or usual
        return cast("PileKind", source.kind.value) if folder == usual else "folder", folder, False

    def _find_senders_own(self, kind: MailKind) -> set[Label]:
        """The folders that hold nothing but the bulk mail of a few senders."""
        few = {label for label, _, senders in self._state.kinds.filed(kind) if senders < _KIND_SENDERS}
        return few & self._bulk_folders.keys()

    def _find_home(self, source: Source) -> str | None:
        """The folder that the user has chosen for this list or sender, or that holds its mail."""
        label = self._chosen_for(source) or usual_folder(self._router, source)
        return self._folders[label].name if label in self._folders else None

    def _chosen_for(self, source: Source) -> Label | None:
        route = self._route(source)
        is_its_own = route and route.source != ANY_SOURCE and route.folder in self._folders
        return route.folder if route and is_its_own else None

    def _new_home(self, members: list[InboxMessage]) -> str | None:
        """Where the user now files this list's or sender's mail, even if most of the older lies elsewhere.

        It must be likely for most of these messages, and hold some such mail already.
        """
        source = members[0].source
        if self._chosen_for(source):
            return None
        filed = self._router.folders_of(source)
        likely = Counter(
            self._suggested(each, LIKELY)
            for each in members
            if not each.from_user_rule and filed[each.folder or UNFILED] >= _HOME_MESSAGES
        )
        return next((folder for folder, votes in likely.items() if 2 * votes > len(members)), None)

    def _find_kind_folder(self, kind: MailKind, *, is_exempt: bool) -> str:
        """A sender that `is_exempt` was taken out of its kind's pile, so that pile's folder is not for it."""
        route = self._router.routes.get((kind, ANY_SOURCE))
        if route and route.folder in self._folders and not is_exempt:
            return self._folders[route.folder].name
        if named := self._folder_called(_USUAL_FOLDERS[kind]):
            return named
        filed = self._state.kinds.filed(kind)
        for label, messages, senders in filed[:1]:
            folder = self._folders.get(label)
            is_the_kinds = senders >= max(_KIND_SENDERS, sum(each[2] for each in filed) / 2)
            if folder and is_the_kinds and not is_exempt and messages >= _KIND_SHARE * folder.learned:
                return folder.name
        return _USUAL_FOLDERS[kind]

    def _list_piles(self, lists: Iterable[list[InboxMessage]]) -> list[Pile]:
        named = [(_list_name(members), members) for members in lists]
        namesakes = Counter(name.casefold() for name, _ in named)
        piles = []
        for name, members in named:
            source = members[0].source._replace(address=0)
            folder = self._new_home(members) or self.home(source)
            if not folder and namesakes[name.casefold()] == 1:
                folder = self._free_for(source, f"Lists/{name}")
            whole_id = safe_name(members[0].list_id) or str(source.key)
            folder = folder or self._free_for(source, f"Lists/{whole_id}") or f"Lists/{name} {source.key}"
            piles.append(Pile("list", name, folder, members))
        return piles

    def _free_for(self, source: Source, name: str) -> str | None:
        """The name as the mailbox spells it, unless another list has that folder or it takes no mail."""
        existing = {folder.name.casefold(): folder for folder in self._present}
        found = find_name(name.casefold(), existing)
        if not found:
            return name
        folder = existing[found]
        is_taken = MailKind.LIST in self._router.bulk_folders([folder.label]).get(folder.label, ())
        is_free = folder.offered and (not is_taken or folder.label in self._router.folders_of(source))
        return folder.name if is_free else None

    def _folder_called(self, name: str) -> str | None:
        """An existing folder whose last level is this name, in the singular or the plural."""
        endings = tuple(f"{mark}{name.casefold()[:-1]}" for mark in f"/{SEPARATORS}")
        topics = (folder.name for folder in self._folders.values() if folder.role is Role.TOPIC)
        called = [each for each in topics if f"/{each.casefold()}".removesuffix("s").endswith(endings)]
        return min(called, key=len, default=None)


def usual_folder(router: Router, source: Source) -> Label | None:
    """The folder that plainly holds the filed mail of this list, or of this sender of bulk mail."""
    filed = router.folders_of(source)
    for label, messages in filed.most_common(1) if source.kind.is_bulk else ():
        if messages >= max(_HOME_MESSAGES, _HOME_SHARE[source.kind] * filed.total()):
            return label
    return None


def _with_whole_lists(inbox: list[InboxMessage], router: Router) -> list[InboxMessage]:
    """A list with few headers shows itself only in some of its mail, and must not be split."""
    lists = {each.source.mailing_list for each in inbox if each.source.kind is MailKind.LIST}
    lists |= {source for kind, source in router.routes if kind is MailKind.LIST}
    return [
        each._replace(source=each.source._replace(kind=MailKind.LIST))
        if each.source.mailing_list in lists and each.source.kind is not MailKind.LIST
        else each
        for each in inbox
    ]


def _list_name(members: list[InboxMessage]) -> str:
    spellings = Counter(each.list_name for each in members)
    return safe_name(max(spellings, key=spellings.__getitem__)) or "Unnamed"
