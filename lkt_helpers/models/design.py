"""The design matrix, kept as a few dense columns and a block of level codes per other term."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lkt_helpers.arrays import Floats, Ints, compiled, step
from lkt_helpers.features.columns import Columns

PIECE = 8_192  # rows that fit in the processor's cache
Block = tuple[Ints, Ints, Floats]  # a Levels' starts and codes, and the term's values


class Design:
    """The columns of some terms, side by side.

    Shared columns come first. The widest block with one level per row comes last, because its
    part of the Hessian is diagonal. ``places`` says where each term's coefficients are.
    """

    def __init__(self, terms: Sequence[Columns], n: int) -> None:
        self.terms, self.n = terms, n
        levels = {i: term.levels for i, term in enumerate(terms) if term.levels is not None}
        shared = [i for i in range(len(terms)) if i not in levels]
        grouped = sorted(levels, key=lambda i: (levels[i].one_per_row, terms[i].width))
        self.places, self.width = [slice(0)] * len(terms), 0
        for i in shared + grouped:
            self.places[i] = slice(self.width, self.width + terms[i].width)
            self.width += terms[i].width
        self.dense = np.array([terms[i].values for i in shared]).reshape(len(shared), n)
        self.blocks = [
            (self.places[i], (levels[i].starts, levels[i].codes, terms[i].values)) for i in grouped
        ]
        last = grouped[-1] if grouped and levels[grouped[-1]].one_per_row else None
        self.n_diagonal = 0 if last is None else terms[last].width

    def split(self, coef: Floats) -> list[Floats]:
        return [coef[place] for place in self.places]

    def join(self, by_term: Sequence[Floats | float]) -> Floats:
        coef = np.empty(self.width)
        for place, values in zip(self.places, by_term, strict=True):
            coef[place] = values
        return coef

    def times(self, coef: Floats) -> Floats:
        """X coef: each row's logit."""
        logit: Floats = np.dot(coef[: len(self.dense)], self.dense)
        for place, block in self.blocks:
            _add_block(*block, coef[place], logit)
        return logit

    def totals(self, weights: Floats) -> Floats:
        """X' weights', for ``weights`` with one row per quantity to total."""
        totals = np.zeros((self.width, len(weights)))
        totals[: len(self.dense)] = self.dense @ weights.T
        for place, block in self.blocks:
            _total_block(*block, weights, totals[place])
        return totals

    def squares(self, weight: Floats, blocks: Sequence[tuple[slice, Block]]) -> Floats:
        """The diagonal of X' W X for some of the blocks, and 0 elsewhere."""
        squares = np.zeros((self.width, 1))
        for place, (starts, codes, values) in blocks:
            _total_block(starts, codes, values * values, weight[None], squares[place])
        return squares[:, 0]

    def gram(self, weight: Floats, columns: int) -> Floats:
        """The first columns of X' W X. They must end between two terms."""
        gram = np.zeros((self.width, columns))
        k = len(self.dense)
        for start in range(0, self.n, PIECE):
            piece = self.dense[:, start : start + PIECE]
            gram[:k, :k] += piece @ (piece * weight[start : start + PIECE]).T
        for place, block in self.blocks:
            starts, codes, values = block
            weighted = np.repeat(weight, np.diff(starts)) if starts.size else weight
            weighted = weighted * values if values.size else weighted
            _total_block(starts, codes, weighted, self.dense, gram[place])
            for other_place, other in self.blocks:
                if other_place.stop <= min(place.stop, columns):
                    cross_blocks(*block, *other, weight, other_place.start, gram[place])
            if place.stop <= columns:
                gram[: place.start, place] = gram[place, : place.start].T
        return gram

    def sparse(self, shared: bool = True) -> Any:
        """The design as a SciPy matrix, with or without its shared columns."""
        from scipy import sparse

        parts = [sparse.csr_array(self.dense.T if shared else (self.n, 0))]
        for place, (starts, codes, values) in self.blocks:
            data = values if values.size else np.ones(len(codes))
            indptr = starts if starts.size else np.arange(self.n + 1)
            parts.append(
                sparse.csr_array((data, codes, indptr), (self.n, place.stop - place.start))
            )
        return sparse.hstack(parts, format="csr")


# A block is its rows' ``starts``, and its entries' ``codes`` and ``values``. No starts means one
# entry per row, and no values means ones. Unsigned indexes spare numba a check for negatives.


@step
def _span(starts: Ints, row: int) -> tuple[Any, Any]:
    first, end = (starts[row], starts[row + 1]) if starts.size else (row, row + 1)
    return np.uint64(first), np.uint64(end)


@step
def _entry(codes: Ints, values: Floats, e: int) -> tuple[Any, Any]:
    return np.uint32(codes[e]), values[e] if values.size else 1.0


@compiled
def _add_block(starts: Ints, codes: Ints, values: Floats, coef: Floats, logit: Floats) -> None:
    for i in range(len(logit)):
        for e in range(*_span(starts, i)):
            code, value = _entry(codes, values, e)
            logit[i] += coef[code] * value


@compiled
def _total_block(starts: Ints, codes: Ints, values: Floats, weights: Floats, out: Floats) -> None:
    for j in range(len(weights)):
        for i in range(weights.shape[1]):
            for e in range(*_span(starts, i)):
                code, value = _entry(codes, values, e)
                out[code, j] += weights[j, i] * value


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
