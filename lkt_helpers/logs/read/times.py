"""When each response was given, and how long it took."""

import re
import warnings
from itertools import product

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import values
from lkt_helpers.logs.read.headers import ChoiceNeeded, loose
from lkt_helpers.logs.read.rules import Reading
from lkt_helpers.rows.clock import DAY
from lkt_helpers.rows.leaks import MARK

SECONDS_IN = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "d": DAY}

_UNITS = {"ms": "ms msec millis milliseconds", "min": "min mins minutes", "s": "s sec secs seconds"}
_EPOCH = (5e8, 5e9)  # Seconds since 1970 that fall between 1985 and 2128.
_EXCEL_DAYS = (36_526, 55_000)  # The years 2000 to 2050, as spreadsheets count days.
_PACKED_DATE = r"(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?"  # 20240313 is not a number.
_LIKE_A_DATE = r"\d{4}[/-]\d\d?[/-]\d|\d[./-]\d\d?[./-](?:19|20)\d\d|\d[ ,]+\d\d?:\d\d"
_LIKE_A_DATE += r"|\d [A-Za-z]+ \d{4}|[A-Za-z] \d\d?, \d{4}"

# pandas can guess a spelling, but none with PM or a year of two digits. These are the usual ones.
_DAYS = ["%m/%d/%Y", "%d/%m/%Y", "%Y/%m/%d", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y"]
_DAYS = [day.replace("/", mark) for day in _DAYS for mark in "/.- "] + ["%b %d, %Y", "%B %d, %Y"]
_DAYS += [day.replace("%Y", "%y") for day in _DAYS]
_DAYS = [weekday + day for weekday in ["", "%a ", "%a, ", "%A ", "%A, "] for day in _DAYS]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H:%M:%S,%f", "%H:%M:%S:%f"]
_CLOCKS += ["%I %p", "%I:%M %p", "%I:%M%p", "%I:%M:%S %p", "%I:%M:%S.%f %p"]
_USUAL = _DAYS + ["".join(parts) for parts in product(_DAYS, [" ", ", ", " at "], _CLOCKS)]
_WRONG_GUESS = r"%Y.?%d|%H.*(?:%p|[AaPp]\.?[Mm])"  # Year, day, month; or PM on a 24-hour clock.

# A time zone follows the clock, as in 9:05 AM EST, 09:05:00Z or 09:05 GMT+2 (its name).
_OFFSET = r"(GMT|UTC)?([+-][\d:]+)"
_WITH_ZONE = rf"(:\d\d[\d.]*(?: [AaPp][Mm])?) ?(Z|[A-Z]{{2,3}}[TC]|{_OFFSET})(?: \(.*)?$"
_OFFSETS = {"Z": "+0", "CET": "+1", "CEST": "+2", "BST": "+1", "EST": "-5", "EDT": "-4"}
_OFFSETS |= {"CST": "-6", "CDT": "-5", "MST": "-7", "MDT": "-6", "PST": "-8", "PDT": "-7"}


def read_times(
    reading: Reading, unit: str | None, spelling: str | None, dayfirst: bool | None
) -> None:
    header = reading.roles.get("time") or (reading.given["time"] is None and _find_times(reading))
    if not header:
        return
    cells, date = reading.use("time", header), reading.find("date")
    if date not in (None, header) and _starts_like(cells, r"^\d\d?:[\d:.]+\D*$"):
        day = values.text(reading.use("time", date)).str.removesuffix(" 00:00:00")
        cells = (day + " " + values.text(cells)).where(day != "", "").rename(header)
    if cells.dtype.kind == "m":
        cells, unit = cells.dt.total_seconds(), "s"
    is_packed = unit is None and _starts_like(cells, f"^{_PACKED_DATE}$")
    is_dates = (spelling or is_packed or cells.dtype.kind == "M") and cells.notna().any()
    numbers = None if is_dates else values.numbers(cells)
    if numbers is None:
        reading.log["time"] = _from_dates(reading, cells, spelling, dayfirst)
    elif (numbers.fillna(0) == 0).all():
        reading.report.columns[header] = "left out: holds no times"
        return
    else:
        reading.log["time"] = _from_numbers(reading, numbers, unit or _unit_of(reading, numbers))
    reading.drop(reading.log["time"].isna(), "dropped: no time")


def _starts_like(cells: pd.Series, pattern: str) -> bool:
    first = values.filled(cells.head(100))
    return len(first) > 0 and bool(first.str.contains(pattern).all())


def _find_times(reading: Reading) -> str | None:
    """A column whose values are dates, or time counted from 1970, whatever its header."""
    found = []
    for header in reading.unused():
        counted = re.search("(?i)time|date|stamp|_at$|^ts$", header)
        pattern = rf"{_LIKE_A_DATE}|^1\d{{9}}(?:\d{{3}})*(?:\.\d+)?$" if counted else _LIKE_A_DATE
        if MARK not in header and _starts_like(reading.columns[header], pattern):
            found.append(header)
    students = reading.log["student"]  # A date of birth stays the same for each.
    found = [h for h in found if reading.cells(h).groupby(students).nunique().max() > 1]
    if len(found) == 1 and re.search("(?i)submi|answer|start|stamp|review|creat", found[0]):
        return found[0]
    if found:
        raise ChoiceNeeded(f"{found} may be when each answer was given.", "time", [*found, False])
    return None


def _from_dates(
    reading: Reading, cells: pd.Series, spelling: str | None, dayfirst: bool | None
) -> pd.Series:
    if cells.dtype.kind == "M":
        times = pd.to_datetime(cells, utc=True).dt.tz_convert(None)
        zones = pd.Series("UTC" if cells.dt.tz else "", cells.index)
    else:
        cells = values.filled(cells)
        local = cells if spelling else cells.str.replace(_WITH_ZONE, r"\1", regex=True)
        spelling = spelling or _spelling_of(local, dayfirst, reading.datashop)
        times = _parse(local, spelling)
        _require_readable(cells, times.isna())
        zones = cells[cells != local].str.replace(f"^.*?{_WITH_ZONE}", r"\2", regex=True)
        zones = zones.reindex(cells.index, fill_value="UTC" if "%z" in spelling.lower() else "")
    if header := reading.find("timezone"):
        beside = values.filled(reading.use("the time zone", header))
        zones = zones.mask(zones == "", beside).fillna("")
    if (zones != "").any():
        reading.report.notes.append("Times with a zone were converted to UTC.")
    return _in_utc(times.astype("datetime64[ns]"), zones)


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
    year_first = [_parse(cells, s).to_numpy() for s in spellings if s not in readings]
    # 28/03/24 and 29/03/24 are a day apart, not a year. Without such a sign, ask.
    if any(np.ptp(other) / 2 <= np.ptp(times.to_numpy()) for other in year_first):
        raise LKTError(f"{cause} Pass dayfirst=, or a spelling such as time_format='%y-%m-%d'.")
    if any(not other.hasnans and (other != times).any() for other in readings.values()):
        raise ChoiceNeeded(cause, "dayfirst", [True, False])
    return best


def _parse(cells: pd.Series, spelling: str) -> pd.Series:
    """The dates, missing where the spelling does not fit."""
    try:
        times = pd.to_datetime(cells, format=spelling, utc=True, errors="coerce")
    except (ValueError, re.error) as error:
        raise LKTError(f"time_format={spelling!r} is not a spelling of dates ({error}).") from None
    is_a_date = times.dt.year.between(1901, 2200) & (cells.str.len() > 5)  # Not "today" or "2024".
    return times.where(is_a_date).dt.tz_convert(None)


def _in_utc(times: pd.Series, zones: pd.Series) -> pd.Series:
    """Times in UTC. Those without a zone are left as they are. Autumn's double hour is summer's."""
    for name in set(zones.unique()) - {""}:
        rows, offset = zones == name, re.fullmatch(_OFFSET, _OFFSETS.get(name, name))
        try:
            zone = pd.Timestamp(f"2000-01-01 00:00{offset[2]}").tz if offset else name
            local = times[rows].dt.tz_localize(zone, ambiguous=True, nonexistent="shift_forward")
            times[rows] = local.dt.tz_convert(None)
        except (KeyError, OSError, ValueError):
            if not rows.all():  # One zone for all, though unknown, changes no gap.
                raise LKTError(f"The time zone {name!r} is not known. Write it as +01.") from None
    return times


def _require_readable(cells: pd.Series, unreadable: pd.Series) -> None:
    if unreadable.any():
        raise LKTError(
            f"{values.describe(values.text(cells[unreadable]))}, which cannot be read as a date. "
            "Write all dates one way, or pass time_format=, dayfirst= or time_unit=. Times without "
            "a date need a column called Date. To go by the order of the rows, pass time=False."
        )


def _from_numbers(reading: Reading, numbers: pd.Series, unit: str) -> pd.Series:
    """Dates, if the numbers count from 1970 or are a spreadsheet's; otherwise seconds."""
    reading.report.notes.append(f"Times are numbers, read with time_unit={unit!r}.")
    seconds = ((numbers - 25_569) * DAY).round(3) if unit == "excel" else numbers * SECONDS_IN[unit]
    if unit != "excel" and not _EPOCH[0] < seconds.median() < _EPOCH[1]:
        return seconds
    _require_readable(numbers, seconds.notna() & ~seconds.between(*_EPOCH))
    return pd.to_datetime((seconds * 1e6).round(), unit="us").astype("datetime64[ns]")


def _unit_of(reading: Reading, numbers: pd.Series) -> str:
    numbers, header, students = numbers.dropna(), str(numbers.name), reading.log["student"]
    for unit in ("s", "ms", "us", "ns"):
        if (numbers * SECONDS_IN[unit]).between(*_EPOCH).mean() > 0.9:
            return unit
    if named := _unit_in_header(header):
        return named
    cause = f"The numbers in {header!r} may be seconds, or"
    if numbers.between(*_EXCEL_DAYS).all():
        raise ChoiceNeeded(f"{cause} a spreadsheet's dates.", "time_unit", ["excel", "s"])
    if loose(header) == "time" and not reading.given["time"] and "duration" not in reading.log:
        # Sorting by how long answers took would line them up by outcome.
        falls = (numbers.groupby(students).diff().dropna() < 0).mean()
        if 0.2 < falls < 0.8 and numbers.median() < DAY:
            cause = f"{header!r} rises and falls, as if it were how long each response took."
            raise LKTError(f"{cause} If so pass duration={header!r}; if not, time={header!r}.")
    gaps = numbers.sort_values().groupby(students).diff()
    if gaps[gaps > 0].median() >= 1000:
        raise ChoiceNeeded(f"{cause} milliseconds, to judge by the gaps.", "time_unit", ["ms", "s"])
    return "s"


def _unit_in_header(header: str) -> str | None:
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", header)}
    return next((unit for unit, names in _UNITS.items() if words & {*names.split()}), None)


def durations(cells: pd.Series, unit: str | None) -> pd.Series:
    """Seconds, missing where blank or negative."""
    if cells.dtype.kind == "m" or _starts_like(cells, r"\d:\d\d:\d\d"):
        cells = values.filled(cells)
        spans = pd.to_timedelta(cells.where(cells.str.contains(":")), errors="coerce")
        if spans.hasnans:
            raise LKTError(f"{values.describe(cells[spans.isna()])}. Write all as h:mm:ss.")
        seconds = spans.dt.total_seconds()
    else:
        numbers = values.require_numbers(cells)
        unit = unit or _unit_in_header(str(cells.name))
        if unit is None and numbers.median() >= 1000:
            cause = f"The durations in {cells.name!r} may be seconds, or milliseconds."
            raise ChoiceNeeded(cause, "duration_unit", ["ms", "s"])
        seconds = numbers * SECONDS_IN[unit or "s"]
    return seconds.where(seconds >= 0)
