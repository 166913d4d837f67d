"""The histories of all the rows of a log at once."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from lkt_helpers.arrays import Floats, Ints, Value
from lkt_helpers.errors import LKTError
from lkt_helpers.features import kernels
from lkt_helpers.features.history import DERIVED, History
from lkt_helpers.features.kernels import Latest, Responses
from lkt_helpers.features.states import Kind, Owner, Slot, States
from lkt_helpers.rows.cells import require_finite
from lkt_helpers.rows.levels import renumber
from lkt_helpers.rows.timeline import Timeline

LARGEST = 1e15  # in a numeric column: features square and sum its values, and so do the solvers


class BatchHistory(History):
    """Gives a value for each *entry* of ``levels``: for each level of each row.

    Entries of one student at one level share a *key*. With ``final``, each key's state after the
    last row is written there.
    """

    def __init__(
        self, timeline: Timeline, component: str, everyone: bool = False, final: Any = None
    ) -> None:
        super().__init__(component, everyone, timeline.has("time"))
        self.timeline, self.final = timeline, final
        self.levels = timeline.levels(component)
        self.y = self.levels.spread(timeline.y_to_learn if self.everyone else timeline.y_or_study)
        found = timeline.cached(("keys", component, self.everyone), self._find_keys)
        self.keys, self.student_of_key, self.level_of_key = found

    def _find_keys(self) -> tuple[Ints, Ints, Ints]:
        codes, width = self.levels.codes, len(self.levels.names)
        if self.everyone or self.component == "student":
            return codes, np.arange(width), np.arange(width)
        students = self.timeline.levels("student")
        pair = self.levels.spread(students.codes).astype(np.int64) * width + codes
        keys, pairs = renumber(pair, len(students.names) * width, sort=False)
        student, level = np.divmod(pairs, max(width, 1))
        return keys, student, level

    @cached_property
    def owners(self) -> list[Owner]:
        """The names of each key's student and level."""
        levels = self.levels.names[self.level_of_key].tolist()
        if self.everyone:
            return [(None, level) for level in levels]
        students = self.timeline.levels("student").names[self.student_of_key].tolist()
        return list(zip(students, levels))

    def now(self, column: str) -> Floats:
        return self.levels.spread(row_values(self.timeline, column, self.final))

    def summary(
        self, kind: type[Kind], column: str | None = None, d: float = 0.0, start: Value = ()
    ) -> Kind:
        slot = Slot(kind, self.component, column, d, start)
        if d or self.final is not None:  # a parameter takes too many values to keep them all
            return kind(*self._run(slot))
        return kind(*self.timeline.cached((slot, self.everyone), lambda: self._run(slot)))

    def _run(self, slot: Slot) -> Floats:
        start = slot.kind(*slot.start)
        states = np.tile(start, (len(self.level_of_key), 1))
        if inherited := self.timeline.inherited.get(slot):
            for key, owner in enumerate(self.owners):
                states[key] = inherited.get(owner, start)
        before = np.empty((len(start), len(self.keys)))
        x = self.y if slot.column is None else self.now(slot.column)  # without a column, unused
        kernels.running_pass(slot.kind)(self.keys, self.y, x, float(slot.d), states, before)
        if self.final is not None:
            last = map(slot.kind._make, zip(*states.T.tolist()))
            self.final.setdefault(slot, {}).update(zip(self.owners, last))
        return before

    def previous_level(self, at_first: str) -> Value:
        students, n = self.timeline.levels("student"), len(self.timeline)
        last, before = np.full((len(students.names), 1), -1.0), np.empty((1, n))
        y, rows = self.timeline.y_or_study, np.arange(n, dtype=float)
        kernels.running_pass(Latest)(students.codes, y, rows, 0.0, last, before)
        cells = np.append(self.levels.text(), at_first)  # which row -1 gets
        if self.final is not None:
            slot = Slot(Latest, "student", self.component, start=(at_first,))
            table = self.final.setdefault(slot, {})
            for student, cell in zip(students.names, cells[last[:, 0].astype(int)]):
                table[student, student] = Latest(cell)
        return self.levels.spread(cells[before[0].astype(int)])

    def recall(self, read: Callable[..., Kind], column: str | None, *parameters: float) -> Kind:
        sizes = np.bincount(self.keys, minlength=len(self.level_of_key))
        starts = sizes.cumsum() - sizes
        ends, past = starts.copy(), Responses(*np.empty((4, len(self.keys))))
        example: Any = read(Responses(), 0.0, *parameters)
        out = np.empty((len(example), len(self.keys)))
        x = np.zeros(len(self.keys)) if column is None else self.now(column)
        kernels.recalling_pass(read)(self.keys, self.y, x, parameters, starts, ends, past, out)
        if self.final is not None:
            table = self.final.setdefault(Slot(Responses, self.component, column), {})
            for owner, start, end in zip(self.owners, starts, ends):
                table[owner] = Responses(*(field[start:end] for field in past))
        result: Kind = example._make(out)
        return result


def row_values(timeline: Timeline, column: str, final: States | None = None) -> Value:
    """Each row's value of a numeric column."""
    if column in DERIVED:
        return BatchHistory(timeline, "student", final=final).derived(column)
    values = timeline.numbers(column)
    if column not in ("time", "duration"):
        require_finite(values, column)
    if huge := np.count_nonzero(np.abs(values) > LARGEST):
        raise LKTError(
            f"Column {column!r} is too large in {huge:,} rows: the limit is ±{LARGEST:g}. "
            "Rescale it, or take its logarithm."
        )
    return values
