"""Why a message never moves by itself."""

from enum import StrEnum


class Hold(StrEnum):
    """A reason to keep a message from automatic filing, rules and `accept --above`.

    The user can still accept most by their id. The values are stored, so they never change.
    """

    FAILED_DMARC = "failed DMARC"
    SPAM = "spam"
    COPIED_NAME = "copied name"
    PLACEHOLDER = "placeholder"  # the mailbox refuses to move it, even when it is accepted

    @property
    def sentence(self) -> str:
        """The reason as the user reads it."""
        return _SENTENCES[self]


_SENTENCES = {
    Hold.PLACEHOLDER: "It is mbsync's placeholder: flag it and run mbsync to fetch the real message.",
    Hold.FAILED_DMARC: "It may be forged: it failed its sender's DMARC check.",
    Hold.SPAM: "Your mail server flagged it as spam or phishing.",
    Hold.COPIED_NAME: "It may be forged: it uses another sender's name or address, from a different domain.",
}
