"""Each exercise's check passes its solution, and fails a blank and a plausible wrong answer."""

from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt
from lkt_helpers.course import lessons
from lkt_helpers.course.checking import all_checks, judge
from lkt_helpers.features.table import FEATURES

HERE = Path(__file__).parent
LESSONS = {p.name[:2]: lessons.read(p) for p in lessons.find_lessons(HERE.parents[1] / "notebooks")}
EXERCISES = [
    pytest.param(number, name, source, id=f"{number}-{name}")
    for number, notebook in LESSONS.items()
    for name, source in lessons.exercises(notebook).items()
]
each_exercise = pytest.mark.parametrize(("number", "name", "source"), EXERCISES)


@pytest.fixture(autouse=True)
def forget_new_features():
    """An exercise may define a feature, which other tests must not meet."""
    with mock.patch.dict(FEATURES):
        yield


def verdict(name, source):
    names = {"np": np, "pd": pd, "lkt": lkt}
    exec(source, names)
    return judge(name, names[name])


@each_exercise
def test_the_solution_passes(number, name, source):
    assert verdict(name, source) == (True, "correct.")


@each_exercise
def test_a_blank_is_not_attempted(number, name, source):
    assert verdict(name, lessons.unsolved(source)) == (False, "not attempted yet.")


@each_exercise
def test_a_wrong_answer_gets_a_hint(number, name, source):
    wrong = (HERE / "wrong" / f"lesson{number}.py").read_text(encoding="utf-8")
    passed, message = verdict(name, wrong)
    assert not passed
    assert message.startswith("not right yet.")
    assert "Using it gave" not in message, "the check itself should say what is wrong"


@pytest.mark.parametrize("number", LESSONS)
def test_exercises_and_checks_match(number):
    cells = LESSONS[number].cells
    names = list(lessons.exercises(LESSONS[number]))
    ours = [name for name, test in all_checks().items() if test.__module__.endswith(number)]
    assert names
    assert sorted(names) == sorted(ours)
    following = [
        b.source
        for a, b in zip(cells, cells[1:])
        if a.cell_type == "code" and lessons.tagged(a, "exercise")
    ]
    assert following == [f"lkt.course.check({name})" for name in names]
