"""Words a digest, once for the terminal, the message and the report. Its length is bounded."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gnusmail.core.dates import local_time
from gnusmail.core.figures import count, percent
from gnusmail.core.plain import plain_line
from gnusmail.views.digest import Digest, FailingAccount, FiledMessage
from gnusmail.views.suggestions import SuggestionView

_MOST_FILED, _MOST_WAITING, _MOST_FOLDERS, _MOST_ACCOUNTS = 25, 10, 8, 10
_LONGEST_NAME, _LONGEST_ERROR = 100, 400  # characters

HOW_TO_CORRECT = (
    "Is something in the wrong place? Move the message to the right folder, or back to the inbox, "
    "on any device. That corrects it, and gnusmail learns from it."
)


class DigestEntry(NamedTuple):
    """A message or an account in a digest."""

    title: str
    details: list[str]
    stands_out: bool = False


class DigestSection(NamedTuple):
    """A heading, and what stands under it."""

    heading: str
    lead: str
    entries: Sequence[DigestEntry] = ()
    closing: str = ""


def headline(digest: Digest) -> str:
    """Such as "12 filed, 3 waiting, 1 account failing"."""
    parts = {
        f"{len(digest.filed):,} filed": len(digest.filed),
        f"{digest.waiting:,} waiting": digest.waiting,
        f"{count(len(digest.failing), 'account')} failing": len(digest.failing),
    }
    return ", ".join(words for words, number in parts.items() if number) or "nothing filed"


def period(digest: Digest) -> str:
    return f"{_clipped(digest.account)}, since {_moment(digest.since)}"


def sections(digest: Digest) -> Iterator[DigestSection]:
    if failing := digest.failing:
        entries = list(map(_failing_entry, failing[:_MOST_ACCOUNTS]))
        yield DigestSection("Needs your attention", "", entries, _rest(failing, entries, "status"))
    if digest.caution:
        yield DigestSection("Automatic filing is holding back", digest.caution)
    if filed := digest.filed:
        entries = list(map(_filed_entry, filed[:_MOST_FILED]))
        yield DigestSection("Filed", _tally(filed), entries, _rest(filed, entries, "history"))
    if digest.waiting:
        entries = list(map(_waiting_entry, digest.arrived[:_MOST_WAITING]))
        older = digest.waiting - len(digest.arrived)
        share = f", {older:,} from before" if digest.arrived else " from before"
        lead = f"{count(digest.waiting, 'message')} to review{share if older else ''}."
        yield DigestSection("Waiting in the inbox", lead, entries, _rest(digest.arrived, entries, "review"))


def _tally(filed: Sequence[FiledMessage]) -> str:
    folders = Counter(each["folder"] for each in filed).most_common()
    places = [f"{number:,} to {_clipped(name)}" for name, number in folders[:_MOST_FOLDERS]]
    if others := folders[_MOST_FOLDERS:]:
        places.append(f"{sum(number for _, number in others):,} to {count(len(others), 'other folder')}")
    automatic = sum(each["automatic"] for each in filed)
    who = {0: "at your request", len(filed): "automatically"}.get(automatic, f"({automatic:,} automatically)")
    order = " The least sure and the unread come first." if automatic > 1 else ""
    return f"{count(len(filed), 'message')} filed {who}: {', '.join(places)}.{order}"


def _filed_entry(message: FiledMessage) -> DigestEntry:
    notes = [f"To {_clipped(message['folder'])}"]
    if not message["automatic"]:
        notes.append("at your request")
    elif message["probability"] is not None:
        notes.append(f"{percent(message['probability'])} sure")
    if message["unread"]:
        notes.append("unread")
    if message["now_in"] != message["folder"]:
        notes.append(f"now in {_clipped(message['now_in'])}" if message["now_in"] else "no longer there")
    details = [_clipped(message["from"]), " · ".join(notes)]
    return DigestEntry(_subject(message["subject"]), details, stands_out=message["unread"])


def _waiting_entry(message: SuggestionView) -> DigestEntry:
    suggested = [f"Suggested: {_clipped(folder['name'])}" for folder in message["folders"][:1]]
    details = [_clipped(message["from"]), *suggested, *filter(None, [message["held"]])]
    return DigestEntry(_subject(message["subject"]), details)


def _failing_entry(account: FailingAccount) -> DigestEntry:
    how = f"has been failing since {_moment(account['since'])}" if account["since"] else "is failing"
    title = f'The account "{_clipped(account["name"])}" {how}.'
    return DigestEntry(title, [_clipped(account["error"], _LONGEST_ERROR)], stands_out=True)


def _rest(whole: Sequence[object], shown: Sequence[object], command: str) -> str:
    return f"And {left:,} more: gnusmail {command}" if (left := len(whole) - len(shown)) else ""


def _subject(subject: str) -> str:
    return _clipped(subject) or "(no subject)"


def _clipped(text: str, longest: int = _LONGEST_NAME) -> str:
    return plain_line(text, longest)


def _moment(moment: float) -> str:
    local = local_time(moment)
    return f"{local:%a} {local.day} {local:%b %H:%M}"
