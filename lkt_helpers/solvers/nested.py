"""The Hessian of terms whose levels nest, as items do in KCs: exact, in time linear in its size.

Given its KC's coefficients, an item's touch no other item's. So eliminate each item, then each
KC's small block, then the shared coefficients. Each of those is a *tier*.
"""

import contextlib
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from lkt_helpers.arrays import Floats, Ints, compiled
from lkt_helpers.errors import LKTError
from lkt_helpers.features.columns import Columns
from lkt_helpers.rows.levels import Levels

JITTER = 1e-10  # keeps exactly collinear columns solvable; it changes steps, not the optimum
MOST_WORK = 3e9  # multiplications to eliminate a block densely, at every step
ROWS_AT_ONCE = 4096
TOO_LARGE = (
    "The fit broke down, because some term's values are far too large. "
    "Rescale numeric columns, or use the logarithmic form of the feature."
)


class Tier(NamedTuple):
    """The terms on one component. The shared terms are a tier with a single level."""

    codes: Ints  # each row's level
    values: list[Floats]  # each term's; empty if all are 1
    places: Ints  # of the coefficients: a row per level, and a column per term

    @classmethod
    def of(cls, codes: Ints, terms: Sequence[tuple[Columns, slice]]) -> "Tier":
        places = [np.arange(place.start, place.stop) for _, place in terms]
        return cls(codes, [term.values for term, _ in terms], np.column_stack(places))


def lies_within(fine: Levels, coarse: Levels) -> bool:
    """Whether each level of one component always comes with the same level of another."""
    for rows in (slice(2000), slice(None)):  # most pairs fail at once
        parent = np.empty(len(fine.names), np.int32)
        parent[fine.codes[rows]] = coarse.codes[rows]
        if not np.array_equal(parent.take(fine.codes[rows]), coarse.codes[rows]):
            return False
    return True


def chains(terms: Sequence[Columns], places: Sequence[slice], n: int) -> list["Chain"]:
    """Chains that between them hold every term with one level per row, or none."""
    by_levels: dict[Levels | None, list[tuple[Columns, slice]]] = {}
    for term, place in zip(terms, places):
        by_levels.setdefault(term.levels, []).append((term, place))
    shared = [Tier.of(np.zeros(n, np.int32), by_levels.pop(None))] if None in by_levels else []
    single = [levels for levels in by_levels if levels and levels.one_per_row]
    single.sort(key=lambda levels: -len(levels.names))
    found, left = [], set(single)
    for i, finest in enumerate(single):
        if finest in left:
            nested = [finest]
            for levels in single[i + 1 :]:
                if lies_within(nested[-1], levels):
                    nested.append(levels)
            left -= set(nested)
            found.append(Chain([Tier.of(x.codes, by_levels[x]) for x in nested] + shared))
    return found or [Chain(shared)] * len(shared)


def nearly_nested(terms: Sequence[Columns]) -> list[int]:
    """The shared terms, and the intercepts of KCs and items if each item has only a few KCs."""
    intercepts = {i: t.levels for i, t in enumerate(terms) if t.levels and not t.values.size}
    for (i, coarse), (j, fine) in itertools.permutations(intercepts.items(), 2):
        few, many = terms[i].width, terms[j].width
        affordable = fine.one_per_row and few < many and many * few**2 < MOST_WORK
        if affordable and many < len(coarse.cross(fine)[0].names) < 3 * many:
            return [*(k for k, term in enumerate(terms) if term.levels is None), i, j]
    return []


