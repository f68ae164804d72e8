"""Builds dataclasses from TOML tables, and says which key or value is wrong."""

from dataclasses import fields
from types import UnionType
from typing import Any, Literal, TypeVar, get_args, get_origin

from gnusmail.core.errors import GnusmailError, did_you_mean

T = TypeVar("T")


_KINDS = {str: "text in quotes", bool: "true or false", float: "a number", dict: "a table", list: "a list"}


def build_dataclass(kind: type[T], table: object, where: str, **given: object) -> T:
    """Makes a dataclass from a table, checking each key against the field of its name."""
    types = {each.name: each.type for each in fields(kind)}  # type: ignore[arg-type]
    values = {}
    for key, value in expect(table, dict, where.rstrip(".")).items():
        if key not in types or key in given:
            stray = where and key in ("after_move", "replies")  # added at the end, so inside the last table
            remedy = (
                "Move it above the first [table]." if stray else did_you_mean(key, types.keys() - {"name"})
            )
            raise GnusmailError(f'"{where}{key}" is not a setting.', remedy)
        values[key] = _convert(value, types[key], where + key)
    return kind(**values, **given)


def _convert(value: object, kind: Any, name: str) -> object:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        if expect(value, str, name) not in arguments:
            raise GnusmailError(f'"{name}" cannot be "{value}".', did_you_mean(str(value), arguments))
        return value
    if origin is tuple:
        return tuple(expect(item, arguments[0], name) for item in expect(value, list, name))
    if kind is float and type(value) is int:
        return float(value)
    if isinstance(value, str) and "\0" in value and not name.startswith("accounts."):  # that stops it alone
        raise GnusmailError(
            f'"{name}" holds a NUL character.', "Take it out. A path with backslashes goes in single quotes."
        )
    return expect(value, arguments[0] if origin is UnionType else kind, name)


def expect(value: object, kind: type[T], name: str) -> T:
    if not isinstance(value, kind):
        raise GnusmailError(f'"{name}" has the wrong kind of value.', f"It must be {_KINDS[kind]}.")
    return value
