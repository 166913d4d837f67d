"""What the data can say about a fit's coefficients.

Every level has its own column, so some combinations of coefficients change no prediction: add 1
to each KC's intercept, say, and take 1 from the global one. Only the ridge settles those. Where
that is just a matter of coding, one level becomes the *reference*, and the others are compared
with it. What is still unsettled then is *aliased*: two terms explain the same thing.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.features.columns import Columns
from lkt_helpers.formulas.terms import Factor, Term
from lkt_helpers.solvers.design import Design

ZERO = 1e-6


class Coding(NamedTuple):
    """Coefficient j is reported as coef[j] - shift[j] @ coef[references]."""

    references: Ints
    shift: Floats
    unsettled: Floats  # a column for each direction in which the aliased coefficients can move
    empty: Mask  # the columns that are 0 in every row


def is_part_of(small: Term, large: Term) -> bool:
    """Whether ``large`` is ``small`` with a coefficient for each level of more components."""
    return _values(small) == _values(large) and set(small.grouped_by) < set(large.grouped_by)


def _values(term: Term) -> set[Factor]:
    return {replace(factor, mark="") for factor in term.varying}


def find_coding(
    terms: Sequence[Term], columns: Sequence[Columns], n: int, students: Ints
) -> Coding:
    """``students`` counts those behind each column. Random effects are settled by their prior."""
    term_of = np.repeat(np.arange(len(terms)), [c.width for c in columns])
    fixed = [i for i, term in enumerate(terms) if not term.random]
    is_fixed = np.isin(term_of, fixed)
    scale, empty = np.ones(len(term_of)), np.zeros(len(term_of), bool)
    design = Design([columns[i] for i in fixed], n)
    directions, scale[is_fixed], empty[is_fixed] = _null_space(design)
    null = np.zeros((len(term_of), directions.shape[1]))
    null[is_fixed] = directions

    references, shift = np.empty(0, int), np.zeros((len(term_of), 0))
    for i in sorted(fixed, key=lambda i: len(terms[i].grouped_by)):
        parts = [j for j in fixed if is_part_of(terms[j], terms[i])]
        most = None
        if not parts and terms[i].grouped_by:  # as in 0 + a + b, where a holds the intercept
            parts = [j for j in fixed if j < i and _values(terms[j]) == _values(terms[i])][:1]
            most = 1
        if not parts or not null.size:
            continue
        outside = null[~np.isin(term_of, [i, *parts])]
        size, axes = np.linalg.eigh(outside.T @ outside)
        within = null @ axes[:, size < ZERO**2]
        own = np.flatnonzero(term_of == i)
        rare = students[own] < students[own].max(initial=0) / 2
        chosen = _independent_rows(within, own[np.argsort(rare, kind="stable")])[:most]
        if len(chosen):
            move = within @ np.linalg.pinv(within[chosen])
            shift = np.hstack([shift - move @ shift[chosen], move])
            references = np.append(references, chosen)
            null = null @ linalg.null_space(null[chosen])
    shift[np.abs(shift) < ZERO], null[np.abs(null) < ZERO] = 0, 0
    shift = shift / scale[:, None] * scale[references]
    return Coding(references, shift.round(9), null / scale[:, None], empty)


def _null_space(design: Design) -> tuple[Floats, Floats, Mask]:
    """The directions v with X v = 0, for columns scaled to length 1; their lengths; which are 0.

    The diagonal block is eliminated, and a Cholesky factorisation with pivots finds the rest.
    """
    ones, k = np.ones(design.n), design.width - design.n_diagonal
    gram = design.gram(ones, k)
    rest = design.squares(ones, slice(k, design.width)) if design.n_diagonal else ones[:0]
    length = np.sqrt(np.append(gram.diagonal(), rest))
    empty = length == 0
    length[empty] = 1
    gram /= length[:, None]
    gram /= length[:k]
    left = gram[:k] - gram[k:].T @ gram[k:] + np.diag(empty[:k])
    null = np.zeros((design.width, 0))
    if k:
        factor, pivots, rank, _ = linalg.lapack.dpstrf(left, tol=1e-10)
        rank = rank if left.diagonal().max() > 1e-10 else 0
        top = linalg.solve_triangular(factor[:rank, :rank], -factor[:rank, rank:])
        top = np.vstack([top, np.eye(k - rank)])[np.argsort(pivots)]
        null = np.linalg.qr(np.vstack([top, -gram[k:] @ top]))[0]
    order = design.in_term_order()
    return null[order], length[order], empty[order]


def _independent_rows(matrix: Floats, rows: Ints) -> Ints:
    """Of some rows, those that are not combinations of earlier ones (Gram-Schmidt)."""
    chosen: list[int] = []
    basis = np.zeros((0, matrix.shape[1]))
    for row in rows:
        if len(chosen) == matrix.shape[1]:
            break
        new = matrix[row] - basis.T @ (basis @ matrix[row])
        if np.linalg.norm(new) > ZERO:
            chosen.append(row)
            basis = np.vstack([basis, new / np.linalg.norm(new)])
    return np.array(chosen, int)
