"""`gnusmail auto`: turns automatic filing on or off."""

from typing import Literal

from cyclopts import App

from gnusmail.cli.connection import client, report_failures
from gnusmail.cli.options import AccountName, fraction, seconds
from gnusmail.cli.output import abridged_list, say
from gnusmail.cli.status import describe_policy
from gnusmail.core.folder_spelling import find_name

app = App(name="auto", help="Turn automatic filing on or off.")

ONE_MACHINE = "File automatically from one machine only: each would take the other's moves for yours."


@app.command
def on(
    *,
    precision: float = 0.95,
    when: Literal["read", "arrival"] = "read",
    after: str | None = None,
    folder: str | None = None,
    account: AccountName = None,
) -> int:
    """File new mail automatically, to the folders whose track record has earned it.

    Parameters
    ----------
    precision
        The share of automatic moves that must be right.
    when
        Move a message once it has been read, or on its arrival.
    after
        How long to wait from then, such as 0, 30m or 2h. By default 1d once read, and 0 on arrival.
    folder
        For this folder alone.
    """
    fraction(precision, "--precision", below_one=True)
    wait = seconds(after or ("1d" if when == "read" else "0"), "--after")
    failures = client().auto_on(precision, when, wait, folder=folder, account=account)
    status = client().overview(account).status()
    accounts = [each for each in status["accounts"] if each["name"] not in failures]
    if not accounts:
        return report_failures(failures)
    where = f' for "{folder}"' if folder else ""
    if failures:
        where = f" in {abridged_list([each['name'] for each in accounts])}"
    terms = describe_policy({"precision": precision, "when": when, "after": wait})
    say(f"Automatic filing is on{where}: {terms}.")
    folders = {
        f"{each['name']} ({one['name']})" if len(accounts) > 1 else each["name"]: each
        for one in accounts
        for each in one["folders"]
        if not folder or each["name"] == find_name(folder, [other["name"] for other in one["folders"]])
    }
    if earned := [name for name, each in folders.items() if each["automatic"]]:
        say(f"Earned by: {abridged_list(earned)}.")
    elif all(each["synced"] for each in accounts):
        say("It has not been earned yet, but will be as you file.")
    else:
        say("Folders earn it from your history, once that has been learned: gnusmail run")
    if off := [name for name, each in folders.items() if not each["switched_on"]]:
        say(f"Still switched off: {abridged_list(off)}.")
    if status["paused"]:
        say("gnusmail is paused, so nothing moves until: gnusmail resume")
    say("It covers mail that arrives from now on. Flagged mail never moves.")
    say(ONE_MACHINE)
    return report_failures(failures)


@app.command
def off(*, folder: str | None = None, account: AccountName = None) -> int:
    """Stop filing automatically. Suggestions go on.

    Parameters
    ----------
    folder
        For this folder alone.
    """
    if failures := client().auto_off(folder=folder, account=account):
        return report_failures(failures)
    say(f'Automatic filing is off for "{folder}".' if folder else "Automatic filing is off.")
    return 0
