"""The checks of `gnusmail doctor`. A finding holds counts and gnusmail's own words, never the user's."""

import os
import platform
import sqlite3
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from enum import StrEnum
from importlib.metadata import version
from typing import NamedTuple

from gnusmail.core.account import DEFAULT_LEARNER, Account
from gnusmail.core.display import has_display
from gnusmail.core.errors import GnusmailError
from gnusmail.core.figures import count
from gnusmail.core.mailbox import Folder, Role
from gnusmail.daemon.overview import Overview
from gnusmail.desktop import autostart
from gnusmail.desktop.launch import check_desktop
from gnusmail.desktop.thunderbird import installation
from gnusmail.diagnostics.redaction import redact
from gnusmail.engine.model.account_learner import check_learner
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.engine.sync.exclusions import Exclusions
from gnusmail.mail.mailboxes import open_mailbox
from gnusmail.mail.parsing import parse
from gnusmail.mail.signin.providers import provider_at
from gnusmail.storage.home import Home
from gnusmail.storage.settings import UserSettings, load_settings
from gnusmail.storage.state import State, state_file

_IN_FULL = "Read it in full, with names: gnusmail status"
_TEST_MESSAGE = b"From: ann@example.org\nTo: bob@example.org\nSubject: A trial\n\nDo the filters work?\n"


class Severity(StrEnum):
    """How much a finding matters."""

    OK = "ok"
    NOTE = "note"
    PROBLEM = "PROBLEM"


class Finding(NamedTuple):
    """The result of one check."""

    severity: Severity
    text: str
    remedy: str = ""


_LAST_FAILURE = Finding(Severity.PROBLEM, "The service met trouble when it last tried.", _IN_FULL)


def versions() -> str:
    return (
        f"gnusmail {version('gnusmail')}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}, {platform.system()} {platform.machine()}"
    )


def examine(home: Home) -> Iterator[tuple[str, Iterable[Finding]]]:
    """Yields each title with its findings, which are made as they are read, since a server may be slow."""
    try:
        settings = load_settings(home)
        finding = _settings(settings)
    except (GnusmailError, OSError) as error:
        settings, finding = UserSettings(), Finding(Severity.PROBLEM, redact(error, home).cause, _IN_FULL)
    yield "Settings", [finding]
    for number, account in enumerate(settings.accounts, 1):
        yield f"Account {number}: {_kind(account)}", _account(home, settings, account)
    yield "Filters", _guarded(_filters(settings), home)
    yield "Service", _guarded(_service(home), home)
    yield "Desktop", _guarded(_desktop(home), home)
    if installation.is_installed() or installation.has_thunderbird():
        yield "Thunderbird", _guarded(_thunderbird(), home)


def _guarded(findings: Iterator[Finding], home: Home, account: Account | None = None) -> Iterator[Finding]:
    try:
        yield from findings
    except Exception as error:
        yield Finding(Severity.PROBLEM, *redact(error, home, account).args)


def _settings(settings: UserSettings) -> Finding:
    if not settings.accounts:
        return Finding(Severity.PROBLEM, "There is no account yet.", "Add one: gnusmail setup")
    return Finding(
        Severity.OK, f"{count(len(settings.accounts), 'account')}, {count(len(settings.rules), 'rule')}."
    )


def _account(home: Home, settings: UserSettings, account: Account) -> Iterator[Finding]:
    """Checks one account. The service's last failure is left out after a problem: it is likely the same."""
    has_problem = False
    for check in _mailbox(home, account), _learner(home, account), _state(home, settings, account):
        for finding in _guarded(check, home, account):
            if not (has_problem and finding == _LAST_FAILURE):
                yield finding
            has_problem |= finding.severity is Severity.PROBLEM


def _kind(account: Account) -> str:
    if account.maildir:
        return "Maildir"
    known = [provider.name] if (provider := provider_at(account.imap or "")) else []
    return ", ".join(("IMAP", *known, "STARTTLS" if account.starttls else "TLS", account.sign_in_method))


def _mailbox(home: Home, account: Account) -> Iterator[Finding]:
    exclusions = Exclusions(home.account_dir(account.name), account)
    with closing(open_mailbox(account, account_dir=home.account_dir(account.name))) as mailbox:
        folders = exclusions.chosen_folders(mailbox)
        yield Finding(Severity.OK, "The mailbox opens." if account.maildir else "Signed in.")
        yield from _abilities(mailbox.abilities())
    yield from _roles(folders)
    for number, name in enumerate(account.exclude, 1):
        if not exclusions.is_in_use(name, folders):
            yield Finding(
                Severity.NOTE,
                f'Entry {number} of "exclude" is not the name of any folder.',
                "If it is misspelt, that folder is being read. Compare it with: gnusmail folders",
            )


def _abilities(abilities: dict[str, bool]) -> Iterator[Finding]:
    lacking = {name for name, is_offered in abilities.items() if not is_offered}
    if offered := [name for name in abilities if name not in lacking]:
        yield Finding(Severity.OK, f"Abilities: {', '.join(offered)}.")
    if "writing" in lacking:
        yield Finding(
            Severity.PROBLEM, "The inbox is read-only, so nothing can be filed.", "Check its permissions."
        )
    if {"MOVE", "UIDPLUS"} <= lacking:
        yield Finding(
            Severity.NOTE,
            "Without MOVE and UIDPLUS, a filed message also stays in the inbox, marked as deleted.",
            "Have your mail program hide or expunge deleted mail.",
        )
    if "IDLE" in lacking:
        yield Finding(Severity.NOTE, "Without IDLE, new mail is noticed a little later.")
    if "CONDSTORE" in lacking:
        yield Finding(Severity.NOTE, "Without CONDSTORE, catching up with large folders takes longer.")


