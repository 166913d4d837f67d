"""Try a student's function on small examples, and say what is wrong without giving the answer."""

import functools
import importlib
import pkgutil
import traceback
from typing import NamedTuple

from lkt_helpers.course.checks import CHECKS, Answer, Check, WrongAnswer
from lkt_helpers.errors import suggest


class Verdict(NamedTuple):
    passed: bool
    message: str


CORRECT = Verdict(True, "correct.")


@functools.cache
def all_checks() -> dict[str, Check]:
    """The check of every exercise, by the name of its function."""
    package = importlib.import_module("lkt_helpers.course.checks")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"{package.__name__}.{module.name}")
    return CHECKS


def judge(name: str, answer: Answer) -> Verdict:
    """Run one exercise's check on an answer."""
    if name not in all_checks():
        return Verdict(False, f"no exercise has this name. {suggest(name, all_checks())}")
    try:
        all_checks()[name](answer)
    except WrongAnswer as wrong:
        return Verdict(False, f"not right yet. {wrong}")
    except (Exception, SystemExit) as error:
        return Verdict(False, _describe(error, answer))
    return CORRECT


def _describe(error: BaseException, answer: Answer) -> str:
    """Whose code raised the error: the student's, or the check's when it used their result?"""
    while error.__cause__ is not None and _line_in(answer, error.__cause__):
        error = error.__cause__
    if isinstance(error, NotImplementedError):
        return "not attempted yet."
    problem = f"{type(error).__name__}: {error}"
    if line := _line_in(answer, error):
        return f"your function stopped at {line} with {problem}"
    return (
        "not right yet. Does your function take the arguments and return the kind of result "
        f"that the exercise asks for? Using it gave {problem}"
    )


def _line_in(answer: Answer, error: BaseException) -> str | None:
    """The line of the answer at which an error arose, if it did."""
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code is getattr(answer, "__code__", None):
            source = traceback.FrameSummary(frame.f_code.co_filename, number, "").line
            return f"`{source}`" if source else f"line {number}"
    return None


def check(answer: Answer) -> None:
    """Print whether an exercise's function is right, and if not, a hint. Never raises.

    Examples
    --------
    >>> def share_correct(log):
    ...     raise NotImplementedError
    >>> check(share_correct)
    share_correct: not attempted yet.
    """
    if callable(answer) and hasattr(answer, "__name__"):
        print(f"{answer.__name__}: {judge(answer.__name__, answer).message}")
    else:
        print("Pass the function itself, without calling it: check(f), not check(f(...)).")
