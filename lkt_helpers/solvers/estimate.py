"""Fit terms to rows: coefficients, nonlinear parameters and the variances of random effects."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError
from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.features.table import BOUNDS
from lkt_helpers.formulas.terms import Factor, Settings, Term, Terms, free_factors
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.design import Design
from lkt_helpers.solvers.newton import EXACT, Point, minimise

RIDGE = 1 / 512  # the papers' LIBLINEAR cost
MOST_COEFFICIENTS = 2_000_000
MOST_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Estimate:
    """Terms as written, with values for their parameters, and the solver's point."""

    timeline: Timeline
    terms: Terms
    settings: Settings
    ridges: Mapping[Term, float]  # for a random effect, 1 / variance
    point: Point

    @classmethod
    def begin(
        cls,
        timeline: Timeline,
        terms: Terms,
        settings: Settings,
        ridges: Mapping[Term, float],
        coef: Mapping[Term, Floats],
        known: Mapping[Term, Columns],
    ) -> Estimate:
        """An estimate at the given coefficients, not yet improved. ``known`` saves recomputing."""
        set_terms = [term.using(settings) for term in terms]
        columns = [known.get(term) or term_columns(timeline, term) for term in set_terms]
        design = Design(columns, len(timeline))
        start = design.join([coef.get(term, 0.0) for term in terms])
        ridge = design.join([ridges[term] for term in terms])
        return cls(timeline, terms, settings, ridges, Point(design, timeline.y, ridge, start))

    @property
    def coef(self) -> dict[Term, Floats]:
        return dict(zip(self.terms, self.point.design.split(self.point.coef)))

    @property
    def columns(self) -> dict[Term, Columns]:
        """By term, with its parameters' values written in."""
        return {t.using(self.settings): c for t, c in zip(self.terms, self.point.design.terms)}

    @property
    def n_params(self) -> int:
        """As R counts. A random effect counts its effective number, and one for its variance."""
        count, intercepts = 0.0, 0
        for term, columns in zip(self.terms, self.point.design.terms):
            count += self.effective_sizes()[term] + 1 if term.random else columns.width
            intercepts += term.is_intercept and not term.random
        nonlinear = sum(len(factor.free) for factor in free_factors(self.terms))
        return round(count) - max(intercepts - 1, 0) + nonlinear

    def effective_sizes(self) -> dict[Term, float]:
        """How many of each term's coefficients the data determine, rather than the penalty."""
        point = self.point
        free = 1 - point.ridge * point.hessian.inverse_diagonal()
        return {t: float(part.sum()) for t, part in zip(self.terms, point.design.split(free))}

    def solved(self, tolerance: float = EXACT) -> Estimate:
        return replace(self, point=minimise(self.point, tolerance))

    def moved(self, settings: Settings, ridges: Mapping[Term, float] | None = None) -> Estimate:
        ridges = ridges or self.ridges
        return self.begin(self.timeline, self.terms, settings, ridges, self.coef, self.columns)

    def unconverged(self) -> Estimate:
        self.point.converged = False
        return self


def starting_ridges(terms: Terms, ridge: float) -> dict[Term, float]:
    return {term: 1.0 if term.random else ridge for term in terms}


def check_size(timeline: Timeline, terms: Terms) -> None:
    sizes = {
        term: math.prod(len(timeline.levels(c).names) for c in term.grouped_by) for term in terms
    }
    if sum(sizes.values()) > MOST_COEFFICIENTS:
        largest = max(sizes, key=lambda term: sizes[term])
        raise LKTError(
            f"The model is too large to fit: {largest} spans {sizes[largest]:,} coefficients, and "
            f"the limit is {MOST_COEFFICIENTS:,}. Use a coarser component or a shared coefficient."
        )


def complete(estimate: Estimate, tolerance: float = 1e-7) -> Estimate:
    """Estimate everything, then solve exactly with the parameters as a formula prints them."""
    factors = free_factors(estimate.terms)
    if factors or any(term.random for term in estimate.terms):
        estimate = tune_all(estimate, tolerance)
    converged = estimate.point.converged or not factors
    if factors:
        settings = dict(estimate.settings)
        for factor in factors:
            for i in factor.free:
                rounded = float(f"{settings[factor].parameters[i]:.6g}")
                settings[factor] = settings[factor].with_parameter(i, rounded)
        estimate = estimate.moved(settings)
    estimate = estimate.solved()
    return estimate if converged else estimate.unconverged()


