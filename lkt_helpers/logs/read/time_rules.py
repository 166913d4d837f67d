"""The rules that say when each response was given."""

from __future__ import annotations

import re
from typing import Any

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import dates, headers, times, values
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.rules import Reading
from lkt_helpers.rows import leaks
from lkt_helpers.rows.clock import DAY


def read_order_and_durations(reading: Reading, unit: str | None) -> None:
    if "order" in reading.roles:
        reading.log["order"] = values.require_numbers(reading.use("order"), "order")
        reading.drop(reading.log["order"].isna(), "dropped: no order")
    if "duration" in reading.roles:
        reading.log["duration"] = times.read_durations(reading.use("duration"), unit)


def read_times(
    reading: Reading, unit: str | None, spelling: str | None, dayfirst: bool | None
) -> None:
    header = reading.roles.get("time") or _find_times(reading)
    if header is None:
        return
    cells, date = reading.use("time", header), reading.find("date")
    if date and date != header and values.text(cells).str.fullmatch(dates.CLOCK).any():
        day = values.text(reading.use("time", date)).str.removesuffix(" 00:00:00")
        cells = (day + " " + values.text(cells)).where(day != "", "").rename(header)
    if pd.api.types.is_timedelta64_dtype(cells):
        cells, unit = cells.dt.total_seconds(), "s"
    spelling = spelling or (None if unit else times.packed_spelling(cells))
    is_dates = (spelling or cells.dtype.kind == "M") and cells.notna().any()
    numbers = None if is_dates else values.numbers(cells)
    if numbers is None:
        time = _read_dates(reading, cells, spelling, dayfirst)
    elif (numbers.fillna(0) == 0).all():
        reading.report.columns[header] = "left out: holds no times"
        return
    elif not reading.given["time"] and unit is None and _like_durations(reading, numbers):
        cause = f"{header!r} rises and falls, as if it were how long each response took."
        raise LKTError(f"{cause} If so pass duration={header!r}; if not, time={header!r}.")
    else:
        time, note = times.from_numbers(numbers, unit, reading.log["student"])
        reading.report.notes.append(note)
    reading.log["time"] = time
    reading.drop(reading.log["time"].isna(), "dropped: no time")


def _find_times(reading: Reading) -> str | None:
    """A column whose values are times, whatever its header."""
    if reading.given["time"] is False:
        return None
    unused = [h for h in reading.headers if h not in reading.report.columns and leaks.MARK not in h]
    found = [header for header in unused if times.like_times(reading.table.rows[header])]
    students = reading.log["student"]  # A date of birth stays the same for each.
    found = [h for h in found if reading.cells(h).groupby(students).nunique().max() > 1]
    if len(found) == 1 and re.search("(?i)submi|answer|start|stamp|review|creat", found[0]):
        return found[0]
    if found:
        raise ChoiceNeeded(f"{found} may be when each answer was given.", "time", [*found, False])
    return None


def _read_dates(
    reading: Reading, cells: pd.Series[Any], spelling: str | None, dayfirst: bool | None
) -> pd.Series[Any]:
    if cells.dtype.kind == "M":
        time = pd.to_datetime(cells, utc=True).dt.tz_convert(None)
        zones = pd.Series("UTC" if cells.dt.tz else "", cells.index)
    else:
        cells = values.filled(cells)
        time, zones = dates.read_dates(cells, spelling, dayfirst, reading.datashop)
        dates.require_readable(cells, time.isna())
    if header := reading.find("timezone"):
        beside = values.text(reading.use("the time zone", header))
        zones = zones.mask(zones == "", beside.mask(beside.isin(values.MISSING), ""))
    if (zones != "").any():
        reading.report.notes.append("Times with a zone were converted to UTC.")
    return dates.in_utc(time, zones).astype("datetime64[ns]")


def _like_durations(reading: Reading, time: pd.Series[Any]) -> bool:
    """Sorting by how long answers took would line them up by outcome."""
    if "duration" in reading.log or time.median() > DAY or time.between(*times.EXCEL_DAYS).all():
        return False
    if "order" in reading.log:
        time = time.loc[reading.log["order"].sort_values(kind="stable").index]
    steps = time.groupby(reading.log["student"]).diff().dropna()
    return headers.loose(str(time.name)) == "time" and 0.2 < (steps < 0).mean() < 0.8


def turn_round(reading: Reading, newest_first: bool | None) -> None:
    """Sorting by time mends a file that runs backwards, but for rows with the same time."""
    if newest_first is None and "time" in reading.log and "order" not in reading.log:
        steps = reading.log.groupby("student")["time"].diff().dropna()
        still = steps * 0
        if (steps <= still).all() and (steps < still).any():
            ties = reading.log.groupby(list(reading.log.filter(["student", "time", "kc"])))
            if ties["correct"].nunique().max() > 1:
                cause = "The times run newest first. Do rows with the same time, too?"
                raise ChoiceNeeded(cause, "newest_first", [True, False])
    if newest_first:
        reading.log = reading.log[::-1]
