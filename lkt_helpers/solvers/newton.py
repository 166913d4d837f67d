"""Logistic regression by Newton's method.

The objective is the negative log-likelihood plus sum(ridge * coef^2) / 2.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lkt_helpers.arrays import Floats, sigmoid
from lkt_helpers.solvers.design import Design
from lkt_helpers.solvers.hessian import DirectHessian, IterativeHessian, hessian

EXACT = 1e-10  # stop when the objective is this near its minimum
MOST_STEPS = 200


@dataclass(eq=False)
class Point:
    """The objective, and its slope and curvature, at some coefficients."""

    design: Design
    y: Floats
    ridge: Floats
    coef: Floats
    converged: bool = False

    def __post_init__(self) -> None:
        self.loglik, self.residual, self.weight = likelihood(self.y, self.design.times(self.coef))
        self.objective = float(self.ridge @ self.coef**2) / 2 - self.loglik

    @property
    def p(self) -> Floats:
        return np.asarray(sigmoid(self.design.times(self.coef)))

    @cached_property
    def slope(self) -> Floats:
        """Minus the gradient, as a column."""
        return self.design.totals(self.residual[None]) - (self.ridge * self.coef)[:, None]

    @cached_property
    def hessian(self) -> DirectHessian | IterativeHessian:
        return hessian(self.design, self.weight, self.ridge)

    def newton_step(self, accuracy: float = 1e-2) -> tuple[Floats, float]:
        """The step to the minimum of the quadratic approximation, and the gain that it promises."""
        step = self.hessian.solve(self.slope, accuracy)[:, 0]
        return step, float(step @ self.slope[:, 0]) / 2

    def profile(self, extra: Floats) -> tuple[Floats, Floats]:
        """The slope and curvature for extra columns (as rows), if the coefficients follow them."""
        weighted = extra * self.weight
        cross = self.design.totals(weighted)
        follow = self.hessian.solve(cross)
        slope = extra @ self.residual - follow.T @ self.slope[:, 0]
        return slope, weighted @ extra.T - cross.T @ follow


def likelihood(y: Floats, logit: Floats) -> tuple[float, Floats, Floats]:
    """The log-likelihood, each row's y - p, and each row's p (1 - p). Overwrites ``logit``."""
    loglik, residual, weight = 0.0, logit, np.empty_like(logit)
    for first in range(0, len(y), 16_384):  # in pieces that stay in the processor's cache
        rows = slice(first, first + 16_384)
        sign = 1 - 2 * y[rows]
        odds = np.exp(np.minimum(sign * logit[rows], 300))  # against what happened
        total = odds + 1
        miss = odds / total
        residual[rows], weight[rows] = -sign * miss, miss / total
        loglik -= float(np.log(total).sum())
    return loglik, residual, weight


def minimise(point: Point, tolerance: float = EXACT) -> Point:
    """Take Newton steps from a point, halving any that overshoots."""
    design, y, ridge = point.design, point.y, point.ridge
    rounding = 1e-13 * (point.objective + 1)
    for _ in range(MOST_STEPS):
        step, gain = point.newton_step()
        done = gain < max(tolerance, rounding)
        if done and tolerance > EXACT:
            point.converged = True
            return point
        for halvings in range(60):
            trial = Point(design, y, ridge, point.coef + step / 2**halvings, converged=done)
            if trial.objective <= point.objective + rounding:
                break
        else:
            return point
        point = trial
        if done:
            break
    return point
