"""Reads `config.toml`, and says what is wrong with it."""

import tomllib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from gnusmail.core.account import Account
from gnusmail.core.dates import DAY
from gnusmail.core.errors import GnusmailError, UsageError, did_you_mean
from gnusmail.core.rule import Rule
from gnusmail.core.rule_conditions import CONDITIONS, read_condition
from gnusmail.storage.errors import to_user_error
from gnusmail.storage.home import Home
from gnusmail.storage.settings_file import SettingsFile, last_good_text, parse_toml
from gnusmail.storage.toml_tables import build_dataclass, expect

RepliesSetting = Literal["leave", "copy", "move"]


@dataclass(frozen=True, slots=True)
class Notifications:
    """The `[notifications]` table."""

    mode: Literal["each", "digest", "off"] = field(
        default="each", metadata={"help": 'Announce "each" message, once a day as a "digest", or be "off".'}
    )
    floor: float = field(
        default=0.5, metadata={"help": "Announce only mail at least this likely to be filed as suggested."}
    )
    hide_subjects: bool = field(default=False, metadata={"help": "Keep subjects out of notifications."})


@dataclass(frozen=True, slots=True)
class DigestSettings:
    """The `[digest]` table."""

    deliver: Literal["off", "daily", "weekly"] = field(
        default="off", metadata={"help": 'Put a summary in each inbox "daily" or "weekly", or be "off".'}
    )

    @property
    def days(self) -> int:
        """How long a digest's period is."""
        return 7 if self.deliver == "weekly" else 1

    @property
    def seconds(self) -> int:
        return self.days * DAY


@dataclass(frozen=True, slots=True)
class UserSettings:
    """The contents of `config.toml`."""

    accounts: tuple[Account, ...] = ()
    rules: tuple[Rule, ...] = ()
    notifications: Notifications = field(default_factory=Notifications)
    digest: DigestSettings = field(default_factory=DigestSettings)
    filters: Mapping[str, bool] = field(
        default_factory=dict, metadata={"help": "A table of filter names: `false` switches one off."}
    )
    replies: RepliesSetting = field(
        default="leave",
        metadata={
            "help": 'When a thread is filed, "leave" your replies in Sent, or "copy" or "move" them too.'
        },
    )
    after_move: str | None = field(
        default=None, metadata={"help": "A command to run after a batch of moves, such as `notmuch new`."}
    )

    @property
    def disabled_filters(self) -> frozenset[str]:
        return frozenset(name for name, enabled in self.filters.items() if not enabled)

    def chosen(self, name: str | None) -> tuple[Account, ...]:
        """The account of that name, or all of them."""
        if name is None:
            return self.accounts
        if found := tuple(account for account in self.accounts if account.name == name):
            return found
        raise GnusmailError(f'There is no account called "{name}".', "See their names: gnusmail account list")

    def check_unused(self, name: str) -> None:
        if any(account.name == name for account in self.accounts):
            raise GnusmailError(f'There is already an account called "{name}".', "Choose another name.")

    def at_least_one(self, name: str | None = None) -> tuple[Account, ...]:
        if accounts := self.chosen(name):
            return accounts
        raise GnusmailError("There is no account yet.", "Add one: gnusmail setup (or gnusmail account add)")

    def account(self, name: str | None) -> Account:
        """The account of that name, or the only one."""
        first, *others = accounts = self.at_least_one(name)
        if others:
            names = ", ".join(account.name for account in accounts)
            raise UsageError(f"There are several accounts: {names}.", "Pick one with --account NAME.")
        return first


class SettingsInForce(NamedTuple):
    """The settings to go by. They are the last good ones while the file is open, emptied or broken."""

    settings: UserSettings
    is_complete: bool  # False while the file may be half-written
    error: GnusmailError | None  # why the file cannot be used

    @property
    def is_current(self) -> bool:
        return self.is_complete and not self.error


def load_settings(home: Home) -> UserSettings:
    """Raises if the file is broken."""
    settings, _, error = settings_in_force(home)
    if error:
        raise error
    return settings


def settings_in_force(home: Home) -> SettingsInForce:
    try:
        file = SettingsFile(home)
        settings = parse_settings(home, file.text)
        if file.may_be_cut:
            settings = _with_lost_exclusions(settings, parse_settings(home, file.last_good))
    except (GnusmailError, OSError) as error:
        settings = UserSettings()
        with suppress(GnusmailError):
            settings = parse_settings(home, last_good_text(home))
        return SettingsInForce(settings, is_complete=True, error=to_user_error(error))
    is_complete = not (file.is_open or file.may_be_cut)
    if is_complete and settings.accounts:  # an empty file is no measure of what the next one should hold
        file.keep(file.text)
    return SettingsInForce(settings, is_complete, None)


