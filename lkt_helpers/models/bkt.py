"""Bayesian Knowledge Tracing: each KC is either mastered or not."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Mask
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.features.history import BatchHistory
from lkt_helpers.formulas.parser import check_component
from lkt_helpers.models.base import Fit, History, Model
from lkt_helpers.rows.timeline import States, Timeline
from lkt_helpers.solvers.bkt_likelihood import PARAMETERS, chance, maximise, trace

Range = float | tuple[float, float]
EDGE = 1e-5  # how near 0 or 1 an estimate, a guess or a slip may come


@dataclass(frozen=True)
class BKT(Model):
    """Four parameters per KC, by maximum likelihood; a fifth with ``forgets=True``.

    Each parameter is a number, which fixes it, or a pair of bounds. A KC unseen in training
    gets parameters pooled over all KCs. In a row with several KCs each of them takes in the
    outcome, and the prediction is the mean of their predictions.

    Parameters
    ----------
    prior, learn, forget
        The probability of mastery before any practice; of gaining it, and of losing it, at a try.
    guess, slip
        The probability of a right answer without mastery, and of a wrong one with it.
    component
        The column that holds the KCs.
    """

    prior: Range = (0.0, 1.0)
    learn: Range = (0.0, 1.0)
    guess: Range = (0.0, 0.3)
    slip: Range = (0.0, 0.3)
    forget: Range | None = None
    forgets: bool = False
    component: str = "kc"

    def __post_init__(self) -> None:
        check_component(self.component)
        self.bounds()

    def bounds(self) -> tuple[Floats, Floats]:
        limits = np.zeros((5, 2))
        for row, name in zip(limits, PARAMETERS):
            given = getattr(self, name)
            if name == "forget" and given is None:
                given = (0.0, float(self.forgets))
            try:
                row[:] = given
            except (TypeError, ValueError):
                row[:] = np.nan
            if not 0 <= row[0] <= row[1] <= 1:
                raise LKTError(f"{name} must be a probability or (low, high), not {given!r}.")
            if row[0] < row[1] or name in ("guess", "slip"):
                row[:] = row.clip(EDGE, 1 - EDGE)
        return limits[:, 0], limits[:, 1]

    def _fit(self, timeline: Timeline) -> BKTFit:
        history = BatchHistory(timeline, self.component, everyone=False)
        levels, (low, high) = history.levels, self.bounds()
        y, kcs = levels.spread(timeline.y), history.pairs % max(len(levels.names), 1)
        theta, converged = maximise(history.keys, kcs, y, len(levels.names), low, high)
        pooled, also = maximise(history.keys, np.zeros_like(kcs), y, 1, low, high)
        if not (converged and also):
            warn("BKT did not converge for every KC. Fix or bound some of its parameters.")
        table = pd.DataFrame(theta, levels.names.rename(self.component), list(PARAMETERS))
        return BKTFit(self, timeline, table, pooled[0])


class BKTFit(Fit):
    """``parameters`` has a row per KC, and ``pooled`` serves KCs unseen in training."""

    title = "Bayesian Knowledge Tracing"
    saved = ("parameters", "pooled")
    model: BKT

    def __init__(
        self, model: BKT, training: Timeline, parameters: pd.DataFrame, pooled: Floats
    ) -> None:
        super().__init__(model, training)
        self.parameters, self.pooled = parameters, pd.Series(pooled, list(PARAMETERS))
        low, high = model.bounds()
        self.n_params = len(parameters) * int((low < high).sum())

    @property
    def at_bound(self) -> pd.DataFrame:
        """Which estimates ended at a bound: often a sign that BKT does not suit the KC."""
        low, high = self.model.bounds()
        touches = (self.parameters <= low + 1e-6) | (self.parameters >= high - 1e-6)
        return touches & (low < high)

    def trace(self, timeline: Timeline) -> tuple[BatchHistory, Floats, Floats, Floats]:
        """The histories; each entry's 1 - mastery and prediction; each history's last state."""
        history = BatchHistory(timeline, self.model.component, everyone=False)
        levels = history.levels
        known = self.parameters.index.get_indexer(levels.names)
        theta = np.vstack([self.parameters, self.pooled])[known]
        states = 1 - theta[history.pairs % max(len(theta), 1), 0]
        unknown = np.empty(len(levels.codes))
        trace(history.keys, levels.codes, levels.spread(timeline.y), theta, states, unknown)
        return history, unknown, chance(unknown, *theta[:, 2:4].T[:, levels.codes]), states

    def probabilities(self, timeline: Timeline) -> Floats:
        history, _, p, _ = self.trace(timeline)
        prior, _, guess, slip, _ = self.pooled
        without_kc = chance(1 - prior, guess, slip)
        return np.where(history.levels.sizes, history.levels.collect(p, mean=True), without_kc)

    def mastery(self, log: pd.DataFrame, history: History = "training") -> pd.Series:
        """The probability that each row's KC is mastered, before its answer.

        `predict` gives the probability of a correct answer, which allows for guess and slip.
        """
        timeline, rows = self.locate(log, history)
        traced, unknown, _, _ = self.trace(timeline)
        mastery = traced.levels.collect(1 - unknown, mean=True)
        mastery = np.where(traced.levels.sizes, mastery, self.pooled["prior"])
        return pd.Series(mastery[rows], log.index, name="mastery")

    def final_states(self, timeline: Timeline) -> States:
        history, _, _, states = self.trace(timeline)
        return {("unknown", *owner): [x] for owner, x in zip(history.owners(), states.tolist())}

    def new_levels(self, timeline: Timeline) -> Mask:
        return timeline.levels(self.model.component).outside(self.parameters.index)

    def _table(self) -> pd.DataFrame:
        spread = self.parameters.quantile([0, 0.5, 1]).T.set_axis(["min", "median", "max"], axis=1)
        return spread.round(3).assign(**{"KCs at a bound": self.at_bound.sum()})
