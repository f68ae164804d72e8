"""Downloads the whole of one message, a piece at a time, without marking it read."""

from collections.abc import Callable, Iterator

from gnusmail.core.mailbox import PIECE_SIZE
from gnusmail.mail.imap.errors import CommandError
from gnusmail.mail.imap.open_folder import FetchItems, OpenFolder


def fetch_piece(folder: OpenFolder, key: str, offset: int) -> FetchItems:
    """What the server says when asked for the message's bytes from `offset`. Empty if it has gone."""
    folder.connection.throttle.check_download(bulk=False)
    items = f"RFC822.SIZE BODY.PEEK[]<{offset}.{PIECE_SIZE}>"
    return next(iter(folder.fetch_available(folder.uids([key]), items).values()), {})


def stream_message(piece_at: Callable[[int], FetchItems]) -> Iterator[bytes]:
    """The message's pieces. A short one is not taken for the last, since a server may cap its answers."""
    offset = 0
    while True:
        items = piece_at(offset)
        size, piece = items.get(b"RFC822.SIZE"), items.get(b"BODY[]<%d>" % offset)
        if not offset and (whole := items.get(b"BODY[]")):  # the server knows no ranges
            yield whole
            return
        if not piece:
            # The size may be an estimate, so an empty string also marks the end. NIL does not.
            if offset and size and (piece == b"" or offset >= size):
                return
            raise CommandError("it did not give the whole of a message")
        yield piece
        offset += len(piece)
        if offset == size and len(piece) < PIECE_SIZE:
            return
