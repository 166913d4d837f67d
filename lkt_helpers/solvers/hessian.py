"""Solve linear systems in the Hessian, X' W X + diag(ridge)."""

import numpy as np
from scipy.linalg import lapack

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError
from lkt_helpers.solvers.design import Design

JITTER = 1e-11  # keeps exactly collinear columns solvable; it changes steps, not the optimum
MOST_CELLS = 100_000_000  # in a dense matrix that is made once: 800 MB
MOST_DENSE = 1_500  # columns in a matrix that is factorised at every step


def hessian(design: Design, weight: Floats, ridge: Floats) -> "DirectHessian | IterativeHessian":
    rest = design.width - design.n_diagonal
    small = rest <= MOST_DENSE and design.n_diagonal * rest**2 <= max(3e9, 4e3 * design.n)
    return (DirectHessian if small else IterativeHessian)(design, weight, ridge)


def _cholesky(matrix: Floats) -> Floats:
    factor, failed = lapack.dpotrf(matrix, lower=True, clean=False)
    if failed or not np.isfinite(factor.diagonal()).all():
        raise LKTError(
            "The fit broke down, because some term's values are far too large. "
            "Rescale numeric columns, or use the logarithmic form of the feature."
        )
    return np.asarray(factor)


def _solve(factor: Floats, right: Floats) -> Floats:
    return np.asarray(lapack.dpotrs(factor, right, lower=True)[0]) if len(factor) else right


def _padded(diagonal: Floats, ridge: Floats) -> Floats:
    return diagonal * (1 + JITTER) + ridge + JITTER


class DirectHessian:
    """Eliminates the diagonal block, and factorises what is left."""

    def __init__(self, design: Design, weight: Floats, ridge: Floats) -> None:
        k = self.k = design.width - design.n_diagonal
        gram = design.gram(weight, k)
        rest = design.squares(weight, slice(k, design.width)) if design.n_diagonal else np.empty(0)
        self.diagonal = _padded(np.concatenate([gram.diagonal(), rest]), ridge)
        np.fill_diagonal(gram[:k], self.diagonal[:k])
        root = np.sqrt(self.diagonal[k:, None])
        self.ratio = gram[k:]
        self.ratio /= root
        self.factor = _cholesky(gram[:k] - self.ratio.T @ self.ratio)
        self.ratio /= root

    def solve(self, right: Floats, accuracy: float = 0.0) -> Floats:
        """H^-1 right, for ``right`` with one column per system."""
        k = self.k
        top = _solve(self.factor, right[:k] - self.ratio.T @ right[k:])
        return np.concatenate([top, right[k:] / self.diagonal[k:, None] - self.ratio @ top])

    def log_determinant(self) -> float:
        return float(
            2 * np.log(self.factor.diagonal()).sum() + np.log(self.diagonal[self.k :]).sum()
        )

    def inverse_diagonal(self) -> Floats:
        inverse = _solve(self.factor, np.eye(self.k))
        bottom = 1 / self.diagonal[self.k :] + ((self.ratio @ inverse) * self.ratio).sum(axis=1)
        return np.concatenate([inverse.diagonal(), bottom])


class IterativeHessian:
    """Conjugate gradients, for tens of thousands of levels.

    The preconditioner solves exactly for one large term at a time, together with the small
    ones. That catches what would stall it: a KC's intercept repeating the sum of its items'.
    """

    def __init__(self, design: Design, weight: Floats, ridge: Floats) -> None:
        self.design, self.weight, self.ridge = design, weight, ridge
        terms, widths = design.columns, [term.width for term in design.columns]
        by_width = np.argsort(widths, kind="stable")
        fits = np.cumsum(np.sort(widths)) <= MOST_DENSE
        small, shared = by_width[fits].tolist(), [i for i in by_width[fits] if widths[i] == 1]
        self.alone = np.zeros(design.width)  # 1 / diagonal, for terms that get no exact solve
        groups = []
        for i in by_width[~fits]:
            levels, place = terms[i].levels, design.places[i]
            if levels is None or levels.one_per_row:
                affordable = widths[i] * sum(widths[j] for j in small) <= 4 * design.n
                groups.append([*(small if affordable else shared), i])
            else:
                self.alone[place] = 1 / _padded(design.squares(weight, place), ridge[place])
        if not any(group[:-1] == small for group in groups):
            groups.append(small)
        self.exact = []
        for group in groups:
            part = Design([terms[i] for i in group], design.n)
            at = part.join([np.arange(design.width)[design.places[i]] for i in group]).astype(int)
            self.exact.append((at, DirectHessian(part, weight, ridge[at])))

    def _times(self, vector: Floats) -> Floats:
        return self.design.gram_times(self.weight, vector) + self.ridge * vector

    def _roughly_solve(self, vector: Floats) -> Floats:
        solved = vector * self.alone
        for at, part in self.exact:
            solved[at] += part.solve(vector[at, None])[:, 0]
        return solved

    def solve(self, right: Floats, accuracy: float = 1e-4) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        shape = (len(right), len(right))
        matrix = LinearOperator(shape, self._times, dtype=float)
        rough = LinearOperator(shape, self._roughly_solve, dtype=float)
        solved = [cg(matrix, b, rtol=accuracy, maxiter=500, M=rough)[0] for b in right.T]
        return np.column_stack(solved)

    def inverse_diagonal(self) -> Floats:
        """Approximate: it ignores how uncertain the other large terms are."""
        inverse = self.alone.copy()
        for at, part in self.exact:
            inverse[at] = np.maximum(inverse[at], part.inverse_diagonal())
        return inverse
