"""Dates and their time zones. One spelling serves a whole column."""

import re
import warnings
from itertools import product

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import values
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.logs.read.rules import Reading

_YEARS = (1901, 2200)  # Others stand for "no date", or are mistakes.

# pandas can guess a spelling, but none with PM or a year of two digits. These are the usual ones.
_DAYS = ["%m/%d/%Y", "%d/%m/%Y", "%Y/%m/%d", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y"]
_DAYS = [day.replace("/", mark) for day in _DAYS for mark in "/.- "] + ["%b %d, %Y", "%B %d, %Y"]
_DAYS += [day.replace("%Y", "%y") for day in _DAYS]
_DAYS = [weekday + day for weekday in ["", "%a ", "%a, ", "%A ", "%A, "] for day in _DAYS]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%H:%M:%S:%f"]
_CLOCKS += ["%I %p", "%I%p", "%I:%M %p", "%I:%M%p", "%I:%M:%S %p", "%I:%M:%S%p", "%I:%M:%S.%f %p"]
_USUAL = _DAYS + ["".join(parts) for parts in product(_DAYS, [" ", ", ", " at ", " - "], _CLOCKS)]
_WRONG_GUESS = r"%Y.?%d|%H.*(?:%p|[AaPp]\.?[Mm])"  # Year, day, month; or PM on a 24-hour clock.
# No spelling can express 1st, Sept or p.m. Their groups give 1, Sep and pm.
_ORNAMENT = r"(\d)(?:st|nd|rd|th)\b|(Sep)t\b|([AaPp])\. ?([Mm])\."

# A time zone follows the clock, as in 9:05 AM EST, 09:05:00Z or 09:05 GMT+2 (its name).
_OFFSET = r"(GMT|UTC)?([+-][\d:]+)"
_WITH_ZONE = rf"(:\d\d[\d.]*(?: [AaPp][Mm])?) ?(Z|[A-Z]{{2,3}}[TC]|{_OFFSET})(?: \(.*)?$"
_OFFSETS = {"Z": "+0", "CET": "+1", "CEST": "+2", "BST": "+1", "EST": "-5", "EDT": "-4"}
_OFFSETS |= {"CST": "-6", "CDT": "-5", "MST": "-7", "MDT": "-6", "PST": "-8", "PDT": "-7"}


def read_dates(
    reading: Reading, cells: pd.Series, spelling: str | None, dayfirst: bool | None
) -> pd.Series:
    """Times in UTC where their zone is known, and otherwise as they stand."""
    if cells.dtype.kind == "M":
        times = pd.to_datetime(cells, utc=True).dt.tz_convert(None)
        require_readable(cells, times.notna() & ~times.dt.year.between(*_YEARS))
        zones = pd.Series("UTC" if pd.DatetimeIndex(cells.head(1)).tz else "", cells.index)
    else:
        cells = values.filled(cells)
        if not spelling and cells.head(1000).str.contains("[A-SU-Ya-z]").any():  # Not just T and Z.
            cells = cells.str.replace(_ORNAMENT, r"\1\2\3\4", regex=True)
        local = cells if spelling else cells.str.replace(_WITH_ZONE, r"\1", regex=True)
        spelling = spelling or _spelling_of(local, dayfirst, reading.datashop)
        times = _parse(local, spelling)
        require_readable(cells, times.isna())
        zones = cells[cells != local].str.replace(f"^.*?{_WITH_ZONE}", r"\2", regex=True)
        zones = zones.reindex(cells.index, fill_value="UTC" if "%z" in spelling.lower() else "")
    if header := reading.find("timezone"):
        beside = values.filled(reading.use("the time zone", header))
        zones = zones.mask(zones == "", beside).fillna("")
    return _in_utc(times.astype("datetime64[ns]"), zones, reading.report.notes)


def _spelling_of(cells: pd.Series, dayfirst: bool | None, datashop: bool) -> str:
    """The spelling that fits most cells. If another gives other dates, ask."""
    cells = cells.iloc[:: len(cells) // 1000 + 1]
    punctuated_alike = re.sub(r"\w+", r"[%\\w]+", re.escape(" ".join(cells.iloc[0].split())))
    spellings = list(filter(re.compile(punctuated_alike).fullmatch, _USUAL))
    with warnings.catch_warnings(action="ignore"):
        spellings += [guess_datetime_format(cells.iloc[0], flag) or "" for flag in (False, True)]
    ruled_out = _WRONG_GUESS + {None: "", True: "|%m.+%d.+%[yY]", False: "|%d.+%m"}[dayfirst]
    spellings = [s for s in spellings if "%d" in s and not re.search(ruled_out, s)]
    readings = {s: _parse(cells, s) for s in ["ISO8601", *spellings] if not re.search("%y.%m", s)}
    best, times = max(readings.items(), key=lambda reading: reading[1].count())
    if times.hasnans or dayfirst is not None or datashop:  # DataShop writes the month first.
        return best
    cause = f"{values.describe(cells.head(3))}, which can be read in more than one way."
    for year_first in (s for s in spellings if s not in readings):
        # 28/03/24 and 29/03/24 are a day apart, not a year. Without such a sign, ask.
        if np.ptp(_parse(cells, year_first).to_numpy()) / 2 <= np.ptp(times.to_numpy()):
            advice = f"If the year is first, pass time_format={year_first!r}"
            raise LKTError(f"{cause} {advice}; if it is last, pass dayfirst=.")
    if any(not other.hasnans and (other != times).any() for other in readings.values()):
        raise ChoiceNeeded(cause, "dayfirst", [True, False])
    return best


def _parse(cells: pd.Series, spelling: str) -> pd.Series:
    """The dates, missing where the spelling does not fit."""
    try:
        times = pd.to_datetime(cells, format=spelling, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise LKTError(f"time_format={spelling!r} is not a spelling of dates ({error}).") from None
    is_a_date = times.dt.year.between(*_YEARS) & (cells.str.len() > 5)  # Not "today" or "2024".
    return times.where(is_a_date).dt.tz_convert(None)


def _in_utc(times: pd.Series, zones: pd.Series, notes: list[str]) -> pd.Series:
    """The hour that comes twice in autumn is taken as summer's."""
    for name in set(zones.unique()) - {""}:
        rows, offset = zones == name, re.fullmatch(_OFFSET, _OFFSETS.get(name, name))
        try:
            zone = pd.Timestamp(f"2000-01-01 00:00{offset[2]}").tz if offset else name
            local = times[rows].dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
            times[rows] = local.dt.tz_convert(None)
            notes.append("Times with a zone were converted to UTC.")
        except (KeyError, OSError, ValueError):
            if not rows.all():  # One zone for all, though unknown, changes no gap.
                raise LKTError(f"The time zone {name!r} is not known. Write it as +01.") from None
    return times


def require_readable(cells: pd.Series, unreadable: pd.Series) -> None:
    if unreadable.any():
        raise LKTError(
            f"{values.describe(values.text(cells[unreadable]))}, which cannot be read as a date. "
            "Write all dates one way, with the year, or pass time_format=, dayfirst= or "
            "time_unit=. Times without a date need a column called Date. To go by the order of "
            "the rows, pass time=False."
        )
