"""Dates written as text. One spelling serves a whole column."""

from __future__ import annotations

import re
from datetime import timedelta, timezone, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import values
from lkt_helpers.logs.read.headers import ChoiceNeeded

CLOCK = (
    r"(?P<hours>\d\d?):(?P<minutes>\d\d)(?::(?P<seconds>\d\d)(?:[.,:](?P<fraction>\d+))?)?"
    r"\s*(?:(?P<half>[AaPp])\.?[Mm]\.?)?"
)
_ZONE = r"\s*(?P<zone>(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?\b|Z\b|[A-Z]{2,3}[TC]\b)?(?: \(.*\))?"
_WEEKDAY = r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_HOURS_FROM_UTC = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EST": -5, "EDT": -4}
_HOURS_FROM_UTC |= {"CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "BST": 1}
_PLAIN = ["%Y/%m/%d", "%d/%b/%Y", "%d/%b/%y", "%b/%d/%Y"]
_ORDERS = {True: ["%d/%m/%Y", "%d/%m/%y"], False: ["%m/%d/%Y", "%m/%d/%y"]}


def read_dates(
    cells: pd.Series[str], spelling: str | None, dayfirst: bool | None, datashop: bool
) -> tuple[pd.Series[Any], pd.Series[str]]:
    """The times as they are written, and each one's time zone, or ""."""
    if spelling is None and cells.str.fullmatch(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:[\d.]+").all():
        spelling = "ISO8601"
    if spelling is not None:
        zone = "UTC" if "%z" in spelling.lower() else ""
        return _parse(cells, spelling), pd.Series(zone, cells.index)
    cells = cells.astype(
        pd.ArrowDtype(pa.large_string())
    )  # Arrow's own patterns are much the faster.
    clock = cells.str.extract(CLOCK + _ZONE).fillna("").astype(values.TEXT)
    hours, minutes, seconds = (
        ("0" + clock[part]).astype("float64[pyarrow]").astype(float)
        for part in ("hours", "minutes", "seconds")
    )
    half = clock["half"].str.lower()
    hours = hours.where(half == "", hours % 12 + np.where(half == "p", 12, 0))
    seconds += ("0." + clock["fraction"]).astype("float64[pyarrow]").astype(float)
    written = cells.str.replace(CLOCK + _ZONE, " ", regex=True)
    days = _read_days(written.drop_duplicates(), dayfirst, datashop)
    days = days.take(written.factorize()[0]).set_axis(cells.index)
    since_midnight = pd.to_timedelta(((3600 * hours + 60 * minutes + seconds) * 1e6).round(), "us")
    is_a_time = (hours < 24) & (minutes < 60) & (seconds < 61)
    return (days + since_midnight).where(is_a_time), clock["zone"]


def _read_days(cells: pd.Series[str], dayfirst: bool | None, datashop: bool) -> pd.Series[Any]:
    def with_slashes(day: str) -> str:
        words = re.findall(r"\d+|[A-Za-z]{3,}", re.sub(_WEEKDAY, "", day))
        return "/".join(word if word.isdigit() else word[:3] for word in words)

    days = values.per_value(cells, with_slashes, values.TEXT)
    orders = [*_ORDERS[False], *_ORDERS[True]] if dayfirst is None else _ORDERS[dayfirst]
    readings = {spelling: _parse(days, spelling) for spelling in [*_PLAIN, *orders]}
    best = max(readings.values(), key=pd.Series.count)
    if best.hasnans or dayfirst is not None or datashop:  # DataShop writes the month first.
        return best
    cause = f"{values.describe(cells.head(3))}, which can be read in more than one way."
    year_first = _parse(days, "%y/%m/%d")
    if not year_first.hasnans and np.ptp(year_first.to_numpy()) < np.ptp(best.to_numpy()):
        raise LKTError(f"{cause} Pass dayfirst=, or a spelling such as time_format='%y-%m-%d'.")
    if any(not other.hasnans and not other.equals(best) for other in readings.values()):
        raise ChoiceNeeded(cause, "dayfirst", [True, False])
    return best


def _parse(cells: pd.Series[str], spelling: str) -> pd.Series[Any]:
    """The dates, missing where the spelling does not fit."""
    try:
        times = pd.to_datetime(cells, format=spelling, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise LKTError(f"time_format={spelling!r} is not a spelling of dates ({error}).") from None
    fits = times.dt.year.between(1900, 2200) & cells.str.contains(r"\d")  # pandas reads "today".
    return times.where(fits).dt.tz_convert(None)


def in_utc(times: pd.Series[Any], zones: pd.Series[str]) -> pd.Series[Any]:
    """Times in UTC. Those without a zone are left as they are."""
    times = times.copy()
    for name in set(zones.unique()) - {""}:
        rows, zone = zones == name, _zone(name)
        if zone is None and not rows.all():  # One zone for all, though unknown, changes no gap.
            raise LKTError(f"The time zone {name!r} is not known. Write it as Europe/Oslo or +01.")
        summer = np.ones(rows.sum(), bool)  # For the hour that comes twice in autumn.
        local = times[rows].dt.tz_localize(zone or "UTC", summer, "shift_forward")
        times[rows] = local.dt.tz_convert(None)
    return times


def _zone(name: str) -> tzinfo | None:
    if offset := re.fullmatch(r"(?:GMT|UTC)?([+-])(\d\d??):?(\d\d)?", name):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(span if offset[1] == "+" else -span) if span.days == 0 else None
    if name in _HOURS_FROM_UTC:
        return timezone(timedelta(hours=_HOURS_FROM_UTC[name]))
    return ZoneInfo(name) if name in available_timezones() else None


def require_readable(cells: pd.Series[Any], unreadable: pd.Series[bool]) -> None:
    if unreadable.any():
        raise LKTError(
            f"{values.describe(values.text(cells[unreadable]))}, which cannot be read as a date. "
            "Write all dates one way, such as 2024-03-13 09:00:05, or say how they are written "
            "with time_format=, dayfirst= or time_unit=. Times of day without a date need a "
            "column called Date. To go by the order of the rows, pass time=False."
        )