class Chain:
    """Tiers that nest, the finest first. ``above[s][t]`` maps tier s's levels to tier t's."""

    def __init__(self, tiers: list[Tier]) -> None:
        self.tiers, self.above = tiers, []
        for s, tier in enumerate(tiers):
            a_row = np.zeros(len(tier.places), np.int32)  # of each level
            a_row[tier.codes] = np.arange(len(tier.codes), dtype=np.int32)
            self.above.append({t: tiers[t].codes[a_row] for t in range(s + 1, len(tiers))})

    def moments(self, weight: Floats) -> list[Floats]:
        """For each tier and level, X' W X between its own terms and those of it and later tiers."""
        values = [column for tier in self.tiers for column in tier.values]
        firsts = np.cumsum([0, *(len(tier.values) for tier in self.tiers)])
        out = [np.zeros((*t.places.shape, len(values) - at)) for t, at in zip(self.tiers, firsts)]
        for start in range(0, len(weight), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            x = np.ones((len(weight[rows]), len(values)))
            for j, column in enumerate(values):
                if column.size:
                    x[:, j] = column[rows]
            for tier, sums in zip(self.tiers, out):
                _add_moments(tier.codes[rows], x, weight[rows], sums)
        return out


@compiled
def _add_moments(codes: Ints, x: Floats, weight: Floats, out: Floats) -> None:
    """Add weight * x x' to each row's level, for the last columns of x."""
    first = x.shape[1] - out.shape[2]
    for i in range(len(codes)):
        code = np.uint32(codes[i])
        for a in range(out.shape[1]):
            weighted = weight[i] * x[i, np.uint64(first + a)]
            for b in range(out.shape[2]):
                out[code, a, b] += weighted * x[i, np.uint64(first + b)]


class Eliminated(NamedTuple):
    """A tier's blocks B = L L', and their products C with the coefficients in later tiers."""

    whitener: Floats  # the inverse of L
    whitened: Floats  # whitener times C
    own: Ints  # the places of the tier's coefficients
    by_own: Any  # whitener, as a sparse matrix with a column for every coefficient
    by_later: Any  # whitened, likewise


class NestedHessian:
    """For the coefficients of a chain. It gives 0 for any others."""

    def __init__(self, chain: Chain, weight: Floats, ridge: Floats) -> None:
        self.chain, self.steps = chain, []
        tiers, moments = chain.tiers, chain.moments(weight)
        for tier, sums in zip(tiers, moments):
            terms = np.arange(len(tier.values))
            diagonal = sums[:, terms, terms]
            sums[:, terms, terms] = diagonal * (1 + JITTER) + ridge[tier.places] + JITTER
        for tier, sums, above in zip(tiers, moments, chain.above):
            size = len(tier.values)
            whitener = _inverse_root(sums[:, :, :size])
            whitened = whitener @ sums[:, :, size:]
            rows = whitened.reshape(tier.places.size, -1)
            later = tier.places[:, :0]
            for t, level in above.items():
                _add_moments(level.repeat(size), rows, np.full(len(rows), -1.0), moments[t])
                later = np.hstack([later, tiers[t].places[level]])
            by_own = _sparse(whitener, tier.places, len(ridge))
            by_later = _sparse(whitened, later, len(ridge))
            self.steps.append(Eliminated(whitener, whitened, tier.places.ravel(), by_own, by_later))
        self.width = len(ridge)

    def solve(self, right: Floats, accuracy: float = 0.0) -> Floats:
        """H^-1 right, by forward and back substitution."""
        halfway, solved = [], np.zeros_like(right)
        for step in self.steps:
            halfway.append(step.by_own @ right)
            right = right - step.by_later.T @ halfway[-1]
        for step, half in zip(self.steps[::-1], halfway[::-1]):
            solved += step.by_own.T @ (half - step.by_later @ solved)
        return solved

    def log_determinant(self) -> float:
        roots = [step.whitener.diagonal(axis1=1, axis2=2) for step in self.steps]
        return float(-2 * sum(np.log(root).sum() for root in roots))

    def inverse_diagonal(self) -> Floats:
        """From the top down: a level's covariance follows from that of the levels above it."""
        diagonal, root = np.zeros(self.width), np.zeros((1, 0, 0))  # covariance = root root'
        for s in reversed(range(len(self.steps))):
            whitener, whitened, own, _, _ = self.steps[s]
            size, above = whitener.shape[1], self.chain.above[s]
            later = root[above[s + 1]] if above else np.zeros((len(whitener), 0, 0))
            identity = np.broadcast_to(np.eye(size), whitener.shape)
            top = whitener.mT @ np.concatenate([identity, -whitened @ later], axis=2)
            diagonal[own] = (top**2).sum(axis=2).ravel()
            if s:
                root = np.concatenate([top, np.pad(later, ((0, 0), (0, 0), (size, 0)))], axis=1)
        return diagonal


def _inverse_root(blocks: Floats) -> Floats:
    if np.isfinite(blocks).all() and (blocks.diagonal(axis1=1, axis2=2) > 0).all():
        if blocks.shape[1] == 1:
            return blocks**-0.5
        with contextlib.suppress(np.linalg.LinAlgError):
            return np.linalg.inv(np.linalg.cholesky(blocks))
    raise LKTError(TOO_LARGE)


def _sparse(blocks: Floats, places: Ints, width: int) -> Any:
    """A row for each row of each level's block, whose columns are at that level's ``places``."""
    from scipy import sparse

    levels, size, columns = blocks.shape
    indices, starts = places.repeat(size, axis=0).ravel(), np.arange(levels * size + 1) * columns
    return sparse.csr_array((blocks.ravel(), indices, starts), (levels * size, width))
