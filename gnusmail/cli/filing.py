"""`gnusmail accept` and `gnusmail dismiss`."""

from collections import Counter

from gnusmail.cli.connection import client, print_result, report_failures
from gnusmail.cli.message_input import PIPED, find_piped
from gnusmail.cli.options import AccountName, Json, fraction
from gnusmail.cli.output import print_table, progress, say
from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.core.figures import count


def accept(
    *ids: str,
    folder: str | None = None,
    create: bool = False,
    thread: bool = False,
    above: float | None = None,
    yes: bool = False,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """File messages to their first suggestion, or to a folder that you name.

    Parameters
    ----------
    ids
        Ids from "gnusmail suggestions", Message-IDs, or - for the message on standard input. One that
        was filed automatically is confirmed.
    folder
        File to this folder instead. A message that is already in a folder is refiled.
    create
        Make that folder if it does not exist.
    thread
        File the rest of its thread in the inbox too, as one batch. Flagged, held and dismissed mail stays.
    above
        Instead of ids: all read, unflagged mail at least this likely to belong in a folder, such as 0.9.
    yes
        With --above, do not ask first.
    """
    if above is not None:
        if ids or folder or thread:
            raise UsageError("--above chooses the messages and their folders itself.", "Leave out the rest.")
        if as_json and not yes:
            raise UsageError("--above cannot ask while printing JSON.", "Add --yes.")
        return _clear_backlog(fraction(above, "--above"), account, ask=not yes, as_json=as_json)
    if not ids:
        raise UsageError("No message was named.", "Give an id from gnusmail suggestions, or --above 0.9.")
    if create and not folder:
        raise UsageError("--create needs the name of the folder.", "Add --folder NAME.")
    if PIPED in ids:
        if len(ids) > 1:
            raise UsageError("Both - and ids were given.", "Give one or the other.")
        account, message = find_piped(account)
        ids = (message,)
    if thread:
        result = client().accept_threads(ids, folder=folder, create=create, account=account)
    else:
        result = client().accept(ids, folder=folder, create=create, refile=True, account=account)
    return print_result(result, "Filed in", as_json=as_json)


def dismiss(*ids: str, account: AccountName = None, as_json: Json = False) -> int:
    """Leave messages in the inbox for good.

    Parameters
    ----------
    ids
        Ids from "gnusmail suggestions", or Message-IDs.
    """
    if not ids:
        raise UsageError("No message was named.", "Give an id from gnusmail suggestions.")
    return print_result(client().dismiss(ids, account=account), "Left in", as_json=as_json)


def _clear_backlog(least: float, account: str | None, *, ask: bool, as_json: bool) -> int:
    with progress("Going through the inbox"):
        plans, failures = client().plan_backlog(least, account=account)
    failed = report_failures(failures)
    tally = Counter(
        f"{name}: {folder}" if len(plans) > 1 else folder
        for name, plan in plans.items()
        for folder in plan.values()
    )
    if not tally and not as_json:
        if plans:
            say(f"No read, unflagged message is {100 * least:g}% likely to belong in a folder.")
        return failed
    if ask:
        print_table(("Folder", "Messages"), tally.most_common(), {1})
        if not _says_yes(f"File {count(tally.total(), 'message')}?"):
            say("Nothing was moved.")
            return failed
    with progress("Filing"):
        result = client().clear_backlog(plans)
    return print_result(result, "Filed in", as_json=as_json) or failed


def _says_yes(question: str) -> bool:
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        say()
        raise GnusmailError(
            "Nothing was moved, as no answer came.", "To go ahead unasked, add --yes."
        ) from None
