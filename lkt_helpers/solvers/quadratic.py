"""Minimise a quadratic plus a LASSO penalty, by Douglas-Rachford splitting (ADMM).

It alternates a shrinking step with a ridge solve. Coordinate descent, the usual choice, crawls
here, because ten decays of one feature are nearly the same column; a ridge solve does not mind.
"""

import functools

import numpy as np
from scipy.linalg import lapack

from lkt_helpers.arrays import Floats, Ints, compiled

MOST_SPLITS = 300
MEMORY = 10  # steps that the extrapolation looks back on
RELAX = 1.7


class Quadratic:
    """A Hessian ``gram`` for columns in ``groups``; ``rho`` is each one's ridge."""

    def __init__(self, gram: np.ndarray, groups: Ints, rho: Floats) -> None:
        self.gram, self.groups, self.rho = gram, groups, rho
        shifted = gram.copy().T
        np.fill_diagonal(shifted, gram.diagonal() + rho)
        factor = lapack.spotrf(shifted, lower=True, overwrite_a=True, clean=False)[0]
        self.inverse = lapack.spotri(factor, lower=True, overwrite_c=True)[0].T

    def sizes(self, values: Floats) -> Floats:
        """The length of each column's group."""
        if self.groups[-1] + 1 == len(values):
            return np.abs(values)
        return np.sqrt(np.bincount(self.groups, values * values))[self.groups]

    def minimise(
        self, start: Floats, gradient: Floats, penalty: Floats, tolerance: float
    ) -> Floats:
        """The v that minimises d'Gd / 2 + gradient'd + sum(penalty |v|), where d = v - start."""
        rho, limit = self.rho, penalty / self.rho

        def excess(values: Floats) -> Floats:
            return values * (limit / np.maximum(self.sizes(values), limit))

        point = start + excess(np.where(self.sizes(start) > 0, 1e100 * start, -gradient / rho))
        anderson = Anderson(len(start))
        for i in range(1, MOST_SPLITS):
            v = point - excess(point)
            right = rho * (2 * v - point - start) - gradient
            move = start + _times(self.inverse, right) - v
            if i % 4 == 0 and 3 * np.abs(rho * move).max() < tolerance:
                left = -gradient - _times(self.gram, v - start)
                if np.abs(left - rho * (point - v)).max() < tolerance:
                    break
            point = anderson.extrapolate(point + RELAX * move, move)
        return v


@functools.partial(compiled, fastmath={"reassoc", "contract"})
def _times(upper: np.ndarray, vector: Floats) -> np.ndarray:
    """A symmetric matrix, given by its upper half, times a vector.

    SciPy's ssymv does the same, but holds the GIL, so that folds could not run side by side.
    """
    x = vector.astype(np.float32)
    product = np.zeros_like(x)
    for i in range(len(x)):
        row, later, sums = upper[i, i + 1 :], x[i + 1 :], product[i + 1 :]
        own, total = x[i], upper[i, i] * x[i]
        for j in range(len(row)):
            total += row[j] * later[j]
            sums[j] += row[j] * own
        product[i] += total
    return product


class Anderson:
    """Speeds up a fixed-point iteration, by mixing its last few steps."""

    def __init__(self, size: int) -> None:
        self.points, self.moves = np.zeros((2, MEMORY, size))
        self.count = 0
        self.last: tuple[Floats, Floats] | None = None

    def extrapolate(self, point: Floats, move: Floats) -> Floats:
        last, self.last = self.last, (point, move)
        if last is None:
            return point
        last_point, last_move = last
        if self.count and move @ move > 2 * (last_move @ last_move):  # the last mix did harm
            self.last, self.count = None, 0
            return last_point
        slot, self.count = self.count % MEMORY, self.count + 1
        self.points[slot], self.moves[slot] = point - last_point, move - last_move
        moves = self.moves[: self.count]
        products = moves @ moves.T
        products.flat[:: len(moves) + 1] += 1e-8 * products.trace() + 1e-300
        mix = np.linalg.solve(products, moves @ move)
        return np.asarray(point - mix @ self.points[: self.count])
