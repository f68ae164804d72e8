"""Deletes a folder, provided that it holds nothing."""

import re
import secrets
from collections.abc import Callable

from gnusmail.mail.imap.connection import Connection, quote
from gnusmail.mail.imap.folders import FolderListing

_NO_MESSAGES = re.compile(rb"\bMESSAGES 0\b[^()]*\) *$", re.IGNORECASE)  # a count that is left out is not 0


def delete_if_empty(connection: Connection, folder: str, list_folders: Callable[[], FolderListing]) -> None:
    """Renames the folder to a name that no other program knows, and deletes it if it is still empty.

    DELETE destroys whatever has come in since the last look, and IMAP has no conditional form of it.
    A connection that breaks between the two leaves the folder with that name.
    """

    def is_empty(name: str) -> bool:
        names = list_folders().wire_names
        if name not in names or any(other.startswith(f"{name}/") for other in names):
            return False
        connection.unselect()
        replies = connection.pipeline("STATUS", [[quote(names[name]), "(MESSAGES)"]]).get("STATUS", [])
        return any(isinstance(reply, bytes) and _NO_MESSAGES.search(reply) for reply in replies)

    if not is_empty(folder):
        return
    suffix = f"-{secrets.token_hex(3)}"
    wire_name = list_folders().wire_names.get(folder, b"")
    original, renamed = quote(wire_name), quote(wire_name + suffix.encode())
    connection.command("RENAME", original, renamed)
    is_deleted = False
    try:
        if is_empty(folder + suffix):
            connection.command("DELETE", renamed)
            is_deleted = True
    finally:
        if not is_deleted:
            connection.command("RENAME", renamed, original)
    connection.pipeline("UNSUBSCRIBE", [[original], [renamed]])
