"""From a file's cells to times and durations."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import values
from lkt_helpers.logs.read.headers import ChoiceNeeded

SECONDS_IN = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "d": 86400}
CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s*[AaPp][Mm])?"

_UNIT_WORDS = {"ms": "ms", "msec": "ms", "milliseconds": "ms", "min": "min", "minutes": "min"}
_SPAN = r"(?:\d+ days? )?\d+:\d\d:\d\d(?:\.\d+)?"
_EPOCH = (5e8, 5e9)  # Seconds since 1970 that fall between 1985 and 2128.
_EXCEL_DAYS = (36_526, 55_000)  # The years 2000 to 2050, as spreadsheets count days.
_PACKED_DATE = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])(?:\d{4}|\d{6})?"
_DAY_AND_MONTH = r"^(\d\d?)[./-] ?(\d\d?)[./-] ?(\d{4}|\d\d)\b,?"


def read_times(
    cells: pd.Series[Any], unit: str | None, dayfirst: bool | None, datashop: bool
) -> tuple[pd.Series[Any], str]:
    """Datetimes or seconds, missing where blank, and a sentence on how they were read."""
    if pd.api.types.is_timedelta64_dtype(cells):
        return cells.dt.total_seconds(), "Times are in seconds."
    if pd.api.types.is_datetime64_any_dtype(cells):
        return _without_zone(cells), "Times were converted to UTC." * (cells.dt.tz is not None)
    numbers = values.numbers(cells)
    if numbers is None or (unit is None and _packed_dates(numbers.dropna())):
        return _from_text(values.text(cells), dayfirst, datashop)
    return _from_numbers(numbers, unit)


def read_durations(cells: pd.Series[Any]) -> pd.Series[float]:
    """Seconds, missing where blank or negative. The header may name another unit."""
    if pd.api.types.is_timedelta64_dtype(cells):
        seconds = cells.dt.total_seconds()
    elif values.text(cells.head(100)).str.fullmatch(_SPAN).any():
        cells = values.text(cells)
        if (odd := ~cells.str.fullmatch(_SPAN) & ~cells.isin(values.MISSING)).any():
            raise LKTError(
                f"{values.describe(cells[odd])}. Write every duration as h:mm:ss, or as seconds."
            )
        seconds = pd.to_timedelta(cells.astype(object), errors="coerce").dt.total_seconds()
    else:
        words = re.findall("[A-Za-z][a-z]+|MS", str(cells.name))
        unit = next((_UNIT_WORDS[w] for w in map(str.lower, words) if w in _UNIT_WORDS), "s")
        seconds = values.require_numbers(cells, "duration") * SECONDS_IN[unit]
    return pd.Series(seconds.where(seconds >= 0), dtype=float)


def _packed_dates(numbers: pd.Series[float]) -> bool:
    """Whether the numbers are dates such as 20240313."""
    packed = (re.fullmatch(_PACKED_DATE, values.cell_text(number)) for number in numbers)
    return len(numbers) > 0 and all(packed)


def _from_numbers(numbers: pd.Series[float], unit: str | None) -> tuple[pd.Series[Any], str]:
    if numbers.isna().all():
        return numbers, ""
    if unit is None and numbers.dropna().between(*_EXCEL_DAYS).all():
        cause = f"The numbers in {numbers.name!r} may be a spreadsheet's dates, or seconds."
        raise ChoiceNeeded(cause, "time_unit", ["excel", "s"])
    if unit == "excel":
        seconds, note = ((numbers - 25_569) * 86_400).round(3), "Times were a spreadsheet's days."
    else:
        typical = numbers.median()
        epochs = (u for u in ("ms", "us", "ns") if _EPOCH[0] < typical * SECONDS_IN[u] < _EPOCH[1])
        unit = unit or next(epochs, "s")
        seconds = numbers * SECONDS_IN[unit]
        note = f"Times are numbers, read with time_unit={unit!r}"
        if not _EPOCH[0] < seconds.median() < _EPOCH[1]:
            return seconds, f"{note} and kept as seconds."
        note += " and counted from 1970 (UTC)."
    _require_readable(numbers, seconds.notna() & ~seconds.between(*_EPOCH))
    return _without_zone(pd.to_datetime((seconds * 1e6).round(), unit="us")), note


def _from_text(
    cells: pd.Series[str], dayfirst: bool | None, datashop: bool
) -> tuple[pd.Series[Any], str]:
    cells = cells.mask(cells.isin(values.MISSING))
    unusual = ~cells.str.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(?:\.\d+)?", na=True)
    spelled, note = _respell(cells[unusual], dayfirst, datashop)
    standard = cells.fillna("").to_numpy(object, copy=True)
    standard[unusual] = spelled
    parsed = pd.to_datetime(standard, format="mixed", utc=True, errors="coerce")
    times = pd.Series(parsed, cells.index)
    _require_readable(cells, cells.notna() & ~times.dt.year.between(1900, 2200))
    return _without_zone(times), note


def _respell(
    cells: pd.Series[str], dayfirst: bool | None, datashop: bool
) -> tuple[pd.Series[str], str]:
    """Settle what pandas would guess at, one cell at a time, and tell how."""
    if (clock := cells.str.fullmatch(CLOCK)).any():
        raise LKTError(
            f"{values.describe(cells[clock])}: times of day without a date. Add a column called "
            "Date, or pass time=False to go by the order of the rows."
        )
    _require_readable(cells, ~cells.str.contains(r"\d"))  # Such as "today".
    cells, note = _year_first(cells, dayfirst, datashop)
    cells = cells.str.replace(r"(:\d\d:\d\d)[:,](\d+)", r"\1.\2", regex=True)  # 12:08:39:110
    cells = cells.str.replace(r"(?:GMT|UTC)([+-])", r"\1", regex=True)
    zoned = cells.str.contains(r":\d\d.*(?:Z|UTC|GMT|[+-]\d\d?(?::?\d\d)?)$")
    if zoned.any():
        note += " Times were converted to UTC; any without a time zone were left as they are."
    return cells, note.strip()


def _year_first(
    cells: pd.Series[str], dayfirst: bool | None, datashop: bool
) -> tuple[pd.Series[str], str]:
    """Respell dates such as 13/3/24 as 2024-3-13, with one reading for the whole column."""
    dates = cells[cells.str.contains(_DAY_AND_MONTH.replace("(", "(?:"), na=False)]
    if dates.empty:
        return cells, ""
    dates = dates.str.replace(_DAY_AND_MONTH + ".*", r"\1/\2/\3", regex=True).drop_duplicates()
    first, second = (dates.str.split("/").str[part].astype(int) for part in (0, 1))
    if dayfirst is None:
        if not (datashop or (first > 12).any() or (second > 12).any() or first.equals(second)):
            cause = f"{values.describe(dates.head(3))}, where day and month cannot be told apart."
            raise ChoiceNeeded(cause, "dayfirst", [True, False])
        dayfirst = bool((first > 12).any())
    reading = "day first" if dayfirst else "month first"
    if (wrong := (second if dayfirst else first) > 12).any():
        raise LKTError(
            f"{values.describe(dates[wrong])}, which cannot be read {reading}. Write all the dates "
            "one way, and check dayfirst=."
        )
    cells = cells.str.replace(_DAY_AND_MONTH, r"\3-\2-\1" if dayfirst else r"\3-\1-\2", regex=True)
    cells = cells.str.replace(r"^([7-9]\d-\d)", r"19\1", regex=True)
    return cells.str.replace(r"^(\d\d-\d)", r"20\1", regex=True), f"Dates were read {reading}."


def _require_readable(cells: pd.Series[Any], unreadable: pd.Series[bool]) -> None:
    if unreadable.any():
        raise LKTError(
            f"{values.describe(values.text(cells[unreadable]))}, which cannot be read as a date. "
            "Write dates as 2024-03-13 09:00:05, name another column with time=, or pass "
            "time=False to go by the order of the rows."
        )


def _without_zone(times: pd.Series[Any]) -> pd.Series[Any]:
    naive = times if times.dt.tz is None else times.dt.tz_convert(None)
    return pd.Series(naive, dtype="datetime64[ns]")
