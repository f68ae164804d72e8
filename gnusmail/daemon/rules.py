"""Lists, adds and removes the user's rules, whether or not the service is running."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gnusmail.core.dates import DAY
from gnusmail.core.errors import GnusmailError, UsageError, did_you_mean
from gnusmail.core.figures import count
from gnusmail.core.folder_spelling import find_name
from gnusmail.core.rule import Rule
from gnusmail.core.rule_conditions import read_condition
from gnusmail.core.rule_matching import Rules
from gnusmail.daemon.client import Client
from gnusmail.daemon.overview import Overview
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings
from gnusmail.storage.settings_editing import drop_rule, save_rule
from gnusmail.views.rules import RECENT_DAYS, RuleView, rule_view


def list_rules(home: Home) -> tuple[list[RuleView], dict[str, GnusmailError]]:
    """The rules in the order in which they are tried, and the accounts whose mail could not be counted."""
    from gnusmail.engine.model.suggesting import rule_input

    settings, since = load_settings(home), time.time() - RECENT_DAYS * DAY
    overview, matches, decides = Overview(home, settings), Counter[int](), Counter[int]()
    for account, messages in overview.each(
        lambda state: (state.account, state.messages.received_since(since))
    ):
        rules = Rules(settings.rules, account)
        for matching in map(rules.matching, map(rule_input, messages)):
            matches.update(matching)
            decides.update(matching[:1])
    numbered = enumerate(settings.rules, 1)
    return [
        rule_view(number, rule, matches[number], decides[number]) for number, rule in numbered
    ], overview.failures


def make_rule(
    conditions: Mapping[str, Sequence[str]],
    *,
    folder: str | None,
    never_move: bool = False,
    account: str | None,
) -> Rule:
    """A rule from conditions as people type them. Empty ones are left out."""
    try:
        read = {name: read_condition(name, list(texts)) for name, texts in conditions.items() if texts}
    except GnusmailError as error:
        raise UsageError(f"The rule {error.cause}", error.remedy) from error
    if not read:
        raise UsageError(
            "The rule has no condition.", "Give --sender, --domain, --receiver, --list or --subject."
        )
    folder = (folder or "").strip() or None
    if bool(folder) == never_move:
        raise UsageError("The rule must say what to do.", "Give either --folder NAME or --never-move.")
    return replace(Rule(account=account, folder=folder, never_move=never_move), **read)  # type: ignore[arg-type]


def rule_for_sender(address: str, folder: str, account: str) -> Rule:
    """A rule for one address. The sender wrote it, so it must not be read as a wildcard or as a list."""
    rule = make_rule({"sender": [address]}, folder=folder, account=account)
    if len(rule.sender) > 1 or rule.sender[0].startswith("*@"):
        raise GnusmailError(
            f'The sender "{address}" is not one address, so no rule was made.', "File the message by itself."
        )
    return rule


def add_rule(home: Home, rule: Rule) -> tuple[int, Rule | None]:
    """Gives the rule's number, and the rule with the same conditions whose place it took, if any."""
    load_settings(home).chosen(rule.account)
    saved = save_rule(home, rule)
    Client(home).wake()
    return saved


def remove_rule(home: Home, which: int | Rule) -> Rule:
    """Removes a rule, or the one with this number."""
    rule = drop_rule(home, which)
    Client(home).wake()
    return rule


def rule_caveats(home: Home, rule: Rule, view: RuleView) -> list[str]:
    """Why a new rule may do less than the user expects."""
    caveats = []
    if lost := view["matches"] - view["decides"]:
        caveats.append(
            f"An earlier rule comes first for {count(lost, 'message')} of these. See: gnusmail rules"
        )
    if not rule.folder:
        return caveats
    accounts = Client(home).overview(rule.account).status()["accounts"]
    folders = {folder["name"]: folder for account in accounts for folder in account["folders"]}
    if not (name := find_name(rule.folder, folders)):
        if all(account["synced"] for account in accounts):
            remedy = did_you_mean(rule.folder, folders)
            guess = f" {remedy}" if remedy.endswith("?") else ""
            caveats.append(
                f'There is no folder "{rule.folder}", so its mail stays in the inbox until there is.{guess}'
            )
    elif not folders[name]["switched_on"]:
        caveats.append("Its folder is suggested from now on. To have the mail moved: gnusmail auto on")
    return caveats
