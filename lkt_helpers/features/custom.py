"""Features that users write in plain Python."""

import functools
import inspect
import math
import numbers
from collections.abc import Callable
from typing import Any

import numpy as np

from lkt_helpers.arrays import Floats, Function
from lkt_helpers.errors import LKTError
from lkt_helpers.features.arithmetic import elapsed
from lkt_helpers.features.history import History, Value
from lkt_helpers.features.table import BUILT_IN, add
from lkt_helpers.rows.timeline import NoTimes


class Past:
    """One row's history, oldest first: the student's earlier rows at the same level."""

    def __init__(self, rows: Floats, now: float) -> None:
        self._rows, self._now = rows, now

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def correct(self) -> Floats:
        """The outcomes, 1 or 0."""
        return self._rows[:, 0].copy()

    @property
    def age(self) -> Floats:
        """How many seconds ago each row was, at least 1."""
        if math.isnan(self._now):
            raise NoTimes("The log has no 'time' column, so a history has no ages.")
        return np.asarray(elapsed(self._now - self._rows[:, 1]))


def feature(function: Function) -> Function:
    """Make a function into a feature, for use in formulas and searches under its own name.

    The function takes one row's history, which has ``correct`` and ``age`` (arrays, oldest
    first, possibly empty), and returns a number. It cannot see the row itself, so it cannot
    leak. Further arguments are parameters; estimation starts from their defaults, within 0 to 1.

    >>> @feature
    ... def last_two(history):
    ...     return history.correct[-2:].sum()
    """
    name = function.__name__
    if name in BUILT_IN or not name.isidentifier():
        raise LKTError(
            f"A feature cannot be called {name!r}. Define it with def, under a new name."
        )
    arguments = list(inspect.signature(function).parameters.values())
    if not arguments or not all(
        argument.kind is argument.POSITIONAL_OR_KEYWORD
        and isinstance(argument.default, int | float)
        for argument in arguments[1:]
    ):
        raise LKTError(
            f"{name} must take a history, then parameters with numbers as their defaults, "
            f"as in: def {name}(history, d=0.5)."
        )
    read = functools.partial(_read, function)

    @functools.wraps(function)
    def value(h: History, *parameters: float) -> Value:
        return h.recall(read, (0.0,), "time" if h.timed else math.nan, parameters)[0]

    meaning = (inspect.getdoc(function) or "your own feature").splitlines()[0]
    add(name, "your own", meaning, value, limits=(-math.inf, math.inf))
    return function


def _read(function: Callable[..., Any], past: Floats, now: float, d: Any, out: Floats) -> None:
    result = function(Past(past, now), *d)
    if not isinstance(result, numbers.Real | np.bool_):
        raise LKTError(f"The function must return one number, but gave {result!r}.")
    out[0] = result
