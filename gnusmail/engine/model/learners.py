"""Finds learners by name, in the entry-point group `gnusmail.learners`."""

from collections.abc import Callable, Collection
from difflib import get_close_matches
from functools import partial
from importlib.metadata import EntryPoint, entry_points

from gnusmail.core.errors import GnusmailError, UsageError
from gnusmail.core.learner import Learner


def installed_learners() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group="gnusmail.learners")}


def installed_wrappers() -> dict[str, EntryPoint]:
    """The functions that go around a learner: "ddm:oza-bag:nnge" is DDM around a bag of NNge."""
    return {entry.name: entry for entry in entry_points(group="gnusmail.learner_wrappers")}


def make_learner(name: str = "default") -> Learner:
    *wrappers, innermost = levels = name.split(":")
    installed = installed_learners()
    known_wrappers = installed_wrappers()
    if innermost in known_wrappers.keys() - installed:
        raise UsageError(f"{innermost} goes around a learner.", f"Name one after it, as in {name}:nnge")
    if sum(level.startswith("oza-") for level in levels) > 1:
        raise UsageError(f"{name} is an ensemble of ensembles.", "Use oza-bag or oza-boost only once.")
    make = load_learner(installed[_checked(innermost, installed, "learner")])
    for wrapper in reversed(wrappers):
        make = partial(load_learner(known_wrappers[_checked(wrapper, known_wrappers, "wrapper")]), make)
    return make()


def load_learner(entry: EntryPoint) -> Callable[..., Learner]:
    try:
        make: Callable[..., Learner] = entry.load()
    except Exception as error:
        raise GnusmailError(
            f"The learner {entry.name} could not be loaded ({type(error).__name__}: {error}).",
            f"Reinstall or remove the package that provides {entry.module}.",
        ) from error
    return make


def _checked(name: str, known: Collection[str], kind: str) -> str:
    if name not in known:
        nearest = "".join(f'Did you mean "{match}"? ' for match in get_close_matches(name, list(known), 1))
        raise UsageError(f'There is no {kind} called "{name}".', f"{nearest}To list them: gnusmail learners")
    return name
