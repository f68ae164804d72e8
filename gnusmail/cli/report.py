"""The `report` command."""

import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from gnusmail.cli.connection import client
from gnusmail.cli.options import AccountName, output_file
from gnusmail.cli.output import say, warn
from gnusmail.storage.home import REPORT_FILE, Home, replace_text
from gnusmail.storage.settings import load_settings


def report(
    file: Path | None = None,
    /,
    *,
    account: AccountName = None,
    open_it: Annotated[bool, Parameter(name="--open")] = False,
) -> None:
    """Write a page that shows what was lately filed, and how well your mail is being predicted.

    Parameters
    ----------
    file
        Where to write it. The default is beside the account's state.
    open_it
        Also show it in the browser.
    """
    import webbrowser

    from gnusmail.replay.report.sources import account_report
    from gnusmail.storage.state import State
    from gnusmail.views.digest import digest, failing_accounts

    home = Home.find()
    name = (settings := load_settings(home)).account(account).name
    file = checked_page(file) if file else home.account_dir(name) / REPORT_FILE
    failing = failing_accounts(client().overview().status()["accounts"])
    with State.read(home, name) as state:
        replace_text(
            file, account_report(state, digest(state, time.time() - settings.digest.seconds, failing))
        )
    say(f"Wrote {file}")
    if open_it and not webbrowser.open(file.resolve().as_uri()):
        warn("No browser was found to show it.")


def checked_page(file: Path) -> Path:
    return output_file(file, "report", ".html", ".htm")
