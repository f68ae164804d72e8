"""Decides whether a message is too suspect to move by itself. It has no database, mailbox or clock."""

from collections.abc import Sequence
from enum import IntFlag
from functools import lru_cache
from hashlib import blake2b
from typing import Literal, NamedTuple, Protocol, TypeAlias

from gnusmail.core.domains import canonical_address, owner
from gnusmail.core.hold import Hold
from gnusmail.core.learner import Label
from gnusmail.core.message import Address
from gnusmail.core.sender_names import claims_other_domain, skeleton

OriginPart: TypeAlias = Literal["name", "address", "owner", "mailing_list"]  # of an origin

_RELAY_NAMES = 3  # an address that has carried this many names forwards other people's words
_OWN_NAME_USES = 3  # a name filed this often is protected, however many others its address has carried
_DISCUSSION_MEMBERS = 3  # a list with this many owners among its senders is no one sender's newsletter


class Suspicion(IntFlag):
    """What a message's own headers say against it. The values are stored."""

    FAILED_DMARC = 1
    SPAM = 2
    FOREIGN_ADDRESS = 4  # its display name holds an address at another domain, or is another domain
    UNCHECKED = 8  # it was stored by a version that did not read these headers
    SEVERAL_SENDERS = 16  # From has addresses at several domains, and a check may have covered only one


_HOLDS = {
    Suspicion.FAILED_DMARC: Hold.FAILED_DMARC,
    Suspicion.SPAM: Hold.SPAM,
    Suspicion.SEVERAL_SENDERS: Hold.COPIED_NAME,
}


class Origin(NamedTuple):
    """Where a message says it is from. The parts are hashes, so they keep no readable text; 0 is none."""

    name: int
    address: int
    owner: int
    mailing_list: int
    suspicions: int

    @staticmethod
    @lru_cache(maxsize=256)  # a folder's mail mostly comes from the same few
    def of(sender: Address, mailing_list: str, suspicions: Suspicion) -> "Origin":
        if claims_other_domain(sender.name, sender.address):
            suspicions |= Suspicion.FOREIGN_ADDRESS
        parts = skeleton(sender.name), canonical_address(sender.address), owner(sender.address), mailing_list
        name, address, its_owner, its_list = map(_hash, parts)
        return Origin(name, address, its_owner, its_list, int(suspicions))


class FiledOrigin(NamedTuple):
    """How many messages of one origin the user has filed in one folder."""

    origin: Origin
    folder: Label
    messages: int


class FiledMail(Protocol):
    """The origins of the user's filed mail."""

    def sharing(self, part: OriginPart, value: int) -> Sequence[FiledOrigin]:
        """Those with this value in that part of their origin."""


def screen(origin: Origin, folder: Label | None, filed: FiledMail) -> Hold | None:
    """Why a message must not move to `folder` by itself, if there is a reason.

    Anyone can write any header, so an excuse counts only for the folder in which the user filed such mail.
    """
    for suspicion, hold in _HOLDS.items():
        if origin.suspicions & suspicion and not _is_usual(suspicion, origin, folder, filed):
            return hold
    if _copies_name(origin, filed) and not _is_relayed(origin, folder, filed):
        return Hold.COPIED_NAME
    return Hold.UNCHECKED if origin.suspicions & Suspicion.UNCHECKED else None


def _is_usual(suspicion: Suspicion, origin: Origin, folder: Label | None, filed: FiledMail) -> bool:
    """Whether the user files this sender's or this list's mail there although it is often suspect."""
    own = [
        each
        for each in filed.sharing("address", origin.address)
        if each.origin.mailing_list == origin.mailing_list
    ]
    if origin.address and _mostly(suspicion, own, folder):
        return True
    # Some lists break the signatures of only some of their members.
    listed = _vouching_list(origin, folder, filed)
    members = {each.origin.owner for each in listed if each.origin.suspicions & suspicion}
    return len(members) >= _DISCUSSION_MEMBERS or _mostly(suspicion, listed, folder)


def _mostly(suspicion: Suspicion, mail: Sequence[FiledOrigin], folder: Label | None) -> bool:
    """Whether most of this mail has the suspicion, and some of that is filed in the folder."""
    checked = [each for each in mail if not each.origin.suspicions & Suspicion.UNCHECKED]
    suspect = [each for each in checked if each.origin.suspicions & suspicion]
    return any(each.folder == folder for each in suspect) and 2 * _total(suspect) > _total(checked)


def _vouching_list(origin: Origin, folder: Label | None, filed: FiledMail) -> list[FiledOrigin]:
    """The mail of the message's list in that folder, unless its sender is known only off that list."""
    if not origin.mailing_list:
        return []
    same_sender = [
        *filed.sharing("owner", origin.owner),
        *(filed.sharing("name", origin.name) if origin.name else ()),
    ]
    lists = {each.origin.mailing_list for each in same_sender}
    if lists and origin.mailing_list not in lists:
        return []
    return [each for each in filed.sharing("mailing_list", origin.mailing_list) if each.folder == folder]


def _copies_name(origin: Origin, filed: FiledMail) -> bool:
    """Whether its display name, or an address within it, belongs to another owner."""
    same_name = filed.sharing("name", origin.name) if origin.name else ()
    if any(each.origin.owner == origin.owner for each in same_name):
        return False
    if origin.suspicions & Suspicion.FOREIGN_ADDRESS:
        return True
    addresses = {each.origin.address for each in same_name}
    return any(_is_own_name(origin.name, filed.sharing("address", address)) for address in addresses)


def _is_own_name(name: int, mail: Sequence[FiledOrigin]) -> bool:
    """Whether the name is the address's own, and not one of many that it relays, as a bug tracker does."""
    uses = _total([each for each in mail if each.origin.name == name])
    return not _is_relay(mail) or uses >= _OWN_NAME_USES or _RELAY_NAMES * uses >= _total(mail)


def _is_relayed(origin: Origin, folder: Label | None, filed: FiledMail) -> bool:
    """Whether it came through a relay or a discussion list whose mail the user files there."""
    own = filed.sharing("address", origin.address) if origin.address else ()
    if _is_relay(own) and any(each.folder == folder for each in own):
        return True
    members = {each.origin.owner for each in _vouching_list(origin, folder, filed)}
    return len(members) >= _DISCUSSION_MEMBERS


def _is_relay(mail: Sequence[FiledOrigin]) -> bool:
    return len({each.origin.name for each in mail}) >= _RELAY_NAMES


def _total(mail: Sequence[FiledOrigin]) -> int:
    return sum(each.messages for each in mail)


def _hash(text: str) -> int:
    digest = blake2b(text.encode(errors="replace"), digest_size=6).digest()
    return int.from_bytes(digest) if text else 0
