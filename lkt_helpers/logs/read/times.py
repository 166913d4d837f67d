"""From a file's cells to times and durations."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import dates, values
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.rows.clock import DAY

SECONDS_IN = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "d": DAY}

_UNIT_WORDS = {"ms": "ms|msec|millis(econds)?", "min": "mins?|minutes", "s": "s|secs?|seconds"}
_EPOCH = (5e8, 5e9)  # Seconds since 1970 that fall between 1985 and 2128.
EXCEL_DAYS = (36_526, 55_000)  # The years 2000 to 2050, as spreadsheets count days.
_PACKED_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?"
_PACKED = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_LIKE_A_DATE = r".*(?:\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-](?:19|20)\d\d|\d\d? [A-Za-z]+ \d{4}).*"
_LIKE_A_DATE += r"|.*\d[ ,]+\d\d?:\d\d.*|.*\d{4}/\d\d?/\d\d?|[A-Za-z]+ \d\d?, \d{4}"


def like_times(cells: pd.Series[Any]) -> bool:
    """Whether a column's first values look like dates, or like time counted from 1970."""
    cells = values.filled(cells.head(100))
    counted = re.search("(?i)time|date|stamp|_at$|^ts$", str(cells.name))
    pattern = r"1\d{9}(?:\d{3})*(?:\.\d+)?|" + _LIKE_A_DATE if counted else _LIKE_A_DATE
    return len(cells) > 0 and bool(cells.str.fullmatch(pattern).all())


def packed_spelling(cells: pd.Series[Any]) -> str | None:
    """The spelling of dates such as 20240313, which are not to be taken for numbers."""
    first = values.filled(cells.head(100))
    is_packed = len(first) and first.str.fullmatch(_PACKED_DATE).all()
    return _PACKED[len(first.iloc[0])] if is_packed else None


def from_numbers(
    numbers: pd.Series[float], unit: str | None, students: pd.Series[str]
) -> tuple[pd.Series[Any], str]:
    """Datetimes or seconds, and a sentence on how they were read."""
    unit = unit or _unit_of_times(numbers.dropna(), students)
    seconds = ((numbers - 25_569) * DAY).round(3) if unit == "excel" else numbers * SECONDS_IN[unit]
    note = f"Times are numbers, read with time_unit={unit!r}"
    if unit != "excel" and not _EPOCH[0] < seconds.median() < _EPOCH[1]:
        return seconds, f"{note} and kept as seconds."
    dates.require_readable(numbers, seconds.notna() & ~seconds.between(*_EPOCH))
    times = pd.to_datetime((seconds * 1e6).round(), unit="us")
    return times.astype("datetime64[ns]"), f"{note} as dates (UTC)."


def _unit_of_times(numbers: pd.Series[float], students: pd.Series[str]) -> str:
    for unit in ("s", "ms", "us", "ns"):
        if (numbers * SECONDS_IN[unit]).between(*_EPOCH).mean() > 0.9:
            return unit
    if named := _unit_in_header(numbers.name):
        return named
    cause = f"The numbers in {numbers.name!r} may be seconds, or"
    if numbers.between(*EXCEL_DAYS).all():
        raise ChoiceNeeded(f"{cause} a spreadsheet's dates.", "time_unit", ["excel", "s"])
    gaps = numbers.sort_values().groupby(students).diff()
    if gaps[gaps > 0].median() >= 1000:
        raise ChoiceNeeded(f"{cause} milliseconds, to judge by the gaps.", "time_unit", ["ms", "s"])
    return "s"


def _unit_in_header(header: object) -> str | None:
    words = [word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", str(header))]
    named = (u for u, names in _UNIT_WORDS.items() for word in words if re.fullmatch(names, word))
    return next(named, None)


def read_durations(cells: pd.Series[Any], unit: str | None) -> pd.Series[float]:
    """Seconds, missing where blank or negative."""
    if pd.api.types.is_timedelta64_dtype(cells):
        seconds = cells.dt.total_seconds()
    elif values.text(cells.head(100)).str.contains(":").any():
        cells = values.text(cells)
        spans = cells.astype(object).where(cells.str.contains(":"))
        seconds = pd.to_timedelta(spans, errors="coerce").dt.total_seconds()
        if (odd := seconds.isna() & ~cells.isin(values.MISSING)).any():
            raise LKTError(f"{values.describe(cells[odd])}. Write all as h:mm:ss, or as seconds.")
    else:
        numbers = values.require_numbers(cells, "duration")
        unit = unit or _unit_in_header(cells.name)
        if unit is None and numbers.median() >= 1000:
            cause = f"The durations in {cells.name!r} may be seconds, or milliseconds."
            raise ChoiceNeeded(cause, "duration_unit", ["ms", "s"])
        seconds = numbers * SECONDS_IN[unit or "s"]
    return pd.Series(seconds.where(seconds >= 0), dtype=float)
