"""The one check that every log passes. It never changes rows: it refuses, and says what to do."""

import re

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.rows.levels import group_codes
from lkt_helpers.rows.patterns import LEAST_EXPECTED, Codes, like_copies, sample_of, tied

AS_IS = "If the rows really are as they stand, say so with lkt.read_log(..., as_is=True)."
TIME_LIKE = re.compile(r"(start|first_?transaction)?[ _]?(date|time|date_?time|time_?stamp)", re.I)


def check_order(order: Floats, time: Floats, y: Floats, students: Ints) -> None:
    """No student has one ``order`` twice at one time. All four are in time order."""
    rows = np.flatnonzero(tied(order) & tied(time))
    if not len(rows):
        return
    place = group_codes(students[rows], pd.factorize(time[rows])[0], pd.factorize(order[rows])[0])
    answered = np.bincount(place, ~np.isnan(y[rows]))
    if repeats := np.count_nonzero((np.bincount(place) > 1) & (answered > 0)):
        raise LKTError(
            f"In {repeats:,} places a student has the same 'order' (or index label) twice at one "
            "time, as after pd.concat, so their history has no one order. To join logs, use "
            "lkt.combine([first, second])."
        )


def check_patterns(log: pd.DataFrame, time: Floats, y: Floats, students: Ints) -> None:
    """No response is on two rows, and rows that tie are not sorted by their outcomes."""
    rows = sample_of(np.flatnonzero(tied(time) & ~np.isnan(y)), students)
    rows = rows[tied(time[rows])]
    too_few = len(rows) < 4 * LEAST_EXPECTED  # by chance, at most one row in 4 is an exception
    if too_few or log.attrs.get("as_is"):
        return
    codes = Codes.of(log, rows, time, y, students)
    if like_copies(codes.y, codes.split_responses(), y):
        found = "A response with several KCs seems to stand on a row for each."
        remedy = "lkt.read_log(table) merges such rows."
    elif like_copies(codes.y, codes.repeated_responses(), y):
        found = "The same responses seem to be here twice, as when exports overlap."
        remedy = "lkt.combine([first, second]), or lkt.read_log(table), keeps one of each."
    elif not codes.sorted_by_outcome():
        return
    elif "time" in log:
        found = "Rows with the same time stand sorted by their outcomes."
        remedy = "lkt.read_log(table) orders them by item and KC, if those tell them apart."
    else:
        found = "The log has no times, and its rows stand sorted by their outcomes."
        remedy = "Put them back in the order in which they were answered."
    raise LKTError(f"{found} A model would read each answer off its neighbour. {remedy} {AS_IS}")


def check_unused_times(log: pd.DataFrame, students: Ints) -> None:
    """For a table with no ``time`` or ``order``, whose rows are taken as they come."""
    for name, column in log.items():
        if column.dtype.kind == "M" or TIME_LIKE.fullmatch(str(name)):
            message = (
                f"The table has no 'time' column, so {name!r} is not used, and rows are taken in "
                f"the order of the table. Pass it through lkt.read_log(table, time={name!r}), or "
                "with time=False if the rows are in their true order."
            )
            rank = pd.Series(pd.factorize(column, sort=True)[0])
            if (rank.groupby(students).diff() < 0).any():
                raise LKTError(f"{message} By {name!r} they are not.")
            warn(message)
