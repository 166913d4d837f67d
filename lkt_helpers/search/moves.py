"""Score one change to a model: cheaply by a score test, or exactly by fitting it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace

import numpy as np

from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.formulas.terms import (
    Settings,
    Term,
    Terms,
    count_parameters,
    free_factors,
    starting_settings,
)
from lkt_helpers.models.metrics import auc, rmse
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.estimate import Estimate, Guess
from lkt_helpers.solvers.newton import Point
from lkt_helpers.solvers.nonlinear import tune_parameters

TOLERANCE = 0.01  # of a candidate's log-likelihood
ROW_METRICS = {"auc": auc, "rmse": rmse}  # the others follow from the log-likelihood
CACHED_VALUES = 125_000_000  # of candidates' columns: 1 GB


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An `Estimate` without its rows."""

    terms: Terms
    values: Guess
    loglik: float
    n_params: int
    row_score: float  # if the search's metric is one of ROW_METRICS


@dataclass(eq=False)
class Move:
    """Terms to add to a ``base`` model and to drop, and what is known of the result."""

    base: Snapshot
    add: Terms = ()
    drop: Terms = ()
    start: Settings = field(default_factory=dict)  # for the added terms' parameters
    loglik: float = math.nan  # as estimated
    at_best: float = math.inf  # the highest log-likelihood that the estimate leaves room for
    n_params: int = 0
    row_score: float = math.nan
    fitted: Snapshot | None = None

    @property
    def action(self) -> str:
        if self.add and self.drop:
            return "swap"
        return "add" if self.add else "drop"

    @property
    def terms(self) -> Terms:
        return (*(term for term in self.base.terms if term not in self.drop), *self.add)

    def __str__(self) -> str:
        return " -> ".join(" + ".join(map(str, side)) for side in (self.drop, self.add) if side)


@dataclass(eq=False)
class Trials:
    """Tries moves on some rows, and keeps the columns that it has computed for them."""

    timeline: Timeline
    ridge: float
    metric: str
    known: dict[Term, Columns] = field(default_factory=dict)

    def columns(self, term: Term) -> Columns:
        if len(self.known) > min(CACHED_VALUES / len(self.timeline), 500):
            self.known = {}
        columns = self.known[term] = self.known.get(term) or term_columns(self.timeline, term)
        return columns

    def start(self, move: Move) -> Estimate:
        """The changed model, at the old coefficients."""
        guess = replace(move.base.values, settings={**move.start, **move.base.values.settings})
        return Estimate.start(self.timeline, move.terms, self.ridge, guess, self.columns)

    def snapshot(self, estimate: Estimate) -> Snapshot:
        point, values = estimate.point, Guess(estimate.settings, estimate.ridges, estimate.coef)
        score = ROW_METRICS[self.metric](point.y, point.p) if self.metric in ROW_METRICS else 0.0
        loglik = point.loglik - estimate.cost_of_random_effects()
        return Snapshot(estimate.terms, values, loglik, estimate.n_params, score)

    def fit(self, move: Move) -> Snapshot:
        """Fit a changed model. The new terms' parameters are estimated, and the others held."""
        held = move.base.values.settings
        own = [factor for factor in free_factors(move.add) if factor not in held]
        return self.snapshot(tune_parameters(self.start(move), own, TOLERANCE))

    def estimate(self, moves: list[Move]) -> list[Move]:
        """Estimate log-likelihoods from the gradient and Hessian at the moves' common base.

        They are drops or additions of shared terms, or one move of a per-level term. An estimate
        may be wrong by a factor of two, and ``at_best`` allows for that.
        """
        base, first = moves[0].base, moves[0]
        if not any(term.grouped_by for term in first.add or first.drop):
            point = self.start(Move(base)).point
            gains = self._score_tests(point, moves) if first.add else _wald_tests(point, moves)
            for move in moves:
                change = len(move.terms) + count_parameters(move.terms) - len(base.terms)
                move.n_params = base.n_params + change - count_parameters(base.terms)
        else:
            gains = dict.fromkeys(moves, math.inf)  # only a fit can tell
            for move in moves:
                if move.add and not free_factors(move.add):
                    estimate = self.start(move)
                    gains[move], move.n_params = estimate.point.newton_step()[1], estimate.n_params
        for move, gain in gains.items():
            move.loglik = base.loglik + gain
            move.at_best = base.loglik + max(2 * gain, gain / 2) + 3
        return moves

    def _score_tests(self, point: Point, moves: list[Move]) -> dict[Move, float]:
        """The gain from adding each move's columns, at the best of a few starts."""
        tries = [(m, start) for m in moves for start in _starts(m.add, m.base.values.settings)]
        terms = list(dict.fromkeys(term.using(start) for move, start in tries for term in move.add))
        gradient, hessian = point.profile(np.array([self.columns(term).values for term in terms]))
        gains: dict[Move, float] = {}
        for move, start in tries:
            at = [terms.index(term.using(start)) for term in move.add]
            own = hessian[np.ix_(at, at)]
            np.fill_diagonal(own, np.abs(own.diagonal()) * (1 + 1e-9) + self.ridge + 1e-6)
            gain = abs(float(gradient[at] @ np.linalg.solve(own, gradient[at]))) / 2
            if gain > gains.get(move, -1):
                gains[move], move.start = gain, start
        return gains


def _wald_tests(point: Point, moves: list[Move]) -> dict[Move, float]:
    """The gain, which is negative, from dropping each move's column."""
    at = [point.design.places[move.base.terms.index(move.drop[0])].start for move in moves]
    units = np.zeros((point.design.width, len(at)))
    units[at, range(len(at))] = 1
    variance = point.hessian.solve(units)[at, range(len(at))]
    return dict(zip(moves, -(point.coef[at] ** 2) / variance / 2))


def _starts(terms: Terms, held: Settings) -> list[Settings]:
    """A few values of the first free parameter: decays near 1, and exponents near 0."""
    settings = {**starting_settings(terms), **held}
    for factor in free_factors(terms):
        if factor not in held:
            i, start = factor.free[0], settings[factor]
            decay = (start.parameters[i] or 0) >= 0.5
            grid = (0.2, 0.7, 0.9, 0.98) if decay else (0.03, 0.2, 0.45, 0.9)
            return [{**settings, factor: start.with_parameter(i, value)} for value in grid]
    return [settings]