def tune_all(estimate: Estimate, tolerance: float) -> Estimate:
    """Alternate between the nonlinear parameters and the variances of random effects.

    A variance becomes its term's sum of squared coefficients over their effective number. At
    the fixed point it maximises the Laplace approximation with the weights held.
    """
    random = [term for term in estimate.terms if term.random]
    for _ in range(MOST_ROUNDS):
        estimate = tune(estimate, free_factors(estimate.terms), tolerance)
        if not random:
            return estimate
        ridges, sizes, coef = dict(estimate.ridges), estimate.effective_sizes(), estimate.coef
        for term in random:
            precision = max(sizes[term], 1e-9) / max(float(coef[term] @ coef[term]), 1e-18)
            ridges[term] = min(max(precision, RIDGE), 1e8)
        change = max(abs(ridges[t] ** -0.5 - estimate.ridges[t] ** -0.5) for t in random)
        if change < 1e-4:
            return estimate
        estimate = estimate.moved(estimate.settings, ridges)
    return estimate.unconverged()


def tune(estimate: Estimate, factors: Sequence[Factor], tolerance: float) -> Estimate:
    """Estimate the free parameters of some factors, solving for the coefficients at each try.

    The derivative of the logit by a parameter acts as one more column, which gives a
    Gauss-Newton step. The change in slope over the last step corrects its curvature.
    """
    estimate = estimate.solved(tolerance / 4)
    free = [(factor, i) for factor in factors for i in factor.free]
    if not free:
        return estimate
    values = np.array([estimate.settings[factor].parameters[i] for factor, i in free])
    last: tuple[Floats, Floats] | None = None
    for _ in range(MOST_ROUNDS):
        slopes = np.array([_derivative(estimate, factor, i) for factor, i in free])
        slope, curvature = estimate.point.profile(slopes)
        curvature += np.diag(1e-7 * np.abs(curvature.diagonal()) + 1e-7)
        if last is not None:
            curvature = _secant(curvature, values - last[0], last[1] - slope)
        step = _bounded_step(slope, curvature, values)
        while step @ slope / 2 > tolerance:
            tried = np.clip(values + step, *BOUNDS)
            settings = dict(estimate.settings)
            for (factor, i), value in zip(free, tried):
                settings[factor] = settings[factor].with_parameter(i, value)
            trial = _restart(estimate.moved(settings)).solved(tolerance / 4)
            if trial.point.objective < estimate.point.objective:
                break
            step /= 3
        else:
            return estimate
        last, values, estimate = (values, slope), tried, trial
    return estimate.unconverged()


def _restart(estimate: Estimate) -> Estimate:
    """A long move can make the old coefficients worse than none at all."""
    point = estimate.point
    if point.objective < len(point.y):
        return estimate
    return replace(estimate, point=replace(point, coef=np.zeros_like(point.coef)))


def _derivative(estimate: Estimate, factor: Factor, i: int) -> Floats:
    """The change in each row's logit per unit of one parameter, by a finite difference."""
    now = estimate.settings[factor]
    value, h = now.parameters[i] or 0.0, 1e-8
    nudged = {**estimate.settings, factor: now.with_parameter(i, value + h)}
    total = np.zeros(len(estimate.timeline))
    for (term, coef), before in zip(estimate.coef.items(), estimate.point.design.terms):
        if factor in term.factors:
            change = term_columns(estimate.timeline, term.using(nudged)).values - before.values
            total += Columns(change, before.levels).times(coef / h)
    return total


def _secant(curvature: Floats, step: Floats, change: Floats) -> Floats:
    """The BFGS update."""
    along = curvature @ step
    if step @ change <= 1e-3 * (step @ along):
        return curvature / 4  # flatter than it looked
    seen, assumed = np.outer(change, change), np.outer(along, along)
    return np.asarray(curvature + seen / (step @ change) - assumed / (step @ along))


def _bounded_step(slope: Floats, curvature: Floats, values: Floats) -> Floats:
    """The minimum of the quadratic, within the bounds and a distance that we can trust."""
    low, high = np.maximum(BOUNDS[0] - values, -0.3), np.minimum(BOUNDS[1] - values, 0.3)
    scales, axes = np.linalg.eigh(curvature)
    root = np.sqrt(np.maximum(scales, 1e-9))
    step: Floats = axes @ (axes.T @ slope / root**2)
    if ((low <= step) & (step <= high)).all():
        return step
    from scipy.optimize import lsq_linear

    return np.asarray(lsq_linear((axes * root).T, axes.T @ slope / root, (low, high), "bvls").x)
