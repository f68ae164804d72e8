"""Mozilla's native messaging: JSON documents, each after its length as four bytes in native order."""

import json
import struct
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import Any, BinaryIO

from gnusmail.storage.errors import to_user_error

_LENGTH = struct.Struct("=I")


def encode_frame(document: object) -> bytes:
    body = json.dumps(document).encode()
    return _LENGTH.pack(len(body)) + body


def read_frames(stream: BinaryIO) -> Iterator[Any]:
    while header := stream.read(_LENGTH.size):
        yield json.loads(stream.read(*_LENGTH.unpack(header)))


def serve(answer: Callable[[Mapping[str, Any]], object], requests: BinaryIO, replies: BinaryIO) -> None:
    """Replies to each request with its `id`, and an `answer` or an `error`, until the requests end.

    They run side by side, so that one which waits on the mail server does not hold up the next message.
    """
    writing = Lock()

    def reply_to(request: Mapping[str, Any]) -> None:
        try:
            reply = {"answer": answer(request)}
        except Exception as error:
            reply = {"error": to_user_error(error).args}
        with writing:
            replies.write(encode_frame({"id": request["id"], **reply}))
            replies.flush()

    with ThreadPoolExecutor() as pool:
        for request in read_frames(requests):
            pool.submit(reply_to, request)
