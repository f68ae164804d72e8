"""The page on this machine to which the browser returns with the provider's answer."""

import queue
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from gnusmail.core.errors import SignInError

CONSENT_SECONDS = 300.0


class Loopback(ThreadingHTTPServer):
    """The local web server that receives OAuth's redirect.

    It has threads because a browser may open a connection and send nothing.
    """

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Page)
        self.state = secrets.token_urlsafe(24)  # which the answer must repeat
        self._answers: queue.SimpleQueue[dict[str, str]] = queue.SimpleQueue()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def offer(self, address: str) -> bool:
        """Takes the address of a redirect, visited or pasted. False if it does not answer this sign-in."""
        query = "".join(address.split()).strip("<>\"'").partition("#")[0].partition("?")[2]
        answer = dict(parse_qsl(query))
        if answer.get("state") != self.state or not answer.keys() & {"code", "error"}:
            return False
        self._answers.put(answer)
        return True

    def await_answer(self) -> dict[str, str]:
        try:
            return self._answers.get(timeout=CONSENT_SECONDS)
        except queue.Empty:
            raise SignInError("The browser did not come back with an answer.", "Try again.") from None

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Page(BaseHTTPRequestHandler):
    server: Loopback

    def do_GET(self) -> None:
        if not self.server.offer(self.path):
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page, and go back to gnusmail.")

    def log_message(self, *_: object) -> None:
        """Logs nothing, since the address holds the authorisation code."""
