"""When each response was given, and how long it took."""

import re

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import values
from lkt_helpers.logs.read.dates import read_dates, require_readable
from lkt_helpers.logs.read.headers import ChoiceNeeded, loose
from lkt_helpers.logs.read.rules import Reading
from lkt_helpers.rows.clock import DAY
from lkt_helpers.rows.leaks import MARK, known_after_response

SECONDS_IN = {"s": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9, "min": 60, "h": 3600, "d": DAY}

_UNITS = {"ms": "ms msec millis milliseconds", "min": "min mins minutes", "s": "s sec secs seconds"}
_EPOCH = (5e8, 5e9)  # Seconds since 1970 that fall between 1985 and 2128.
_EXCEL_DAYS = (36_526, 55_000)  # The years 2000 to 2050, as spreadsheets count days.

# Cells that are dates under any header, and cells that are only if the header is about time.
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
_DATE = r"\d{4}[./-]\d\d?[./-]\d|\d[./-]\d\d?[./-](?:19|20)\d\d|^\d\d?/\d\d?/\d\d$"
_DATE += rf"|\d[ ,]+\d\d?:\d\d|\d\w*[ /-]{_MONTH}[ /-]\d\d|{_MONTH} \d\d?\w*,? \d{{4}}"
_PACKED_DATE = r"^(?:19|20)\d\d[01]\d[0-3]\d(?:\d{4}|\d{6})?$"  # 20240313 is not a number.
_LIKELY_DATE = rf"{_DATE}|{_PACKED_DATE}|^\d+[.-]\d+[.-]\d+$|^1\d{{9}}(?:\d{{3}})*(?:\.\d+)?$"
_CLOCK = r"^\d\d?:[\d:.]+\D*$"

# Headers: of the time of a sitting, of the time of an answer, and of any time.
_OF_A_SITTING = r"(?i)submi|answered|^started|^date$"
_OF_AN_ANSWER = rf"{_OF_A_SITTING}|review|stamp|^created|start.?time|answer.?(time|date)"
_ABOUT_TIME = rf"{_OF_AN_ANSWER}|time|date|_at$|^ts$"
_OF_A_DEADLINE = r"(?i)next|due|deadline|expir|[\W_]by$"


def read_times(
    reading: Reading, unit: str | None, spelling: str | None, dayfirst: bool | None
) -> None:
    is_guess = reading.given["time"] is None
    header = reading.roles.get("time") or (is_guess and _find_times(reading))
    if not header:
        return
    cells = _date_and_clock(reading, header)
    if cells.dtype.kind == "m":
        cells, unit = cells.dt.total_seconds(), "s"
    is_packed = unit is None and values.mostly_like(cells, _PACKED_DATE)
    is_dates = (spelling or is_packed or cells.dtype.kind == "M") and cells.notna().any()
    numbers = None if is_dates else values.numbers(cells)
    if numbers is None:
        times = read_dates(reading, cells, spelling, dayfirst)
    elif (numbers.fillna(0) == 0).all():
        reading.report.columns[header] = "left out: holds no times"
        reading.roles.pop("time", None)
        return read_times(reading, unit, spelling, dayfirst)  # Another column may hold them.
    else:
        times = _from_numbers(reading, numbers, unit or _unit_of(reading, numbers))
    date = reading.find("date")
    if is_guess and times.dtype.kind != "M" and date and _may_be_dates(reading.columns[date]):
        cause = f"{date!r} has dates, but the numbers in {header!r} are not times of day."
        raise ChoiceNeeded(cause, "time", [date, header])
    reading.log["time"] = times
    reading.drop(reading.log["time"].isna(), "dropped: no time")


def may_say_when(cells: pd.Series) -> bool:
    """Whether a column may hold dates or times of day, and not how long something took."""
    are_clocks = values.mostly_like(cells, _CLOCK) and not known_after_response(str(cells.name))
    return are_clocks or _may_be_dates(cells) or _may_count_time(cells)


def _may_be_dates(cells: pd.Series) -> bool:
    is_about_time = _speaks_of(str(cells.name), _ABOUT_TIME)
    return values.mostly_like(cells, _LIKELY_DATE if is_about_time else _DATE)


def _find_times(reading: Reading) -> str | None:
    """A column whose values are times, though its header is not a usual one."""
    columns = {header: reading.columns[header] for header in reading.unused() if MARK not in header}
    dates = [header for header, cells in columns.items() if _may_be_dates(cells)]
    counts = [header for header, cells in columns.items() if _may_count_time(cells)]
    found = [h for h in columns if h in dates + counts]
    found = [h for h in found if re.search(_OF_A_SITTING, h) or _varies(reading, h)]
    if not found:
        return None
    first = found[0]
    says_so = re.search(_OF_AN_ANSWER, first) and not re.search(_OF_A_DEADLINE, first)
    is_full = len(values.filled(reading.cells(first))) == len(reading.log)
    if len(found) == 1 and first in dates and says_so and is_full:
        return first
    raise ChoiceNeeded(f"{found} may be when each answer was given.", "time", [*found, False])


def _may_count_time(cells: pd.Series) -> bool:
    """Whether a column may count from a session's start, or count a spreadsheet's days."""
    header = str(cells.name)
    if re.search("(?i)start.?time|stamp", header):
        return values.mostly_like(cells, r"^[\d.,]+$")
    return _speaks_of(header, _OF_AN_ANSWER) and values.mostly_like(cells, r"^4\d{4}(?:[.,]\d+)?$")


def _speaks_of(header: str, words: str) -> bool:
    """Whether a header has some of these words, and is not such as submission_id."""
    return bool(re.search(words, header)) and not loose(header).endswith("id")


def _varies(reading: Reading, header: str) -> bool:
    """Whether any student has two values, as none has of a date of birth."""
    return bool(reading.cells(header).groupby(reading.log["student"]).nunique().max() > 1)


def _date_and_clock(reading: Reading, header: str) -> pd.Series:
    """A column's cells, joined with its other half if it is one of a pair such as Date and Time."""
    dates = [reading.find(loose(header).replace("time", "date")), reading.find("date")]
    date = next((date for date in dates if date and "date" in loose(date)), None)
    clock = reading.given["time"] is None and reading.find(loose(header).replace("date", "time"))
    clock = clock or header
    if date in (None, clock) or not values.mostly_like(reading.columns[clock], _CLOCK):
        return reading.use("time", header)
    days = values.text(reading.use("time", date)).str.removesuffix(" 00:00:00")
    cells = days + " " + values.text(reading.use("time", clock))
    return cells.where(days != "", "").rename(f"{date} + {clock}")


def _from_numbers(reading: Reading, numbers: pd.Series, unit: str) -> pd.Series:
    """Dates, if the numbers count from 1970 or are a spreadsheet's; otherwise seconds."""
    reading.report.notes.append(f"Times are numbers, read with time_unit={unit!r}.")
    seconds = ((numbers - 25_569) * DAY).round(3) if unit == "excel" else numbers * SECONDS_IN[unit]
    if unit != "excel" and not _EPOCH[0] < seconds.median() < _EPOCH[1]:
        return seconds
    require_readable(numbers, seconds.notna() & ~seconds.between(*_EPOCH))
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
    if cells.dtype.kind == "m" or values.mostly_like(cells, r"\d:\d\d:\d\d"):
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
