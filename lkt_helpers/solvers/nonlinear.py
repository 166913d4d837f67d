"""Estimate what Newton's method takes as given: nonlinear parameters, and random effects' SDs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from lkt_helpers.arrays import Floats
from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.formulas.terms import Factor, free_factors
from lkt_helpers.solvers.estimate import RIDGE, Estimate

LOWEST, HIGHEST = 0.00001, 0.99999  # of an estimated parameter
MOST_ROUNDS = 200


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
    Gauss-Newton step. The change in gradient over the last step corrects its Hessian.
    """
    estimate = estimate.solved(tolerance / 4)
    free = [(factor, i) for factor in factors for i in factor.free]
    if not free:
        return estimate
    values = np.array([estimate.settings[factor].parameters[i] for factor, i in free])
    last_values = last_gradient = None
    for _ in range(MOST_ROUNDS):
        columns = np.array([_derivative(estimate, factor, i) for factor, i in free])
        gradient, hessian = estimate.point.profile(columns)
        hessian += np.diag(1e-7 * np.abs(hessian.diagonal()) + 1e-7)
        if last_values is not None and last_gradient is not None:
            hessian = _bfgs_update(hessian, values - last_values, gradient - last_gradient)
        step = _bounded_step(gradient, hessian, values)
        while -(step @ gradient) / 2 > tolerance:
            tried = np.clip(values + step, LOWEST, HIGHEST)
            settings = dict(estimate.settings)
            for (factor, i), value in zip(free, tried):
                settings[factor] = settings[factor].with_parameter(i, value)
            trial = _restart(estimate.moved(settings)).solved(tolerance / 4)
            if trial.point.objective < estimate.point.objective:
                break
            step /= 3
        else:
            return estimate
        last_values, last_gradient = values, gradient
        values, estimate = tried, trial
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


def _bfgs_update(hessian: Floats, step: Floats, change: Floats) -> Floats:
    """The Hessian, corrected so that ``step`` gives the ``change`` seen in the gradient."""
    along = hessian @ step
    if step @ change <= 1e-3 * (step @ along):
        return hessian / 4  # flatter than it looked
    seen, assumed = np.outer(change, change), np.outer(along, along)
    return np.asarray(hessian + seen / (step @ change) - assumed / (step @ along))


def _bounded_step(gradient: Floats, hessian: Floats, values: Floats) -> Floats:
    """The minimum of the quadratic, within the bounds and a distance that we can trust."""
    low, high = np.maximum(LOWEST - values, -0.3), np.minimum(HIGHEST - values, 0.3)
    scales, axes = np.linalg.eigh(hessian)
    root = np.sqrt(np.maximum(scales, 1e-9))
    step: Floats = -axes @ (axes.T @ gradient / root**2)
    if ((low <= step) & (step <= high)).all():
        return step
    from scipy.optimize import lsq_linear

    solution = lsq_linear((axes * root).T, -axes.T @ gradient / root, (low, high), "bvls")
    return np.asarray(solution.x)
