"""Changes `config.toml`, keeping its comments and layout."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields

import tomlkit
from filelock import FileLock, Timeout
from tomlkit.items import AoT, Table, Whitespace

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError
from gnusmail.core.rule import Rule
from gnusmail.storage.home import Home, make_private, replace_text
from gnusmail.storage.settings import UserSettings, parse_settings
from gnusmail.storage.settings_file import SettingsFile

_TIMEOUT = 25  # seconds
_QUIET_TIME = 1  # for which a file that has lost its end must stay unchanged before it is edited


def save_account(home: Home, account: Account, *, must_be_new: bool = False) -> None:
    with _editing(home) as (document, settings):
        if must_be_new and account not in settings.accounts:
            settings.check_unused(account.name)
        _write_account(document, account)


def update_account(home: Home, name: str, change: Callable[[Account], Account]) -> None:
    """Changes the account as the file has it now, so that no one else's change is lost."""
    with _editing(home) as (document, settings):
        _write_account(document, change(settings.account(name)))


def drop_account(home: Home, name: str) -> None:
    """Removes the account, and the rules that are for it alone."""
    with _editing(home) as (document, settings):
        document.get("accounts", {}).pop(settings.account(name).name)
        for place in reversed(range(len(settings.rules))):
            if settings.rules[place].account == name:
                _delete_rule(document, place)


def save_rule(home: Home, rule: Rule) -> tuple[int, Rule | None]:
    """Adds a rule last, or in the place of one with the same conditions. Gives its number, and that one."""
    action = {"folder": rule.folder} if rule.folder else {"never_move": True}
    with _editing(home) as (document, settings):
        rules = document.setdefault("rules", tomlkit.aot())
        for place, old in enumerate(settings.rules):
            if (old.conditions, old.account) == (rule.conditions, rule.account):
                below = _detach_comments(rules[place])
                rules[place].update(action)
                rules[place].pop("never_move" if rule.folder else "folder", None)
                if below:
                    rules[place].add(Whitespace(below))
                return place + 1, old
        table = tomlkit.table() if isinstance(rules, AoT) else tomlkit.inline_table()
        table.update(
            {name: each[0] if len(each) == 1 else list(each) for name, each in rule.conditions.items()}
        )
        table.update(({"account": rule.account} if rule.account else {}) | action)
        if isinstance(rules, AoT) and settings.rules:
            table.add(Whitespace(_detach_comments(rules[-1])))
        table.trivia.indent = "\n" if isinstance(rules, AoT) else ""
        rules.append(table)
        return len(rules), None


def drop_rule(home: Home, which: int | Rule) -> Rule:
    """Removes a rule, or the one with this number, counting from 1."""
    with _editing(home) as (document, settings):
        for number, rule in enumerate(settings.rules, 1):
            if which in (number, rule):
                _delete_rule(document, number - 1)
                return rule
        raise GnusmailError(f"There is no rule {which}.", "See their numbers: gnusmail rules")


def _delete_rule(document: tomlkit.TOMLDocument, place: int) -> None:
    rules = document.item("rules")
    if isinstance(rules, AoT):
        comments = rules[place].trivia.indent + _detach_comments(rules[place]).lstrip("\r\n")
        if place + 1 < len(rules):
            rules[place + 1].trivia.indent = comments + rules[place + 1].trivia.indent
        else:
            after = next(index for index, (_, item) in enumerate(document.body, 1) if item is rules)
            document.body.insert(after, (None, Whitespace(comments)))
    del document["rules"][place]


def save_digest_schedule(home: Home, deliver: str) -> None:
    with _editing(home) as (document, _):
        document.setdefault("digest", tomlkit.table())["deliver"] = deliver


def _detach_comments(table: Table) -> str:
    """Cuts off the lines below a table's keys. tomlkit takes them for its own, but they head what follows."""
    body, lines = table.value.body, ""
    while body and body[-1][0] is None:
        lines = body.pop()[1].as_string() + lines
    return lines


def _write_account(document: tomlkit.TOMLDocument, account: Account) -> None:
    accounts = document.setdefault("accounts", tomlkit.table(is_super_table=True))
    table = accounts.setdefault(account.name, {})
    for field in fields(account)[1:]:
        value = getattr(account, field.name)
        if value == field.default:
            table.pop(field.name, None)
        elif table.get(field.name) != value:
            table[field.name] = value


@contextmanager
def _editing(home: Home) -> Iterator[tuple[tomlkit.TOMLDocument, UserSettings]]:
    """Reads, lets the block change, and writes, while other commands wait their turn."""
    try:
        lock = FileLock(make_private(home.state_dir / "settings.lock"), mode=0o600).acquire(2 * _TIMEOUT)
    except Timeout:
        raise GnusmailError(
            "Another gnusmail command is changing the settings, so nothing was changed.",
            "If it was suspended, as by Ctrl-Z, resume it. Then try again.",
        ) from None
    with lock:
        file = _wait_until_complete(home)
        settings = parse_settings(home, file.text)
        document = tomlkit.parse(file.text)
        yield document, settings
        text = tomlkit.dumps(document)
        parse_settings(home, text)  # never write what could not be read back
        replace_text(home.settings_file, text)
        file.keep(text)


def _wait_until_complete(home: Home) -> SettingsFile:
    """Waits until the file is not half-written, since an edit would then lose the rest for good."""
    deadline = time.monotonic() + _TIMEOUT
    while (file := SettingsFile(home)).is_open or (file.may_be_cut and file.age < _QUIET_TIME):
        if time.monotonic() > deadline:
            raise GnusmailError(
                f"Another program is still writing {home.settings_file}, so nothing was changed.",
                "Let it finish, and try again.",
            )
        time.sleep(0.1)
    return file
