"""The user's rules, as `rules --json` gives them."""

from collections.abc import Sequence
from typing import TypedDict

from gnusmail.core.rule import Rule

RECENT_DAYS = 30


class RuleView(TypedDict):
    """A rule, with its number and the recent mail that it matches."""

    number: int
    text: str
    sender: Sequence[str]
    domain: Sequence[str]
    receiver: Sequence[str]
    list: Sequence[str]
    subject: Sequence[str]
    account: str | None
    folder: str | None
    never_move: bool
    matches: int  # among the mail of the last `RECENT_DAYS`
    decides: int  # of those, the ones that no earlier rule matches


def rule_view(number: int, rule: Rule, matches: int, decides: int) -> RuleView:
    return {
        "number": number,
        "text": str(rule),
        "sender": rule.sender,
        "domain": rule.domain,
        "receiver": rule.receiver,
        "list": rule.list,
        "subject": rule.subject,
        "account": rule.account,
        "folder": rule.folder,
        "never_move": rule.never_move,
        "matches": matches,
        "decides": decides,
    }
