"""The design matrix, kept as a few dense columns and a block of level codes per other term."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lkt_helpers.arrays import Floats, Ints, compilable, compiled
from lkt_helpers.features.columns import Columns
from lkt_helpers.rows.levels import Levels
from lkt_helpers.solvers import nested

PIECE = 65_536  # rows that fit in the processor's cache
MOST_KEPT = 20_000_000  # shared values of which a second copy is worth its memory


class Block(NamedTuple):
    """The columns of a term with a coefficient per level, in compressed sparse row form."""

    starts: Ints  # of each row's entries; empty if every row has one
    codes: Ints  # each entry's column
    values: Floats  # each entry's value; empty if all are 1
    rows: Ints  # each entry's row; empty if every row has one

    @classmethod
    def of(cls, levels: Levels, values: Floats) -> "Block":
        rows = levels.starts if levels.one_per_row else levels.rows
        return cls(levels.starts, levels.codes, values, rows)


Blocks = Sequence[tuple[slice, Block]]  # each with its coefficients' place
Piece = tuple[slice, Floats, Blocks]  # some rows, with their shared columns and blocks


class Design:
    """The columns of some terms, side by side.

    Shared columns come first. The widest block with one level per row comes last, because its
    part of the Hessian is diagonal. ``places`` says where each term's coefficients are.
    """

    def __init__(self, terms: Sequence[Columns], n: int) -> None:
        self.columns, self.n = terms, n
        levels = {i: term.levels for i, term in enumerate(terms) if term.levels is not None}
        shared = [i for i in range(len(terms)) if i not in levels]
        grouped = sorted(levels, key=lambda i: (levels[i].one_per_row, terms[i].width))
        self.places, self.width = [slice(0)] * len(terms), 0
        for i in shared + grouped:
            self.places[i] = slice(self.width, self.width + terms[i].width)
            self.width += terms[i].width
        self.shared, self.n_shared = [terms[i].values for i in shared], len(shared)
        self.blocks = [(self.places[i], Block.of(levels[i], terms[i].values)) for i in grouped]
        last = grouped[-1] if grouped and levels[grouped[-1]].one_per_row else None
        self.n_diagonal = 0 if last is None else terms[last].width

    def split(self, coef: np.ndarray) -> list[np.ndarray]:
        return [coef[place] for place in self.places]

    def in_term_order(self) -> Ints:
        """The columns' positions, in the order of the terms."""
        return np.concatenate([np.empty(0, int), *self.split(np.arange(self.width))])

    def join(self, by_term: Sequence[Floats | float]) -> Floats:
        coef = np.empty(self.width)
        for place, values in zip(self.places, by_term, strict=True):
            coef[place] = values
        return coef

    @cached_property
    def dense(self) -> Floats:
        """The shared columns, as rows."""
        return np.array(self.shared).reshape(self.n_shared, self.n)

    @cached_property
    def chains(self) -> list[nested.Chain]:
        return nested.chains(self.columns, self.places, self.n)

    @cached_property
    def nearly_nested(self) -> list[int]:
        return nested.nearly_nested(self.columns)

    def pieces(self) -> Iterable[Piece]:
        """Some rows at a time, so that the steps of a pass find their data in the cache."""
        return self._kept_pieces if self.n * self.n_shared <= MOST_KEPT else self._cut()

    @cached_property
    def _kept_pieces(self) -> list[Piece]:
        return [(slice(None), self.dense, self.blocks)] if self.n <= PIECE else list(self._cut())

    def _cut(self) -> Iterator[Piece]:
        for first in range(0, self.n, PIECE):
            rows = slice(first, min(first + PIECE, self.n))
            blocks = []
            for place, (starts, codes, values, row_of) in self.blocks:
                own = slice(starts[rows.start], starts[rows.stop]) if starts.size else rows
                starts = starts[first : rows.stop + 1] - own.start
                blocks.append((place, Block(starts, codes[own], values[own], row_of[own] - first)))
            dense = np.array([values[rows] for values in self.shared])
            yield rows, dense.reshape(self.n_shared, rows.stop - first), blocks

    def times(self, coef: Floats) -> Floats:
        """X coef: each row's logit."""
        logit = np.empty(self.n)
        for rows, dense, blocks in self.pieces():
            logit[rows] = _times(dense, blocks, coef)
        return logit

    def totals(self, columns: Floats) -> Floats:
        """X' columns', for ``columns`` with one row per quantity to total."""
        totals = np.zeros((self.width, len(columns)))
        for rows, dense, blocks in self.pieces():
            _add_totals(dense, blocks, np.ascontiguousarray(columns[:, rows]), totals)
        return totals

    def gram_times(self, weight: Floats, coef: Floats) -> Floats:
        """X' W X coef."""
        totals = np.zeros((self.width, 1))
        for rows, dense, blocks in self.pieces():
            _add_totals(dense, blocks, (weight[rows] * _times(dense, blocks, coef))[None], totals)
        return totals[:, 0]

    def squares(self, weight: Floats, place: slice) -> Floats:
        """The diagonal of X' W X for the block at a place."""
        _, codes, values, rows = next(block for at, block in self.blocks if at == place)
        squares = np.zeros((place.stop - place.start, 1))
        _total_block(codes, values * values, rows, weight[None], squares)
        return squares[:, 0]

    def gram(self, weight: Floats, columns: int) -> Floats:
        """The first columns of X' W X. They must end between two terms."""
        gram = np.zeros((self.width, columns))
        for rows, dense, blocks in self.pieces():
            _add_totals(dense, blocks, dense * weight[rows], gram)
            for place, block in blocks:
                for other_place, other in blocks:
                    if other_place.stop <= min(place.stop, columns):
                        cross_blocks(
                            *block[:3], *other[:3], weight[rows], other_place.start, gram[place]
                        )
        for place, _ in self.blocks:
            if place.stop <= columns:
                gram[: place.start, place] = gram[place, : place.start].T
        return gram

    def sparse(self) -> Any:
        """The whole design as a SciPy matrix."""
        return as_sparse(self.dense, self.blocks)


