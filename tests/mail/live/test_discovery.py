import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import dns.rdata
import dns.resolver
import pytest

from gnusmail.mail.signin import autoconfig
from gnusmail.mail.signin.discovery import find_maildirs, find_provider
from tests.support.mail_programs import MaildirProgram

RECORDS = {
    ("_imaps._tcp.tls.example", "SRV"): ["20 0 993 spare.tls.example.", "10 0 9993 Mail.tls.example."],
    ("_imaps._tcp.old.example", "SRV"): ["0 0 0 ."],
    ("_imap._tcp.old.example", "SRV"): ["0 1 143 mail.old.example."],
    ("_imaps._tcp.fast.example", "SRV"): ["0 1 993 imap.fastmail.com."],
    ("firm.example", "MX"): ["0 firm-example.mail.protection.outlook.com."],
    ("unknown.example", "MX"): ["0 mx.notgoogle.com."],
}


@pytest.fixture(autouse=True)
def stand_in_resolver(monkeypatch):
    def resolve(name, kind, lifetime):
        if (name, kind) not in RECORDS:
            raise dns.resolver.NXDOMAIN
        return [dns.rdata.from_text("IN", kind, record) for record in RECORDS[name, kind]]

    def no_such_host(*_):
        raise socket.gaierror

    monkeypatch.setattr(dns.resolver, "resolve", resolve)
    monkeypatch.setattr(socket, "getaddrinfo", no_such_host)
    monkeypatch.setenv("no_proxy", "*")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        (" Me@GMail.com ", ("Gmail", "imap.gmail.com:993", False)),
        ("me@pm.me", ("Proton Mail Bridge", "127.0.0.1:1143", True)),
        ("me@tls.example", ("tls.example", "mail.tls.example:9993", False)),
        ("me@old.example", ("old.example", "mail.old.example:143", True)),
        ("me@fast.example", ("Fastmail", "imap.fastmail.com:993", False)),
        ("me@firm.example", ("Microsoft", "outlook.office365.com:993", False)),
    ],
)
def test_the_server_is_found_by_domain_then_by_srv_then_by_mx(address, expected):
    assert find_provider(address)[:3] == expected


def test_no_server_is_guessed():
    assert find_provider("me@unknown.example") is None


def test_maildirs_are_found_in_the_usual_places_once_each(tmp_path):
    MaildirProgram(tmp_path / "Maildir").create_folder("Work")
    MaildirProgram(tmp_path / ".mail/work", "plain").create_folder("Work")
    (tmp_path / "mail").symlink_to("Maildir")
    (tmp_path / "Mail").write_text("an mbox")
    assert find_maildirs(tmp_path) == [tmp_path / "Maildir", tmp_path / ".mail/work"]


FIRST = "autoconfig.own.example/mail/config-v1.1.xml"
SECOND = "own.example/.well-known/autoconfig/mail/config-v1.1.xml"


def config(*servers):
    listed = "".join(
        f"<incomingServer type='{kind}'><hostname> {host} </hostname><port>{port}</port>"
        f"<socketType>{security}</socketType><username>%EMAILLOCALPART%</username></incomingServer>"
        for kind, host, port, security in servers
    )
    return (
        f"<?xml version='1.0'?><clientConfig><emailProvider>{listed}</emailProvider></clientConfig>".encode()
    )


GOOD = config(("imap", "mail.%EMAILDOMAIN%", 143, "STARTTLS"))


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(place := self.headers["Host"] + self.path)
        page = self.server.pages.get(place)
        if isinstance(page, threading.Event):
            page.wait(10)
            return
        self.send_response({bytes: 200, str: 302}.get(type(page), 404))
        if isinstance(page, str):
            self.send_header("Location", page)
        self.end_headers()
        self.wfile.write(page if isinstance(page, bytes) else b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def web(tmp_path, monkeypatch):
    """A local HTTPS server, to which every name leads. A page that is text is a redirect."""
    request = (
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=web -keyout key -out cert"
    )
    names = "subjectAltName=DNS:own.example,DNS:*.own.example,DNS:notown.example"
    subprocess.run(
        ["openssl", *request.split(), "-addext", names], cwd=tmp_path, check=True, capture_output=True
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    with ThreadingHTTPServer(("127.0.0.1", 0), _Pages) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.pages, server.asked, server.contacted = {}, [], set()

        def look_up(host, port, *_):
            server.contacted.add((host, port))
            return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", server.server_address)]

        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    "pages",
    [
        {FIRST: GOOD, SECOND: config(("imap", "other.own.example", 993, "SSL"))},
        {FIRST: b"<html>Parked", SECOND: GOOD},
        {SECOND: "https://www.own.example/moved", "www.own.example/moved": b"\xef\xbb\xbf" + GOOD},
        {
            FIRST: config(
                ("pop3", "pop.own.example", 995, "SSL"),
                ("imap", "bare.own.example", 143, "plain"),
                ("imap", "mail.own.example", 143, "STARTTLS"),
            )
        },
    ],
)
def test_a_domains_own_autoconfig_file_names_the_server_and_the_user(web, pages):
    web.pages = pages
    found = find_provider("ann@Own.example")
    assert (found.imap, found.starttls, found.user) == ("mail.own.example:143", True, "ann")
    assert not any("ann" in place for place in web.asked)


@pytest.mark.parametrize(
    "page",
    [
        "https://notown.example/file",
        "http://own.example/file",
        f"https://{FIRST}",
        GOOD + b" " * 200_000,
        config(("imap", "mail.own.example", 99999, "SSL"), ("imap", "not a host", 993, "SSL")),
        b"<?xml version='1.0' encoding='unheard-of'?><a/>",
    ],
    ids=["elsewhere", "unencrypted", "loop", "huge", "nonsense", "encoding"],
)
def test_a_doubtful_autoconfig_file_is_passed_over(web, page):
    web.pages = {FIRST: page, "notown.example/file": GOOD, "own.example/file": GOOD}
    assert find_provider("ann@own.example") is None
    assert web.contacted == {("autoconfig.own.example", 443), ("own.example", 443)}


def test_an_autoconfig_file_needs_a_trusted_certificate(web, monkeypatch):
    web.pages = {FIRST: GOOD}
    monkeypatch.delenv("SSL_CERT_FILE")
    assert find_provider("ann@own.example") is None


def test_a_silent_web_server_does_not_hide_the_other(web, monkeypatch):
    monkeypatch.setattr(autoconfig, "DEADLINE_SECONDS", 2)
    web.pages = {FIRST: (silence := threading.Event()), SECOND: GOOD}
    assert find_provider("ann@own.example")
    silence.set()
