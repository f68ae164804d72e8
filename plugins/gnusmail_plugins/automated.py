"""The `automated` filter."""

import re
from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message

ROBOT = re.compile(r"no[-_.]?reply|do[-_.]?not[-_.]?reply|^(?:mailer-daemon|postmaster|notifications?)@")


class Automated:
    """Signs that a program sent a message: notices, newsletters and bounces."""

    name = Field.AUTOMATED

    def extract(self, message: Message) -> Iterable[Feature]:
        # RFC 3834, section 5: any value but "no" means that nobody wrote it.
        if message.header("Auto-Submitted").partition(";")[0].strip().lower() not in ("", "no"):
            yield Feature(self.name, "auto-submitted")
        if message.header("Precedence").strip().lower() in ("bulk", "junk", "auto_reply"):
            yield Feature(self.name, "bulk")
        if message.header("List-Unsubscribe"):
            yield Feature(self.name, "unsubscribe")
        if message.header("Return-Path").strip() == "<>":
            yield Feature(self.name, "bounce")
        if message.sender and ROBOT.search(message.sender.address):
            yield Feature(self.name, "no-reply")
