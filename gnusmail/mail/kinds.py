"""Tells lists, newsletters, notifications and people apart. In doubt, a message is from a person."""

import re

from gnusmail.core.mail_kind import MailKind
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Message


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d_])(?:{pattern})(?![^\W\d_])", re.IGNORECASE | re.VERBOSE)


# What stands before the "@". Nobody reads the first kind of address, while a person may answer from the rest.
_UNATTENDED = re.compile(
    r"""no[-_.]?reply | do[-_.]?not[-_.]?reply | ne[-_.]?pas[-_.]?repondre | no[-_.]?responder
    | keine[-_.]?antwort | notifications?\b | daemon$ | ^postmaster$""",
    re.VERBOSE,
)
_NOTIFYING = _words(
    r"""alerts? | notify | notices? | orders? | receipts? | invoices? | billing | statements? | shipping
    | shipment | tracking | confirm(?:ations?)? | bookings? | reservations? | reminders? | automated | cron
    | jenkins | jira | builds? | bestellung | rechnung | versand"""
)
_PUBLISHING = _words(r"e?newsletters? | marketing | promo(?:tions?)? | offers | deals | digest | bulletin")
_IMPERSONAL = _words(
    r"""info | hello | team | contact | support | service | help | admin | accounts? | security | updates?
    | mail(?:er)? | email | members(?:hip)? | customer(?:service|care)? | shop | store | payments?
    | (?:online)?banking | campaign | root"""
)

_TRANSACTION = _words(
    r"""your \s (?:\S+\s){0,3}? (?:order | receipt | invoice | e?-?statement | bill | payment | parcel
        | package | delivery | booking | reservation | password | account | refund | purchase | code)
    | (?:order | invoice | receipt) \s (?:\# | no\. | \d | confirm\w+ | from) | has \s (?:been\s)? shipped
    | out \s for \s delivery | payment \s (?:received | due | failed) | (?:security | transaction) \s alert
    | new \s (?:sign-?in | login) | verif(?:y | ication) \s (?:your | code) | password \s reset
    | ihre \s (?:bestellung | rechnung | sendung) | kontoauszug | votre \s (?:commande | facture | colis)
    | [ts]u \s (?:pedido | factura)"""
)
_FOOTER = _words(
    r"""unsubscribe | opt[\s-]out | (?:in | on) \s (?:your\s | a\s)? (?:web\s)? browser | email \s preferences
    | do \s not \s reply \s to \s this | abmelden | abbestellen
    | désabonner | désinscrire | darse \s de \s baja"""
)

_LIST_SERVER_HEADERS = ("x-mailing-list", "x-beenthere", "x-mailman-version", "mailing-list")
_TRACKER_HEADERS = ("x-github-", "x-gitlab-", "x-jira-", "x-bugzilla-", "x-discourse-", "x-cron-")
# Of services that send in bulk. Some providers put Feedback-ID on personal mail too.
_MAILER_HEADERS = (
    "feedback-id", "x-feedback-id", "x-campaign", "x-mc-user", "x-mandrill-", "x-sg-eid", "x-mailgun-",
    "x-ses-outgoing", "x-msfbl", "x-marketoid", "x-sfmc-", "x-pm-message-id", "x-mj-mid", "x-csa-complaints",
)  # fmt: skip
_POSTING_ADDRESS = re.compile(r"(?:mailto:|^<?)([\w.+=-]++)@")
_BOUNCE_ADDRESS = re.compile(r"bounce|=[\w.-]+@", re.IGNORECASE)
_REPLY_PREFIXES = ("re", "fw", "fwd", "aw", "wg", "sv", "tr", "rv", "antw")
_LONGEST = 300  # of a header, as much as is looked at


