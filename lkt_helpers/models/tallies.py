"""What a tracker's students have been asked, for the policies that count tries."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.features.live import Row
from lkt_helpers.rows.levels import by_code, level_names
from lkt_helpers.rows.timeline import Timeline

# By column and level: tries, successes, and the student's number of answers at the last try.
Tally = dict[tuple[str, str], tuple[int, float, float]]
NEVER = (0, 0.0, -math.inf)


class Tallies:
    """A student's rows in the ``history`` are counted only when that student is first needed."""

    def __init__(self, components: list[str], history: Timeline | None = None) -> None:
        self.columns = ["student", "kc", *{"item"} & set(components)]
        self.counted: dict[str, Tally] = {}
        self.unshared: set[str] = set()  # the students whose tallies no copy reads
        self.waiting: dict[str, Ints] = {}
        if history is not None and len(history):
            students = history.levels("student")
            ends = np.bincount(students.codes).cumsum()
            rows = np.split(by_code(students.codes), ends[:-1])
            self.waiting, self.y = dict(zip(students.names, rows)), history.y
            self.cells = {c: history.levels(c).text() for c in self.columns if history.has(c)}

    def of(self, student: str) -> Tally:
        if student not in self.counted:
            tally: Tally = {}
            for i in self.waiting.get(student, ()):
                row = {column: level_names(cells[i]) for column, cells in self.cells.items()}
                self._count(tally, row | {"student": [student]}, self.y[i])
            self.counted[student] = tally
        return self.counted[student]

    def take_in(self, row: Row, y: float) -> None:
        student = row["student"][0]
        if student not in self.unshared:
            self.counted[student] = dict(self.of(student))
            self.unshared.add(student)
        self._count(self.counted[student], row, y)

    def _count(self, tally: Tally, row: Row, y: float) -> None:
        answers = tally.get(("student", row["student"][0]), NEVER)[0] + 1
        for column in self.columns:
            for level in row.get(column, ()):
                tries, successes, _ = tally.get((column, level), NEVER)
                tally[column, level] = tries + 1, successes + (y == 1), answers

    def arrays(self, student: str, column: str, names: Iterable[str]) -> tuple[Floats, ...]:
        """``tries``, ``successes`` and ``since``, as `Options` has them."""
        tally = self.of(student)
        tries, successes, last = np.array([[tally.get((column, x), NEVER) for x in names]]).T
        answers = tally.get(("student", student), NEVER)[0]
        return tries.T, successes.T, answers - last.T

    def copy(self, copy_table: Callable[[Any], Any]) -> Tallies:
        other = copy.copy(self)
        other.counted, other.unshared, self.unshared = copy_table(self.counted), set(), set()
        return other

    def saved_form(self) -> list[Any]:
        return [(s, list(self.of(s).items())) for s in {**self.waiting, **self.counted}]
