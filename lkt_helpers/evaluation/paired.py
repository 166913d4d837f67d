"""Is the difference between two models' predictions real? Resample the students, and see."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.evaluation.bootstrap import interval, interval_note, resample
from lkt_helpers.evaluation.curves import complete_rows
from lkt_helpers.evaluation.scoring import METRICS, in_time_order
from lkt_helpers.models.inference import tail
from lkt_helpers.models.metrics import Ranking, clipped, row_losses
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.tables import Table, noted

Scorer = Callable[[Ints], float]


def paired_difference(
    log: pd.DataFrame,
    a: pd.Series,
    b: pd.Series,
    metric: str = "auc",
    resamples: int = 1000,
    level: float = 0.95,
    seed: int = 0,
) -> Table:
    """The score of predictions ``a`` less that of ``b``, with an interval.

    Students are drawn with replacement, and both models are scored on the same draw. Pass
    held-out predictions, such as two columns of `out_of_fold`. They are taken as given: the
    interval leaves out how the models would change with other training rows.

    Returns
    -------
    DataFrame
        One row: ``metric``, the scores ``a`` and ``b``, ``difference``, ``low``, ``high``, and the
        ``n`` rows and ``students`` that have an outcome and both predictions.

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
    rows = complete_rows(timeline, aligned)
    y, students = timeline.y[rows], timeline.take(rows).levels("student")
    pair, count = [p[rows] for p in aligned.values()], len(students.names)
    first, second = (METRICS[metric](y, p) for p in pair)
    if np.isnan(first):
        raise LKTError("Every answer has the same outcome, so there is no AUC. Use metric='rmse'.")
    data = [scorer(metric, y, p, students.codes) for p in pair]
    draws = np.array(resample(_difference, data, count, resamples, seed, "Resampling students"))
    low, high = interval(draws, level)
    row = {"metric": metric, "a": first, "b": second, "difference": first - second}
    table = pd.DataFrame([row | {"low": low, "high": high, "n": len(y), "students": count}])
    return noted(table, interval_note(level, int((~np.isnan(draws)).sum()), count))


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
    return lambda copies: ranking.auc((copies[by_right], copies[by_wrong]))
