"""Elo ratings for students and KCs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask, compiled, step
from lkt_helpers.errors import LKTError
from lkt_helpers.formulas.parser import check_component
from lkt_helpers.models.base import Fit, Model
from lkt_helpers.models.metrics import log_loss
from lkt_helpers.rows.timeline import States, Timeline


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

    def _fit(self, timeline: Timeline) -> EloFit:
        if self.k is not None:
            return EloFit(self, timeline, self.k)
        from scipy.optimize import minimize_scalar

        def loss(root: float) -> float:
            return log_loss(timeline.y, replay(timeline, self.component, root**2)[0])

        best = minimize_scalar(loss, bounds=(0.01, 2), method="bounded", options={"xatol": 1e-4})
        return EloFit(self, timeline, float(best.x**2))


class EloFit(Fit):
    """Has ``k``, and the final ``abilities`` and ``difficulties`` of the training rows."""

    title = "Elo"
    learns_as_it_goes = True
    saved = ("k",)
    model: Elo

    def __init__(self, model: Elo, training: Timeline, k: float) -> None:
        super().__init__(model, training)
        self.k, self.n_params = k, int(model.k is None)

    def probabilities(self, timeline: Timeline) -> Floats:
        return replay(timeline, self.model.component, self.k)[0]

    def new_levels(self, timeline: Timeline) -> Mask:
        return self.outside_training(timeline, ("student", self.model.component))

    def final_states(self, timeline: Timeline) -> States:
        _, ability, difficulty = replay(timeline, self.model.component, self.k)
        students, levels = (timeline.levels(c).names for c in ("student", self.model.component))
        return {
            **timeline.inherited,
            **{("ability", name, ""): [x] for name, x in zip(students, ability.tolist())},
            **{("difficulty", None, name): [x] for name, x in zip(levels, difficulty.tolist())},
        }

    @property
    def abilities(self) -> pd.Series:
        ability = replay(self.training, self.model.component, self.k)[1]
        return pd.Series(ability, self.training.levels("student").names, name="ability")

    @property
    def difficulties(self) -> pd.Series:
        ratings = {level: rating for (_, _, level), (rating,) in self.population.items()}
        return pd.Series(ratings, dtype=float, name="difficulty")

    def _footer(self) -> str:
        return f"K = {self.k:.3f}. Ratings go on moving in test rows. {super()._footer()}"


def replay(timeline: Timeline, component: str, k: float) -> tuple[Floats, Floats, Floats]:
    """Each row's prediction, and the final abilities and difficulties."""
    students, levels = timeline.levels("student"), timeline.levels(component)
    ability, difficulty = np.zeros(len(students.names)), np.zeros(len(levels.names))
    if inherited := timeline.inherited:
        difficulty[:] = [inherited.get(("difficulty", None, x), [0.0])[0] for x in levels.names]
    p = np.empty(len(timeline))
    _replay(
        students.codes, levels.sizes, levels.codes, timeline.y, float(k), ability, difficulty, p
    )
    return p, ability, difficulty


@step
def respond(ability: Any, student: Any, difficulty: Any, levels: Any, y: float, k: float) -> float:
    """Predict one response, and then move the ratings unless ``y`` is NaN."""
    logit = ability[student]
    for j in range(len(levels)):
        logit -= difficulty[levels[j]] / len(levels)
    p = 1 / (1 + math.exp(min(-logit, 700.0)))
    if not math.isnan(y):
        ability[student] += k * (y - p)
        for j in range(len(levels)):
            difficulty[levels[j]] -= k * (y - p)
    return p


@compiled
def _replay(
    students: Ints, sizes: Ints, levels: Ints, y: Floats, k: float,
    ability: Floats, difficulty: Floats, p: Floats,
) -> None:  # fmt: skip
    start = 0
    for i in range(len(y)):
        p[i] = respond(ability, students[i], difficulty, levels[start : start + sizes[i]], y[i], k)
        start += sizes[i]
