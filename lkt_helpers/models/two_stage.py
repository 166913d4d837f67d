"""A model that reads another model's predictions, as ``errordec`` and the ``diff`` features do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from lkt_helpers.arrays import Floats, Mask
from lkt_helpers.errors import LKTError
from lkt_helpers.features.live import Row
from lkt_helpers.features.states import States
from lkt_helpers.models.base import Fit, Model, fit_from_saved
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.fitting import as_model
from lkt_helpers.models.saving import Form
from lkt_helpers.rows.timeline import Timeline


@dataclass(frozen=True)
class TwoStage(Model):
    """Fit ``first``, and give its predictions to ``second`` as a ``column``.

    Both are fitted again in each fold. A column made beforehand would have seen the test rows.

    >>> import lkt_helpers as lkt
    >>> model = TwoStage("intercept(kc)", "intercept(kc) + errordec(student, 0.9, weight=first)")
    >>> bool(lkt.fit(lkt.simulate(), model).second.coef.iloc[-1] < 0)
    True
    """

    first: Any
    second: Any
    column: str = "first"

    def __post_init__(self) -> None:
        object.__setattr__(self, "first", as_model(self.first))
        object.__setattr__(self, "second", as_model(self.second))

    def learn_from(self, timeline: Timeline) -> TwoStageFit:
        if timeline.has(self.column):
            raise LKTError(f"The log has a column {self.column!r} already. Pass another column=.")
        first = self.first.learn_from(timeline)
        second = self.second.learn_from(timeline.with_numbers(self.column, first.fitted))
        return TwoStageFit(self, timeline, first, second)


class TwoStageFit(Fit, kind="two stage"):
    """``first`` and ``second`` are the two fits. Predict with this one, which runs both."""

    title = "Two-stage model"
    model: TwoStage

    def __init__(self, model: TwoStage, training: Timeline | None, first: Fit, second: Fit):
        super().__init__(model, training)
        self.first, self.second, self.terms = first, second, first.terms + second.terms
        self.n_params = first.n_params + second.n_params
        self.learns_as_it_goes = first.learns_as_it_goes or second.learns_as_it_goes

    @property
    def components(self) -> list[str]:
        return list(dict.fromkeys(self.first.components + self.second.components))

    def _stages(self, timeline: Timeline) -> tuple[Timeline, Timeline]:
        """The rows as each stage sees them."""
        first, second = (timeline.after(x, timeline.learned) for x in _split(timeline.inherited))
        return first, second.with_numbers(self.model.column, self.first.probabilities(first))

    def probabilities(self, timeline: Timeline) -> Floats:
        return self.second.probabilities(self._stages(timeline)[1])

    def new_levels(self, timeline: Timeline) -> Mask:
        return self.first.new_levels(timeline) | self.second.new_levels(timeline)

    def students_without_history(self) -> set[str]:
        return self.first.students_without_history() | self.second.students_without_history()

    def final_states(self, timeline: Timeline) -> States:
        first, second = self._stages(timeline)
        return _join(self.first.final_states(first), self.second.final_states(second))

    def engine(self, states: States, timed: bool) -> TwoStageEngine:
        first, second = _split(states)
        engines = self.first.engine(first, timed), self.second.engine(second, timed)
        return TwoStageEngine(*engines, self.model.column)

    def learned_form(self) -> Form:
        return {"first": self.first.saved_form(), "second": self.second.saved_form()}

    @classmethod
    def from_learned(cls, model: Form, *, first: Form, second: Form) -> TwoStageFit:
        one, two = fit_from_saved(**first), fit_from_saved(**second)
        fields: Form = model | {"first": one.model, "second": two.model}
        return cls(TwoStage(**fields), None, one, two)

    def estimates(self) -> pd.Series:
        return self.second.estimates()

    def as_reported(self, draws: pd.DataFrame, level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        return self.second.as_reported(draws, level)

    def overview(self) -> pd.DataFrame:
        return self.second.overview()


class TwoStageEngine(Engine):
    def __init__(self, first: Engine, second: Engine, column: str) -> None:
        self.first, self.second, self.column = first, second, column

    @property
    def states(self) -> States:  # type: ignore[override]
        return _join(self.first.states, self.second.states)

    def predict(self, row: Row) -> float:
        return self.second.predict(row | {self.column: self.first.predict(dict(row))})

    def take_in(self, y: float) -> None:
        self.first.take_in(y)
        self.second.take_in(y)


def _join(*stages: States) -> States:
    """Both stages may track the same thing, so each slot is marked as the first's or second's."""
    return {
        slot._replace(stage=mark + slot.stage): table
        for mark, states in zip("12", stages)
        for slot, table in states.items()
    }


def _split(states: Any) -> list[States]:
    stages: dict[str, States] = {"1": {}, "2": {}}
    for slot, table in states.items():
        stages[slot.stage[0]][slot._replace(stage=slot.stage[1:])] = table
    return list(stages.values())
