"""Reads the file in which a mail domain names its servers, in Thunderbird's autoconfig format.

Only the address's own domain is asked, over HTTPS, and it is not told the address.
"""

import re
import time
from contextlib import suppress
from threading import Thread
from urllib.parse import urljoin, urlsplit
from xml.etree import ElementTree

import requests

from gnusmail.mail.signin.https import SystemTrustAdapter
from gnusmail.mail.signin.providers import Provider

DEADLINE_SECONDS = 5.0
_LARGEST_FILE = 100_000
_MOST_REQUESTS = 4  # for one place, with its redirects
_PLACES = (
    "https://autoconfig.{}/mail/config-v1.1.xml",
    "https://{}/.well-known/autoconfig/mail/config-v1.1.xml",
)
_HOST = re.compile(r"[\w-]+(\.[\w-]+)+")
_STARTTLS_BY_SOCKET_TYPE = {"SSL": False, "STARTTLS": True}  # any other is unencrypted


def find_by_autoconfig(address: str) -> Provider | None:
    """Asks both usual places at once, on threads, since no timeout bounds a look-up or a slow reply."""
    domain = address.rpartition("@")[2].lower()
    if not _HOST.fullmatch(domain):
        return None
    found: dict[str, Provider | None] = {}

    def ask(place: str) -> None:
        with suppress(requests.RequestException, ElementTree.ParseError, ValueError, LookupError):
            found[place] = _imap_server(_download(place, domain.encode("idna").decode()), address)

    threads = {place: Thread(target=ask, args=(place,), daemon=True) for place in _PLACES}
    deadline = time.monotonic() + DEADLINE_SECONDS
    for thread in threads.values():
        thread.start()
    for place, thread in threads.items():
        thread.join(max(0, deadline - time.monotonic()))
        if provider := found.get(place):
            return provider
    return None


class _SessionWithoutRedirects(requests.Session):
    """A session that ignores redirects. An ordinary one reads a redirect's whole body, however long."""

    def get_redirect_target(self, _: requests.Response) -> None:
        return None


def _download(place: str, domain: str) -> bytes:
    """The file, or nothing if it is too large or a redirect leaves the domain."""
    url = place.format(domain)
    with _SessionWithoutRedirects() as session:
        session.mount("https://", SystemTrustAdapter())
        for _ in range(_MOST_REQUESTS):
            parts = urlsplit(url)
            if (
                parts.scheme != "https"
                or "@" in parts.netloc
                or not f".{parts.hostname}".endswith(f".{domain}")
            ):
                break
            with session.get(url, stream=True, timeout=DEADLINE_SECONDS) as reply:
                if not reply.is_redirect:
                    return _bounded(reply) if reply.ok else b""
                url = urljoin(url, reply.headers["Location"])
    return b""


def _bounded(reply: requests.Response) -> bytes:
    document = b""
    for piece in reply.iter_content(_LARGEST_FILE):
        if len(document := document + piece) > _LARGEST_FILE:
            return b""
    return document


def _imap_server(document: bytes, address: str) -> Provider | None:
    """The first IMAP server in the file that encrypts. They are listed in order of preference."""
    local_part, _, domain = address.rpartition("@")
    placeholders = {"ADDRESS": address, "LOCALPART": local_part, "DOMAIN": domain.lower()}

    def text(server: ElementTree.Element, name: str) -> str:
        written = server.findtext(name, "").strip()
        return re.sub("%EMAIL(ADDRESS|LOCALPART|DOMAIN)%", lambda match: placeholders[match[1]], written)

    for server in ElementTree.fromstring(document.lstrip()).iterfind("*/incomingServer[@type='imap']"):
        host, port = text(server, "hostname").lower(), text(server, "port")
        starttls = _STARTTLS_BY_SOCKET_TYPE.get(text(server, "socketType").upper())
        if starttls is not None and _HOST.fullmatch(host) and port.isdecimal() and 0 < int(port) < 2**16:
            return Provider(
                domain.lower(), f"{host}:{int(port)}", starttls, user=text(server, "username") or None
            )
    return None
