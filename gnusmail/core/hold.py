"""The reasons for which a message is never filed automatically."""

from enum import StrEnum


class Hold(StrEnum):
    """A reason to keep a message from automatic filing, rules and `accept --above`.

    The user can still accept most by their id. The values are stored, so they never change.
    """

    FAILED_DMARC = "failed DMARC"
    SPAM = "spam"
    COPIED_NAME = "copied name"
    UNCHECKED = "unchecked"
    PLACEHOLDER = "placeholder"  # the mailbox refuses to move it, even when it is accepted
    DRAFT = "draft"
    RESCUED = "rescued"
    NOT_JUNK = "not junk"
    MOVED_IN = "moved in"
    PUT_BACK = "put back"

    @property
    def sentence(self) -> str:
        """The reason as the user reads it."""
        return _SENTENCES[self]


# These are worked out afresh with each suggestion, and give way to any other reason.
SCREENING_HOLDS = (Hold.FAILED_DMARC, Hold.SPAM, Hold.COPIED_NAME, Hold.UNCHECKED)

# This reason ends when the message is read, so it is not stored as a `Hold`.
HELD_UNTIL_READ = (
    "It looks like a sign-in code, password reset or security alert, so it stays until you have read it."
)

_SENTENCES = {
    Hold.PLACEHOLDER: "It is mbsync's placeholder: flag it and run mbsync to fetch the real message.",
    Hold.FAILED_DMARC: "It may be forged: it failed its sender's DMARC check.",
    Hold.SPAM: "Your mail server flagged it as spam or phishing.",
    Hold.COPIED_NAME: "It may be forged: it uses another sender's name, from a different address.",
    Hold.UNCHECKED: "It has yet to be checked for forgery and spam.",
    Hold.DRAFT: "It is a draft.",
    Hold.RESCUED: "It was moved into the inbox from Junk, Trash or another folder that is not filed to.",
    Hold.NOT_JUNK: "It was marked as not junk, so you may have taken it out of Junk.",
    Hold.MOVED_IN: "It seems to have been moved into the inbox, and not delivered there.",
    Hold.PUT_BACK: "It was filed before, and has been put back.",
}


def held_notice(sentence: str) -> str:
    """What is shown beside a held message, given its reason's sentence."""
    return sentence if sentence == HELD_UNTIL_READ else f"{sentence} It will not move by itself."
