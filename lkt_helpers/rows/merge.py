"""Make one timeline of some rows and their past. A response that is in both counts once."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Ints
from lkt_helpers.errors import LKTError
from lkt_helpers.rows.clock import require_one_clock, seconds_or_zeros
from lkt_helpers.rows.levels import cell_codes, pair_up
from lkt_helpers.rows.patterns import Codes
from lkt_helpers.rows.timeline import Timeline

TWO_READINGS = (
    "Pass later=True if these rows are other responses, which follow the earlier ones; or, to "
    "predict, history=None if they are the whole record."
)


class Twins(NamedTuple):
    of_new: Ints  # for each new row, the past row that is the same response, or -1
    renumbered: bool  # the two logs' ``order`` numbers cannot be compared
    doubtful: bool  # only their outcomes say that some are twins


def merge(past: Timeline | None, new: Timeline, later: bool = False) -> tuple[Timeline, Ints]:
    """One timeline of both, and where the new rows are in it."""
    what = ["order", "time", "correct", "student", "kc", "item"]
    if past is None or not len(past) or (_begins_with(new, past, what) and not later):
        return new, np.arange(len(new))
    both = Both(past, new)
    position, _ = both.in_time_order(later, new_first=True)
    merged = Timeline(both.table.take(position), position)
    merged.clock = new.clock  # the table holds its times as seconds
    return merged, np.argsort(position, kind="stable")[np.count_nonzero(position < len(past)) :]


def asks_what_comes_next(log: pd.DataFrame, new: Timeline, past: Timeline | None) -> bool:
    """Whether a log is a fresh table of questions, whose index says nothing of their place."""
    if "order" in log or "time" in log or not log.index.equals(pd.RangeIndex(len(log))):
        return False
    what = ["student", "kc", "item"]
    repeats = past is not None and len(past) == len(new) and _begins_with(new, past, what)
    return bool(np.isnan(new.y).all()) and not repeats


def _begins_with(new: Timeline, past: Timeline, columns: list[str]) -> bool:
    pairs = [(past.column(c), new.column(c)) for c in columns if past.has(c) and new.has(c)]
    return all(first.array.equals(second.array[: len(past)]) for first, second in pairs)


class Both:
    """A ``table`` of the past's rows followed by the new ones, whose columns it has."""

    def __init__(self, past: Timeline, new: Timeline) -> None:
        self.past, self.new, self.timed = past, new, past.has("time") and new.has("time")
        tables = [side.frame.loc[:, ~side.columns.duplicated()] for side in (past, new)]
        names = tables[1].columns.drop("time", errors="ignore").union(["studied"], sort=False)
        self.table = pd.concat([t.filter(names) for t in tables], ignore_index=True)
        if self.timed:
            self.table["time"] = np.append(past.numbers("time"), new.numbers("time"))
        self.table.attrs, self.time = new.attrs, seconds_or_zeros(self.table)

    def in_time_order(self, later: bool, new_first: bool) -> tuple[Ints, Ints]:
        """The rows to keep, and the twins. ``new_first`` settles ties that ``order`` cannot."""
        past, new, place = self.past, self.new, np.arange(len(self.table))
        require_one_clock(past.clock, new.clock)
        twin, among_ties = np.full(len(new), -1), place >= len(past)
        if not later:
            twin, renumbered, doubtful = self.twins()
            students = [side.levels("student").names for side in (past, new)]
            if doubtful:
                raise LKTError(f"These rows repeat earlier ones, but not exactly. {TWO_READINGS}")
            if not renumbered:
                among_ties = self.table["order"].to_numpy()
            elif self.timed and new_first:  # a past row at the same time may be this very response
                among_ties = place < len(past)
            elif not self.timed and students[1].isin(students[0]).any():
                raise LKTError(f"Other rows have these rows' 'order' (or index). {TWO_READINGS}")
        place[len(past) + np.flatnonzero(twin >= 0)] = twin[twin >= 0]  # it replaces its twin
        position = np.lexsort([place, among_ties, self.time])
        return position[~np.isin(position, twin)], twin

    def twins(self) -> Twins:
        """Pair the rows by ``order``, then by what they are, and last by their outcomes."""
        y, order = np.append(self.past.y, self.new.y), pd.factorize(self.table["order"])[0]
        old, new = np.split(np.arange(len(y)), [len(self.past)])
        shared = self.table.filter(self.past.columns)
        codes = Codes.of(shared, slice(None), self.time, y, cell_codes(shared["student"]))
        what = [codes.time, codes.student, codes.question]
        if not self.timed:
            what += [codes.kc, y == 1, y == 0]
        order_repeats = any(np.bincount(order[side]).max(initial=0) > 1 for side in (old, new))
        twin = pair_up([order, codes.student] if order_repeats else [order], old, new)
        if renumbered := any((key[twin] != key[new])[twin >= 0].any() for key in what):
            twin[:] = -1
        if self.timed:
            more = pair_up(what, np.delete(old, twin[twin >= 0]), new[twin < 0])
            # If the numbers are sound and the outcomes often differ, these are other tries.
            differ = (np.abs(y[more] - y[new[twin < 0]]) == 1)[more >= 0]
            if len(differ) and (renumbered or differ.mean() <= 0.05):
                twin[twin < 0], renumbered = more, True
        if ((copy := codes.disguised_copies(twin, order)) < 0).all():
            return Twins(twin, renumbered, doubtful=False)
        only_renamed = self.timed and (self.time[copy] == self.time[new])[copy >= 0].all()
        return Twins(np.maximum(twin, copy), renumbered=True, doubtful=not only_renamed)
