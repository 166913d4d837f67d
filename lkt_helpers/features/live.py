"""Features for one response at a time, from the same table and kernels as the batch pass."""

from typing import Any

import numpy as np

from lkt_helpers.errors import LKTError
from lkt_helpers.features.history import CLOCK, POSITION, History, Source, Start, student_source
from lkt_helpers.features.kernels import Read, Take
from lkt_helpers.formulas.terms import Factor, Term
from lkt_helpers.rows.timeline import States

UNSEEN = ""  # a level that nobody has practised, and that keeps no state
Row = dict[str, Any]  # for a component a list of its levels, and otherwise a number
Entries = list[tuple[Any, float]]  # a term's levels in one row, with their values


class LiveHistory(History):
    """The history of the row at hand, at ``level``. It notes which states are read."""

    def __init__(self, features: "LiveFeatures", component: str, everyone: bool) -> None:
        super().__init__(component, everyone)
        self.features, self.states, self.timed = features, features.states, features.timed
        self.running: dict[tuple[Take, Start, Source, float], str] = {}
        self.recalled: dict[Source, str] = {}
        self.student: str | None = None
        self.level = ""

    def now(self, source: Source) -> float:
        if not isinstance(source, str):
            return source
        row = self.features.row
        if source not in row:
            if source not in (CLOCK, POSITION):
                raise LKTError(f"This model needs {source}= for each response.")
            student = self.features.history("student", everyone=False)
            student.student = student.level = row["student"][0]
            row[source] = student_source(student, source)
        value: float = row[source]
        return value

    def run(self, take: Take, start: Start, source: Source = 0.0, d: float = 0.0) -> Any:
        slot = self.running.get((take, start, source, d))
        if slot is None:
            slot = self.running[take, start, source, d] = self.slot(take, start, source, d)
        return self.states.get((slot, self.student, self.level), start)

    def recall(self, read: Read, start: Start, source: Source, d: Any) -> Any:
        slot = self.recalled.setdefault(source, self.slot(None, source))
        past = np.array(self.states.get((slot, self.student, self.level), ())).reshape(-1, 3)
        out = np.array(start)
        read(past, self.now(source), d, out)
        return out

    def taken_in(self, y: float) -> States:
        """The states after the row's response. The old ones are left as they were."""
        row, after = self.features.row, {}
        student = None if self.everyone else row["student"][0]
        for level in filter(None, row[self.component]):
            for (take, start, source, d), slot in self.running.items():
                state = list(self.states.get((slot, student, level), start))
                take(state, y, self.now(source), d)
                after[slot, student, level] = state
            for source, slot in self.recalled.items():
                past = self.states.get((slot, student, level), [])
                so_far = past[-1] if past else 0.0
                after[slot, student, level] = [*past, y, self.now(source), so_far + y]
        return after


class LiveFeatures:
    """Reads the values of terms for a row, and then takes in its response."""

    def __init__(self, terms: list[Term], states: States, timed: bool) -> None:
        self.states, self.timed = states, timed
        self.row: Row = {}
        self.histories: dict[tuple[str, bool], LiveHistory] = {}
        self.plan = [
            (
                term.grouped_by,
                [
                    (factor, self.history(factor.component, factor.feature.everyone))
                    for factor in term.factors
                    if factor.name != "intercept"
                ],
            )
            for term in terms
        ]

    def history(self, component: str, everyone: bool) -> LiveHistory:
        everyone = everyone and component != "student"
        if (component, everyone) not in self.histories:
            self.histories[component, everyone] = LiveHistory(self, component, everyone)
        return self.histories[component, everyone]

    def read(self, row: Row) -> list[Any]:
        """For each term its value, or its `Entries` if each level has a coefficient."""
        self.row = row
        for history in self.histories.values():
            history.student = None if history.everyone else row["student"][0]
        values: list[Any] = []
        for grouped_by, factors in self.plan:
            shared = 1.0
            for factor, history in factors:
                if not factor.mark:
                    shared *= self._shared(factor, history)
            values.append(self._entries(grouped_by, factors, shared) if grouped_by else shared)
        return values

    def take_in(self, y: float) -> None:
        """Take in the response to the row that was read last."""
        for after in [h.taken_in(y) for h in self.histories.values() if h.running or h.recalled]:
            self.states.update(after)

    def _shared(self, factor: Factor, history: LiveHistory) -> float:
        if factor.name == "numer":
            return history.now(factor.component)
        total, levels = 0.0, self.row[factor.component]
        for history.level in levels:  # noqa: B020
            total += factor.value(history)
        return total / len(levels) if factor.feature.proportion and levels else total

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
                        history.level = level
                        own *= factor.value(history)
                crossed += [((*names, level), value * own) for names, value in entries]
            entries = crossed
        return entries
