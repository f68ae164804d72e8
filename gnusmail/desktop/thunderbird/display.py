"""What the add-on shows for a selection, and the moves that each of its keys and rows stands for."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from gnusmail.core.figures import count, percent
from gnusmail.core.folder_spelling import last_level
from gnusmail.core.hold import SCREENING_HOLDS
from gnusmail.core.plain import plain
from gnusmail.desktop.thunderbird.matching import MatchedAccount
from gnusmail.desktop.wording import bidi_isolate
from gnusmail.views.suggestion_wording import doubt, offered
from gnusmail.views.suggestions import FolderChoice, SuggestionView

_KEYS = {"file-1": "①", "file-2": "②", "file-3": "③"}
_GAP = "\N{EM SPACE}"
_LABEL_LETTERS = 42  # of folders' names; a longer label pushes Thunderbird's own buttons out of view
_WARNINGS = {hold.sentence for hold in SCREENING_HOLDS}


class Advice(NamedTuple):
    """The likely folders of one selected message."""

    message: int  # Thunderbird's id
    account: MatchedAccount
    folders: Sequence[FolderChoice] = ()
    held: str | None = None
    remark: str = ""
    can_dismiss: bool = True
    thread: Sequence[str] = ()  # the Message-IDs of the inbox mail that would go with it

    @classmethod
    def of(cls, message: int, account: MatchedAccount, view: SuggestionView) -> "Advice":
        return cls(message, account, offered(view) if view["suggested"] else (), view["held"], doubt(view))


class FilingOption(TypedDict):
    """A row of the popup."""

    command: str | None  # that does the same from the keyboard, as the manifest names it
    folder: str
    title: str
    figure: str
    notes: list[str]
    moves: dict[str, list[int]]  # Thunderbird's ids of messages, by that of the folder to move them to
    thread: NotRequired[Sequence[str]]  # Message-IDs of other inbox mail, for the same move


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
    """The row that moves these messages to a folder. It has no moves if Thunderbird lacks the folder."""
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
        parts = [f"⚠ {str(advice.held).partition(':')[0]}"]  # no key files it, since no folder is in view
    else:
        parts = []
        for (command, sign), each in zip(_KEYS.items(), options, strict=False):
            each["command"] = command if each["moves"] else None
            parts.append(f"{sign} {_shorten(each['folder'], len(options))} {each['figure']}")
        if options and advice.thread and options[0]["moves"]:
            options.append(_with_thread(options[0], advice.thread))
    return Display(
        label=_GAP.join(parts),
        notice=advice.held
        or plain(advice.remark)
        or ("" if options else "gnusmail has no suggestion for this message."),
        is_warning=is_warning,
        options=options,
        can_dismiss=advice.can_dismiss,
    )


def for_several(advised: Sequence[Advice], selected: int) -> Display:
    """The display for several messages. Each goes to its first folder, and suspect mail stays."""
    moves: defaultdict[str, list[int]] = defaultdict(list)
    totals: Counter[str] = Counter()
    for advice in advised:
        folder = advice.folders[0]["name"] if advice.folders and advice.held not in _WARNINGS else ""
        if target := advice.account.folders.get(folder):
            moves[target].append(advice.message)
            totals[folder] += 1
    if not moves:
        return notice_only("gnusmail has no suggestion for these messages.", can_dismiss=True)
    notes = [f"{count(total, 'message')} to {bidi_isolate(name)}" for name, total in totals.most_common()]
    if staying := selected - totals.total():
        notes.append(f"{count(staying, 'message')} not moved: held, or with no suggestion")
    figure = f"{totals.total():,} of {selected:,}"
    where = _shorten(next(iter(totals))) if len(totals) == 1 else count(len(totals), "folder")
    apart = FilingOption(
        command="file-1", folder="", title="Each to its own folder", figure=figure, notes=notes, moves=moves
    )
    options = [apart, *_together(advised, selected, totals)]
    return Display(
        label=f"① {figure} to {where}", notice="", is_warning=False, options=options, can_dismiss=True
    )


def _with_thread(first: FilingOption, thread: Sequence[str]) -> FilingOption:
    return FilingOption(
        command="file-thread",
        folder="",
        title=f"Its thread to {first['title']}",
        figure="",
        notes=[f"This and {count(len(thread), 'other message')} in the inbox"],
        moves=first["moves"],
        thread=thread,
    )


def _together(advised: Sequence[Advice], selected: int, totals: Counter[str]) -> list[FilingOption]:
    """The options that keep a selection, such as a thread, in one folder."""
    account, messages = advised[0].account, [advice.message for advice in advised]
    if len(advised) < selected or any(each.account != account or each.held in _WARNINGS for each in advised):
        return []
    return [
        {**option(folder, account, messages), "title": f"All to {bidi_isolate(folder)}"}
        for folder, total in totals.most_common(len(_KEYS))
        if total < selected
    ]


def _shorten(folder: str, among: int = 1) -> str:
    """Shortens a folder's name for the label, first by dropping its parents."""
    most = _LABEL_LETTERS // among
    name = folder if len(folder) <= most else last_level(folder)
    return bidi_isolate(name, most)
