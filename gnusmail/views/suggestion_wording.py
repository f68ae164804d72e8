"""What every screen says beside a suggestion's one figure, and which folders it offers."""

from collections.abc import Iterable

from gnusmail.views.suggestions import Explanation, FolderChoice, SuggestionView

LEAST_OFFERED = 0.05

_MOSTLY = 0.5
_NEARLY_ALWAYS = 0.8


def offered(message: SuggestionView) -> list[FolderChoice]:
    """The folders that are likely enough to get a key or a button."""
    return [folder for folder in message["folders"] if folder["probability"] >= LEAST_OFFERED]


def likeliest_first(folders: Iterable[str], message: SuggestionView) -> list[str]:
    """The order for a folder picker: the message's own folders, however unlikely, and then the alphabet."""
    places = {folder["name"]: place for place, folder in enumerate(message["folders"])}
    return sorted(folders, key=lambda name: (places.get(name, len(places)), name.casefold()))


def in_place_of_folder(message: SuggestionView) -> str:
    """What a list shows for a message that has no suggestion."""
    return "likely stays" if message["filed"] < _MOSTLY else "no idea"


def doubt(message: SuggestionView | Explanation) -> str:
    """Says whether the doubt, if any, is about which folder or about filing the message at all."""
    if not message["folders"]:
        return ""
    best, filed = message["folders"][0], message["filed"]
    habit = f"you {'mostly' if filed < _MOSTLY else 'sometimes'} leave mail like this in the inbox."
    if filed < _NEARLY_ALWAYS and best["probability"] > _MOSTLY * filed:
        return f"If you file it, {best['name']} is the likely folder, but {habit}"
    if filed < _MOSTLY:
        return habit.capitalize()
    return "" if message["suggested"] else "No idea: no folder stands out."
