"""Features for one response at a time, from the same functions and kernels as the batch pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Value
from lkt_helpers.errors import LKTError
from lkt_helpers.features.batch import LARGEST
from lkt_helpers.features.history import DERIVED, History
from lkt_helpers.features.kernels import PracticeTime, Responses
from lkt_helpers.features.states import Kind, Owner, Slot, States
from lkt_helpers.formulas.terms import Factor, Term

UNSEEN = ""  # a level that nobody has practised, and that keeps no state
NUMBER: Any = (float, int, np.floating, np.integer, np.bool_)
Row = dict[str, Any]  # for a component a list of its levels, and otherwise a number
Entries = list[tuple[tuple[str, ...], float]]  # a term's levels in one row, with their values


class LiveHistory(History):
    """The history of the row at hand. It notes which states are read, to update them later."""

    def __init__(self, features: LiveFeatures, component: str, everyone: bool) -> None:
        super().__init__(component, everyone, features.timed)
        self.features = features
        self.in_use: dict[Any, tuple[dict[Owner, Any], Any]] = {}  # each one's table and start
        self.owner: Owner = (None, UNSEEN)

    def at(self, level: str) -> LiveHistory:
        self.owner = (None if self.everyone else self.features.student, level)
        return self

    def now(self, column: str, may_be_blank: bool = False) -> Value:
        row = self.features.row
        if column in DERIVED:
            if column not in row:
                student = self.features.history("student").at(self.features.student)
                row[column] = student.derived(column)
            return row[column]
        if column not in row:
            raise LKTError(f"This model needs {column}= for each response.")
        value = row[column]
        if isinstance(value, NUMBER) and abs(value) <= LARGEST:
            return float(value)
        if may_be_blank and pd.isna(value):
            return np.nan
        raise LKTError(f"{column!r} must be a number within ±{LARGEST:g}, not {value!r}.")

    def summary(
        self, kind: type[Kind], column: str | None = None, d: float = 0.0, start: Value = ()
    ) -> Kind:
        settings = (kind, column, d, start)
        if settings not in self.in_use:
            slot = Slot(kind, self.component, column, d, start)
            self.in_use[settings] = self.features.states.setdefault(slot, {}), kind(*start)
        table, empty = self.in_use[settings]
        state: Kind = table.get(self.owner, empty)
        return state

    def recall(self, read: Callable[..., Kind], column: str | None, *parameters: float) -> Kind:
        now = self.now(column) if column else 0.0
        return read(self.summary(Responses, column), now, *parameters)

    def changes(self, y: float) -> list[tuple[dict[Owner, Any], Owner, Any]]:
        """Each state after the row's response, with the table and place where it belongs."""
        changes = []
        for level in self.features.row[self.component]:
            if level != UNSEEN:
                owner = self.at(level).owner
                for (kind, column, d, _), (table, empty) in self.in_use.items():
                    x = self.now(column, may_be_blank=kind is PracticeTime) if column else 0.0
                    changes.append((table, owner, table.get(owner, empty).after(y, x, d)))
        return changes


class LiveFeatures:
    """Reads the values of some terms for a row, and then takes in its response."""

    def __init__(self, terms: Sequence[Term], states: States, timed: bool) -> None:
        self.states, self.timed = states, timed
        self.histories: dict[tuple[str, bool], LiveHistory] = {}
        self.plan = []
        for term in terms:
            factors = [(f, self.history(f.component, f.feature.everyone)) for f in term.varying]
            self.plan.append((term.grouped_by, factors))

    def history(self, component: str, everyone: bool = False) -> LiveHistory:
        history = LiveHistory(self, component, everyone)
        return self.histories.setdefault((component, history.everyone), history)

    def read(self, row: Row) -> list[Any]:
        """For each term its value, or its `Entries` if each level has a coefficient."""
        self.row, self.student = row, row["student"][0]
        values: list[Any] = []
        for grouped_by, factors in self.plan:
            shared = 1.0
            for factor, history in factors:
                if not factor.mark:
                    shared *= self._shared_value(factor, history)
            values.append(self._entries(grouped_by, factors, shared) if grouped_by else shared)
        return values

    def take_in(self, y: float) -> None:
        """Take in the response to the row that was read last: all of it, or on an error none."""
        pending = [history.changes(y) for history in self.histories.values() if history.in_use]
        for changes in pending:
            for table, owner, state in changes:
                table[owner] = state

    def _shared_value(self, factor: Factor, history: LiveHistory) -> Value:
        if factor.situational and str(factor) in self.row:  # as `Questions` gives it
            return self.row[str(factor)]
        if factor.is_numeric:
            return factor.value(history)
        total, levels = 0.0, self.row[factor.component]
        for level in levels:
            total += factor.value(history.at(level))
        return total / len(levels) if factor.feature.averaged and levels else total

    def _entries(
        self, grouped_by: tuple[str, ...], factors: list[tuple[Factor, LiveHistory]], shared: float
    ) -> Entries:
        entries: Entries = [((), shared)]
        for component in grouped_by:
            crossed = []
            for level in self.row[component]:
                own = 1.0
                for factor, history in factors:
                    if factor.mark and factor.component == component:
                        own *= factor.value(history.at(level))
                crossed += [((*names, level), value * own) for names, value in entries]
            entries = crossed
        return entries
