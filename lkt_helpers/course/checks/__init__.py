"""The checks of the exercises, a module for each lesson."""

from collections.abc import Callable
from typing import Any

Answer = Callable[..., Any]
Check = Callable[[Answer], None]
CHECKS: dict[str, Check] = {}


class WrongAnswer(Exception):
    """What `expect` raises."""


def checks(name: str) -> Callable[[Check], Check]:
    """Make a function the check of the exercise with this name."""

    def register(test: Check) -> Check:
        if CHECKS.setdefault(name, test).__module__ != test.__module__:
            raise ValueError(f"Two lessons have an exercise named {name!r}.")
        return test

    return register


def expect(holds: object, otherwise: str) -> None:
    """End a check with a message for the student, unless something holds."""
    if not holds:
        raise WrongAnswer(otherwise)
