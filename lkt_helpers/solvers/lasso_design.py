"""The LASSO's design: shared columns in one dense matrix, per-level columns in a sparse one."""

from collections.abc import Sequence

import numpy as np

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError
from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.formulas.terms import Term
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.design import Design, cross_blocks


def _columns(timeline: Timeline, term: Term) -> Columns:
    columns = term_columns(timeline, term)
    if np.abs(columns.values).max(initial=0) > 1e19:  # its square must fit single precision
        raise LKTError(f"{term} is too large for the LASSO. Rescale the columns that it reads.")
    return columns


class WideDesign:
    """``terms`` are in column order, and term i has the columns ``edges[i]:edges[i + 1]``.

    The dense columns are held less their ``centre``, in single precision: a pass over them is
    limited by the speed of memory. ``sd`` is exactly 0 for a constant column.
    """

    def __init__(self, timeline: Timeline, terms: Sequence[Term]) -> None:
        from scipy import sparse

        self.n = n = len(timeline)
        shared = [term for term in terms if not term.grouped_by]
        grouped = [term for term in terms if term.grouped_by]
        blocks = [_columns(timeline, term) for term in grouped]
        self.terms, self.n_shared = shared + grouped, len(shared)
        self.levels = [*[None] * self.n_shared, *(block.names for block in blocks)]
        self.edges = np.cumsum([0, *[1] * self.n_shared, *(block.width for block in blocks)])
        parts = [Design([block], n).sparse() for block in blocks]
        self.sparse = sparse.hstack([sparse.csr_array((n, 0)), *parts], format="csr").copy()
        self.sparse.eliminate_zeros()

        self.centre, self.sd = np.zeros((2, self.edges[-1]))
        self.dense = np.empty((self.n_shared, n), np.float32)
        for j, term in enumerate(shared):
            values = _columns(timeline, term).values
            self.centre[j], self.sd[j] = values.mean(), values.std() * (np.ptp(values) > 1e-12)
            self.dense[j] = values - self.centre[j]
        mean, square = self.sparse.sum(axis=0) / n, self.sparse.power(2).sum(axis=0) / n
        variance = np.where(square > mean**2 * (1 + 1e-10), square - mean**2, 0)
        self.sd[self.n_shared :] = np.sqrt(variance)

    def times(self, coef: Floats) -> Floats:
        logit: Floats = self.sparse @ coef[self.n_shared :]
        return logit + coef[: self.n_shared].astype(np.float32) @ self.dense

    def totals(self, weight: Floats) -> Floats:
        return np.concatenate([self.dense @ weight.astype(np.float32), weight @ self.sparse])

    def gram(self, weight: Floats, columns: Ints, mean: Floats) -> np.ndarray:
        """X' W X of some columns less their weighted ``mean``, in single precision."""
        k, total = int((columns < self.n_shared).sum()), weight.sum()
        root = np.sqrt(weight).astype(np.float32)
        dense = self.dense[columns[:k]]
        dense -= mean[:k, None].astype(np.float32)
        dense *= root
        gram = np.empty((len(columns), len(columns)), np.float32)
        gram[:k, :k] = dense @ dense.T
        dense *= root
        rest = self.sparse[:, columns[k:] - self.n_shared]
        by_row = np.empty((self.n, k), np.float32)
        for i in range(0, self.n, 256):  # transposing in pieces stays in the cache
            by_row[i : i + 256] = dense[:, i : i + 256].T
        gram[k:, :k] = rest.astype(np.float32).T @ by_row
        gram[:k, k:] = gram[k:, :k].T
        block = rest.indptr.astype(np.int64), rest.indices.astype(np.int32), rest.data
        del dense, by_row
        corner = np.zeros((len(columns) - k,) * 2)
        cross_blocks(*block, *block, weight, 0, corner)
        for j, row in enumerate(corner, k):
            gram[j, k:] = row - total * mean[j] * mean[k:]
        return gram
