"""Folder names: safe ones, and their modified UTF-7 (RFC 3501, section 5.1.3).

imapclient is imported only for a name that needs it, which spares most Maildirs its start-up time.
"""

import re
import unicodedata
from contextlib import suppress

_LONGEST = 60  # bytes
_UNSAFE = re.compile(r"[./\\%*\"<>:|?^]")  # on some server or disk
_RESERVED = re.compile(r"cur|new|tmp|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)  # by Maildir, or Windows


def encode_name(name: str) -> bytes:
    from imapclient import imap_utf7

    return bytes(imap_utf7.encode(name))


def decode_name(stored: bytes) -> str:
    """Decodes a stored name. Only servers always encode, so `R&-D` and `R&D` are both "R&D"."""
    if b"&" in stored:
        from imapclient import imap_utf7

        with suppress(ValueError):
            if encode_name(name := imap_utf7.decode(stored)) == stored:
                return str(name)
    return unicodedata.normalize("NFC", stored.decode(errors="replace"))


def safe_name(text: str) -> str:
    """One level of a folder's name, made from a stranger's text. It is empty if nothing can be kept."""
    printable = "".join(each if each.isprintable() else " " for each in unicodedata.normalize("NFC", text))
    name = " ".join(_UNSAFE.sub(" ", printable).split()).lstrip("~#- ")
    name = name.encode()[:_LONGEST].decode(errors="ignore").strip()
    return f"{name} mail" if _RESERVED.fullmatch(name) else name
