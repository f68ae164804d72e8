"""The page on this machine to which the browser returns with the provider's answer."""

import queue
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from gnusmail.core.errors import SignInError

CONSENT_SECONDS = 300.0


class Loopback(ThreadingHTTPServer):
    """The local web server that receives OAuth's redirect.

    It has threads because a browser may open a connection and send nothing.
    """

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Page)
        self.state = ""
        self.answers: queue.SimpleQueue[dict[str, str]] = queue.SimpleQueue()

    def await_answer(self, state: str) -> dict[str, str]:
        self.state = state
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            return self.answers.get(timeout=CONSENT_SECONDS)
        except queue.Empty:
            raise SignInError(
                "The browser did not come back with an answer.", "Try again, with a browser on this machine."
            ) from None
        finally:
            self.shutdown()


class _Page(BaseHTTPRequestHandler):
    server: Loopback

    def do_GET(self) -> None:
        answer = dict(parse_qsl(urlsplit(self.path).query))
        if answer.get("state") != self.server.state:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"You can close this page, and go back to gnusmail.")
        self.server.answers.put(answer)

    def log_message(self, *_: object) -> None:
        """Says nothing: the address holds the code."""
