"""`gnusmail folders`: lists, excludes and includes folders."""

from typing import TYPE_CHECKING

from cyclopts import App

from gnusmail.cli.connection import report_failures
from gnusmail.cli.options import AccountName, Json
from gnusmail.cli.output import print_json, print_table, say
from gnusmail.storage.home import Home
from gnusmail.storage.settings import load_settings

if TYPE_CHECKING:
    from gnusmail.core.mailbox import Folder

app = App(name="folders", help="List what each folder counts as, or exclude or include one.")


@app.default
def list_folders(*, account: AccountName = None, as_json: Json = False) -> int:
    from gnusmail.daemon.folder_choices import folders_of
    from gnusmail.daemon.isolation import for_each_account

    accounts = {each.name: each for each in load_settings(Home.find()).at_least_one(account)}
    found, failures = for_each_account(accounts, lambda name: folders_of(Home.find(), accounts[name]))
    if as_json:
        print_json(
            [
                {
                    "account": name,
                    "name": folder.name,
                    "role": folder.role,
                    "destination": folder.role.takes_mail,
                }
                for name, folders in found.items()
                for folder in folders
            ]
        )
    else:
        for name, folders in found.items():
            if len(accounts) > 1:
                say(f"{name}:", bold=True)
            print_folders(folders, replies_follow=load_settings(Home.find()).replies != "leave")
    return report_failures(failures)


def print_folders(folders: "list[Folder]", *, replies_follow: bool = False) -> None:
    from gnusmail.core.mailbox import Role

    uses = {
        Role.INBOX: "gets suggestions",
        Role.TOPIC: "learned from, and filed to",
        Role.SHELVED: "learned from, but never filed to automatically",
        Role.SENT: "read, so that replies follow their threads" if replies_follow else "left alone",
    }
    ordered = sorted(folders, key=lambda folder: (folder.role is not Role.INBOX, folder.name.casefold()))
    rows = ((folder.name, folder.role, uses.get(folder.role, "left alone")) for folder in ordered)
    print_table(("Folder", "Counts as", "So it is"), rows)


@app.command
def exclude(name: str, /, *, account: AccountName = None) -> None:
    """Neither learn from nor file to a folder and its subfolders.

    Parameters
    ----------
    name
        The folder, as "gnusmail folders" shows it.
    """
    from gnusmail.daemon.folder_choices import choose_folder

    choose_folder(Home.find(), name, account, wanted=False)
    say(f'"{name}" and its subfolders are left alone from now on.')


@app.command
def include(name: str, /, *, account: AccountName = None) -> None:
    """Learn from and file to a folder and its subfolders, whatever they would count as.

    Parameters
    ----------
    name
        The folder, as "gnusmail folders" shows it.
    """
    from gnusmail.daemon.folder_choices import choose_folder

    choose_folder(Home.find(), name, account, wanted=True)
    say(f'"{name}" and its subfolders are learned from and filed to from now on.')
