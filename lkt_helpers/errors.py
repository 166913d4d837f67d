"""The errors and warnings that this package raises."""

import difflib
import warnings
from collections.abc import Iterable
from numbers import Integral


class LKTError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class FormulaError(LKTError):
    """A mistake in a formula."""


class LKTWarning(UserWarning):
    """A result that needs care."""


def warn(message: str) -> None:
    warnings.warn(message, LKTWarning, stacklevel=3)


def suggest(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    names = {str(other).lower(): str(other) for other in known}
    if nearest := difflib.get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean {names[nearest[0]]!r}?"
    return f"Choose from: {', '.join(names.values()) or '(none)'}."


def nearest(name: str, known: Iterable[str]) -> str:
    """A sentence that names the most similar of some names, however unlike it is."""
    return f"The nearest is {difflib.get_close_matches(name, known, n=1, cutoff=0)[0]!r}."


def require_count(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise LKTError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def require_choice(argument: str, value: object, choices: Iterable[object]) -> None:
    known = list(choices)
    if value not in known:
        raise LKTError(f"{argument}={value!r} is not known. {suggest(value, known)}")
