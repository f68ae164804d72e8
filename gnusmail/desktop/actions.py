"""Carries out what the user asks for, and words the outcome. Every method may wait on the network."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gnusmail.core.batches import new_batch
from gnusmail.core.errors import GnusmailError
from gnusmail.core.mailbox import INBOX
from gnusmail.core.rule import Rule
from gnusmail.daemon.client import Client
from gnusmail.daemon.isolation import for_each_account
from gnusmail.daemon.rules import add_rule, remove_rule, rule_for_sender
from gnusmail.desktop.snapshot import MessageRef, message_ref
from gnusmail.desktop.wording import bidi_isolate, describe_messages
from gnusmail.storage.home import Home
from gnusmail.views.results import CommandResult
from gnusmail.views.status import AccountStatus


class ActionResult(NamedTuple):
    """What to tell the user after an action."""

    text: str
    failure: GnusmailError | None = None
    can_undo: bool = False
    restored: Sequence[MessageRef] = ()  # mail that may be waiting again, after an undo or a refusal


class Actions:
    """The user's actions, as blocking calls to the service, with a stack for undo."""

    def __init__(self, home: Home) -> None:
        self._home, self._client = home, Client(home)
        self._rules: dict[MessageRef, tuple[Rule, Rule | None]] = {}  # made with a move, and what it replaced
        self._steps: list[set[MessageRef]] = []  # what each act touched, for undo

    def file(self, folders: Mapping[MessageRef, str], *, create: bool, refile: bool = False) -> ActionResult:
        accept = partial(
            self._client.accept, create=create, refile=refile, batch=new_batch() if len(folders) > 1 else None
        )
        result = _by_folder(accept, folders)
        return self._step(f"Filed {describe_messages(result.done)} in {_where(result)}.", result)

    def file_threads(self, folders: Mapping[MessageRef, str], *, create: bool) -> ActionResult:
        """Files the rest of each message's thread with it."""
        accept = partial(
            self._client.accept_threads, create=create, batch=new_batch() if len(folders) > 1 else None
        )
        result = _by_folder(accept, folders)
        left = "".join(f" Left {describe_messages([each])}. {each['why']}" for each in result.left[:1])
        if len(result.left) > 1:
            left = f" Left {len(result.left):,} that are flagged, held or kept in the inbox."
        return self._step(f"Filed {describe_messages(result.done)} in {_where(result)}.{left}", result)

    def file_always(
        self, folders: Mapping[MessageRef, str], senders: Mapping[MessageRef, str], *, create: bool
    ) -> ActionResult:
        """Files the messages, and adds a rule for each one's sender. Undoing the move takes that back."""
        rules = {key: rule_for_sender(senders[key], folder, key[0]) for key, folder in folders.items()}
        result = _by_folder(partial(self._client.accept, create=create), folders)
        by_sender = {(each["account"], senders[message_ref(each)]): each for each in result.done}
        for done in by_sender.values():
            rule = replace(rules[message_ref(done)], folder=done["folder"])
            self._rules[message_ref(done)] = rule, add_rule(self._home, rule)[1]
        who = bidi_isolate(next(iter(by_sender))[1]) if len(by_sender) == 1 else f"{len(by_sender)} senders"
        return self._step(f"Filed. A rule now names {_where(result)} for all mail from {who}.", result)

    def leave(self, keys: Sequence[MessageRef]) -> ActionResult:
        result = _by_account(self._client.dismiss, keys)
        return self._step(f"Left {describe_messages(result.done)} in the inbox.", result)

    def undo_last(self) -> ActionResult:
        """Takes back the last thing that was done here."""
        self._steps = [step for step in self._steps if step]
        if not self._steps:
            return ActionResult("Nothing is left to undo. Earlier moves are under History.")
        return self.undo(self._steps.pop())

    def undo(self, keys: Iterable[MessageRef]) -> ActionResult:
        result = _by_account(self._client.undo, keys)
        restored = [message_ref(each) for each in result.done]
        for rule, replaced in (self._rules.pop(key) for key in restored if key in self._rules):
            if replaced:
                add_rule(self._home, replaced)
            else:
                with suppress(GnusmailError):  # the user has removed it already
                    remove_rule(self._home, rule)
        for step in self._steps:
            step.difference_update(restored)
        now = "waiting again" if all(each.get("waits_again") for each in result.done) else "back"
        report = _report(f"Undone, and {now} in {_where(result)}: {describe_messages(result.done)}.", result)
        return report._replace(restored=restored)

    def switch(self, accounts: Sequence[AccountStatus], folder: str | None, *, on: bool) -> ActionResult:
        """Switches automatic filing on or off. A folder takes its account's settings, if it has any."""
        switches = {account["name"]: account["auto"] or {} for account in accounts}

        def switch_account(account: str) -> None:
            if on:
                terms = {name: value for name, value in switches[account].items() if name != "since"}
                self._client.auto_on(**terms, folder=folder, account=account)
            else:
                self._client.auto_off(folder=folder, account=account)

        if failures := for_each_account(switches, switch_account)[1]:
            return ActionResult("", next(iter(failures.values())))
        where = f" for {bidi_isolate(folder)}" if folder else ""
        if not on:
            return ActionResult(f"Automatic filing is off{where}.")
        return ActionResult(f"Automatic filing is on{where}, for new mail. Use it from one machine only.")

    def pause(self, *, on: bool) -> ActionResult:
        (self._client.pause if on else self._client.resume)()
        return ActionResult("Paused." if on else "Resumed.")

    def _step(self, success: str, result: CommandResult) -> ActionResult:
        self._steps.append(set(map(message_ref, result.done)))
        return _report(success, result)._replace(can_undo=bool(result.done))


def _by_folder(accept: Callable[..., CommandResult], folders: Mapping[MessageRef, str]) -> CommandResult:
    by_folder = defaultdict(list)
    for message, folder in folders.items():
        by_folder[folder].append(message)
    return CommandResult.joined(
        _by_account(partial(accept, folder=folder), keys) for folder, keys in by_folder.items()
    )


def _by_account(operation: Callable[..., CommandResult], keys: Iterable[MessageRef]) -> CommandResult:
    ids = defaultdict(list)
    for account, message in keys:
        ids[account].append(message)
    return CommandResult.joined(operation(messages, account=account) for account, messages in ids.items())


def _where(result: CommandResult) -> str:
    first, *others = {each["folder"] for each in result.done} or {""}
    return f"{len(others) + 1} folders" if others else "the inbox" if first == INBOX else bidi_isolate(first)


def _report(success: str, result: CommandResult) -> ActionResult:
    return ActionResult(success if result.done else "", next(iter(result.refused), None))
