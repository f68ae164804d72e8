"""`gnusmail history` and `gnusmail undo`."""

from datetime import datetime

from gnusmail.cli.connection import client, print_result, report_failures
from gnusmail.cli.options import AccountName, Json, seconds
from gnusmail.cli.output import print_json, print_table, say
from gnusmail.core.errors import GnusmailError, UsageError


def history(*, account: AccountName = None, as_json: Json = False) -> int:
    """List every move that gnusmail made, newest first."""
    overview = client().overview(account)
    moves = overview.history()
    if as_json:
        print_json(moves)
    elif moves:
        rows = (
            (
                move["id"],
                f"{datetime.fromisoformat(move['at']).astimezone():%Y-%m-%d %H:%M}",
                move["subject"],
                move["folder"],
                "undone" if move["undone"] else "automatic" if move["automatic"] else "accepted",
            )
            for move in moves
        )
        print_table(("ID", "When", "Subject", "Folder", "How"), rows)
    elif not overview.failures:
        say("gnusmail has not moved any mail.")
    return report_failures(overview.failures)


def undo(*ids: str, since: str | None = None, account: AccountName = None, as_json: Json = False) -> int:
    """Move mail back, and unlearn. Alone, this undoes the last move or batch.

    Parameters
    ----------
    ids
        Ids from "gnusmail history", or Message-IDs. A dismissed message waits again.
    since
        Undo every move of this long, such as 30m, 2h or 1d.
    """
    if ids and since:
        raise UsageError("Both ids and --since were given.", "Give one or the other.")
    if ids:
        result = client().undo(ids, account=account)
    else:
        result = client().undo_recent(None if since is None else seconds(since, "--since"), account=account)
    if not result.done and not result.refused:
        raise GnusmailError("There is no move to undo.", "See the moves: gnusmail history")
    return print_result(result, "Back in", as_json=as_json)
