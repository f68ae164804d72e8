"""Filed mail kept in memory, to drive screening without a state."""

from collections import Counter, defaultdict
from typing import get_args

from gnusmail.core.screening import FiledOrigin, OriginPart


class FiledInMemory:
    def __init__(self):
        self._tallies = defaultdict(Counter)

    def add(self, origin, folder, times=1):
        for part in get_args(OriginPart):
            self._tallies[part, getattr(origin, part)][origin, folder] += times

    def sharing(self, part, value):
        return [FiledOrigin(*key, messages) for key, messages in self._tallies[part, value].items()]
