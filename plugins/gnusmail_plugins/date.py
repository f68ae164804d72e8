"""The `date` filter."""

from collections.abc import Iterable

from gnusmail.core import Feature, Field, Message

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
TIMES_OF_DAY = ("night", "morning", "afternoon", "evening")


class Date:
    """The weekday, time of day and month of sending, by the sender's clock."""

    name = Field.DATE

    def extract(self, message: Message) -> Iterable[Feature]:
        if sent := message.date:
            yield Feature(self.name, WEEKDAYS[sent.weekday()])
            yield Feature(self.name, TIMES_OF_DAY[sent.hour // 6])
            yield Feature(self.name, f"{sent.year}-{sent.month:02}")
