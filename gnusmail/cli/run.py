"""`gnusmail run`, `pause` and `resume`."""

import signal
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gnusmail.cli.connection import client
from gnusmail.cli.options import AccountName
from gnusmail.cli.output import progress_bars, say, warn
from gnusmail.cli.status import print_preview, print_unfetched
from gnusmail.core.figures import count

if TYPE_CHECKING:
    from gnusmail.core.errors import GnusmailError
    from gnusmail.storage.home import Home


def run(*, once: bool = False, account: AccountName = None) -> int:
    """Run the service in the foreground: learn, suggest, and file if you have turned that on.

    Parameters
    ----------
    once
        Catch up with every account, then exit.
    """
    from gnusmail.storage.home import Home
    from gnusmail.storage.settings import settings_in_force
    from gnusmail.storage.settings_file import incomplete_notice

    started, overview = time.time(), client().overview(account)
    unsynced = {each["name"] for each in overview.status()["accounts"] if not each["synced"]}

    def tell(event: dict[str, Any]) -> None:
        print_early_preview(event)
        if event["event"] == "caught up":
            (account,) = client().status(event["account"])[0]["accounts"]
            say(f"{account['name']}: {count(account['waiting'], 'suggestion')} waiting.", bold=True)
            print_unfetched(account)
            if account["name"] in unsynced:
                unsynced.remove(account["name"])
                print_preview(account)
            if not once:
                say("Watching for new mail. Ctrl-C stops.")
            sys.stdout.flush()

    failures = serve(Home.find(), once=once, only=account, tell=tell)
    if not once:
        return 0
    if moves := overview.history(since=started, automatic=True):
        say(f"Filed {count(len(moves), 'message')} automatically. See where: gnusmail history")
    if not settings_in_force(home := Home.find()).is_complete:
        warn(incomplete_notice(home))
    problems = {each["name"]: each["error"] for each in overview.status()["accounts"] if each["error"]}
    problems |= {name: error.one_line for name, error in failures.items()}
    for name, problem in problems.items():
        warn(f"{name}: {problem}")
    return 1 if problems else 0


def print_early_preview(event: dict[str, Any]) -> None:
    """Prints a large mailbox's preview, if the event says that it is ready ahead of the oldest mail."""
    if event["event"] == "previewed":
        print_preview(client().overview(event["account"]).status()["accounts"][0], in_full=False)
        sys.stdout.flush()


def serve(
    home: "Home", *, once: bool, only: str | None = None, tell: Callable[[dict[str, Any]], None] | None = None
) -> "dict[str, GnusmailError]":
    """Runs the service with progress bars, until it is done or SIGINT or SIGTERM comes."""
    from gnusmail.daemon.logs import start_logging
    from gnusmail.daemon.service import Service

    start_logging(home, with_news=not once)
    with progress_bars() as show:

        def on_event(event: dict[str, Any]) -> None:
            if event["event"] == "progress":
                under_way = event["progress"]
                show(event["account"], under_way and (f"{under_way[0]} {event['account']}", *under_way[1:]))
            elif tell:
                tell(event)

        service = Service(home, once=once, only=only, on_event=on_event)
        # A single catch-up is simply interrupted by Ctrl-C, which its caller needs to know.
        signals = [signal.SIGTERM] if once else [signal.SIGTERM, signal.SIGINT]
        previous = {number: signal.signal(number, lambda *_: service.stop()) for number in signals}
        try:
            return service.run()
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


def pause() -> None:
    """Make no automatic moves and show no notifications, until resumed."""
    client().pause()
    say("Paused: no automatic moves and no notifications. To go on: gnusmail resume")


def resume() -> None:
    """End a pause."""
    client().resume()
    say("Resumed.")
