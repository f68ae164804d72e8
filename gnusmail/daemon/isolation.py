"""Keeps one account's failure from failing a command for the others."""

import os
from collections.abc import Callable, Collection
from typing import TypeVar

from gnusmail.core.errors import GnusmailError
from gnusmail.storage.errors import to_user_error

T = TypeVar("T")


def for_each_account(
    names: Collection[str], do: Callable[[str], T]
) -> tuple[dict[str, T], dict[str, GnusmailError]]:
    """Gives the results and the failures, by account. The failure of a lone account is simply raised."""
    results, failures = {}, {}
    for name in names:
        try:
            results[name] = do(name)
        except Exception as error:
            if len(names) == 1 or (os.environ.get("GNUSMAIL_DEBUG") and not isinstance(error, GnusmailError)):
                raise
            failures[name] = of_account(name, to_user_error(error))
    return results, failures


def of_account(name: str, error: GnusmailError) -> GnusmailError:
    """The same error, saying which account it is about."""
    return GnusmailError(f"{name}: {error.cause}", error.remedy)
