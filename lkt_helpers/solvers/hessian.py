"""Solve linear systems in the Hessian, X' W X + diag(ridge)."""

import numpy as np
from scipy.linalg import lapack

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError
from lkt_helpers.solvers.design import Design
from lkt_helpers.solvers.nested import MOST_WORK, TOO_LARGE, Chain, NestedHessian, Tier

JITTER = 1e-11  # keeps exactly collinear columns solvable; it changes steps, not the optimum
MOST_CELLS = 100_000_000  # in a dense matrix that is made once: 800 MB
MOST_DENSE = 1_500  # columns in a matrix that is factorised at every step
FEW_DENSE = 100  # so few that no other method is quicker


def hessian(design: Design, weight: Floats, ridge: Floats) -> "Hessian":
    rest = design.width - design.n_diagonal
    small = rest <= MOST_DENSE and design.n_diagonal * rest**2 <= max(MOST_WORK, 4e3 * design.n)
    if small or (ridge.min() > 0 and is_one_chain(design)):
        return exact_hessian(design, weight, ridge)
    return IterativeHessian(design, weight, ridge)


def exact_hessian(design: Design, weight: Floats, ridge: Floats) -> "DirectHessian | NestedHessian":
    if design.width - design.n_diagonal > FEW_DENSE and ridge.min() > 0 and is_one_chain(design):
        return NestedHessian(design.chains[0], weight, ridge)
    return DirectHessian(design, weight, ridge)


def is_one_chain(design: Design) -> bool:
    return all(not block.starts.size for _, block in design.blocks) and len(design.chains) == 1


def _cholesky(matrix: Floats) -> Floats:
    factor, failed = lapack.dpotrf(matrix, lower=True, clean=False)
    if failed or not np.isfinite(factor.diagonal()).all():
        raise LKTError(TOO_LARGE)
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
        top = self.solve_rest(right[:k] - self.ratio.T @ right[k:])
        return np.concatenate([top, right[k:] / self.diagonal[k:, None] - self.ratio @ top])

    def solve_rest(self, right: Floats) -> Floats:
        """The same for the matrix that is left after the elimination."""
        return _solve(self.factor, right)

    def log_determinant(self) -> float:
        eliminated = np.log(self.diagonal[self.k :]).sum()
        return float(2 * np.log(self.factor.diagonal()).sum() + eliminated)

    def inverse_diagonal(self) -> Floats:
        inverse = self.solve_rest(np.eye(self.k))
        bottom = 1 / self.diagonal[self.k :] + ((self.ratio @ inverse) * self.ratio).sum(axis=1)
        return np.concatenate([inverse.diagonal(), bottom])


class IterativeHessian:
    """Conjugate gradients, for tens of thousands of levels.

    The preconditioner is a sum of exact solves, each for terms that would stall it: a KC's
    intercept repeats the sum of its items', and its slopes nearly repeat each other.
    """

    def __init__(self, design: Design, weight: Floats, ridge: Floats) -> None:
        self.design, self.weight, self.ridge = design, weight, ridge
        ridge = np.maximum(ridge, 1e-6)
        self.nested = [NestedHessian(chain, weight, ridge) for chain in design.chains]
        terms = list(zip(design.columns, design.places))
        for levels in dict.fromkeys(term.levels for term in design.columns):
            if levels and not levels.one_per_row:  # take each entry for a row of its own
                tier = Tier.of(levels.codes, [own for own in terms if own[0].levels is levels])
                self.nested.append(NestedHessian(Chain([tier]), levels.spread(weight), ridge))
        self.direct = []
        if group := design.nearly_nested:
            part = Design([design.columns[i] for i in group], design.n)
            places = design.split(np.arange(design.width))
            at = part.join([places[i] for i in group]).astype(int)
            self.direct.append((at, DirectHessian(part, weight, ridge[at])))

    def _times(self, vector: Floats) -> Floats:
        return self.design.gram_times(self.weight, vector) + self.ridge * vector

    def _roughly_solve(self, vector: Floats) -> Floats:
        solved = np.sum([part.solve(vector) for part in self.nested], axis=0)
        for at, part in self.direct:
            solved[at] += part.solve(vector[at, None])[:, 0]
        return np.asarray(solved)

    def solve(self, right: Floats, accuracy: float = 1e-4) -> Floats:
        from scipy.sparse.linalg import LinearOperator, cg

        shape = (len(right), len(right))
        matrix = LinearOperator(shape, self._times, dtype=float)
        rough = LinearOperator(shape, self._roughly_solve, dtype=float)
        solved = [cg(matrix, b, rtol=accuracy, maxiter=500, M=rough)[0] for b in right.T]
        return np.column_stack(solved)

    def inverse_diagonal(self) -> Floats:
        """Approximate: it ignores how uncertain the other large terms are."""
        inverse = np.max([part.inverse_diagonal() for part in self.nested], axis=0)
        for at, part in self.direct:
            inverse[at] = np.maximum(inverse[at], part.inverse_diagonal())
        return np.asarray(inverse)


Hessian = DirectHessian | NestedHessian | IterativeHessian
