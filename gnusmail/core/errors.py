"""The exceptions that all layers share. Most are failures that a person can act on."""

from collections.abc import Iterable


class GnusmailError(Exception):
    """A failure shown as its cause and its remedy, without a traceback."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    @property
    def one_line(self) -> str:
        """The cause and the remedy, for a status or a notification."""
        return f"{self.cause} {self.remedy}"

    def __str__(self) -> str:
        return f"{self.cause}\n{self.remedy}"


class UsageError(GnusmailError):
    """The command itself was wrong."""


class SignInError(GnusmailError):
    """The password or token is missing or was refused. Trying again soon risks a lock-out."""


class UnreachableError(GnusmailError):
    """The mailbox cannot be reached, or the connection broke. What was under way may have happened."""


class ThrottledError(UnreachableError):
    """The provider has asked for a pause, or its daily allowance needs one."""

    def __init__(self, cause: str, remedy: str, until: float = 0.0) -> None:
        super().__init__(cause, remedy)
        self.until = until  # seconds since 1970


class PostponedError(ThrottledError):
    """Bulk downloads must wait, while new mail and moves go on."""


class BusyError(UnreachableError):
    """The mailbox answered that it cannot do this just now. For one message or folder, that may last."""


class RefusedError(GnusmailError):
    """The mailbox answered, and would not do it."""


class FolderGoneError(RefusedError):
    """The folder is no longer there."""

    @classmethod
    def named(cls, folder: str) -> "FolderGoneError":
        return cls(
            f'There is no folder "{folder}", so no mail was moved.', "See those there are: gnusmail folders"
        )


class FolderNotOnServerError(RefusedError):
    """A synchronised Maildir has the folder, but its server may not. Filing works after the next sync."""


class UnreadableMessageError(RefusedError):
    """One message's file is damaged, or in a format that gnusmail cannot read."""


class MissingExtraError(GnusmailError):
    """A feature needs an optional extra that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the {extra} extra, which is not installed.",
            f'In a clone of gnusmail, run: pipx install --force ".[{extra}]" (or pip install ".[{extra}]")',
        )


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The remedy for a misspelt name."""
    from difflib import get_close_matches

    names = {each.lower(): each for each in sorted(known)}
    if close := get_close_matches(name.lower(), names, n=1):
        return f'Did you mean "{names[close[0]]}"?'
    return f"Use one of: {', '.join(names.values())}."


class WorkCancelledError(Exception):
    """Stops work whose caller has gone, or whose automatic filing was switched off. It is never shown."""
