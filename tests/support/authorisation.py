"""A local OAuth 2 authorisation server, a browser whose user agrees, and a keyring in memory."""

import base64
import hashlib
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

import requests
from keyring.backend import KeyringBackend
from keyring.errors import PasswordDeleteError


class AuthorisationServer(HTTPServer):
    """Checks PKCE and the client, and takes each refresh token once only."""

    def __init__(self, access_token):
        super().__init__(("127.0.0.1", 0), _Endpoints)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.access_token, self.lifetime = access_token, 3600
        self.client_secret = self.refresh_token = self.consent = None
        self.user_agrees = True
        self.refreshes = 0
        self.device_errors = ["authorization_pending"]  # the answers to the first polls
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def accepts(self, form):
        if (form["client_id"], form.get("client_secret")) != (self.consent["client_id"], self.client_secret):
            return False
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            return form["refresh_token"] == self.refresh_token
        if form["grant_type"] == "urn:ietf:params:oauth:grant-type:device_code":
            return form["device_code"] == "the device"
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(
            b"="
        )
        expected = "the code", self.consent["code_challenge"], self.consent["redirect_uri"]
        return (form["code"], challenge.decode(), form["redirect_uri"]) == expected


class _Endpoints(BaseHTTPRequestHandler):
    def do_GET(self):
        consent = self.server.consent = dict(parse_qsl(urlsplit(self.path).query))
        answer = {"code": "the code"} if self.server.user_agrees else {"error": "access_denied"}
        self.send_response(302)
        self.send_header(
            "Location", f"{consent['redirect_uri']}?{urlencode(answer | {'state': consent['state']})}"
        )
        self.end_headers()

    def do_POST(self):
        server = self.server
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        status, answer = 400, {"error": "invalid_grant", "error_description": "Expired or\nrevoked."}
        if self.path == "/device":
            server.consent = form
            codes = {"device_code": "the device", "user_code": "WDJB-MJHT", "verification_uri": server.url}
            status, answer = 200, codes | {"expires_in": 30, "interval": 0.01}
        elif "device_code" in form and server.device_errors:
            answer = {"error": server.device_errors.pop(0)}
        elif server.accepts(form):
            server.refresh_token = uuid.uuid4().hex
            tokens = {"access_token": server.access_token, "refresh_token": server.refresh_token}
            status, answer = 200, tokens | {"token_type": "Bearer", "expires_in": server.lifetime}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


def browse(url):
    return build_opener(ProxyHandler({})).open(url, timeout=30).read()


def browse_elsewhere(url):
    """The address at which a browser on another machine is left, since it cannot follow the redirect."""
    return requests.get(url, allow_redirects=False, timeout=30).headers["Location"]


class MemoryKeyring(KeyringBackend):
    priority = 0

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        self.secrets[service, username] = password

    def delete_password(self, service, username):
        if self.secrets.pop((service, username), None) is None:
            raise PasswordDeleteError
