"""A checked log in time order: the form in which every feature and model sees the rows."""

from __future__ import annotations

import copy
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.rows import gate
from lkt_helpers.rows.cells import (
    STUDY,
    as_numbers,
    check_columns,
    order_of,
    outcomes,
    require_column,
    study_trials,
)
from lkt_helpers.rows.clock import NoTimes, clock_of, seconds, seconds_or_zeros, shares_a_clock
from lkt_helpers.rows.levels import Levels, cell_codes, occurrence
from lkt_helpers.rows.patterns import tied

Result = TypeVar("Result")
Labelled = TypeVar("Labelled", bound=pd.DataFrame)


class Timeline:
    """The rows of a log in time order, with what has been computed from them so far.

    Attributes
    ----------
    frame
        The rows.
    y
        Each row's outcome: 1, 0, or NaN when it is not known.
    studied
        Which rows are study trials: practice, with no outcome.
    position
        Where each row stands in the table that it came from.
    inherited
        The `States` that a fit had learned about everyone before the first row.
    learned
        Which rows those states hold already: these teach only about their student.
    trained_on
        For a saved fit, which names no students: those of the history, if that is its training.
    """

    inherited: Mapping[Any, Any] = {}
    trained_on: pd.Index | None = None

    def __init__(self, frame: pd.DataFrame, position: Ints) -> None:
        self.frame, self.position, self.y = frame, position, outcomes(frame)
        self.columns, self.attrs, self.clock = frame.columns, frame.attrs, clock_of(frame)
        self.studied, self.learned = study_trials(frame, self.y), np.zeros(len(frame), bool)
        self._cache: dict[Hashable, Any] = {}
        students = self.levels("student")
        if not students.one_per_row:
            raise LKTError(
                f"Column 'student' is blank in {(students.sizes == 0).sum():,} rows. "
                "Fill it in, or drop those rows."
            )

    @staticmethod
    def of(log: pd.DataFrame) -> Timeline:
        """Take a sorted copy of a log, and pass it through the gate."""
        check_columns(log)
        frame = log.assign(order=order_of(log))
        order, time = frame["order"].to_numpy(), seconds_or_zeros(frame)
        if (order[1:] > order[:-1]).all() and (time[1:] >= time[:-1]).all():
            timeline = Timeline(frame, np.arange(len(frame)))
        else:
            position = _time_order(frame, order, time)
            timeline = Timeline(frame.take(position), position)
            order, time = order[position], time[position]
        students = timeline.levels("student").codes
        gate.check_order(order, time, timeline.y, students)
        gate.check_patterns(timeline.frame, time, timeline.y, students)
        if "time" in log:
            timeline.cached(("numbers", "time"), lambda: time)
        elif "order" not in log:
            gate.check_unused_times(timeline.frame, students)
        return timeline

    def after(self, inherited: Mapping[Any, Any], learned: Mask) -> Timeline:
        """The same rows, for a fit that starts from what it has learned about everyone."""
        other = self._copy()
        other.inherited, other.learned = inherited, learned
        return other

    def with_numbers(self, name: str, values: Floats) -> Timeline:
        """The same rows with one more numeric column."""
        other = self._copy()
        other.frame = self.frame.assign(**{name: values})
        other.columns, other._cache["numbers", name] = other.frame.columns, values
        return other

    def _copy(self) -> Timeline:
        other = copy.copy(self)
        other._cache = {("levels", "student"): self.levels("student")}
        return other

    @property
    def y_to_learn(self) -> Floats:
        """The outcomes, less those that the inherited states hold already."""
        return np.where(self.learned, np.nan, self.y)

    @property
    def y_or_study(self) -> Floats:
        return np.where(self.studied, STUDY, self.y) if self.studied.any() else self.y

    def with_study(self) -> tuple[Timeline, Ints | slice]:
        """These rows with any study trials that were left out, and where they are among those.

        Models are fitted to answered rows, whose histories need the study trials between them.
        """
        return self, slice(None)

    def __len__(self) -> int:
        return len(self.y)

    def cached(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Compute something about these rows once."""
        if key not in self._cache:
            self._cache[key] = compute()
        result: Result = self._cache[key]
        return result

    def take(self, rows: Mask | Ints) -> Timeline:
        """Some of the rows, still in order. Of the others, they know only study trials."""
        return Selection(self, np.arange(len(self))[rows])

    def answered(self) -> Timeline:
        known = ~np.isnan(self.y)
        return self if known.all() else self.take(known)

    def has(self, column: str) -> bool:
        return column in self.columns

    def column(self, name: str) -> pd.Series:
        require_column(self.frame, name)
        return self.frame[name]

    def levels(self, component: str) -> Levels:
        """Each row's students, KCs or other levels."""
        return self.cached(("levels", component), lambda: self._find_levels(component))

    def _find_levels(self, component: str) -> Levels:
        return Levels.of(self.column(component), split=component != "student")

    def numbers(self, name: str) -> Floats:
        """A numeric column. Times are in seconds."""
        return self.cached(("numbers", name), lambda: self._find_numbers(name))

    def _find_numbers(self, name: str) -> Floats:
        if name != "time":
            return as_numbers(self.column(name))
        if not self.has("time"):
            raise NoTimes("The log has no 'time' column. Add one, or leave time features out.")
        return seconds(self.frame["time"])

    def kind_of(self, name: str) -> str:
        """Whether a column holds "levels", "measurements", or unclear "whole numbers"."""
        if name in ("student", "kc", "item", "step") or self.column(name).dtype.kind not in "iuf":
            return "levels"
        values = self.column(name).dropna().unique()
        if (values % 1 != 0).any():
            return "measurements"
        return "whole numbers" if len(values) > 2 else "levels"

    def warn_without_clock(self, user: str) -> None:
        if not self.cached("clock", lambda: shares_a_clock(self.frame)):
            cause = "every student starts at time 0" if self.has("time") else "it has no times"
            warn(
                f"{user} follows the order of rows across students, but this log has no shared "
                f"clock: {cause}. Add real times, or make sure that 'order' is the true order."
            )

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Put values back into the order of the table that the rows came from."""
        restored = np.empty_like(values)
        restored[self.position] = values
        return restored

    def labelled(self, result: Labelled, **more: object) -> Labelled:
        """Mark a table as coming from this log, so that its figure can name the data."""
        result.attrs = self.attrs | more
        return result


class Selection(Timeline):
    """Some rows of a timeline, such as a fold's. It reuses that one's levels and numbers."""

    def __init__(self, whole: Timeline, position: Ints) -> None:
        self.whole, self.position, self.y = whole, position, whole.y[position]
        self.columns, self.attrs, self.clock = whole.columns, whole.attrs, whole.clock
        self.learned, self._cache = np.zeros(len(position), bool), {}
        self.studied = whole.studied[position]

    def with_study(self) -> tuple[Timeline, Ints | slice]:
        return self.cached("with study", self._add_study) or (self, slice(None))

    def _add_study(self) -> tuple[Timeline, Ints] | None:
        source, rows = self.whole.with_study()
        if np.count_nonzero(source.studied) == np.count_nonzero(self.studied):
            return None
        position, wanted = np.arange(len(source))[rows][self.position], source.studied.copy()
        wanted[position] = True
        own = (wanted.cumsum() - 1)[position]

        def spread(values: np.ndarray) -> np.ndarray:
            among_all = np.zeros(wanted.sum(), values.dtype)
            among_all[own] = values
            return among_all

        full = source if wanted.all() else source.take(wanted)
        for name in self.columns[len(self.whole.columns) :]:
            full = full.with_numbers(name, spread(self.numbers(name)))
        return full.after(self.inherited, spread(self.learned)) if self.inherited else full, own

    @cached_property
    def frame(self) -> pd.DataFrame:  # type: ignore[override]
        return self.whole.frame.take(self.position)

    def _find_levels(self, component: str) -> Levels:
        return self.whole.levels(component).take(self.position)

    def _find_numbers(self, name: str) -> Floats:
        return self.whole.numbers(name)[self.position]

    def warn_without_clock(self, user: str) -> None:
        self.whole.warn_without_clock(user)

    def kind_of(self, name: str) -> str:
        return self.whole.kind_of(name) if self.whole.has(name) else super().kind_of(name)


class Resample(Timeline):
    """A timeline in which student i occurs ``copies[i]`` times, each under a name of its own."""

    def __init__(self, real: Timeline, copies: Ints) -> None:
        student = real.levels("student").codes
        rows = np.repeat(np.arange(len(real)), copies[student])
        names = occurrence(rows) * len(copies) + student[rows]
        super().__init__(real.frame.take(rows).assign(student=names), rows)
        self.real = real


def _time_order(log: pd.DataFrame, order: Floats, time: Floats) -> Ints:
    """Sort by time, then order. Rows that still tie go by their students' names."""
    position = np.lexsort([order, time])
    if (tied(order[position]) & tied(time[position])).any():
        position = np.lexsort([cell_codes(log["student"]), order, time])
    return position
