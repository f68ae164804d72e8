"""One sitting of tidying, as the terminal and the window both go through it."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from gnusmail.core.batches import new_batch
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count
from gnusmail.daemon.client import Client
from gnusmail.daemon.pile_selection import PileSelection
from gnusmail.daemon.tidying import AcceptedPiles, Tidying
from gnusmail.storage.home import Home
from gnusmail.views.pile_wording import folder_list, held_remark, keeps_filing, pile_title
from gnusmail.views.piles import PileView
from gnusmail.views.results import CommandResult

_PileKey = tuple[str, str, str, str | None, bool]


class TidyOutcome(NamedTuple):
    """What to tell the user after a decision."""

    text: str
    failure: GnusmailError | None = None


@dataclass
class _Step:
    pile: PileView
    text: str
    batch: int | None = None  # None for a skip
    filed: Counter[str] = field(default_factory=Counter)  # by folder
    left: int = 0
    taken_out: Collection[str] = ()
    to_keep: AcceptedPiles | None = None  # until it is switched to automatic filing
    closes_pile: bool = False  # what remains of it is not offered again


class TidySession:
    """The piles that are still to be decided, and the decisions so far. Every method may wait."""

    def __init__(self, home: Home, account: str | None = None) -> None:
        self._tidying, self._client, self._account = Tidying(home, account), Client(home), account
        self._steps: list[_Step] = []
        self._in_front: _PileKey | None = None  # the pile that the user is not done with
        self._put_off: list[_PileKey] = []  # the piles whose folder the server lacked, oldest first
        self.piles: list[PileView] = []
        self.failures: dict[str, GnusmailError] = {}
        self.inbox = self.inbox_before = self.held = 0
        self.is_filing_on = False  # this sitting has turned automatic filing on

    def refresh(self) -> None:
        """Works the piles out again, which every decision calls for."""
        piles, self.failures = self._tidying.piles()
        closed = {_key(step.pile) for step in self._steps if step.closes_pile}
        self.piles = sorted(
            (pile for pile in piles if _key(pile) not in closed and not self._is_all_taken_out(pile)),
            key=self._rank,
        )
        self.inbox = sum(self._client.overview(self._account).each(lambda state: state.copies.count_inbox()))
        self.held = self._tidying.count_held()
        self.inbox_before = self.inbox + sum(step.filed.total() for step in self._steps)

    def select(self, pile: PileView) -> PileSelection:
        """The pile's members. What was taken out of an earlier pile for the same folder stays out."""
        return PileSelection(
            pile, self._tidying.members(pile["id"]), self._taken_out(pile), is_sequel=self._is_sequel(pile)
        )

    def folders(self, pile: PileView) -> list[str]:
        (status,) = self._client.overview(pile["account"]).status()["accounts"]
        return sorted((folder["name"] for folder in status["folders"]), key=str.casefold)

    def file(
        self,
        pile: PileView,
        *,
        folder: str | None = None,
        without: Collection[str] = (),
        only: Collection[str] = (),
        archive: bool = False,
        keep: bool = False,
        on_progress: Callable[[int, int], None] = lambda done, total: None,
    ) -> TidyOutcome:
        """Files the pile. With `keep`, later mail of the kind is filed automatically."""
        accepted = self._tidying.accept(
            [pile["id"]], folder=folder, without=without, only=only, archive=archive, on_progress=on_progress
        )
        self._in_front = _key(pile) if only or (archive and not accepted.unsynchronised) else None
        filed, text = Counter(each["folder"] for each in accepted.result.done), ""
        if filed:
            text = f"Filed {count(filed.total(), 'message')} in {folder_list(list(filed))}."
            step = _Step(pile, text, accepted.batch, filed, taken_out=without)
            self._steps.append(step)
            if keep:
                text += f" {keeps_filing(self._keep(accepted))}"
            elif not (archive or _is_unsure(pile)):
                step.to_keep = accepted
        if accepted.unsynchronised:
            remedy = "Synchronise your mail, then file the pile again."
            if not only:
                self._put_off = [*(key for key in self._put_off if key != _key(pile)), _key(pile)]
                remedy += " It now comes last."
            cause = f"The folder {accepted.unsynchronised[0]} is made, but the server must have it first."
            return TidyOutcome(text, GnusmailError(cause, remedy))
        return TidyOutcome(text, _failure(accepted.result))

    def leave(self, pile: PileView, *, without: Collection[str] = ()) -> TidyOutcome:
        result = self._tidying.leave([pile["id"]], without=without, batch=(batch := new_batch()))
        self._in_front, text = None, ""
        if result.done:
            text = f"Left {count(len(result.done), 'message')} in the inbox for good."
            self._steps.append(_Step(pile, text, batch, left=len(result.done)))
        return TidyOutcome(text, _failure(result))

    def skip(self, pile: PileView) -> TidyOutcome:
        """Passes over the pile for this sitting. It needs no `refresh`."""
        self._steps.append(step := _Step(pile, f"Skipped: {pile_title(pile)}.", closes_pile=True))
        self.piles = [each for each in self.piles if _key(each) != _key(pile)]
        return TidyOutcome(step.text)

    def undo(self) -> TidyOutcome:
        if not self._steps:
            return TidyOutcome("Nothing in this tidying is left to undo.")
        step = self._steps.pop()  # also if it is refused, or it would bar the way to those before it
        self._in_front = _key(step.pile)
        if step.batch is None:
            return TidyOutcome(f"Undone: {step.text}")
        result = self._client.undo_recent(batch=step.batch, account=step.pile["account"])
        removed = "".join(f" The folder {name} is gone again." for name in result.deleted_folders[:1])
        return TidyOutcome(f"Undone: {step.text}{removed}" if result.done else "", _failure(result))

    def keep_offer(self) -> str:
        """What `keep_filing` would do, or nothing if it has nothing to do."""
        folders = list(dict.fromkeys(name for step in self._steps if step.to_keep for name in step.filed))
        if not folders:
            return ""
        return (
            f"gnusmail can keep doing this for {folder_list(folders)}. Lists, newsletters and notifications "
            "are then filed on arrival, and other mail once you have read it. Every move can be undone."
        )

    def keep_filing(self) -> TidyOutcome:
        """Turns automatic filing on for the piles that were filed, except topics and doubtful mail."""
        times: dict[str, str] = {}
        for step in self._steps:
            if step.to_keep:
                times |= self._keep(step.to_keep)
                step.to_keep = None
        return TidyOutcome(keeps_filing(times))

    def summary(self) -> tuple[str, str]:
        """A heading, and what was done."""
        filed = sum((step.filed for step in self._steps), Counter[str]())
        left, skipped = (sum(step.left for step in self._steps), sum(s.closes_pile for s in self._steps))
        parts = (
            filed and f"Filed {count(filed.total(), 'message')} in {count(len(filed), 'folder')}.",
            left and f"Left {left:,} for good.",
            skipped and f"Skipped {count(skipped, 'pile')}.",
            self.held and held_remark(self.held),
        )
        details = " ".join(part for part in parts if isinstance(part, str))
        if filed:
            return f"Your inbox went from {self.inbox_before:,} to {self.inbox:,}.", details
        return "No mail was moved." if self._steps or self.piles else "There is nothing to tidy.", details

    def _rank(self, pile: PileView) -> tuple[int, ...]:
        """Sequels wait for the sure piles. One folder could otherwise draw in the inbox, pile after pile.

        Mail from people is what the other piles leave, so it comes last.
        """
        key = _key(pile)
        turn = self._put_off.index(key) if key in self._put_off else -1
        return key != self._in_front, turn, pile["kind"] == "people", _is_unsure(pile), self._is_sequel(pile)

    def _is_sequel(self, pile: PileView) -> bool:
        """Whether it is another pile for a folder that this sitting has already filed to."""
        own = (step for step in self._steps if step.pile["account"] == pile["account"])
        return pile["kind"] == "folder" and any(pile["folder"] in step.filed for step in own)

    def _keep(self, accepted: AcceptedPiles) -> dict[str, str]:
        self.is_filing_on = True
        return self._tidying.keep_filing(accepted)

    def _taken_out(self, pile: PileView) -> set[str]:
        place = pile["account"], pile["folder"]
        steps = (step for step in self._steps if (step.pile["account"], step.pile["folder"]) == place)
        return {name for step in steps for name in step.taken_out}

    def _is_all_taken_out(self, pile: PileView) -> bool:
        return bool(self._taken_out(pile)) and not self.select(pile).chosen()


def _key(pile: PileView) -> _PileKey:
    """What stays the same of a pile while its members, and so its id, change."""
    return pile["account"], pile["kind"], pile["name"], pile["folder"], pile["is_doubtful"]


def _is_unsure(pile: PileView) -> bool:
    return pile["is_doubtful"] or pile["kind"] in ("topic", "people")


def _failure(result: CommandResult) -> GnusmailError | None:
    if len(result.refused) < 2:
        return next(iter(result.refused), None)
    first, *others = result.refused
    return GnusmailError(f"{first.cause} {count(len(others), 'other')} stayed too.", first.remedy)
