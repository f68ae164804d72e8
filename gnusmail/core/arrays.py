"""Puts the dumps of a model's parts into one, and takes them out again."""

from gnusmail.core.learner import Arrays


def nest(**parts: Arrays) -> Arrays:
    return {f"{name}.{key}": array for name, arrays in parts.items() for key, array in arrays.items()}


def part(arrays: Arrays, name: str) -> Arrays:
    prefix = f"{name}."
    return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}
