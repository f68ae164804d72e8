"""Recognises the placeholders that mbsync stores for messages over its `MaxSize`."""

import re

_SUBJECT = re.compile(rb"^Subject:\s*\[placeholder\]", re.IGNORECASE | re.MULTILINE)
_TEXT = b"over the MaxSize limit"


def is_placeholder(raw: bytes) -> bool:
    """Whether the message only stands in for another, which mbsync deletes if this one is moved."""
    if b"[placeholder]" not in raw:
        return False
    head, gap, body = raw.replace(b"\r\n", b"\n").partition(b"\n\n")
    return bool(_SUBJECT.search(head)) and (not gap or _TEXT in body[:200])
