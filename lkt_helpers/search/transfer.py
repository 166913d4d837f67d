"""Does practice on one level help on another? A score test for every pair at once.

Fit a model in which it does not. If it does, then that model's errors on level a go with the
student's practice on level b. The score statistic measures this without another fit, and is
about standard normal if the model is right.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.features.batch import BatchHistory
from lkt_helpers.features.context import ONE_QUESTION
from lkt_helpers.features.history import elapsed
from lkt_helpers.formulas.vocabulary import TINY
from lkt_helpers.rows.levels import by_code, occurrence
from lkt_helpers.rows.timeline import Timeline


class Tries:
    """A line for each level of each row, one student after another."""

    def __init__(self, timeline: Timeline, component: str) -> None:
        levels, students = timeline.levels(component), timeline.levels("student").codes
        order = by_code(students[levels.rows])
        self.row, self.level = levels.rows[order], levels.codes[order]
        by_level = by_code(self.level)
        self.of_level = np.split(by_level, np.bincount(self.level).cumsum()[:-1])

        # Where each line's row ends, and where its student's lines do.
        student = students[self.row]
        self.row_end = np.arange(len(order)) - occurrence(self.row) + levels.sizes[self.row]
        self.student_end = student.searchsorted(student, side="right")

        self.time = self.asked_at = None
        if timeline.has("time"):  # the time spent on a question must not look like transfer
            self.time = timeline.numbers("time")[self.row]
            self.asked_at = BatchHistory(timeline, "student").time(ONE_QUESTION)[self.row]
        right = pd.Series(timeline.y[self.row] == 1)
        self.successes = right.groupby([student, self.level]).cumsum().to_numpy(float)

    def practice(self) -> Iterator[tuple[Ints, Floats]]:
        """For each level: the lines that follow a try at it, and how well practised it is there.

        That is ``logsuc(level) / 10``, plus ``recency(level, 0.3)`` if there are times.
        """
        for own in self.of_level:
            starts = self.row_end[own]
            ends = np.minimum(np.append(starts[1:], len(self.row)), self.student_end[own])
            sizes = ends - starts
            lines = np.repeat(ends - sizes.cumsum(), sizes) + np.arange(sizes.sum())
            amount = np.repeat(np.log1p(self.successes[own]) / 10, sizes)
            if self.time is not None and self.asked_at is not None:
                amount += elapsed(self.asked_at[lines] - np.repeat(self.time[own], sizes)) ** -0.3
            yield lines, amount


def transfer_statistics(
    timeline: Timeline, component: str, p: Floats, allow_for_own: bool = True
) -> Floats:
    """For each pair of levels: how much more they help each other than predictions ``p`` allow.

    For x the practice on b in the rows of a, z = sum(x (y - p)) / sqrt(its variance). The two
    directions are added, and divided by the square root of 2. With ``allow_for_own``, each level
    may gain from its own practice at a rate of its own.
    """
    from scipy import sparse

    tries = Tries(timeline, component)
    y, p = timeline.y[tries.row], p[tries.row]
    residual = np.nan_to_num(y - p)
    weight = np.where(np.isnan(y), TINY, p * (1 - p))  # a study trial is no evidence

    # A level's gain from its own practice, or from any practice at all, is no evidence for a
    # pair. So take out of its residuals what a regression on those explains.
    own, total = np.zeros((2, len(p)))
    for b, (lines, amount) in enumerate(tries.practice()):
        own[lines] += amount * (tries.level[lines] == b)
        total[lines] += amount
    covariates = np.column_stack([np.ones(len(p)), total, *([own] if allow_for_own else [])])
    projection = np.zeros_like(covariates)
    for lines in tries.of_level:
        root = np.sqrt(weight[lines])
        basis, sizes, _ = np.linalg.svd(covariates[lines] * root[:, None], full_matrices=False)
        basis *= sizes > 1e-9 * sizes[0]
        residual[lines] -= root * (basis @ (basis.T @ (residual[lines] / root)))
        projection[lines, : len(sizes)] = basis * root[:, None]

    # The larger of the expected and the observed variance: a few surprises cannot make a pair.
    variances = np.column_stack([weight, residual**2])
    z = np.zeros((len(tries.of_level), len(tries.of_level)))
    for b, (lines, amount) in enumerate(tries.practice()):
        x = sparse.coo_array((amount, (tries.level[lines], lines)), (len(z), len(p)))
        squares = sparse.coo_array((amount**2, x.coords), x.shape)
        variance = (squares @ variances).max(axis=1) - ((x @ projection) ** 2).sum(axis=1)
        z[b] = x @ residual / np.sqrt(np.maximum(variance, 1e-9))
    np.fill_diagonal(z, 0)
    return np.asarray((z + z.T) / np.sqrt(2))
