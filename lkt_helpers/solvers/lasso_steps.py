"""The LASSO path, by proximal Newton steps.

The objective is the mean log-loss plus lambda times the sum over groups of sqrt(size) |sd w|,
with a free intercept. Ungrouped, every column is a group, and that is glmnet's objective.
Each step minimises a quadratic, from the Gram matrix of the columns that are in the model or
near it. That matrix only steers, so it is reused for as long as it steers well.
"""

import math

import numpy as np

from lkt_helpers.arrays import Floats
from lkt_helpers.solvers.lasso_design import WideDesign
from lkt_helpers.solvers.newton import likelihood
from lkt_helpers.solvers.quadratic import Quadratic

# The optimality (KKT) conditions hold to within both of these.
ABSOLUTE, SHARE_OF_LAMBDA = 2e-5, 0.02
MOST_COLUMNS = 6_000  # in the Gram matrix
MOST_STEPS = 200
PATIENCE = 20  # steps before a Gram matrix that steers badly is replaced


class TooWide(Exception):
    """The model has more coefficients than a Gram matrix should hold."""


class PathSolver:
    """Holds the solution at one lambda, ``v`` = sd * w, and moves it to the next."""

    def __init__(self, design: WideDesign, y: Floats, grouped: bool) -> None:
        self.design, self.y = design, y
        self.scale = np.divide(1, design.sd, out=np.zeros_like(design.sd), where=design.sd > 0)
        edges = design.edges if grouped else np.arange(len(design.sd) + 1)
        self.group = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        self.root_size = np.sqrt(np.maximum(np.bincount(self.group, design.sd > 0), 1))
        self.working = np.zeros(len(self.root_size), bool)
        self.quadratic: Quadratic | None = None
        self.lam, self.age = 0.0, 0
        mean = min(max(y.mean(), 1e-9), 1 - 1e-9)
        intercept = math.log(mean / (1 - mean))
        self.move(intercept, np.zeros(len(design.sd)), np.full(len(y), intercept))
        self.largest_lambda = float((self.norms(self.gradient) / self.root_size).max(initial=0))

    def norms(self, values: Floats) -> Floats:
        return np.sqrt(np.bincount(self.group, values**2))

    @property
    def objective(self) -> float:
        return self.loss + self.lam * float(self.root_size @ self.norms(self.v))

    def move(self, intercept: float, v: Floats, logit: Floats) -> None:
        self.intercept, self.v, self.logit, n = intercept, v, logit, len(self.y)
        loglik, self.residual, self.weight = likelihood(self.y, logit.copy())
        self.loss = -loglik / n
        self.gradient = -self.design.totals(self.residual) * self.scale / n

    def violations(self) -> Floats:
        """How far each group is from the optimality conditions."""
        size, penalty = self.norms(self.v), self.lam * self.root_size
        pull = (penalty / np.where(size > 0, size, np.inf))[self.group] * self.v
        excess = self.norms(self.gradient + pull) - penalty * (size == 0)
        return np.asarray(excess / self.root_size)

    def solve(self, lam: float) -> bool:
        """Move to the solution at ``lam``. Returns whether it was reached."""
        self.lam, before = lam, math.inf
        tolerance = min(ABSOLUTE, max(SHARE_OF_LAMBDA * lam, 1e-8))
        for _ in range(MOST_STEPS):
            violations = self.violations()
            worst = max(violations.max(initial=0), 10 * abs(self.residual.mean()))
            if worst <= tolerance or not self.scale.any():  # constant columns leave nothing to do
                return True
            slow = worst > before / 2 and self.age > PATIENCE
            if slow or (violations[~self.working] > tolerance).any() or not self.working.any():
                self.refresh()
            self.step(max(tolerance / 2, worst / 6))
            before, self.age = worst, self.age + 1
        return False

    def refresh(self) -> None:
        """Choose the working columns, and compute their Gram matrix."""
        active = self.norms(self.v) > 0
        nearness = np.where(active, np.inf, self.norms(self.gradient) / self.root_size / self.lam)
        sizes, order = self.root_size**2, np.argsort(-nearness, kind="stable")
        needed = sizes[nearness > 1].sum()
        if needed > MOST_COLUMNS:
            raise TooWide
        self.working[order] = sizes[order].cumsum() <= min(1.5 * needed + 100, MOST_COLUMNS) + 0.5
        self.columns = np.flatnonzero(self.working[self.group] & (self.scale > 0))

        self.quadratic = None  # make room for the new one
        weight = np.maximum(self.weight, 1e-7) / len(self.y)
        self.total, scale = weight.sum(), self.scale[self.columns]
        mean = self.design.totals(weight)[self.columns] / self.total
        gram = self.design.gram(weight, self.columns, mean)
        gram *= scale.astype(np.float32)
        gram *= scale.astype(np.float32)[:, None]
        np.fill_diagonal(gram, gram.diagonal() * (1 + 1e-5))
        groups = np.unique(self.group[self.columns], return_inverse=True)[1]
        # A light ridge lets coefficients in the model move; a heavy one holds the rest at zero.
        rho = self.lam * np.where(nearness > 0.9, 20, 160)[self.group[self.columns]]
        self.quadratic = Quadratic(gram, groups, np.clip(rho, 1e-4, 0.1))
        self.mean, self.age = mean * scale, 0

    def step(self, tolerance: float) -> None:
        """Minimise the quadratic, then halve the step until the objective falls."""
        intercept, start, logit, objective = self.intercept, self.v, self.logit, self.objective
        columns, level = self.columns, self.residual.mean()
        gradient = self.gradient[columns] + level * self.mean
        penalty = self.lam * self.root_size[self.group[columns]]
        change = np.zeros_like(start)
        assert self.quadratic
        change[columns] = self.quadratic.minimise(start[columns], gradient, penalty, tolerance)
        change[columns] -= start[columns]
        shift = level / self.total - self.mean @ change[columns]
        effect = shift + self.design.times(change * self.scale)
        for part in 0.5 ** np.arange(12):
            self.move(intercept + part * shift, start + part * change, logit + part * effect)
            if self.objective <= objective + 1e-10:
                return
            self.age += PATIENCE
