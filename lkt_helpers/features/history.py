"""What a feature may know about a row: summaries of its history, and nothing later.

A feature's formula is written once, against `History`. In a `BatchHistory` every summary is an
array with a value for each row; in the tracker's `LiveHistory` it is one number.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError
from lkt_helpers.features import kernels
from lkt_helpers.features.kernels import Read, Take
from lkt_helpers.rows.timeline import States, Timeline

Value = Any  # an array or a number
Start = tuple[float, ...]
Source = str | float  # a numeric column, one of the two below, or a constant
CLOCK = "(practice clock)"  # the summed durations of the student's earlier rows
POSITION = "(position)"  # how many earlier rows the student has


class History(ABC):
    """The earlier rows at one level of a component: the student's own, or everyone's."""

    timed: bool

    def __init__(self, component: str, everyone: bool) -> None:
        self.component, self.everyone = component, everyone and component != "student"

    @abstractmethod
    def now(self, source: Source) -> Value:
        """The row's own value of a source."""

    @abstractmethod
    def run(self, take: Take, start: Start, source: Source = 0.0, d: float = 0.0) -> Value:
        """The state of a running kernel before the row."""

    @abstractmethod
    def recall(self, read: Read, start: Start, source: Source, d: Any) -> Value:
        """What a recalling kernel reads from the whole history."""

    def slot(self, kernel: Callable[..., None] | None, *settings: object) -> str:
        """The name under which a state is kept. Saved files hold these names."""
        name = "past" if kernel is None else kernel.__name__
        return "|".join(map(str, (self.component, name, *settings)))

    @property
    def s(self) -> Value:
        return self.run(kernels.counts, (0.0, 0.0))[0]

    @property
    def f(self) -> Value:
        return self.run(kernels.counts, (0.0, 0.0))[1]

    @property
    def n(self) -> Value:
        s, f = self.run(kernels.counts, (0.0, 0.0))
        return s + f

    def moments(self, source: Source = "time") -> Value:
        """Whether there is a history, when it began and ended, and its last outcome."""
        return self.run(kernels.moments, (0.0, 0.0, 0.0, 0.0), source)


class BatchHistory(History):
    """The histories of all rows at once. With ``final``, their last states are written there."""

    def __init__(
        self, timeline: Timeline, component: str, everyone: bool, final: States | None = None
    ) -> None:
        super().__init__(component, everyone)
        self.timeline, self.final, self.timed = timeline, final, timeline.has("time")
        self.levels = timeline.levels(component)
        self.keys, self.pairs = timeline.keep(("keys", component, self.everyone), self._find_keys)

    def _find_keys(self) -> tuple[Ints, Ints]:
        """A key for each entry's history, and each key's student * levels + level."""
        codes, width = self.levels.codes, len(self.levels.names)
        if self.everyone:
            return codes, np.arange(width)
        if self.component == "student":
            return codes, np.arange(width) * (width + 1)
        students = self.levels.spread(self.timeline.levels("student").codes)
        keys, pairs = pd.factorize(students.astype(np.int64) * width + codes)
        return keys.astype(np.int32), pairs

    def owners(self) -> list[tuple[str | None, str]]:
        """The student and level of each key."""
        student, level = np.divmod(self.pairs, max(len(self.levels.names), 1))
        names = self.levels.names[level].tolist()
        if self.everyone:
            return [(None, name) for name in names]
        return list(zip(self.timeline.levels("student").names[student].tolist(), names))

    def now(self, source: Source) -> Floats:
        if not isinstance(source, str):
            return np.full(len(self.keys), source)
        return self.levels.spread(row_values(self.timeline, source, self.final))

    def run(self, take: Take, start: Start, source: Source = 0.0, d: float = 0.0) -> Floats:
        slot = self.slot(take, start, source, d)

        def one_pass() -> Floats:
            states = np.tile(start, (len(self.pairs), 1))
            if inherited := self.timeline.inherited:
                for key, owner in enumerate(self.owners()):
                    states[key] = inherited.get((slot, *owner), start)
            before = np.empty((len(start), len(self.keys)))
            y = self.levels.spread(self.timeline.y)
            x = y if source == 0.0 else self.now(source)  # such kernels ignore x
            kernels.running_pass(take)(self.keys, y, x, float(d), states, before)
            self._note(slot, states.tolist)
            return before

        if d or self.final is not None:  # parameters take too many values to keep them all
            return one_pass()
        return self.timeline.keep((slot, self.everyone), one_pass)

    def recall(self, read: Read, start: Start, source: Source, d: Any) -> Floats:
        sizes = np.bincount(self.keys, minlength=len(self.pairs))
        starts = sizes.cumsum() - sizes
        ends, past = starts.copy(), np.empty((len(self.keys), 3))
        out = np.tile(start, (len(self.keys), 1))
        y = self.levels.spread(self.timeline.y)
        kernels.recalling_pass(read)(self.keys, y, self.now(source), d, ends, past, out)
        self._note(
            self.slot(None, source),
            lambda: [past[a:b].ravel().tolist() for a, b in zip(starts, ends)],
        )
        return out.T

    def _note(self, slot: str, states: Callable[[], list[list[float]]]) -> None:
        if self.final is not None:
            self.final.update(zip(((slot, *owner) for owner in self.owners()), states()))


def student_source(student: History, source: str) -> Value:
    """The two sources that summarise all of a student's earlier rows."""
    if source == POSITION:
        return student.n
    return student.run(kernels.practice, (0.0,), "duration")[0]


def row_values(timeline: Timeline, source: str, final: States | None = None) -> Value:
    """Each row's value of a source."""
    if source in (CLOCK, POSITION):
        return student_source(BatchHistory(timeline, "student", False, final), source)
    values = timeline.numbers(source)
    if source not in ("time", "duration") and (blank := int((~np.isfinite(values)).sum())):
        raise LKTError(f"Column {source!r} is blank or infinite in {blank:,} rows. Fill it in.")
    return values
