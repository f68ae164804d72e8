"""`gnusmail setup`: the dialogue that leads from an address to a running service."""

from dataclasses import replace
from typing import TYPE_CHECKING

from gnusmail.cli import auto, service, thunderbird
from gnusmail.cli.account import TerminalPrompter
from gnusmail.cli.connection import client
from gnusmail.cli.dialogue import agrees, ask, choose, heading, interrupt_on_termination, need_terminal
from gnusmail.cli.folders import print_folders
from gnusmail.cli.output import print_error, progress, say
from gnusmail.cli.run import print_early_preview, serve
from gnusmail.cli.status import print_preview
from gnusmail.core.account import Account
from gnusmail.core.display import has_display
from gnusmail.core.errors import GnusmailError, did_you_mean
from gnusmail.core.figures import count
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings

if TYPE_CHECKING:
    from gnusmail.core.mailbox import Folder
    from gnusmail.views.status import AccountStatus


def setup() -> int:
    """Go from your email address to a running service, one question at a time."""
    from gnusmail.onboarding.setup import account_status

    need_terminal("setup", "In a script, use: gnusmail account add, then gnusmail service install")
    home = Home.find()
    before = load_settings(home).accounts
    say("gnusmail learns how you file your email, and suggests folders for new mail.", bold=True)
    say("It works on this machine, and moves nothing until you say so. Ctrl-C leaves at any point.")
    try:
        with interrupt_on_termination():
            name = (_existing(before) or _add(home)).name
        heading("Learning from your filed mail")
        _learn(home, name)
        print_preview(status := account_status(home, name), with_hint=False)  # tidying is offered next
        is_filing_on = _offer_tidying(status)
        if not (status["auto"] or is_filing_on):
            _offer_automatic_filing(status)
        _offer_digest(home)
        is_wanted = _offer_start_at_login()
        thunderbird.offer()
    except KeyboardInterrupt:
        say()
        if load_settings(home).accounts == before == ():
            say("Stopped. Nothing was saved.")
        else:
            say("Stopped. What was finished is kept. To carry on from there: gnusmail setup")
        return 130
    _say_what_is_next(account_status(home, name)["waiting"], should_run=is_wanted)
    return 0


def _existing(accounts: tuple[Account, ...]) -> Account | None:
    if not accounts:
        return None
    heading("You have been here before")
    options: dict[str, Account | None] = {f'Carry on with "{each.name}"': each for each in accounts}
    return choose("Which", options | {"Add another account": None})


def _add(home: Home) -> Account:
    """Saves the account and its secret together, or neither."""
    from gnusmail.cli.setup_questions import AccountWizard
    from gnusmail.mail.signin.enrolment import checked, enrolling
    from gnusmail.onboarding.setup import add_unless_interrupted, with_same_mailbox

    others = load_settings(home).accounts
    wizard = AccountWizard([other.name for other in others])
    account = wizard.begin()
    while True:
        if same := with_same_mailbox(account, others):
            say(f'That mailbox is already set up, as "{same.name}".')
            return same
        try:
            with enrolling(account := checked(account), TerminalPrompter()) as folders:
                account = _choose_folders(account, folders)
                add_unless_interrupted(home, account)
                say(f'Saved as the account "{account.name}".')
                return account
        except GnusmailError as error:
            account = wizard.after(error, account)


def _choose_folders(account: Account, folders: "list[Folder]") -> Account:
    from gnusmail.engine.sync.folders import apply_chosen_roles

    heading("Your folders")
    print_folders(folders)
    while names := [folder.name for folder in apply_chosen_roles(folders, account) if folder.role.takes_mail]:
        say()
        say(f"It will learn from {count(len(names), 'folder')}. Press Enter, or name one to leave out.")
        if not (typed := ask("Leave out", "")):
            break
        by_casefold = {each.casefold(): each for each in names}
        if name := (typed if typed in names else by_casefold.get(typed.casefold())):
            account = replace(account, exclude=(*account.exclude, name))
        else:
            say(f'"{typed}" is not among them. {did_you_mean(typed, names)}')
    return account


