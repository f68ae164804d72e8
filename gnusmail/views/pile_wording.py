"""What the terminal and the window say about a pile."""

from gnusmail.core.figures import count
from gnusmail.views.piles import PileView

TIDY_HINT = "To sort your inbox into folders, pile by pile: gnusmail tidy"
HELD_HINT = "See why: gnusmail suggestions --all"

_KINDS = {"newsletter": "Newsletters", "notification": "Notifications", "people": "Mail from people"}


def pile_title(pile: PileView) -> str:
    match pile["kind"]:
        case "folder":
            return f"{'Perhaps for' if pile['is_doubtful'] else 'Mail for'} {pile['folder']}"
        case "list":
            return f"The list {pile['name']}"
        case "topic":
            return f"The topic “{pile['name']}”"
    return _KINDS[pile["kind"]]


def pile_facts(pile: PileView) -> str:
    origin = f" from {senders:,} senders" if (senders := len(pile["senders"])) > 1 else ""
    unread = f", {pile['unread']:,} unread" if pile["unread"] else ""
    return f"{count(len(pile['ids']), 'message')}{origin}{unread}"


def pile_advice(pile: PileView, *, is_sequel: bool = False) -> str:
    """What to know before deciding, if anything. A sequel is for a folder that was just filed to."""
    if pile["is_doubtful"]:
        return "These are doubtful, so look through them first."
    if is_sequel:
        return "These only resemble what you have just filed there, so look through them first."
    if pile["kind"] == "topic":
        return "These are alike, and may deserve a folder. You can give it another name."
    if not pile["folder"]:
        return "No folder is in sight for these, so they stay in the inbox."
    return ""


def pile_actions(pile: PileView, chosen: int, old: int) -> dict[str, str]:
    """The decisions on offer, by key. Of the `chosen` messages, `old` can be archived."""
    actions = {}
    if chosen and pile["folder"]:
        actions["y"] = f"File {chosen:,} in {pile['folder']}{', a new folder' if pile['is_new'] else ''}"
        if not pile["is_doubtful"]:
            actions["k"] = "File, and keep doing this"
    if old:
        actions["a"] = f"Archive {old:,} old and read"
    if chosen:
        actions["f"] = "File elsewhere…" if pile["folder"] else "File in a folder…"
        actions["l"] = "Always leave in the inbox"
    return actions | {"s": "Skip"}


def inbox_change(before: int, now: int) -> str:
    return f"Inbox: {now:,}, down from {before:,}" if now < before else f"Inbox: {now:,}"


def held_remark(held: int) -> str:
    """What to say of the mail that is in no pile because it is held."""
    if held == 1:
        return "1 message is held, so it is in no pile, and must be filed on its own."
    return f"{held:,} messages are held, so they are in no pile, and must be filed one by one."


def keeps_filing(times: dict[str, str]) -> str:
    """`times` gives each folder's "arrival" or "read"."""
    terms = {"arrival": "on arrival", "read": "once you have read it, if gnusmail has proved right there"}
    places = ", and ".join(
        f"to {folder_list(folders)} {words}"
        for when, words in terms.items()
        if (folders := [name for name in times if times[name] == when])
    )
    return f"From now on, such mail goes {places}." if places else ""


def folder_list(folders: list[str]) -> str:
    return folders[0] if len(folders) == 1 else f"{folders[0]} and {count(len(folders) - 1, 'other folder')}"
