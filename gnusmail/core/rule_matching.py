"""Finds the rules that a message matches, by looking up its addresses rather than by trying each rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from gnusmail.core.domains import ascii_domain, canonical_address
from gnusmail.core.rule import Rule, RuleInput
from gnusmail.core.rule_conditions import comparable_text

_Clause: TypeAlias = tuple[str, str]  # a condition's name, and one value that meets it

_MOST_LABELS = 127  # that a domain can have


class Rules:
    """The user's rules that apply to one account. Each keeps its number among all rules, counted from 1."""

    def __init__(self, rules: Iterable[Rule], account: str) -> None:
        self._rules = {
            number: rule for number, rule in enumerate(rules, 1) if rule.account in (None, account)
        }
        self._numbers: defaultdict[_Clause, list[int]] = defaultdict(list)  # of the rules that have each
        for number, rule in self._rules.items():
            for clause in _clauses_of(rule):
                self._numbers[clause].append(number)
        self._subjects = [text for condition, text in self._numbers if condition == "subject"]

    def __str__(self) -> str:
        return str([*self._rules.values()])

    def first_match(self, message: RuleInput) -> Rule | None:
        return next((self._rules[number] for number in self.matching(message)), None)

    def matching(self, message: RuleInput) -> list[int]:
        """The numbers of the rules whose conditions all hold, in order."""
        if not self._rules:
            return []
        subject = comparable_text(message.subject)
        met = [*_clauses_met(message), *(("subject", text) for text in self._subjects if text in subject)]
        held = {(number, clause[0]) for clause in met for number in self._numbers.get(clause, ())}
        totals = Counter(number for number, _ in held)
        return sorted(number for number in totals if totals[number] == len(self._rules[number].conditions))


def _clauses_of(rule: Rule) -> Iterator[_Clause]:
    for condition, values in rule.conditions.items():
        for value in values:
            yield condition, comparable_text(value) if condition == "subject" else value
            if condition == "list":  # its address may spell its id
                yield condition, _as_list_id(value)


def _clauses_met(message: RuleInput) -> Iterator[_Clause]:
    """All that the message's addresses meet. A list goes by its id, that id's first word, or its address."""
    sender, receivers = canonical_address(message.sender), [*map(canonical_address, message.receivers)]
    yield from (("domain", domain) for domain in _domains(sender))
    for condition, address in [("sender", sender), *(("receiver", each) for each in receivers)]:
        yield condition, address
        yield from ((condition, f"*@{domain}") for domain in _domains(address))
    if message.mailing_list:
        list_id, addresses = _as_list_id(message.mailing_list), (each for each in receivers if "@" in each)
        yield from (("list", name) for name in (list_id, list_id.partition(".")[0], *addresses))


def _domains(address: str) -> list[str]:
    """The address's domain, and each above it."""
    labels = address.rpartition("@")[2].rsplit(".", _MOST_LABELS)
    return [".".join(labels[start:]) for start in range(len(labels))]


def _as_list_id(name: str) -> str:
    return ascii_domain(name.replace("@", "."))
