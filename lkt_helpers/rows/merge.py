"""Merge the rows to predict with the rows that came before them."""

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Ints
from lkt_helpers.rows.cells import check_columns
from lkt_helpers.rows.levels import level_names
from lkt_helpers.rows.timeline import Timeline


def merge(past: Timeline | None, new: Timeline) -> tuple[Timeline, Ints]:
    """One timeline of both, and where the rows of ``new`` are in it.

    A row in both counts once, as ``new`` has it. When the two come from one file, ``order``
    tells which rows those are. When their ``order`` values clash they come from two files:
    then rows are the same if student, time, KC and item are, and ``new`` goes last among ties.
    Without times, the whole of another file comes after the past.
    """
    n_new = len(new)
    if past is None or not len(past):
        return new, np.arange(n_new)
    shared = [name for name in ("student", "kc", "item") if past.has(name) and new.has(name)]
    compared = [*shared, "order", *["time"] * (past.has("time") and new.has("time"))]
    if all(past.frame[name].array.equals(new.frame[name].array) for name in compared):
        return new, np.arange(n_new)
    what = pd.DataFrame({name: _cell_codes(past, new, name) for name in shared})
    timed = past.has("time") and new.has("time")
    if timed:
        what["time"] = np.concatenate([past.numbers("time"), new.numbers("time")])
    order = np.concatenate([past.frame["order"], new.frame["order"]])

    numbering = pd.DataFrame({"order": order})
    if not all(pd.Index(side.frame["order"]).is_unique for side in (past, new)):
        numbering["student"] = what["student"]  # each student's rows have their own numbers
    match = _matching_rows(numbering, len(past))
    found = np.flatnonzero(match >= 0)
    clash = any(
        (values[match[found]] != values[len(past) + found]).any()
        for values in (what[name].to_numpy() for name in what)
    )
    if timed and not clash:
        clash = _repeats_the_end(what, order, len(past))
    if clash:
        match = _matching_rows(what, len(past)) if timed else np.full(n_new, -1)
    if (match >= 0).sum() == len(past) and not clash:
        return new, np.arange(n_new)

    # A row in both takes the place of its match.
    both = np.flatnonzero(match >= 0)
    place = np.arange(len(order))
    place[len(past) + both] = match[both]
    keys = [place]
    if not clash and (timed or past.has("time") == new.has("time")):
        keys += [what["student"].to_numpy(), order]
    if timed:
        keys.append(what["time"].to_numpy())
    position = np.lexsort(keys)
    position = position[~np.isin(position, match[both])]

    tables = [side.frame.drop(columns="time", errors="ignore") for side in (past, new)]
    tables = [table.loc[:, ~table.columns.duplicated()] for table in tables]
    table = pd.concat(tables, ignore_index=True)[tables[1].columns]
    if timed:
        table["time"] = what["time"]
    table.attrs = new.attrs
    merged = Timeline(table.take(position), position)
    rank = np.empty(len(order), np.int64)
    rank[position] = np.arange(len(position))
    return merged, rank[len(past) :]


def as_next_rows(log: pd.DataFrame, past: Timeline | None) -> pd.DataFrame:
    """A fresh table of questions, with no outcomes, times or order, asks what comes next.

    Its index starts at 0 like the past's, which must not make its rows into the past's first.
    """
    check_columns(log)
    if past is None or len(past) in (0, len(log)) or "time" in log or "order" in log:
        return log
    if log["correct"].isna().all() and log.index.equals(pd.RangeIndex(len(log))):
        return log.assign(order=past.frame["order"].max() + 1 + np.arange(len(log)))
    return log


def _repeats_the_end(what: pd.DataFrame, order: np.ndarray, n_past: int) -> bool:
    """Whether the new rows have numbers of their own, and yet begin with rows of the past."""
    time = what["time"].to_numpy()
    overlap = time[n_past:] <= time[n_past - 1]
    if len(np.unique(time[n_past:][overlap])) < 2:  # repeats at one instant may well be real
        return False
    old, new = order[:n_past], order[n_past:]
    apart = new.min() > old.max() or new.max() < old.min()
    return bool(apart and (_matching_rows(what, n_past)[overlap] >= 0).all())


def _cell_codes(past: Timeline, new: Timeline, name: str) -> Ints:
    """A code for each cell of a column, the same on both sides, in the order of the names."""
    sides = [pd.factorize(side.column(name), use_na_sentinel=False) for side in (past, new)]
    texts = ["".join(level_names(cell, split=False)) for _, cells in sides for cell in cells]
    codes = pd.factorize(np.array(texts, dtype=object), sort=True)[0]
    return np.take(codes, np.concatenate([sides[0][0], sides[1][0] + len(sides[0][1])]))


def _matching_rows(keys: pd.DataFrame, n_past: int) -> Ints:
    """For each new row, the past row with the same keys, or -1. Repeats pair up in order."""
    key = keys.groupby(list(keys.columns), sort=False).ngroup().to_numpy()
    sides = [pd.Series(key[:n_past]), pd.Series(key[n_past:])]
    if any(np.bincount(side).max(initial=0) > 1 for side in sides):
        sides = [side + len(key) * side.groupby(side).cumcount() for side in sides]
    return np.asarray(pd.Index(sides[0]).get_indexer(pd.Index(sides[1])))