def as_sparse(dense: Floats, blocks: Blocks) -> Any:
    from scipy import sparse

    k, n = dense.shape
    index = np.int32 if k * n < 2**31 else np.int64
    codes, starts = np.tile(np.arange(k, dtype=index), n), k * np.arange(n + 1, dtype=index)
    parts = [sparse.csr_array((dense.T.ravel(), codes, starts), (n, k))]
    for place, (starts, codes, values, _) in blocks:
        data = values if values.size else np.ones(len(codes))
        indptr = starts if starts.size else np.arange(n + 1, dtype=codes.dtype)
        parts.append(sparse.csr_array((data, codes, indptr), (n, place.stop - place.start)))
    return sparse.hstack(parts, format="csr")


def _times(dense: Floats, blocks: Blocks, coef: Floats) -> Floats:
    logit: Floats = np.dot(coef[: len(dense)], dense)
    for place, block in blocks:
        _add_block(block.codes, block.values, block.rows, coef[place], logit)
    return logit


def _add_totals(dense: Floats, blocks: Blocks, columns: Floats, totals: Floats) -> None:
    totals[: len(dense), : len(columns)] += dense @ columns.T
    for place, block in blocks:
        _total_block(block.codes, block.values, block.rows, columns, totals[place])


# The loops take the fields of a `Block`. Unsigned indexes spare numba a check for negatives.


@compilable
def _span(starts: Ints, row: int) -> tuple[Any, Any]:
    first, end = (starts[row], starts[row + 1]) if starts.size else (row, row + 1)
    return np.uint64(first), np.uint64(end)


@compilable
def _entry(codes: Ints, values: Floats, e: int) -> tuple[Any, Any]:
    return np.uint32(codes[e]), values[e] if values.size else 1.0


@compiled
def _add_block(codes: Ints, values: Floats, rows: Ints, coef: Floats, logit: Floats) -> None:
    for e in range(len(codes)):
        code, value = _entry(codes, values, e)
        logit[np.uint64(rows[e] if rows.size else e)] += coef[code] * value


@compiled
def _total_block(codes: Ints, values: Floats, rows: Ints, weights: Floats, out: Floats) -> None:
    for j in range(len(weights)):
        for e in range(len(codes)):
            code, value = _entry(codes, values, e)
            out[code, j] += weights[j, np.uint64(rows[e] if rows.size else e)] * value


@compiled
def cross_blocks(
    starts: Ints, codes: Ints, values: Floats,
    other_starts: Ints, other_codes: Ints, other_values: Floats,
    weight: Floats, offset: int, out: Floats,
) -> None:  # fmt: skip
    """Add the first block's X' W times the other's X to ``out``, from column ``offset`` on."""
    for i in range(len(weight)):
        for e in range(*_span(starts, i)):
            code, value = _entry(codes, values, e)
            for f in range(*_span(other_starts, i)):
                other_code, other = _entry(other_codes, other_values, f)
                out[code, np.uint32(offset + other_code)] += weight[i] * value * other
