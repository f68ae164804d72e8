"""Finds the words behind a folder's keywords, which the sketches know only as hashes."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection
from contextlib import suppress

from gnusmail.core.errors import GnusmailError
from gnusmail.core.example import Example
from gnusmail.core.fields import Field
from gnusmail.core.learner import Label
from gnusmail.core.mailbox import Mailbox
from gnusmail.engine.model.features import FeatureExtractor
from gnusmail.mail.parsing import parse
from gnusmail.storage.state import State

_FILED_KEPT = 1_000  # of each folder


class KeywordSpeller:
    """Spells terms from the mail that this process has read.

    Mail that it sees filed may have been read by an earlier one. Of that, it reads again only the few
    messages that hold a new keyword.
    """

    def __init__(self, state: State, mailbox: Mailbox, extractor: Callable[[], FeatureExtractor]) -> None:
        self._state = state
        self._mailbox = mailbox
        self._extractor = extractor
        self._filed: defaultdict[Label, deque[int]] = defaultdict(lambda: deque(maxlen=_FILED_KEPT))

    def note_filed(self, folder: Label, message: int) -> None:
        self._filed[folder].append(message)

    def spell(self, folder: Label, terms: Collection[int]) -> dict[int, str]:
        """The words of those terms that can be spelled."""
        if keys := self._keys_holding(folder, set(terms) - self._known(terms).keys()):
            with suppress(GnusmailError):  # a keyword is left out until a later message spells it
                for fetched in self._mailbox.fetch(self._state.folders.get(folder).name, keys):
                    self._extractor().example(parse(fetched.raw, fetched.size).message, 0, 0)
        return self._known(terms)

    def _known(self, terms: Collection[int]) -> dict[int, str]:
        return {term: word for term in terms if (word := self._extractor().spell(term))}

    def _keys_holding(self, folder: Label, missing: set[int]) -> list[str]:
        """Those of a few filed copies that hold the terms between them, as far as any does."""
        state, keys = self._state, []
        for message in reversed(self._filed[folder]):
            if not missing:
                break
            held = missing & own_words(state, message)
            for copy in state.copies.of(message) if held else ():
                if copy.folder == folder:
                    keys.append(copy.key)
                    missing -= held
        return keys


def own_words(state: State, message: int) -> set[int]:
    """The terms of a stored message that can become keywords."""
    return set(Example.unpack(*state.examples.latest(message)).terms_of(Field.OWN_WORDS).tolist())
