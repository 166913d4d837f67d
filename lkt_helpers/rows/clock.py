"""Times as seconds, and the clock that they are on."""

import math
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Value
from lkt_helpers.errors import LKTError
from lkt_helpers.rows.cells import as_numbers, require_finite

DAY = 86_400
EPOCH, SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")


class NoTimes(LKTError):
    """Something needs times, and the log has none."""


def _in_seconds(time: Value) -> Value:
    """NumPy's dates count from 1970, and its lengths of time from 0."""
    return (time - EPOCH if time.dtype.kind == "M" else time) / SECOND


def seconds(time: pd.Series) -> Floats:
    """A column of dates, lengths of time or numbers, as seconds."""
    if time.dtype == object:
        time = time.infer_objects()
    if isinstance(time.dtype, pd.DatetimeTZDtype):
        time = time.dt.tz_convert(None)
    values = _in_seconds(time.to_numpy()) if time.dtype.kind in "mM" else as_numbers(time)
    return require_finite(values, "time")


def moment_in_seconds(time: Any) -> float:
    """One date or number, as `seconds` would read it."""
    try:
        is_number = isinstance(time, int | float | np.number)
        value = float(time if is_number else _in_seconds(pd.Timestamp(time).to_datetime64()))
    except (TypeError, ValueError):
        value = math.nan
    if not math.isfinite(value):
        raise LKTError(f"time must be a date and time, or seconds, not {time!r}.")
    return value


def clock_of(log: pd.DataFrame) -> str | None:
    """How times are written: "seconds", "local" dates, a time zone, or None for no times."""
    if "time" not in log:
        return None
    time = log["time"].iloc[:1].infer_objects()
    if not pd.api.types.is_datetime64_any_dtype(time):
        return "seconds"
    return "local" if time.dt.tz is None else getattr(time.dt.tz, "key", "UTC")


def shares_a_clock(log: pd.DataFrame) -> bool:
    """Whether the order of rows means anything across students.

    It does not if there are no times, or if every student starts at time 0.
    """
    starters = log["student"]
    if "time" in log:
        starters = starters[seconds(log["time"]) == 0]
    count = starters.nunique()
    return count < 2 or count < log["student"].nunique()
