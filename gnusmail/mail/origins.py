"""Where a message comes from and whom it is for, as screening and rules need to know."""

import re

from gnusmail.core.domains import registered_domain
from gnusmail.core.mailing_lists import mailing_list
from gnusmail.core.message import Address, Message
from gnusmail.core.screening import Origin, Suspicion
from gnusmail.mail.addresses import addresses
from gnusmail.mail.server_verdicts import server_suspicions

_DELIVERY_HEADERS = frozenset(("delivered-to", "x-delivered-to", "x-original-to", "envelope-to"))
_MOST_AUTHORS = 20
_MOST_DELIVERIES = 20
_LONGEST_ADDRESS = 254  # RFC 5321, section 4.5.3.1.3


def origin_of(message: Message) -> Origin:
    suspicions = server_suspicions(message)
    authors = (each for header in message.header_values("From")[:_MOST_AUTHORS] for each in addresses(header))
    if len({registered_domain(each.address) for each in authors}) > 1:
        suspicions |= Suspicion.SEVERAL_SENDERS
    return Origin.of(message.sender or Address("", ""), mailing_list(message).id, suspicions)


def receivers_of(message: Message) -> list[str]:
    """The addresses in To and Cc, and those that servers delivered it to."""
    deliveries = " ".join(value for name, value in message.raw_headers if name in _DELIVERY_HEADERS)
    delivered = [word for word in re.split(r"[\s<>,]+", deliveries.lower()) if "@" in word]
    receivers = [*(each.address for each in (*message.to, *message.cc)), *delivered[:_MOST_DELIVERIES]]
    return list(dict.fromkeys(address[:_LONGEST_ADDRESS] for address in receivers))