def _roles(folders: list[Folder]) -> Iterator[Finding]:
    roles = Counter(folder.role for folder in folders)
    yield Finding(
        Severity.OK, f"Folders: {', '.join(f'{roles[role]} {role}' for role in Role if roles[role])}."
    )
    if not any(role.takes_mail for role in roles):
        yield Finding(
            Severity.NOTE,
            "There is no folder to file to.",
            "Make some in your mail program, or see what each counts as: gnusmail folders",
        )


def _learner(home: Home, account: Account) -> Iterator[Finding]:
    if account.learner == DEFAULT_LEARNER:
        return
    try:
        check_learner(account.learner)
    except GnusmailError as error:  # whose own remedy quotes a name, which would be masked
        remedy = "Take the learner line out of config.toml, or choose another: gnusmail learners"
        yield Finding(Severity.PROBLEM, redact(error, home).cause, remedy)
    else:
        yield Finding(Severity.OK, "Its learner is not the default one, and can save itself.")


def _state(home: Home, settings: UserSettings, account: Account) -> Iterator[Finding]:
    if not _can_write_state(home, account):
        yield Finding(
            Severity.PROBLEM,
            "The state is read-only, so nothing can be learned or filed.",
            "Make the state folder and its files yours and writable. Using sudo can cause this.",
        )
        return
    with State.read(home, account.name) as state:
        state.check(thoroughly=True)
    (status,) = Overview(home, settings, account.name).status()["accounts"]
    learned = count(sum(folder["learned"] for folder in status["folders"]), "message")
    automatic = count(sum(folder["automatic"] for folder in status["folders"]), "folder")
    yield Finding(Severity.OK, f"The state is sound: {learned} learned, {automatic} filed to automatically.")
    if not status["synced"] and not status["progress"]:
        yield Finding(Severity.NOTE, "The first sync has not finished.", "It goes on with: gnusmail run")
    if status["error"]:
        yield _LAST_FAILURE
    if status["notice"]:
        yield Finding(Severity.NOTE, "There is a notice about a rule or the state file.", _IN_FULL)


def _can_write_state(home: Home, account: Account) -> bool:
    """Whether the state's files and folders are writable, or the folders above those not yet made."""
    file = state_file(home, account.name)
    needed = [home.lock_file, home.state_dir, file.parent, *file.parent.glob(f"{file.name}*")]
    existing = (next(each for each in (path, *path.parents) if each.exists()) for path in needed)
    return all(os.access(path, os.W_OK) for path in existing)


def _filters(settings: UserSettings) -> Iterator[Finding]:
    extractor = FeatureExtractor(settings.disabled_filters)
    extractor.example(parse(_TEST_MESSAGE).message, 0, 0)
    if working := len(extractor.filters.keys() - extractor.problems.keys()):
        yield Finding(Severity.OK, f"{working} working, {len(settings.disabled_filters)} switched off.")
    else:
        yield Finding(
            Severity.PROBLEM, "No filter is at work, so nothing can be learned.", "See: gnusmail filters"
        )
    for name, problem in extractor.problems.items():
        yield Finding(
            Severity.PROBLEM,
            f"{name} {problem.partition(':')[0]}).",
            f"Update its package, or put {name} = false under [filters] in config.toml.",
        )


def _service(home: Home) -> Iterator[Finding]:
    status = Overview(home, UserSettings()).status()
    entry = autostart.service_entry()
    if status["running"]:
        yield Finding(Severity.OK, "It is running.")
    else:
        start = "gnusmail service install" if entry else "gnusmail run"
        yield Finding(Severity.NOTE, "It is not running.", f"Start it: {start}")
    if status["paused"]:
        yield Finding(Severity.NOTE, "It is paused.", "To go on: gnusmail resume")
    if entry:
        yield Finding(Severity.OK, f"A {entry.kind} starts it at login.")
        if not has_display() and entry.stops_at_logout():
            yield Finding(
                Severity.NOTE,
                "It stops when you log out.",
                "To keep it running: sudo loginctl enable-linger $USER",
            )
    else:
        yield Finding(
            Severity.NOTE, "It does not start at login.", "To have it do so: gnusmail service install"
        )


def _desktop(home: Home) -> Iterator[Finding]:
    """Checks the desktop. The service works without one, so no finding is a problem."""
    try:
        check_desktop()
    except GnusmailError as error:
        yield Finding(Severity.NOTE, *redact(error, home).args)
        return
    yield Finding(Severity.OK, f"Qt {version('PySide6-Essentials')} can show the tray and the window.")
    if sys.platform == "linux" and not os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        yield Finding(Severity.NOTE, "No D-Bus session is named, so notifications may not show.")
    if "GNOME" in os.environ.get("XDG_CURRENT_DESKTOP", ""):
        yield Finding(Severity.NOTE, "GNOME shows tray icons only with its AppIndicator extension.")


def _thunderbird() -> Iterator[Finding]:
    remedy = "See how to add it: gnusmail thunderbird install"
    if not installation.is_installed():
        yield Finding(Severity.NOTE, "An add-on can show the likely folders in Thunderbird.", remedy)
        return
    installation.check_helper()
    yield Finding(Severity.OK, "The add-on's helper is registered, and starts.")
    if not installation.has_add_on():
        yield Finding(Severity.NOTE, "The add-on was not found in Thunderbird's usual profiles.", remedy)
