"""The `report` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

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
    """Write a page that shows how well your mail is being predicted.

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

    home = Home.find()
    name = load_settings(home).account(account).name
    file = checked_page(file) if file else home.account_dir(name) / REPORT_FILE
    with State.read(home, name) as state:
        replace_text(file, account_report(state))
    say(f"Wrote {file}")
    if open_it and not webbrowser.open(file.resolve().as_uri()):
        warn("No browser was found to show it.")


def checked_page(file: Path) -> Path:
    return output_file(file, "report", ".html", ".htm")
