"""Made-up prose with known phrases in it."""

import random

from gnusmail.core import Address, Message

PHRASES = ("solar panel", "Lake Geneva", "heat pump subsidy", "purchase order")

_NOUNS = [start + end for start in ("bar", "con", "dor", "fal", "gim", "hul") for end in "aeiou"]
_NOUNS += [noun + end for noun in _NOUNS for end in ("n", "t")]
_GLUE = ("of the", "is in a", "and the", "for the", "was with", "to the")


def sentence(rng, phrase, glue=_GLUE):
    parts = [*(" ".join(rng.sample(_NOUNS, rng.choice([1, 2]))) for _ in range(4)), phrase]
    rng.shuffle(parts)
    return " ".join(f"{rng.choice(glue)} {part}" for part in parts) + "."


def messages(count, phrases=PHRASES, ending="", glue=_GLUE):
    """Message n has phrase n, counting round."""
    rng = random.Random(0)
    return [
        Message(
            subject=rng.choice(_NOUNS),
            body=f"{sentence(rng, phrases[number % len(phrases)], glue)}\n{ending}",
            sender=Address("Ann Lee", "ann@example.org"),
        )
        for number in range(count)
    ]
