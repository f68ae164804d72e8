"""Long secrets in Windows' Credential Manager, which holds less than one of Microsoft's refresh tokens."""

import re
import secrets
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_PART_LENGTH = 640  # characters. An entry holds 2,560 bytes of UTF-16, at up to four each
_HEAD = re.compile(r"gnusmail: (\d+) parts, series ([0-9a-f]{8})")


class SplitSecrets:
    """A keyring that keeps a long secret in parts. The secret's own entry then says where they are."""

    def __init__(self, keyring: "KeyringBackend") -> None:
        self._keyring = keyring

    def get_password(self, service: str, entry: str) -> str | None:
        head = self._keyring.get_password(service, entry)
        if not (names := _parts_named(entry, head)):
            return head
        parts = [self._keyring.get_password(service, name) or "" for name in names]
        return "".join(parts) if all(parts) else None

    def set_password(self, service: str, entry: str, secret: str) -> None:
        """Writes the parts and then the head, so that the earlier secret stays whole until the new is."""
        earlier, head = self._keyring.get_password(service, entry), secret
        if len(secret) > _PART_LENGTH:
            parts = [secret[start : start + _PART_LENGTH] for start in range(0, len(secret), _PART_LENGTH)]
            head = f"gnusmail: {len(parts)} parts, series {secrets.token_hex(4)}"
            for name, part in zip(_parts_named(entry, head), parts, strict=True):
                self._keyring.set_password(service, name, part)
        self._keyring.set_password(service, entry, head)
        self._delete_parts(service, entry, earlier)

    def delete_password(self, service: str, entry: str) -> None:
        self._delete_parts(service, entry, self._keyring.get_password(service, entry))
        self._keyring.delete_password(service, entry)

    def _delete_parts(self, service: str, entry: str, head: str | None) -> None:
        for name in _parts_named(entry, head):
            if self._keyring.get_password(service, name):
                self._keyring.delete_password(service, name)


def _parts_named(entry: str, head: str | None) -> list[str]:
    found = _HEAD.fullmatch(head or "")
    return [f"{entry}, part {found[2]}-{number}" for number in range(int(found[1]))] if found else []