def _learn(home: Home, name: str) -> None:
    from gnusmail.onboarding.setup import account_status, check_first_sync, follow_first_sync

    if client().overview().status()["running"]:
        with progress("Reading") as advance:
            is_previewed = False
            for status in follow_first_sync(home, name):
                if status["preview"] and status["preview_pending"] and not is_previewed:
                    print_preview(status, in_full=False)
                    is_previewed = True
                if status["progress"]:
                    description, done, total = status["progress"]
                    advance(done, total, description)
    if not client().overview().status()["running"] and (
        error := serve(home, once=True, only=name, tell=print_early_preview).get(name)
    ):
        raise error
    check_first_sync(account_status(home, name))


def _offer_tidying(status: "AccountStatus") -> bool:
    """Leads into `tidy` if the inbox is large or there are no folders. Says whether that turned filing on."""
    from gnusmail.cli.tidy_dialogue import TidyDialogue
    from gnusmail.onboarding.setup import needs_tidying

    if not needs_tidying(Home.find(), status):
        return False
    dialogue = TidyDialogue(status["name"])
    piles = dialogue.session.piles
    if not (placed := sum(len(pile["ids"]) for pile in piles if pile["folder"])):
        return False
    heading("Tidying your inbox")
    say(
        f"gnusmail has sorted your inbox into {count(len(piles), 'pile')}, and found a folder for "
        f"{placed:,} of its {count(dialogue.session.inbox, 'message')}. "
        "You decide on each pile with one key, and every step can be undone."
    )
    if agrees("Go through them now?", default=True):
        dialogue.run()
    return dialogue.session.is_filing_on


def _offer_automatic_filing(status: "AccountStatus") -> None:
    from gnusmail.views.preview_verdict import reason_to_wait

    heading("Automatic filing")
    if reason := reason_to_wait(status):
        say(f"It stays off for now, as {reason}. gnusmail gets better as you file.")
        say("See how it is doing: gnusmail status. When you are ready: gnusmail auto on")
        return
    say(
        "gnusmail can file new mail by itself, a day after you have read it, to the folders where it has "
        "proved right 95% of the time. Every move can be undone."
    )
    if agrees("Turn it on?", default=False):
        auto.on(account=status["name"])
    else:
        say("It stays off. When you are ready: gnusmail auto on")


def _offer_digest(home: Home) -> None:
    """With no desktop the digest is the only news, so there it is the default."""
    from gnusmail.storage.settings_editing import save_digest_schedule

    if load_settings(home).digest.deliver != "off":
        return
    heading("A digest in your inbox")
    say("gnusmail can leave you a short message of what it filed, what is waiting, and any failing account.")
    if agrees("Would you like one?", default=not has_display()):
        save_digest_schedule(home, choose("How often", {"Daily": "daily", "Weekly": "weekly"}))


def _offer_start_at_login() -> bool:
    """Says whether the user wants the service to be running."""
    from gnusmail.desktop import autostart

    if autostart.service_entry() and client().overview().status()["running"]:
        return True
    heading("Start at login")
    if is_wanted := agrees("Start gnusmail now, and at each login?", default=True):
        try:
            service.install()
        except GnusmailError as error:
            print_error(error)
    return is_wanted


def _say_what_is_next(waiting: int, *, should_run: bool) -> None:
    is_running = client().overview().status()["running"]
    if should_run and not is_running:
        heading("Your account is set up, but the service is not running, so new mail goes unnoticed.")
    else:
        heading(f"All set: {count(waiting, 'suggestion')} waiting." if waiting else "All set.")
    commands = {
        "tidy": "sort the inbox, pile by pile",
        "review": "file new mail, one key each",
        "status": "see how it is doing",
    }
    if not is_running:
        commands = {"run": "watch for new mail"} | commands
    for command, purpose in commands.items():
        say(f"  gnusmail {command:8}{purpose}")
