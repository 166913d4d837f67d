"""Elo ratings for students and KCs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask, compilable, compiled, sigmoid
from lkt_helpers.errors import LKTError
from lkt_helpers.features.live import UNSEEN, Row
from lkt_helpers.features.states import Slot, States, copy_states, saved_as
from lkt_helpers.formulas.parser import check_component
from lkt_helpers.models.base import Fit, Model
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.metrics import log_loss
from lkt_helpers.models.saving import Form
from lkt_helpers.rows.cells import STUDY
from lkt_helpers.rows.timeline import Timeline


@dataclass(frozen=True)
class Elo(Model):
    """p = sigmoid(ability - difficulty); after each response both move by K (y - p).

    With several KCs in a row the difficulty is their mean, and each of them moves.

    Parameters
    ----------
    k
        The step size. By default it maximises the training likelihood, from 0.0001 to 4.
    component
        The column whose levels have a difficulty.
    """

    k: float | None = None
    component: str = "kc"

    @property
    def needs_rows(self) -> bool:  # type: ignore[override]
        return self.k is None

    def __post_init__(self) -> None:
        check_component(self.component)
        if self.k is not None and not (isinstance(self.k, int | float) and 0 <= self.k <= 100):
            raise LKTError(f"k must be a number from 0 to 100, not {self.k!r}.")

    def learn_from(self, timeline: Timeline) -> EloFit:
        if self.k is not None:
            return EloFit(self, timeline, self.k)
        from scipy.optimize import minimize_scalar

        def loss(root: float) -> float:
            return log_loss(timeline.y, EloFit(self, timeline, root**2).fitted)

        best = minimize_scalar(loss, bounds=(0.01, 2), method="bounded", options={"xatol": 1e-4})
        return EloFit(self, timeline, float(best.x**2))


@compilable
def respond(
    ability: Any, student: Any, difficulty: Any, levels: Any, y: float, k: float, learned: bool
) -> Any:
    """Predict one response, and then move the ratings unless ``y`` is NaN.

    A response that the difficulties have ``learned`` from before moves only the ability.
    """
    logit = ability[student]
    for level in levels:
        logit -= difficulty[level] / len(levels)
    p = sigmoid(logit)
    if not math.isnan(y):
        ability[student] += k * (y - p)
        if not learned:
            for level in levels:
                difficulty[level] -= k * (y - p)
    return p


@compiled
def _respond_to_all(
    students: Ints, sizes: Ints, levels: Ints, y: Floats, learned: Mask, k: float,
    ability: Floats, difficulty: Floats, p: Floats,
) -> None:  # fmt: skip
    start = 0
    for i in range(len(y)):
        own = levels[start : start + sizes[i]]
        p[i] = respond(ability, students[i], difficulty, own, y[i], k, learned[i])
        start += sizes[i]


@saved_as("ability", "rating")
class Ability(NamedTuple):
    rating: float = 0.0


@saved_as("difficulty", "rating")
class Difficulty(NamedTuple):
    rating: float = 0.0


class EloFit(Fit, kind="elo"):
    """Has ``k``, and the final ``abilities`` and ``difficulties`` of the training rows."""

    title = "Elo"
    learns_as_it_goes = True

    def __init__(self, model: Elo, training: Timeline | None, k: float) -> None:
        super().__init__(model, training)
        self.k, self.component, self.n_params = k, model.component, int(model.k is None)

    @property
    def components(self) -> list[str]:
        return [self.component]

    def replay(self, timeline: Timeline) -> tuple[Floats, pd.Series, pd.Series]:
        """Each row's prediction, and the final abilities and difficulties."""
        students, levels = timeline.levels("student"), timeline.levels(self.component)
        ability, difficulty = np.zeros(len(students.names)), np.zeros(len(levels.names))
        if known := timeline.inherited.get(Slot(Difficulty, self.component)):
            difficulty[:] = [known.get((None, name), Difficulty()).rating for name in levels.names]
        p, k = np.empty(len(timeline)), float(self.k)
        rows = students.codes, levels.sizes, levels.codes, timeline.y, timeline.learned
        _respond_to_all(*rows, k, ability, difficulty, p)
        return p, pd.Series(ability, students.names), pd.Series(difficulty, levels.names)

    def probabilities(self, timeline: Timeline) -> Floats:
        return self.replay(timeline)[0]

    def new_levels(self, timeline: Timeline) -> Mask:
        return self.outside_training(timeline, ("student", self.component))

    def final_states(self, timeline: Timeline) -> States:
        _, ability, difficulty = self.replay(timeline)
        engine = self.engine(copy_states(timeline.inherited), timed=False)
        engine.store(ability.to_dict(), difficulty.to_dict())
        return engine.states

    def engine(self, states: States, timed: bool) -> EloEngine:
        return EloEngine(self.k, self.component, states)

    def learned_form(self) -> Form:
        return {"k": self.k}

    @classmethod
    def from_learned(cls, model: Form, *, k: float) -> EloFit:
        return cls(Elo(**model), None, k)

    @property
    def abilities(self) -> pd.Series:
        return self.replay(self.training)[1].rename("ability")

    @property
    def difficulties(self) -> pd.Series:
        known = self.population.get(Slot(Difficulty, self.component), {})
        ratings = {level: state.rating for (_, level), state in known.items()}
        return pd.Series(ratings, dtype=float, name="difficulty")

    def footer(self) -> str:
        return f"K = {self.k:.3f}. Ratings go on moving in test rows. {super().footer()}"


class EloEngine(Engine):
    def __init__(self, k: float, component: str, states: States) -> None:
        self.k, self.component, self.states = k, component, states
        self.abilities = states.setdefault(Slot(Ability, "student"), {})
        self.difficulties = states.setdefault(Slot(Difficulty, component), {})

    def predict(self, row: Row) -> float:
        student, levels = row["student"][0], row[self.component]
        self.student = student
        self.ability = {student: self.abilities.get((student, student), Ability()).rating}
        self.difficulty = {x: self.difficulties.get((None, x), Difficulty()).rating for x in levels}
        return self._respond(math.nan)

    def take_in(self, y: float) -> None:
        if y == STUDY:
            return
        self._respond(y)
        self.difficulty.pop(UNSEEN, None)
        self.store(self.ability, self.difficulty)

    def _respond(self, y: float) -> float:
        levels = list(self.difficulty)
        return float(respond(self.ability, self.student, self.difficulty, levels, y, self.k, False))

    def store(self, ability: dict[Any, float], difficulty: dict[Any, float]) -> None:
        self.abilities.update({(name, name): Ability(x) for name, x in ability.items()})
        self.difficulties.update({(None, name): Difficulty(x) for name, x in difficulty.items()})
