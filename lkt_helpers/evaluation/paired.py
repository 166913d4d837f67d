"""Is the difference between two models' predictions real? Resample the students, and see."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.evaluation.bootstrap import interval, interval_note, resample
from lkt_helpers.evaluation.curves import complete_rows
from lkt_helpers.evaluation.scoring import (
    METRICS,
    ONE_STUDENT,
    By,
    find_groups,
    in_time_order,
    name_groups,
)
from lkt_helpers.models.inference import FEW_STUDENTS, tail
from lkt_helpers.models.metrics import Ranking, clipped, row_losses
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.tables import Table, noted

Scorer = Callable[[Ints], float]
TOO_NARROW = "few students: the interval tends to be too narrow"


def paired_difference(
    log: pd.DataFrame,
    a: pd.Series,
    b: pd.Series,
    metric: str = "auc",
    resamples: int = 1000,
    level: float = 0.95,
    seed: int = 0,
    by: By = None,
) -> Table:
    """The score of predictions ``a`` less that of ``b``, with an interval.

    Students are drawn with replacement, and both models are scored on the same draw. Pass
    held-out predictions, such as two columns of `out_of_fold`. They are taken as given: the
    interval leaves out how the models would change with other training rows.

    Returns
    -------
    DataFrame
        One row: ``metric``, the scores ``a`` and ``b``, ``difference``, ``low``, ``high``, and the
        ``n`` rows and ``students`` that have an outcome and both predictions. With ``by``, as in
        `score`, a row for each group, with a ``note`` where its interval is missing or doubtful.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> log, truth = lkt.simulate(students=40, return_truth=True)
    >>> result = paired_difference(log, truth.probability, lkt.fit(log, "1").predict(log))
    >>> bool(result.loc[0, "low"] > 0)
    True
    """
    require_choice("metric", metric, METRICS)
    tail(level)
    timeline = Timeline.of(log)
    aligned = in_time_order(log, timeline, {"a": a, "b": b})
    groups, members = find_groups(timeline, complete_rows(timeline, aligned), by)
    results = []
    for group, rows in enumerate(members):
        y, pair = timeline.y[rows], [p[rows] for p in aligned.values()]
        codes, students = np.unique(timeline.levels("student").codes[rows], return_inverse=True)
        first, second = (METRICS[metric](y, p) for p in pair)
        count, draws = len(codes), np.empty(0)
        if np.isnan(first):
            note = "no AUC: every answer has the same outcome"
            if not by:
                raise LKTError(f"There is {note}. Use metric='rmse'.")
        elif by and count < 2:
            note = ONE_STUDENT
        else:
            note = TOO_NARROW if count < FEW_STUDENTS else ""
            data = [scorer(metric, y, p, students) for p in pair]
            drawn = resample(_difference, data, count, resamples, seed, "Resampling students")
            draws = np.array(drawn)
        low, high = interval(draws, level)
        row = {"group": group, "metric": metric, "a": first, "b": second}
        row |= {"difference": first - second, "low": low, "high": high}
        results.append(row | {"n": len(y), "students": count, "note": note})
    table = name_groups(pd.DataFrame(results), groups)
    if by:
        return noted(table, f"{level:.0%} intervals from resamples of each group's students.")
    usable = int((~np.isnan(draws)).sum())
    return noted(table.drop(columns="note"), interval_note(level, usable, count))


def _difference(scorers: list[Scorer], copies: Ints) -> float:
    return scorers[0](copies) - scorers[1](copies)


def scorer(metric: str, y: Floats, p: Floats, students: Ints) -> Scorer:
    """A metric as a function of how often each student is drawn. Rows are sorted only once."""
    p = clipped(p)
    if metric != "auc":
        losses, power = (row_losses(y, p), 1.0) if metric == "log_loss" else ((y - p) ** 2, 0.5)
        totals, sizes = np.bincount(students, losses), np.bincount(students)
        return lambda copies: float(copies @ totals / (copies @ sizes)) ** power

    ranked = np.argsort(p)
    right, wrong = ranked[y[ranked] == 1], ranked[y[ranked] == 0]
    ranking = Ranking(p[right], p[wrong])
    by_right, by_wrong = students[right].astype(np.intp), students[wrong].astype(np.intp)
    return lambda copies: ranking.auc(copies[by_right], copies[by_wrong])
