"""Finds where a person's mail is: the server for an address, or Maildirs in the home folder."""

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import dns.exception
import dns.resolver

from gnusmail.core.mailbox import INBOX
from gnusmail.mail.maildir.layout import is_maildir
from gnusmail.mail.signin.autoconfig import find_by_autoconfig
from gnusmail.mail.signin.providers import PROVIDERS, Provider, provider_at

_LOOKUP_SECONDS = 3.0
_USUAL_PLACES = ("Maildir", "maildir", ".maildir", "Mail", "mail", ".mail", ".local/share/mail")


def find_provider(address: str) -> Provider | None:
    """Finds the server for an address. DNS can be forged, so show it to the user before signing in."""
    domain = address.strip().rpartition("@")[2].lower()
    known = next((provider for provider in PROVIDERS if domain in provider.domains), None)
    if known:
        return known
    if announced := find_by_autoconfig(address.strip()) or _by_service_record(domain):
        return provider_at(announced.imap) or announced
    return _by_mx_record(domain)


def find_maildirs(home: Path) -> list[Path]:
    """The roots in the usual places, which hold either one account or a folder for each."""
    roots: dict[Path, Path] = {}
    for place in (home / name for name in _USUAL_PLACES):
        with suppress(OSError):
            candidates = [place] if _holds_inbox(place) else filter(_holds_inbox, sorted(place.iterdir()))
            for root in candidates:
                roots.setdefault(root.resolve(), root)
    return list(roots.values())


def _holds_inbox(root: Path) -> bool:
    return is_maildir(root) or any(is_maildir(root / name) for name in (INBOX, INBOX.title(), INBOX.lower()))


def _by_service_record(domain: str) -> Provider | None:
    """The server in the domain's SRV records (RFC 6186). A target of "." means that there is none."""
    for service, starttls in (("_imaps", False), ("_imap", True)):
        records = _look_up(f"{service}._tcp.{domain}", "SRV")
        for record in sorted(records, key=lambda record: (record.priority, -record.weight)):
            if host := _host(record.target):
                return Provider(domain, f"{host}:{record.port}", starttls)
    return None


def _by_mx_record(domain: str) -> Provider | None:
    hosts = [_host(record.exchange) for record in _look_up(domain, "MX")]
    for provider in PROVIDERS:
        if any(fnmatch(host, pattern) for host in hosts for pattern in provider.mx_hosts):
            return provider
    return None


def _look_up(name: str, kind: str) -> list[Any]:
    try:
        return list(dns.resolver.resolve(name, kind, lifetime=_LOOKUP_SECONDS))
    except dns.exception.DNSException:
        return []


def _host(name: object) -> str:
    return str(name).rstrip(".").lower()
