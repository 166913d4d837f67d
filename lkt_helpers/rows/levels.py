"""The levels of a component (its students, KCs or items) as integer codes."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask

JOINER = "~~"


def as_text(value: object) -> str:
    """Identifiers are text, so 7, 7.0 and "7" are one level."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def cell_text(cell: object) -> str:
    """A cell as text. A list of levels is joined by ``~~``."""
    if isinstance(cell, list | tuple | set | np.ndarray):
        return JOINER.join(map(cell_text, cell))
    return as_text(cell)


def distinct_cells(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Which cell each row has, and the cells as text, sorted. A blank one is ""."""
    if column.dtype == object and "mixed" in pd.api.types.infer_dtype(column):
        column = column.map(cell_text, na_action="ignore")
    cell_of_row, cells = pd.factorize(column, use_na_sentinel=False)
    if not isinstance(cells.dtype, pd.StringDtype) or cells.hasnans:
        cells = pd.Index(["".join(level_names(x, False)) for x in cells.tolist()], dtype=object)
    codes, texts = pd.factorize(cells, sort=True)
    return codes[cell_of_row], pd.Index(texts, dtype=object)


def level_names(value: object, split: bool = True) -> list[str]:
    """The levels that one cell names: none when it is blank, several when joined by ``~~``."""
    if not isinstance(value, str):
        if pd.isna(value) is True:  # of a list, it is an array
            return []
        value = cell_text(value)
    if split and JOINER in value:
        return sorted(set(value.split(JOINER)) - {""})
    return [value] if value else []


def as_tuples(names: pd.Index) -> list[tuple[str, ...]]:
    """Levels as tuples, whether they are of one component or are combinations of several."""
    return [name if isinstance(name, tuple) else (name,) for name in names]


def renumber(codes: Ints, size: int, sort: bool = True) -> tuple[Ints, Ints]:
    """Number the codes (each below ``size``) that occur from 0 up, and list them."""
    if size > 8 * len(codes) + 20_000:
        new_codes, used = pd.factorize(codes, sort=sort)
        return new_codes.astype(np.int32), used
    seen = np.zeros(size, bool)
    seen[codes] = True
    return (seen.cumsum(dtype=np.int32) - 1).take(codes), np.flatnonzero(seen)


def cell_codes(column: pd.Series) -> Ints:
    """A code for each cell, in the order of the cells' text. A cell is taken whole."""
    return distinct_cells(column)[0]


def group_codes(*keys: Ints, sort: bool = False) -> Ints:
    """A code from 0 up for each combination of some codes that occurs, if wanted in order."""
    group, count = np.zeros(len(keys[0]), np.int64), 1
    for key in keys:
        size = int(key.max(initial=0)) + 1
        codes, used = renumber(group * size + key, count * size, sort)
        group, count = codes.astype(np.int64), len(used)
    return group


def by_code(codes: Ints) -> Ints:
    """The positions that sort some codes, ties in order. Numpy sorts small types far sooner."""
    return np.argsort(codes.astype(np.min_scalar_type(codes.max(initial=0))), kind="stable")


def occurrence(codes: Ints) -> Ints:
    """How many times each code has come before."""
    counts, before = np.bincount(codes), np.zeros(len(codes), np.int64)
    if counts.max(initial=0) > 1:
        firsts = np.repeat(counts.cumsum() - counts, counts)
        before[by_code(codes)] = np.arange(len(codes)) - firsts
    return before


def pair_up(keys: list[Ints], old: Ints, new: Ints) -> Ints:
    """For each of the rows ``new``, the one of ``old`` with its keys, or -1. Repeats go in turn."""
    for key in keys:  # this only saves time
        old = old[np.isin(key[old], key[new])]
    groups = np.split(group_codes(*(key[np.append(old, new)] for key in keys)), [len(old)])
    first, second = (pd.Index(occurrence(g) * (len(old) + len(new)) + g) for g in groups)
    return np.asarray(np.append(old, -1)[first.get_indexer(second)])


@dataclass(frozen=True, eq=False)
class Levels:
    """One *entry* for each level of each row. Most rows have exactly one.

    Attributes
    ----------
    names
        The levels that occur, sorted.
    codes
        Each entry's position in ``names``.
    starts
        Row i has the entries ``starts[i]:starts[i + 1]``. Empty when every row has one.
    """

    names: pd.Index
    codes: Ints
    starts: Ints

    @classmethod
    def of(cls, column: pd.Series, split: bool) -> Levels:
        """The levels of a column. With ``split``, a cell can name several."""
        cell_of_row, cells = distinct_cells(column)
        if "" not in cells[:1] and not (split and JOINER in " ".join(cells.tolist())):
            return cls.build(cells, cell_of_row, None)
        in_cell = [level_names(value, split) for value in cells]
        flat = np.array([name for names in in_cell for name in names], dtype=object)
        codes, names = pd.factorize(flat, sort=True)
        sizes = np.array([len(names) for names in in_cell], dtype=np.int64)
        return cls.build(pd.Index(names, dtype=object), codes, sizes)._at(cell_of_row)

    @classmethod
    def build(cls, names: pd.Index, codes: Ints, sizes: Ints | None) -> Levels:
        starts = np.empty(0, np.int64)
        if sizes is not None and (sizes != 1).any():
            starts = np.append(0, sizes.cumsum())
        return cls(names, codes.astype(np.int32, copy=False), starts)

    @property
    def one_per_row(self) -> bool:
        return not self.starts.size

    @cached_property
    def sizes(self) -> Ints:
        """How many entries each row has."""
        return np.ones(len(self.codes), np.int64) if self.one_per_row else np.diff(self.starts)

    @cached_property
    def rows(self) -> Ints:
        """Each entry's row."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def spread(self, by_row: np.ndarray) -> np.ndarray:
        """Give each entry its row's value."""
        return by_row if self.one_per_row else by_row[self.rows]

    def collect(self, by_entry: Floats | Mask, mean: bool = False) -> Floats:
        """Sum, or average, each row's entries."""
        if self.one_per_row:
            return np.asarray(by_entry, dtype=float)
        total = np.bincount(self.rows, by_entry, len(self.sizes)).astype(float, copy=False)
        return total / np.maximum(self.sizes, 1) if mean else total

    def text(self) -> np.ndarray:
        """Each row's levels as one cell."""
        names = self.names.to_numpy()[self.codes]
        if self.one_per_row:
            return names
        cells = np.full(len(self.sizes), "", dtype=object)
        for place in range(self.sizes.max(initial=0)):
            rows = np.flatnonzero(self.sizes > place)
            cells[rows] += (JOINER if place else "") + names[self.starts[rows] + place]
        return cells

    def gather(self, by_entry: Levels) -> Levels:
        """For each row, the distinct levels that something else gives to its entries."""
        if self.one_per_row:
            return by_entry
        width = max(len(by_entry.names), 1)
        rows, codes = np.divmod(np.unique(self.rows[by_entry.rows] * width + by_entry.codes), width)
        return self.build(by_entry.names, codes, np.bincount(rows, minlength=len(self.sizes)))

    def entries(self, rows: Ints) -> Ints:
        """The entries of some rows, in the order of those rows."""
        if self.one_per_row:
            return rows
        sizes = self.sizes[rows]
        shift = self.starts[:-1][rows] - (sizes.cumsum() - sizes)
        return np.asarray(np.repeat(shift, sizes) + np.arange(sizes.sum()))

    def _at(self, rows: Ints) -> Levels:
        sizes = None if self.one_per_row else self.sizes[rows]
        return self.build(self.names, self.codes.take(self.entries(rows)), sizes)

    def take(self, rows: Ints) -> Levels:
        """The levels of some rows. Levels that no longer occur are forgotten."""
        taken = self._at(rows)
        codes, used = renumber(taken.codes, len(self.names))
        return Levels(self.names[used], codes, taken.starts)

    def cross(self, other: Levels) -> tuple[Levels, Ints | slice, Ints | slice]:
        """The pairs of levels that occur together, and the entry of each side in each pair."""
        left: Ints | slice = slice(None)
        right: Ints | slice = slice(None)
        sizes = None
        if not (self.one_per_row and other.one_per_row):
            left = np.repeat(np.arange(len(self.codes)), other.sizes[self.rows])
            right, sizes = other.entries(self.rows), self.sizes * other.sizes
        width = max(len(other.names), 1)
        pair = self.codes[left].astype(np.int64) * width + other.codes[right]
        codes, pairs = renumber(pair, len(self.names) * width)
        first: Any = self.names
        if not isinstance(first, pd.MultiIndex):
            first = pd.MultiIndex.from_arrays([first])
        sides: Any = [*first.levels, other.names]
        places: Any = [*(part[pairs // width] for part in first.codes), pairs % width]
        names = pd.MultiIndex(sides, places, verify_integrity=False)
        return self.build(names, codes, sizes), left, right

    def outside(self, known: pd.Index) -> Mask:
        """The rows that have a level which is not among the known ones."""
        return self.collect((known.get_indexer(self.names) < 0)[self.codes]) > 0

    def groups_like(self, other: Levels) -> bool:
        """Whether two components group the rows identically, whatever their levels are called."""
        return (
            len(self.names) == len(other.names)
            and np.array_equal(self.starts, other.starts)
            and np.array_equal(pd.factorize(self.codes)[0], pd.factorize(other.codes)[0])
        )