def kind_of(message: Message) -> MailKind:
    """The kind of a message, by its headers, its sender and its footer."""
    sender = message.sender.address.rpartition("@")[0][:_LONGEST] if message.sender else ""
    if _is_discussion(message, sender):
        return MailKind.LIST
    if not _is_bulk(message, sender):
        return MailKind.PERSON
    if _is_automatic(message) or message.ancestors or _TRANSACTION.search(message.subject[:_LONGEST]):
        return MailKind.NOTIFICATION
    if _NOTIFYING.search(sender) or "notification" in sender:
        return MailKind.NOTIFICATION
    is_subscribed = _has_list_headers(message) or _precedence(message) == "bulk" or _PUBLISHING.search(sender)
    is_published = is_subscribed or "unsubscribe" in message.body.lower()
    return MailKind.NEWSLETTER if is_published else MailKind.NOTIFICATION


def _is_discussion(message: Message, sender: str) -> bool:
    """Newsletters and trackers have a List-Id too, but no address at which members write to each other."""
    if not mailing_list(message).id:
        return False
    if _has_header(message, _LIST_SERVER_HEADERS):
        return True
    if post := message.header("List-Post").lower()[:_LONGEST]:  # RFC 2369, section 3.4: it may be "NO"
        address = _POSTING_ADDRESS.search(post)
        return address is not None and not (address[1].startswith("reply") or _UNATTENDED.search(address[1]))
    if _is_automatic(message) or any(each.search(sender) for each in (_UNATTENDED, _NOTIFYING, _PUBLISHING)):
        return False
    if _is_reply(message):
        return True
    is_campaign = _has_header(message, (*_MAILER_HEADERS, "list-unsubscribe-post"))
    return not is_campaign and (_precedence(message) == "list" or not message.header("List-Unsubscribe"))


def _is_bulk(message: Message, sender: str) -> bool:
    """One sure sign is enough, or two of those that personal mail sometimes has."""
    if _UNATTENDED.search(sender):
        return True
    if any(each.media_type == "text/calendar" for each in message.attachments):
        return bool(_NOTIFYING.search(sender))  # a program writes an invitation, but a person sends it
    if _is_automatic(message):
        return True
    if _has_list_headers(message) and not message.ancestors:  # campaigns put "Re:" on what answers nothing
        return True
    if _is_reply(message):
        return False
    signs = (
        _precedence(message) in ("bulk", "junk", "list"),
        _has_header(message, _MAILER_HEADERS),
        _BOUNCE_ADDRESS.search(_return_path(message)),
        _IMPERSONAL.search(sender),
        _TRANSACTION.search(message.subject[:_LONGEST]),
        _NOTIFYING.search(sender) or _PUBLISHING.search(sender),
    )
    found = sum(map(bool, signs))
    is_program = _NOTIFYING.fullmatch(sender) or _PUBLISHING.fullmatch(sender)
    # The footer is a sign too, but the slowest to look for.
    return bool(is_program or found >= 2 or (found and _FOOTER.search(message.body)))


def _is_automatic(message: Message) -> bool:
    # RFC 3834, section 5: any value but "no" means that nobody wrote it.
    submitted = message.header("Auto-Submitted").partition(";")[0].strip().lower()
    return submitted not in ("", "no") or _has_header(message, _TRACKER_HEADERS)


def _is_reply(message: Message) -> bool:
    """Whether it answers or forwards another, whose signs it may then quote."""
    return bool(message.ancestors) or message.subject.partition(":")[0].strip().lower() in _REPLY_PREFIXES


def _has_list_headers(message: Message) -> bool:
    return bool(message.header("List-Unsubscribe") or message.header("List-Id"))


def _has_header(message: Message, starts: tuple[str, ...]) -> bool:
    return any(name.startswith(starts) for name in message.headers)


def _precedence(message: Message) -> str:
    return message.header("Precedence").strip().lower()


def _return_path(message: Message) -> str:
    """Empty if a forwarder has rewritten it, which makes anyone's look like a bulk mailer's."""
    path = message.header("Return-Path")[:_LONGEST]
    return "" if re.search(r"srs[01]|prvs=|btv1=|caf_=", path, re.IGNORECASE) else path
