"""What a fit has learned about everyone stays with it, whatever history its students are given.

That *population* state is Online's beliefs about KCs and items, Elo's difficulties, and the
values of ``logitdecevol``. No row may teach it twice, and none may be predicted from a state
that holds its own answer.
"""

from __future__ import annotations

import hashlib
from typing import Any, NamedTuple

import numpy as np

from lkt_helpers.arrays import Floats, Mask
from lkt_helpers.errors import LKTError
from lkt_helpers.features.states import States
from lkt_helpers.rows.clock import on_one_clock
from lkt_helpers.rows.merge import Both
from lkt_helpers.rows.timeline import Timeline


class TrainingRecord(NamedTuple):
    """What a saved fit knows of its training rows: enough to tell them when it sees them all."""

    n: int
    columns: tuple[str, ...]
    clock: str | None
    last_time: float | None
    last_order: float | None
    moments: tuple[float, ...] = ()  # the times, or else the orders, of a few of the rows
    digest: str | None = None  # without times, a checksum of the outcomes at those orders

    @classmethod
    def of(cls, rows: Timeline) -> TrainingRecord:
        columns, clock = tuple(map(str, rows.columns)), rows.clock
        if not len(rows):
            return cls(0, columns, clock, None, None)
        when = rows.numbers("time" if clock else "order")
        moments = when[np.linspace(0, len(rows) - 1, 64).astype(int)]
        last_time, digest = (when[-1], None) if clock else (None, _digest(rows, moments))
        last = last_time, rows.numbers("order")[-1]
        return cls(len(rows), columns, clock, *last, tuple(moments.tolist()), digest)

    def covers(self, rows: Timeline) -> Mask:
        """Which rows lie inside the training period."""
        if self.last_order is None or not on_one_clock(self.clock, rows.clock):
            return np.zeros(len(rows), bool)
        early: Mask = rows.numbers("order") <= self.last_order
        if self.last_time is None or not rows.has("time"):
            return early
        time = rows.numbers("time")
        return np.where(time == self.last_time, early, time < self.last_time)

    def is_part_of(self, rows: Timeline) -> bool:
        """Whether some rows hold all the training rows."""
        rows = rows.answered()
        timed = self.last_time is not None and rows.has("time")
        if self.moments and bool(self.clock) != timed:
            return False
        when = rows.numbers("time" if timed else "order")
        moments = np.array(self.moments or [self.last_time if timed else self.last_order], float)
        if (when <= moments.max()).sum() < self.n or not np.isin(moments, when).all():
            return False
        return self.digest is None or self.digest == _digest(rows, moments)


def _digest(rows: Timeline, orders: Floats) -> str:
    outcomes = rows.y[np.isin(rows.numbers("order"), orders)]
    return hashlib.sha256(outcomes.astype(np.uint8).tobytes()).hexdigest()


def population_of(states: States) -> States:
    """The states that belong to no student."""
    population: States = {}
    for slot, table in states.items():
        for (student, level), state in table.items():
            if student is None:
                population.setdefault(slot, {})[None, level] = state
    return population


def with_population(fit: Any, timeline: Timeline, asked: Mask, later: bool) -> Timeline:
    """The rows, starting from what the fit has learned. The ``asked`` ones are to be predicted.

    If they hold all the training rows, they start from nothing and teach it all again.
    """
    could_be_training = ~asked if later else np.ones(len(timeline), bool)
    rows = timeline.take(could_be_training) if later else timeline
    learned = np.zeros(len(timeline), bool)
    if fit.reloaded:
        if not fit.n or fit.record.is_part_of(rows):
            return timeline
        learned[could_be_training] = fit.record.covers(rows)
        if (learned & asked).any():
            raise inside_training_period()
        return timeline.after(fit.population, learned)

    twin = np.full(len(timeline), -1)
    twin[could_be_training] = Both(fit.training, rows).twins().of_new
    if (twin >= 0).sum() == fit.n:
        return timeline
    learned = (twin >= 0) & ~asked
    if not (twin[asked] >= 0).any():
        return timeline.after(fit.population, learned)
    others = fit.training.take(~np.isin(np.arange(fit.n), twin[asked]))
    return timeline.after(population_of(fit.final_states(others)), learned)


def inside_training_period() -> LKTError:
    return LKTError(
        "Some rows lie inside this saved fit's training period, and it holds no responses by "
        "which to recognise them. Pass all the training rows as history=; or later=True, if "
        "these rows are new to it."
    )
