"""The learner that an account's settings name: whether the service can run it, and making one."""

from functools import cache
from typing import TypeAlias

import numpy as np

from gnusmail.core.account import DEFAULT_LEARNER
from gnusmail.core.errors import GnusmailError
from gnusmail.core.example import Example
from gnusmail.core.learner import Learner
from gnusmail.engine.model.adapted_learner import AdaptedLearner
from gnusmail.engine.model.learners import installed_learners, make_learner
from gnusmail.learning.ensemble import Ensemble
from gnusmail.storage.state import State

AccountLearner: TypeAlias = Ensemble | AdaptedLearner

_REMEDY = 'In the account\'s table in config.toml, set learner = "abc-dynf", or take that line out.'


def learner_name(state: State) -> str:
    """That of the learner whose model, suggestions and track record the state holds."""
    return str(state.metadata.get("learner", DEFAULT_LEARNER))


def new_learner(name: str) -> AccountLearner:
    return Ensemble() if name == DEFAULT_LEARNER else AdaptedLearner(make_learner(name))


@cache
def dump_format(name: str) -> str:
    """Differs whenever the learner's dumps may, so another learner's goes by its package's version."""
    if name == DEFAULT_LEARNER:
        return str(Ensemble.FORMAT)
    package = installed_learners()[name.rpartition(":")[2]].dist
    return f"{name} {package and package.version}"


def check_learner(name: str) -> None:
    """Raises unless the service can run it."""
    if name == DEFAULT_LEARNER:
        return
    try:
        learner, twin = make_learner(name), make_learner(name)
    except GnusmailError as error:
        cause = f"The account's learner cannot be used. {error.cause}"
        raise GnusmailError(cause, error.remedy) from error
    except Exception as error:
        raise GnusmailError(
            f'The learner "{name}" fails to start ({type(error).__name__}).', _REMEDY
        ) from error
    try:
        if not _survives_saving(learner, twin):
            raise ValueError("The restored learner predicts differently.")
    except Exception as error:
        cause = f'The learner "{name}" cannot save itself or unlearn, so it only serves gnusmail replay.'
        raise GnusmailError(cause, _REMEDY) from error


def _survives_saving(learner: Learner, twin: Learner) -> bool:
    """Tries, on three made-up lessons, all that the service asks beyond a replay."""
    examples = [Example.counting(key, key, np.array([key])) for key in (1, 2, 3)]
    for example in examples:
        learner.learn(example, example.key)
    learner.unlearn(examples[-1], examples[-1].key)
    twin.restore(
        {
            name: np.frombuffer(bytearray(array.tobytes()), array.dtype.str).reshape(array.shape)
            for name, array in learner.dump().items()
        }
    )
    return all(learner.predict(example).first == twin.predict(example).first for example in examples)
