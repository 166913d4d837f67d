"""Score one change to a model: cheaply by a score test, or exactly by fitting it.

These functions are the jobs of a stepwise search. They take the rows and a small description,
so that they can run on another machine.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from lkt_helpers.arrays import Floats
from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.formulas.terms import Settings, Term, Terms, free_factors, starting_settings
from lkt_helpers.models.metrics import auc, rmse
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.estimate import Estimate, tune

TOLERANCE = 0.01  # of a candidate's log-likelihood
ROW_METRICS = {"auc": auc, "rmse": rmse}  # the others follow from the log-likelihood
CACHE_BYTES = 1_000_000_000


@dataclass(frozen=True, eq=False)
class Snapshot:
    """An `Estimate` without its rows."""

    terms: Terms
    settings: Settings
    ridges: Mapping[Term, float]
    coef: Mapping[Term, Floats]
    loglik: float
    n_params: int
    scores: Mapping[str, float]  # those that need the rows

    @classmethod
    def of(cls, estimate: Estimate, metric: str = "") -> Snapshot:
        point = estimate.point
        scores = {metric: ROW_METRICS[metric](point.y, point.p)} if metric in ROW_METRICS else {}
        parts = estimate.terms, estimate.settings, estimate.ridges, estimate.coef
        return cls(*parts, point.loglik, estimate.n_params, scores)


@dataclass(eq=False)
class Move:
    """Terms to add and terms to drop, and what is known of the model that results."""

    add: Terms = ()
    drop: Terms = ()
    start: Settings = field(default_factory=dict)  # for the added terms' parameters
    loglik: float = np.nan
    at_best: float = np.inf  # the highest log-likelihood that an estimate leaves room for
    n_params: int = 0
    fitted: Snapshot | None = None

    @property
    def action(self) -> str:
        return "swap" if self.add and self.drop else "add" if self.add else "drop"

    def terms_after(self, terms: Terms) -> Terms:
        return (*(term for term in terms if term not in self.drop), *self.add)

    def __str__(self) -> str:
        return " -> ".join(" + ".join(map(str, side)) for side in (self.drop, self.add) if side)


def cached_columns(timeline: Timeline) -> Callable[[Term], Columns]:
    size = max(CACHE_BYTES // (8 * len(timeline)), 1)
    compute = functools.partial(term_columns, timeline)
    return timeline.keep("search columns", lambda: functools.lru_cache(min(size, 500))(compute))


def apply(timeline: Timeline, base: Snapshot, move: Move, ridge: float) -> Estimate:
    """The changed model, at the old coefficients."""
    terms, columns = move.terms_after(base.terms), cached_columns(timeline)
    known = {**starting_settings(terms), **move.start, **base.settings}
    settings = {factor: known[factor] for factor in free_factors(terms)}
    ridges = {term: base.ridges.get(term, ridge) for term in terms}
    ready = {term.using(settings): columns(term.using(settings)) for term in terms}
    return Estimate.begin(timeline, terms, settings, ridges, base.coef, ready)


def fit_move(timeline: Timeline, job: tuple[Snapshot, Move, float, str]) -> Snapshot:
    """Fit a changed model. The new terms' parameters are estimated, and the others held."""
    base, move, ridge, metric = job
    own = [factor for factor in free_factors(move.add) if factor not in base.settings]
    return Snapshot.of(tune(apply(timeline, base, move, ridge), own, TOLERANCE), metric)


def estimate_moves(timeline: Timeline, job: tuple[Snapshot, list[Move], float]) -> list[Move]:
    """Estimate each move's log-likelihood from the slope and curvature at the present model.

    The moves either only add, or only drop. An estimate may be wrong by a factor of two, and
    ``at_best`` allows for that.
    """
    base, moves, ridge = job
    shared = [move for move in moves if not any(t.grouped_by for t in move.add + move.drop)]
    gains = _shared_gains(timeline, base, shared, ridge) if shared else {}
    for move in moves:
        terms = move.terms_after(base.terms)
        if move in gains:
            gain, change = gains[move], len(move.add) - len(move.drop)
            move.n_params = base.n_params + change + _nonlinear(terms) - _nonlinear(base.terms)
        elif move.add:
            estimate = apply(timeline, base, move, ridge)
            gain, move.n_params = estimate.point.newton_step()[1], estimate.n_params
            if free_factors(move.add):
                gain = np.inf  # only a fit can tell
        else:
            gain = np.inf
        move.loglik = base.loglik + gain
        move.at_best = base.loglik + max(2 * gain, gain / 2) + 3
    return moves


def _shared_gains(
    timeline: Timeline, base: Snapshot, moves: list[Move], ridge: float
) -> dict[Move, float]:
    """Score tests for adding single columns, and Wald tests for dropping them."""
    estimate = apply(timeline, base, Move(), ridge)
    point = estimate.point
    if moves[0].drop:
        at = [point.design.places[base.terms.index(move.drop[0])].start for move in moves]
        units = np.zeros((point.design.width, len(at)))
        units[at, range(len(at))] = 1
        variance = point.hessian.solve(units)[at, range(len(at))]
        return dict(zip(moves, -(point.coef[at] ** 2) / variance / 2))

    tries = [(move, start) for move in moves for start in _starts(move.add, base.settings)]
    terms = list(dict.fromkeys(term.using(start) for move, start in tries for term in move.add))
    columns = cached_columns(timeline)
    slope, curvature = point.profile(np.array([columns(term).values for term in terms]))
    gains: dict[Move, float] = {}
    for move, start in tries:
        at = [terms.index(term.using(start)) for term in move.add]
        own = curvature[np.ix_(at, at)]
        own = own + np.diag(ridge + 1e-6 + 1e-9 * own.diagonal() - 2 * own.diagonal().clip(max=0))
        gain = abs(float(slope[at] @ np.linalg.solve(own, slope[at]))) / 2
        if gain > gains.get(move, -1):
            gains[move], move.start = gain, start
    return gains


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


def _nonlinear(terms: Terms) -> int:
    return sum(len(factor.free) for factor in free_factors(terms))
