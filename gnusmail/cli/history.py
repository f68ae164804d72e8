"""`gnusmail history` and `gnusmail undo`."""

import time
from datetime import datetime
from typing import TYPE_CHECKING

from gnusmail.cli.connection import client, print_result, report_failures
from gnusmail.cli.options import AccountName, Json, seconds
from gnusmail.cli.output import print_json, print_table, say
from gnusmail.core.batches import parse_batch_id
from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.core.figures import percent
from gnusmail.core.sender_names import short_sender

if TYPE_CHECKING:
    from gnusmail.views.history import PastMove


def history(
    *,
    since: str | None = None,
    automatic: bool = False,
    folder: str | None = None,
    limit: int | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """List the moves that gnusmail made, newest first.

    Parameters
    ----------
    since
        Only those of this long, such as 30m, 2h or 1d.
    automatic
        Only those of automatic filing.
    folder
        Only those into this folder.
    limit
        At most this many.
    """
    if limit is not None and limit < 1:
        raise UsageError(f"--limit cannot be {limit}.", "Give 1 or more.")
    start = 0 if since is None else time.time() - seconds(since, "--since")
    overview = client().overview(account)
    moves = overview.history(since=start, automatic=automatic, folder=folder, limit=limit or -1)[:limit]
    if as_json:
        print_json(moves)
    elif moves:
        print_table(("ID", "When", "From", "Subject", "Folder", "How", "Batch"), map(_row, moves))
    elif not overview.failures:
        say("No move fits that." if since or automatic or folder else "gnusmail has not moved any mail.")
    return report_failures(overview.failures)


def _row(move: "PastMove") -> tuple[str, ...]:
    from gnusmail.views.history import how_it_moved

    how = how_it_moved(move)
    if how == "automatic" and move["probability"]:
        how += f" {percent(move['probability'])}"
    if move["now_in"] not in (None, move["source" if move["undone"] else "folder"]):
        how += f", now in {move['now_in']}"
    when = datetime.fromisoformat(move["at"]).astimezone().isoformat(" ", "minutes")[:16]
    return (
        move["id"],
        when,
        short_sender(move["from"]),
        move["subject"] or "(no subject)",
        move["folder"],
        how,
        move["batch"] or "",
    )


def undo(
    *ids: str,
    since: str | None = None,
    batch: str | None = None,
    account: AccountName = None,
    as_json: Json = False,
) -> int:
    """Move mail back, and unlearn. Alone, this undoes what you have just done, or else the last move.

    Parameters
    ----------
    ids
        Ids from "gnusmail history", or Message-IDs. A dismissed message waits again.
    since
        Undo every move of this long, such as 30m, 2h or 1d.
    batch
        Undo the batch with this id, and remove the folders that were made for it, if they are then empty.
    """
    if bool(ids) + (since is not None) + (batch is not None) > 1:
        raise UsageError("Ids, --since and --batch do not go together.", "Give one of them.")
    if ids:
        result = client().undo(ids, account=account)
    else:
        result = client().undo_recent(
            None if since is None else seconds(since, "--since"),
            batch=None if batch is None else parse_batch_id(batch),
            account=account,
        )
    if not result.done and not result.refused:
        raise GnusmailError("There is no move to undo.", "See the moves: gnusmail history")
    return print_result(result, "Back in", as_json=as_json)
