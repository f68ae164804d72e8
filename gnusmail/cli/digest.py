"""`gnusmail digest`."""

import time

from gnusmail.cli.connection import client, report_failures
from gnusmail.cli.options import AccountName, seconds
from gnusmail.cli.output import say
from gnusmail.daemon.isolation import for_each_account
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings


def digest(*, since: str | None = None, deliver: bool = False, account: AccountName = None) -> int:
    """Sum up what was filed, what is waiting, and any account that is failing.

    Parameters
    ----------
    since
        How far back to look, such as 12h or 7d. The default is a day, or a week if the digest is weekly.
    deliver
        Put it in the inbox now, instead of printing it.
    """
    from gnusmail.engine.digest.message import text_lines
    from gnusmail.views import digest as view

    settings = load_settings(Home.find())
    names = [each.name for each in settings.at_least_one(account)]
    start = time.time() - (settings.digest.seconds if since is None else seconds(since, "--since"))
    if deliver:
        return _deliver(names, start)
    overview = client().overview(account)
    failing = view.failing_accounts(client().overview().status()["accounts"])
    digests = overview.each(lambda state: view.digest(state, start, failing))
    for place, each in enumerate(digests):
        if place:
            say()
        if (each := each._replace(failing=[]) if place else each).has_news or each.caution:
            for lead, text in text_lines(each):
                say(text, lead=lead)
        else:
            say(f"{each.account}: nothing new to tell.")
    return report_failures(overview.failures)


def _deliver(names: list[str], since: float) -> int:
    from gnusmail.views.digest import failing_accounts

    working, failures = for_each_account(names, lambda name: client().operations(name).catch_up())
    failing = failing_accounts(client().overview().status()["accounts"], failures)
    delivered, refusals = for_each_account(
        working, lambda name: client().operations(name).deliver_digest(since=since, failing=failing)
    )
    for name, was_delivered in delivered.items():
        say(f"{name}: {'the digest is in the inbox' if was_delivered else 'nothing new to tell'}.")
    return report_failures(failures | refusals)
