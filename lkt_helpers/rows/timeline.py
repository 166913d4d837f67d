"""A checked log in time order: the form in which every feature and model sees the rows."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from pandas.api import types

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.errors import LKTError, suggest, warn
from lkt_helpers.rows.levels import Levels

Kept = TypeVar("Kept")
# The state of a history: (what is tracked, student or None for everyone, level) -> numbers.
States = dict[tuple[str, str | None, Any], list[float]]


class NoTimes(LKTError):
    """Something needs times, and the log has none."""


class Timeline:
    """The rows of a log in time order, with what has been computed from them so far.

    Attributes
    ----------
    y
        Each row's outcome: 1, 0, or NaN when it is not known.
    position
        Where each row stands in the table that it came from.
    inherited
        Population states from before the first row. A reloaded fit starts from these.
    """

    def __init__(self, source: pd.DataFrame | Timeline, position: Ints, y: Floats) -> None:
        self._source, self.position, self.y = source, position, y
        self.inherited: States = {}
        self._kept: dict[Hashable, Any] = {}

    @classmethod
    def of(cls, log: pd.DataFrame) -> Timeline:
        """Check a log, and take a sorted copy of it."""
        check_columns(log)
        log = log.assign(order=order_of(log))
        position = _time_order(log)
        in_order = (position[1:] > position[:-1]).all()
        return cls.as_given(log if in_order else log.take(position), position)

    @classmethod
    def as_given(cls, frame: pd.DataFrame, position: Ints) -> Timeline:
        """A timeline on rows that are in time order already."""
        timeline = cls(frame, position, _outcomes(frame))
        blank = timeline.levels("student")
        if not blank.one_per_row:
            raise LKTError(
                f"Column 'student' is blank in {(blank.sizes == 0).sum():,} rows. "
                "Fill it in, or drop those rows."
            )
        return timeline

    def __len__(self) -> int:
        return len(self.y)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_kept": {}}

    def keep(self, key: Hashable, compute: Callable[[], Kept]) -> Kept:
        """Compute something about these rows once."""
        if key not in self._kept:
            self._kept[key] = compute()
        kept: Kept = self._kept[key]
        return kept

    def forget(self, key: Hashable) -> None:
        self._kept.pop(key, None)

    def take(self, rows: Mask | Ints) -> Timeline:
        """Some of the rows, still in order. They know nothing of the others."""
        position: Any = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Timeline(self, position, self.y[position])

    def answered(self) -> Timeline:
        known = ~np.isnan(self.y)
        return self if known.all() else self.take(known)

    @cached_property
    def frame(self) -> pd.DataFrame:
        source = self._source
        return source.frame.take(self.position) if isinstance(source, Timeline) else source

    @property
    def whole(self) -> pd.DataFrame:
        """The table behind these rows, for its column names and attrs."""
        return self._source.whole if isinstance(self._source, Timeline) else self._source

    def has(self, column: str) -> bool:
        return column in self.whole.columns

    def column(self, name: str) -> pd.Series:
        require_column(self.whole, name)
        return self.frame[name]

    def levels(self, component: str) -> Levels:
        def find() -> Levels:
            if isinstance(self._source, Timeline):
                return self._source.levels(component).take(self.position)
            return Levels.of(self.column(component), split=component != "student")

        return self.keep(("levels", component), find)

    def crossed(self, components: tuple[str, ...]) -> Levels:
        """The combinations of some components' levels."""
        *first, last = components
        return (
            self.crossed(tuple(first)).cross(self.levels(last))[0] if first else self.levels(last)
        )

    def numbers(self, name: str) -> Floats:
        """A numeric column. Times are in seconds."""

        def find() -> Floats:
            if isinstance(self._source, Timeline):
                return self._source.numbers(name)[self.position]
            if name != "time":
                return as_numbers(self.column(name))
            if not self.has("time"):
                raise NoTimes("The log has no 'time' column. Add one, or leave time features out.")
            return seconds(self.frame["time"])

        return self.keep(("numbers", name), find)

    @property
    def clock(self) -> str | None:
        """How times are written: "seconds", "local" dates, a time zone, or None for no times."""
        if not self.has("time"):
            return None
        time = self.whole["time"].iloc[:1].infer_objects()
        if not types.is_datetime64_any_dtype(time):
            return "seconds"
        return "local" if time.dt.tz is None else getattr(time.dt.tz, "key", "UTC")

    def shares_a_clock(self) -> bool:
        """Whether the order of rows means anything across students."""
        students = self.levels("student")
        if len(students.names) < 2 or not self.has("time"):
            return len(students.names) < 2
        return len(np.unique(students.codes[self.numbers("time") == 0])) < len(students.names)

    def warn_without_clock(self, user: str) -> None:
        if isinstance(self._source, Timeline):
            self._source.warn_without_clock(user)
        elif not self.keep("clock", self.shares_a_clock):
            cause = "every student starts at time 0" if self.has("time") else "it has no times"
            warn(
                f"{user} follows the order of rows across students, but this log has no shared "
                f"clock: {cause}. Add real times, or make sure that 'order' is the true order."
            )

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Put values back into the order of the table that the rows came from."""
        restored = np.empty_like(values)
        restored[self.position] = values
        return restored


def require_column(log: pd.DataFrame, name: str) -> None:
    if name not in log.columns:
        raise LKTError(f"The log has no column {name!r}. {suggest(name, log.columns)}")
    if not log.columns.is_unique and (log.columns == name).sum() > 1:
        raise LKTError(f"The log has several columns called {name!r}. Rename or drop one.")


def check_columns(log: pd.DataFrame) -> None:
    if not isinstance(log, pd.DataFrame):
        raise LKTError(
            f"A log is a pandas DataFrame, not a {type(log).__name__}. "
            "Get one from lkt.load() or lkt.read_log(path)."
        )
    for name in ["student", "correct", *(name for name in ("time", "order") if name in log)]:
        require_column(log, name)


def as_numbers(column: pd.Series) -> Floats:
    try:
        return column.to_numpy(dtype=float, na_value=np.nan, copy=True)
    except (TypeError, ValueError) as error:
        raise LKTError(
            f"Column {column.name!r} must hold numbers ({error}). "
            "lkt.read_log(table) converts the usual spellings."
        ) from None


def seconds(time: pd.Series) -> Floats:
    if types.is_object_dtype(time):
        time = time.infer_objects()
    if isinstance(time.dtype, pd.DatetimeTZDtype):
        time = time.dt.tz_convert(None)
    if time.dtype.kind in "mM":
        values = time.to_numpy()
        since = values - np.datetime64(0, "s") if values.dtype.kind == "M" else values
        time = pd.Series(since / np.timedelta64(1, "s"), name=time.name, copy=False)
    return _finite(time)


def order_of(log: pd.DataFrame) -> Ints | Floats:
    """The ``order`` column, or else an integer index, or else the row position."""
    if "order" not in log.columns:
        return log.index.to_numpy() if types.is_integer_dtype(log.index) else np.arange(len(log))
    order = log["order"]
    return order.to_numpy() if order.dtype == np.int64 else _finite(order)


def _finite(column: pd.Series) -> Floats:
    values = as_numbers(column)
    if blank := int((~np.isfinite(values)).sum()):
        raise LKTError(
            f"Column {column.name!r} is blank or infinite in {blank:,} rows, so they have no "
            "place in a history. Fill it in, or drop those rows."
        )
    return values


def _outcomes(log: pd.DataFrame) -> Floats:
    y = as_numbers(log["correct"])
    if (odd := (y != 0) & (y != 1) & ~np.isnan(y)).any():
        raise LKTError(
            f"Column 'correct' must be 0, 1 or missing, but holds {np.unique(y[odd])[:5].tolist()}."
            " Recode those values, for example with lkt.read_log(table, outcomes=...)."
        )
    return y


def _time_order(log: pd.DataFrame) -> Ints:
    """Sort by time, then order. Rows that still tie are ordered by names, never by outcome."""
    keys = [log["order"].to_numpy(), *([seconds(log["time"])] if "time" in log else [])]
    rising = keys[0][1:] > keys[0][:-1]
    if (rising & (keys[-1][1:] >= keys[-1][:-1])).all():
        return np.arange(len(log))
    position = np.lexsort(keys)
    if np.logical_and.reduce([np.diff(key[position]) == 0 for key in keys]).any():
        index = [log.index.to_numpy()] if types.is_integer_dtype(log.index) else []
        names = [name for name in ("item", "kc", "student") if name in log.columns]
        codes = [Levels.of(log[name].astype(str).fillna("") + " ", False).codes for name in names]
        position = np.lexsort([*codes[:-1], *index, codes[-1], *keys])
    return position
