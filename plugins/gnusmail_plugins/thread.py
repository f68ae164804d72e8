"""The `thread` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message
from gnusmail.core.text import topic, words


class Thread:
    """The conversation: its subject without Re: and Fwd:, and the messages it refers to."""

    name = Field.THREAD

    def extract(self, message: Message) -> Iterable[Feature]:
        subject = topic(message.subject)
        if normalised := " ".join(words(subject)):
            yield Feature(self.name, normalised, subject)
        for token in (*message.ancestors, message.token):
            if token:
                yield Feature(Field.REFERENCES, token)
