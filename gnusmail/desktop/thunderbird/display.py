"""What the add-on shows for a selection, and the moves that each of its keys and rows stands for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypedDict

from gnusmail.core.figures import count, percent
from gnusmail.core.hold import SCREENING_HOLDS
from gnusmail.desktop.thunderbird.matching import MatchedAccount
from gnusmail.desktop.wording import bidi_isolate
from gnusmail.views.suggestions import FolderChoice

_KEYS = {"file-1": "①", "file-2": "②", "file-3": "③"}
_GAP = "\N{EM SPACE}"
_LONGEST_IN_LABEL = 22
_WARNINGS = {hold.sentence for hold in SCREENING_HOLDS}


class Advice(NamedTuple):
    """The likely folders of one selected message."""

    message: int  # Thunderbird's id
    account: MatchedAccount
    folders: Sequence[FolderChoice] = ()
    held: str | None = None


class FilingOption(TypedDict):
    """A row of the popup."""

    command: str | None  # that does the same from the keyboard, as the manifest names it
    folder: str
    title: str
    figure: str
    notes: list[str]
    moves: dict[str, list[int]]  # Thunderbird's ids of messages, by that of the folder to move them to


class Display(TypedDict):
    """The button's label, and the popup's contents."""

    label: str
    notice: str
    is_warning: bool
    options: list[FilingOption]
    can_dismiss: bool


def notice_only(notice: str, *, can_dismiss: bool = False) -> Display:
    return Display(label="", notice=notice, is_warning=False, options=[], can_dismiss=can_dismiss)


def option(folder: str, account: MatchedAccount, messages: list[int], figure: str = "") -> FilingOption:
    """It has no moves if Thunderbird lacks the folder."""
    target = account.folders.get(folder)
    return FilingOption(
        command=None,
        folder=folder,
        title=bidi_isolate(folder, 200),
        figure=figure,
        notes=[] if target else ["Thunderbird does not list this folder. Add it with File > Subscribe."],
        moves={target: messages} if target else {},
    )


def for_one(advice: Advice) -> Display:
    options = [
        option(each["name"], advice.account, [advice.message], percent(each["probability"]))
        for each in advice.folders
    ]
    if is_warning := advice.held in _WARNINGS:
        parts = [f"⚠ {advice.held}"]  # and no key files it, since no folder is in view
    else:
        parts = []
        for (command, sign), each in zip(_KEYS.items(), options, strict=False):
            each["command"] = command if each["moves"] else None
            parts.append(f"{sign} {_shorten(each['folder'])} {each['figure']}")
    return Display(
        label=_GAP.join(parts),
        notice=advice.held or ("" if options else "gnusmail has no suggestion for this message."),
        is_warning=is_warning,
        options=options,
        can_dismiss=True,
    )


def for_several(advised: Sequence[Advice], selected: int) -> Display:
    """Each goes to its first folder. Suspect mail stays, because its warning is not in view."""
    moves: defaultdict[str, list[int]] = defaultdict(list)
    totals: defaultdict[str, int] = defaultdict(int)
    for advice in advised:
        folder = advice.folders[0]["name"] if advice.folders and advice.held not in _WARNINGS else ""
        if target := advice.account.folders.get(folder):
            moves[target].append(advice.message)
            totals[folder] += 1
    if not moves:
        return notice_only("gnusmail has no suggestion for these messages.", can_dismiss=True)
    moving = sum(totals.values())
    notes = [f"{count(total, 'message')} to {bidi_isolate(folder)}" for folder, total in _most_first(totals)]
    if moving < selected:
        notes.append(f"{count(selected - moving, 'message')} not moved: held, or with no suggestion")
    figure = f"{moving:,} of {selected:,}"
    each = FilingOption(
        command="file-1", folder="", title="Each to its own folder", figure=figure, notes=notes, moves=moves
    )
    where = _shorten(next(iter(totals))) if len(totals) == 1 else count(len(totals), "folder")
    return Display(
        label=f"① {figure} to {where}", notice="", is_warning=False, options=[each], can_dismiss=True
    )


def _most_first(totals: Mapping[str, int]) -> list[tuple[str, int]]:
    return sorted(totals.items(), key=lambda pair: -pair[1])


def _shorten(folder: str) -> str:
    """A long name loses its parents first."""
    name = folder if len(folder) <= _LONGEST_IN_LABEL else folder.rpartition("/")[2]
    return bidi_isolate(name, _LONGEST_IN_LABEL)
