"""Reads what mail servers wrote into a message about its DMARC check, and about spam.

A sender can add any header, but cannot remove the server's. So every copy of a header is read, and no "pass"
or "not spam" outweighs a verdict against the message.
"""

import re

from gnusmail.core.domains import registered_domain
from gnusmail.core.message import Message
from gnusmail.core.screening import Suspicion

_YES = r"^(?:yes|true)\b"
_SPAM_HEADERS = {
    "x-spam-flag": _YES,  # SpamAssassin, Amavis, iCloud, GMX
    "x-spam-status": _YES,  # SpamAssassin, rspamd
    "x-spam": r"^(?:yes|true|spam|high)\b",  # rspamd, Fastmail
    "x-spamd-result": r"^\w+: true\b",  # rspamd
    "x-rspamd-action": r"^(?:add.header|rewrite.subject|quarantine|reject)",
    "x-ms-exchange-organization-scl": r"^[5-9]\b",  # Exchange's spam confidence level
    "x-forefront-antispam-report": r"\b(?:SCL:[5-9]|SFV:(?:SPM|SKS|SKB|BLK)|CAT:(?:H?PHSH|HPHISH|SPOOF))\b",
    "authentication-results": r"\bcompauth=fail\b",  # Exchange's finding that the sender is spoofed
    "x-microsoft-antispam-mailbox-delivery": r"\bdest:J\b",
    "x-apple-movetofolder": r"^junk\b",  # iCloud
    "x-apple-action": r"junk\b",
    "x-suspected-spam": _YES,
    "x-gm-spam": r"^1",  # Google Workspace
    "x-gm-phishy": r"^1",
    "x-yahoofilteredbulk": r"",
    "x-bogosity": r"^(?:spam|yes)\b",  # Bogofilter
    "x-dspam-result": r"^spam\b",
    "subject": r"^(?:\*{3,5} ?spam ?\*{3,5}|\[spam\]|\{spam\??\})",
}
_SPAM = {name: re.compile(pattern, re.IGNORECASE) for name, pattern in _SPAM_HEADERS.items()}

# RFC 8601, section 2.2. Results are split before comments are dropped: servers quote the sender's own text,
# and a bracket in it must not hide the next result.
_COMMENT = re.compile(r'\([^()]*\)|"[^"]*"')
_DMARC = re.compile(r"(?:^|\s)dmarc(?:/\d+)?\s*=\s*(\w+)")
_CHECKED_DOMAIN = re.compile(r'header\.from\s*=\s*["<]?([^\s">()]+)')
_FAILURES = ("fail", "softfail", "quarantine", "reject")
_RSPAMD_FAILURE = re.compile(r"\bDMARC_POLICY_(?:REJECT|QUARANTINE|SOFTFAIL)\([^)]*\)(?:\[([^\s\]]+))?")


def server_suspicions(message: Message) -> Suspicion:
    """Whether a server found that the message failed DMARC, or flagged it as spam."""
    suspicions = Suspicion.FAILED_DMARC if _failed_dmarc(message) else Suspicion(0)
    headers = (*message.raw_headers, ("subject", message.subject))  # a mark may be within an encoded word
    if any(name in _SPAM and _SPAM[name].search(value.strip()) for name, value in headers):
        suspicions |= Suspicion.SPAM
    return suspicions


def _failed_dmarc(message: Message) -> bool:
    """Whether a check failed. An earlier one for another domain does not count: a list rewrote From."""
    sender = registered_domain(message.sender.address if message.sender else "")
    return any(
        has_failed and (place == 0 or not domain or registered_domain(domain) == sender)
        for place, (has_failed, domain) in enumerate(_dmarc_results(message))
    )


def _dmarc_results(message: Message) -> list[tuple[bool, str]]:
    """Whether each check failed, and the domain that it was for. The latest comes first."""
    results = []
    headers = message.header_values("Authentication-Results")
    headers += message.header_values("ARC-Authentication-Results")
    for result in ";".join(headers).lower().split(";"):
        if "dmarc" in result and (verdict := _DMARC.search(_COMMENT.sub(" ", result))):
            domain = _CHECKED_DOMAIN.search(result)
            results.append((verdict[1] in _FAILURES, domain[1] if domain else ""))
    for symbols in message.header_values("X-Spamd-Result"):
        results += [(True, domain) for domain in _RSPAMD_FAILURE.findall(symbols)]
    return results