def _with_lost_exclusions(settings: UserSettings, before: UserSettings) -> UserSettings:
    """Keeps the exclusions of the earlier settings, as reading such a folder could not be undone."""
    excluded = {account.name: account.exclude for account in before.accounts}
    accounts = [
        replace(each, exclude=each.exclude or excluded.get(each.name, ())) for each in settings.accounts
    ]
    return replace(settings, accounts=tuple(accounts)) if accounts else before


def parse_settings(home: Home, text: str) -> UserSettings:
    try:
        settings = _settings(text)
        home.check_distinct(account.name for account in settings.accounts)
        return settings
    except tomllib.TOMLDecodeError as error:
        pasted = " The file holds no-break spaces: type ordinary ones." if "\xa0" in text else ""
        raise GnusmailError(
            f"{home.settings_file} is not valid TOML: {error}.",
            "Mend that line. Text goes in straight quotes, and a path with backslashes in single ones."
            + pasted,
        ) from error
    except RecursionError:
        raise GnusmailError(
            f"{home.settings_file} has lists or tables nested too deeply.",
            "No setting needs that: take it out.",
        ) from None
    except (OverflowError, ValueError) as error:  # Python's own limits, on floats and on digits
        raise GnusmailError(
            f"{home.settings_file} has a number that is too large.", "Take it out, or make it smaller."
        ) from error
    except GnusmailError as error:
        raise GnusmailError(f"In {home.settings_file}, {error.cause}", error.remedy) from error


@lru_cache(maxsize=2)  # the file is read before every automatic move, and may hold thousands of rules
def _settings(text: str) -> UserSettings:
    table = parse_toml(text)
    accounts = expect(table.pop("accounts", {}), dict, "accounts")
    if not isinstance(rules := table.pop("rules", []), list):
        raise GnusmailError('"rules" is not a list.', "Head each rule with [[rules]], in double brackets.")
    return build_dataclass(
        UserSettings,
        accounts=tuple(_account(name, keys) for name, keys in accounts.items()),
        rules=tuple(_rule(number, keys, accounts) for number, keys in enumerate(rules, 1)),
        notifications=_notifications(table.pop("notifications", {})),
        digest=build_dataclass(DigestSettings, table.pop("digest", {}), "digest."),
        filters=_filters(expect(table.pop("filters", {}), dict, "filters")),
        table=table,
        where="",
    )


def _account(name: str, table: object) -> Account:
    account = build_dataclass(Account, table, f"accounts.{name}.", name=name)
    if bool(account.maildir) == bool(account.imap and account.user):
        raise GnusmailError(
            f'the account "{name}" does not say where its mail is.', 'Give "maildir", or "imap" and "user".'
        )
    return account


def _rule(number: int, table: object, accounts: Collection[str]) -> Rule:
    keys = dict(expect(table, dict, "rules"))
    try:
        conditions = {name: read_condition(name, keys.pop(name)) for name in CONDITIONS if name in keys}
    except GnusmailError as error:
        raise GnusmailError(f"rule {number} {error.cause}", error.remedy) from error
    rule = build_dataclass(Rule, keys, "rules.", **conditions)
    if rule.account and rule.account not in accounts:
        raise GnusmailError(
            f'rule {number} is for "{rule.account}", which is not an account.',
            did_you_mean(rule.account, accounts),
        )
    if not rule.conditions:
        raise GnusmailError(
            f"rule {number} has no condition.",
            'Give it a "sender", a "domain", a "receiver", a "list" or a "subject".',
        )
    if bool(rule.folder) == rule.never_move:
        raise GnusmailError(
            f"rule {number} does not say what to do.", 'Give it either a "folder" or "never_move = true".'
        )
    return rule


def _notifications(table: object) -> Notifications:
    notifications = build_dataclass(Notifications, table, "notifications.")
    if not 0 <= notifications.floor <= 1:
        raise GnusmailError(
            '"notifications.floor" is out of range.', "Give a number from 0 to 1, such as 0.5."
        )
    return notifications


def _filters(table: dict[str, Any]) -> dict[str, bool]:
    if table:
        from importlib.metadata import entry_points

        installed = entry_points(group="gnusmail.filters").names
        for name in table.keys() - installed:
            raise GnusmailError(
                f'"filters.{name}" is not an installed filter.', did_you_mean(name, installed)
            )
    return {name: expect(value, bool, f"filters.{name}") for name, value in table.items()}
