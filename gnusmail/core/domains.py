"""Compares addresses and domains however they are spelt."""

from contextlib import suppress

# Second-level names under which a country registers its domains, as in "co.uk". The Public Suffix List knows
# more, but would have to be loaded by every command that shows a sender.
_REGISTRIES = frozenset(
    ("ac", "asn", "co", "com", "edu", "gc", "go", "gob", "gouv", "gov", "govt", "gv", "id", "ltd", "me",
     "mil", "ne", "net", "nhs", "or", "org", "plc", "sch")
)  # fmt: skip
# Anyone can have an address at these, so two addresses there are no more related than two domains.
_PUBLIC_PROVIDERS = frozenset(
    ("126", "163", "aol", "fastmail", "gmail", "gmx", "googlemail", "hotmail", "icloud", "live", "mac",
     "mail", "me", "msn", "onmicrosoft", "outlook", "pm", "proton", "protonmail", "qq", "web", "yahoo",
     "yandex")
)  # fmt: skip


def ascii_domain(domain: str) -> str:
    """The domain in lower case and without a final dot, with international labels in their "xn--" form."""
    domain = domain.lower().rstrip(".")
    if not domain.isascii():
        with suppress(UnicodeError):
            return domain.encode("idna").decode()
    return domain


def canonical_address(address: str) -> str:
    """The address in lower case, with its domain as `ascii_domain` gives it."""
    local, at, domain = address.rpartition("@")
    return f"{local.casefold()}{at}{ascii_domain(domain)}"


def registered_domain(address: str) -> str:
    """The domain that was registered for this address or host: "bank.example" for "a@mail.bank.example"."""
    labels = ascii_domain(address.rpartition("@")[2]).split(".")
    has_registry = len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _REGISTRIES
    return ".".join(labels[-3 if has_registry else -2 :])


def owner(address: str) -> str:
    """Who controls an address: its registered domain or, at a public provider, the mailbox itself."""
    domain = registered_domain(address)
    if domain.partition(".")[0] not in _PUBLIC_PROVIDERS:
        return domain
    local, _, host = canonical_address(address).rpartition("@")
    return f"{local.partition('+')[0]}@{host}"
