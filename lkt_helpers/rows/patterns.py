"""Patterns in a table that would let a row see its own answer, and the one test for them all."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.rows.levels import by_code, cell_codes, group_codes, occurrence, pair_up

SAMPLE = 2_000  # rows: enough to see a pattern, and quick to check on every call
LEAST_EXPECTED = 27  # exceptions: with fewer, not even 0 would be far beyond chance


def far_beyond_chance(exceptions: float, expected: float) -> bool:
    """Whether a pattern has too few exceptions, given how many chance alone would make.

    It must have under a twentieth of them. Real answers are alike, so the test also asks that
    even half of chance's rate would give so few less than once in a million times.
    """
    if expected < LEAST_EXPECTED or exceptions > expected / 20:
        return False
    from scipy.special import pdtr

    return bool(pdtr(exceptions, expected / 2) < 1e-6)


def like_copies(y: Floats, group: Ints, whole: Floats) -> bool:
    """Whether the rows of each group agree in outcome, or come in identical twos, like copies.

    ``whole`` holds the outcomes of the whole log.
    """
    rows, right = np.bincount(group), np.bincount(group, y)
    rows, right = rows[rows > 1], right[rows > 1]
    agree, in_twos = (right == 0) | (right == rows), (rows % 2 == 0) & (right % 2 == 0)
    if not len(rows):
        return False
    # Repeated questions may be easier than the rest, but not without limit.
    p = right.sum() / rows.sum()
    differ_by_chance = 2 * max(p * (1 - p), np.nanvar(whole) / 5)
    return far_beyond_chance((~agree & ~in_twos).sum(), len(rows) * differ_by_chance)


def sample_of(rows: Ints, students: Ints) -> Ints:
    """About `SAMPLE` of some rows: all those of a few students, or of very long ones the ends."""
    if len(rows) > SAMPLE:
        bucket = students[rows] % (len(rows) // SAMPLE)
        rows = rows[bucket == bucket[0]]
    return rows if len(rows) <= 4 * SAMPLE else np.append(rows[:SAMPLE], rows[-SAMPLE:])


def tied(time: Floats) -> Mask:
    """Of rows in time order, those that share their time with another."""
    same, ties = time[1:] == time[:-1], np.zeros(len(time), bool)
    ties[1:] |= same
    ties[:-1] |= same
    return ties


class Codes(NamedTuple):
    """Some rows, as integers. A column that they lack is 0 throughout."""

    y: Floats
    student: Ints
    time: Ints
    kc: Ints
    item: Ints

    @classmethod
    def of(cls, log: pd.DataFrame, rows: Any, time: Floats, y: Floats, students: Ints) -> Codes:
        """``time``, ``y`` and ``students`` are those of the whole log."""
        kc, item = (
            cell_codes(log[name].iloc[rows]) if name in log else np.zeros(len(y), int)[rows]
            for name in ("kc", "step" if "step" in log else "item")
        )
        return cls(y[rows], students[rows], pd.factorize(time[rows])[0], kc, item)

    def split_responses(self) -> Ints:
        """Group a student's neighbouring rows that share time and item, and differ in KC."""
        by_student = by_code(self.student)
        question = group_codes(self.student, self.time, self.item)[by_student]
        run = np.empty(len(question), int)
        run[by_student] = np.cumsum(np.diff(question, prepend=question[:1]) != 0)
        return group_codes(run, occurrence(group_codes(run, self.kc)))

    @property
    def question(self) -> Ints:
        return self.item if self.item.any() else self.kc

    def repeated_responses(self) -> Ints:
        """Group the rows that share student, time and question."""
        return group_codes(self.student, self.time, self.question)

    def sorted_by_outcome(self) -> bool:
        """Whether rows that tie in time are so sorted: all, or each student's, KC's or item's."""
        practice = group_codes(self.student, self.kc if self.kc.any() else self.item)
        # Trying until it is right also puts wrong answers first, so retries are no evidence.
        fresh = ~(self._previous_outcome(practice) == 0)
        for parts in ([], [self.student], [self.kc], [self.item], [practice]):
            group = group_codes(self.time, *parts)
            rows, right = np.bincount(group, fresh), np.bincount(group, fresh * self.y)
            expected = (right * (rows - right) / np.maximum(rows, 1)).sum()  # falls, or rises
            if expected < LEAST_EXPECTED:
                continue
            change = self.y - self._previous_outcome(group)
            if far_beyond_chance(min((change < 0).sum(), (change > 0).sum()), expected):
                return True
        return False

    def disguised_copies(self, twin: Ints, order: Ints) -> Ints:
        """For each of the last rows that has no ``twin``, an earlier row that it copies, or -1.

        A copy with another time or name is known by its outcome, as by `like_copies`.
        """
        n_old, free = len(self.y) - len(twin), ~np.isnan(self.y)
        free[n_old:][twin >= 0] = free[twin[twin >= 0]] = False
        old, new = np.flatnonzero(free[:n_old]), n_old + np.flatnonzero(free[n_old:])
        sampled = np.isin(self.student, self.student[sample_of(new, self.student)])
        clues = [([self.student, *more], sampled) for more in ([self.question], [order], [])]
        renamed_students = [self.time, self.question] if self.time.any() else [order]
        copy = np.full(len(twin), -1)
        for keys, tried in [*clues, (renamed_students, free)]:
            original = pair_up(keys, old[tried[old]], new[tried[new]])
            pairs = np.array([original, new[tried[new]]])[:, original >= 0]
            if like_copies(self.y[pairs].ravel(), np.tile(np.arange(pairs.shape[1]), 2), self.y):
                copy[new - n_old] = pair_up(keys, old, new)
                break
        return copy

    def _previous_outcome(self, group: Ints) -> Floats:
        order, previous = by_code(group), np.full(len(group), np.nan)
        previous[order[1:]] = np.where(np.diff(group[order]) == 0, self.y[order[:-1]], np.nan)
        return previous
