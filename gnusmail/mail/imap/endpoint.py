"""Where a server is, how it is trusted, and why it could not be reached."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import truststore
from imapclient import IMAPClient, exceptions

from gnusmail.core.account import Account
from gnusmail.core.errors import GnusmailError, UnreachableError, UsageError

_TLS_PORT = 993
_STARTTLS_PORT = 143
_LARGEST_CAFILE = 10_000_000


class NoAnswerError(UnreachableError):
    """No IMAP server answered. For an account that has worked, that is an outage and not a wrong setting."""


class Endpoint(NamedTuple):
    """An IMAP server's address and TLS settings."""

    host: str
    port: int
    starttls: bool
    cafile: str | None

    @classmethod
    def of(cls, account: Account) -> "Endpoint":
        try:
            address = urlsplit(f"//{account.imap}")
            host, port = address.hostname, address.port
            if not host or " " in host or address.path or address.username or not host.encode("idna"):
                raise ValueError(host)
        except ValueError:
            raise UsageError(
                f'"{account.imap}" is not the address of a server.',
                "Give HOST or HOST:PORT, such as imap.example.org:993",
            ) from None
        return cls(
            host,
            port or (_STARTTLS_PORT if account.starttls else _TLS_PORT),
            account.starttls,
            account.cafile,
        )

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    def tls_context(self) -> ssl.SSLContext:
        if not self.cafile:
            return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            file = Path(self.cafile).expanduser()
            if not file.is_file() or file.stat().st_size > _LARGEST_CAFILE:
                raise FileNotFoundError
            context = ssl.create_default_context(cafile=file)
        except (OSError, RuntimeError):  # the latter for a "~name" that is no user's
            raise GnusmailError(
                f"Cannot read a certificate from {self.cafile}.",
                "Give --cafile a file in PEM format, of at most 10 MB.",
            ) from None
        # The user vouches for this very certificate, even if it is no authority's.
        context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    @contextmanager
    def connecting(self) -> Iterator[None]:
        """Turns a failure to connect or to start TLS into an error with a remedy."""
        try:
            yield
        except ssl.SSLCertVerificationError as error:
            reason = getattr(error, "verify_message", str(error))
            raise UnreachableError(
                f"The certificate of {self} is not trusted: {reason.rstrip('.')}.",
                "No password was sent. Check the server's name, or trust its certificate with --cafile FILE.",
            ) from None
        except (ssl.SSLEOFError, ssl.SSLZeroReturnError, ssl.SSLSyscallError):
            raise self._no_answer("it hung up") from None
        except ssl.SSLError:
            raise UnreachableError(
                f"{self} did not set up encryption (TLS), so no password was sent.",
                "Check the port: 993 usually goes without --starttls, and 143 with it.",
            ) from None
        except exceptions.CapabilityError:
            raise UnreachableError(
                f"{self} does not offer STARTTLS, so no password was sent.",
                "Use its encrypted port, usually 993, without --starttls.",
            ) from None
        except (OSError, ValueError, IMAPClient.Error) as error:
            raise self._no_answer(getattr(error, "strerror", None) or "no IMAP server answered") from None

    def _no_answer(self, reason: str) -> NoAnswerError:
        return NoAnswerError(
            f"Cannot reach {self}: {reason}.",
            "The server or the network may be down. "
            "If your mail program gets through, compare its settings with config.toml.",
        )
