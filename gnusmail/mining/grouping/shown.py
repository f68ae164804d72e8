"""The proposals that were last shown, so that accepting one files exactly the mail that the user saw."""

import json
from pathlib import Path

from gnusmail.core.errors import GnusmailError
from gnusmail.storage.home import PROPOSALS_FILE, replace_text
from gnusmail.storage.settings import did_you_mean


def save_shown(directory: Path, shown: dict[str, list[str]], *, keep_others: bool) -> None:
    others = last_shown(directory) if keep_others else {}
    replace_text(directory / PROPOSALS_FILE, json.dumps(others | shown))


def last_shown(directory: Path) -> dict[str, list[str]]:
    file = directory / PROPOSALS_FILE
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def find_proposal(typed: str, names: list[str]) -> str:
    for name in names:
        if name.casefold() == typed.strip().casefold():
            return name
    remedy = did_you_mean(typed, names) if names else "See what there is: gnusmail propose"
    raise GnusmailError(f'There is no proposal called "{typed}".', remedy)
