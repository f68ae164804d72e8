import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gnusmail.core.account import Account
from gnusmail.core.errors import UnreachableError
from gnusmail.mail.signin import oauth
from tests.support.dovecot import make_certificate


def test_oauth_trusts_the_systems_certificates_and_no_others(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    make_certificate(tmp_path)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    server = HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()

    def ask():
        with oauth._session(Account("test", oauth="microsoft", client_id="id"), None, "") as session:
            return session.get(f"https://127.0.0.1:{server.server_port}", withhold_token=True)

    try:
        with pytest.raises(UnreachableError):
            ask()
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))  # requests alone ignores this
        assert ask().status_code == 501
    finally:
        server.shutdown()
        server.server_close()
