"""Formats numbers for people to read."""


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(probability: float) -> str:
    """A whole percentage, which is 100% only for what is certain."""
    return f"{min(probability, 0.99) if probability < 1 else probability:.0%}"
