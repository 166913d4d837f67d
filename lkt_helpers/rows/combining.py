"""Make one log of several."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Ints
from lkt_helpers.errors import LKTError
from lkt_helpers.rows.clock import clock_of
from lkt_helpers.rows.merge import TWO_READINGS, Both
from lkt_helpers.rows.timeline import Timeline


def combine(logs: Sequence[pd.DataFrame], later: bool = False) -> pd.DataFrame:
    """One log of several: by time if they have times, and otherwise one after another.

    With times, a response that is in two of them counts once. ``later=True`` says that none is.

    >>> week = pd.DataFrame({"student": "Ada", "kc": ["add", "carry"], "correct": [0, 1]})
    >>> combine([week, week])["order"].tolist()
    [0, 1, 2, 3]
    """
    if not isinstance(logs, list | tuple) or not logs:
        raise LKTError("Pass a list of logs, as in lkt.combine([first, second]).")
    whole, *others = (Timeline.of(log) for log in logs)
    log = whole.frame
    for new in others:
        if whole.has("time") != new.has("time"):
            raise LKTError("Only some of these logs have times. Add them, or drop them from all.")
        rows = np.arange(len(whole) + len(new))
        if whole.has("time"):
            rows = _each_response_once(whole, new, later)
            if clock_of(log) != clock_of(new.frame):
                new.frame["time"] = new.frame["time"].dt.tz_convert(log["time"].dt.tz)
        log = pd.concat([log, new.frame]).take(rows).assign(order=np.arange(len(rows)))
        whole = Timeline(log, np.arange(len(log)))
    log = log.reset_index(drop=True)
    log.attrs = {key: value for part in logs[::-1] for key, value in part.attrs.items()}
    log.attrs.pop("report", None)  # it describes one file
    Timeline.of(log)  # without times, only the gate can tell that they overlap
    return log


def combine_or_advise(logs: Sequence[pd.DataFrame], later: bool, advice: str) -> pd.DataFrame:
    """`combine`, for a caller whose users settle two readings by another argument than later=."""
    try:
        return combine(logs, later)
    except LKTError as error:
        raise LKTError(str(error).replace(TWO_READINGS, advice)) from None


def _each_response_once(first: Timeline, second: Timeline, later: bool) -> Ints:
    rows, twin = Both(first, second).in_time_order(later, new_first=False)
    if (first.y[twin[twin >= 0]] + second.y[twin >= 0] == 1).any():
        raise LKTError(f"The logs give one response two outcomes. Mend it. {TWO_READINGS}")
    before, now = first.levels("student").text(), second.levels("student").text()
    if (before[twin[twin >= 0]] != now[twin >= 0]).any():
        raise LKTError(f"The logs have the same responses under other names. {TWO_READINGS}")
    return rows
