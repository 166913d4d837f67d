"""Score predictions: overall, per KC, per opportunity or by any column."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError
from lkt_helpers.features.batch import BatchHistory
from lkt_helpers.models.metrics import auc, log_loss, rmse
from lkt_helpers.rows.timeline import Timeline

METRICS = {"auc": auc, "rmse": rmse, "log_loss": log_loss}
Predictions = pd.Series | pd.DataFrame | Mapping[str, pd.Series]


def score_rows(y: Floats, p: Floats) -> dict[str, Any]:
    """The three metrics, and the reason if one of them is missing."""
    scores = {name: metric(y, p) for name, metric in METRICS.items()}
    note = ""
    if not len(y):
        note = "no rows to score"
    elif np.isnan(scores["auc"]):
        note = f"no AUC: every answer is {'right' if y[0] else 'wrong'}"
    return {"n": len(y), **scores, "note": note}


def in_time_order(log: pd.DataFrame, timeline: Timeline, given: Predictions) -> dict[str, Floats]:
    """Each model's predictions for the timeline's rows, NaN where it has none."""
    if isinstance(given, pd.DataFrame):
        given = dict(given.drop(columns="fold", errors="ignore").items())  # type: ignore[arg-type]
    if not isinstance(given, Mapping):
        given = {str(getattr(given, "name", None) or "predicted"): given}
    aligned = {}
    for name, values in given.items():
        if not isinstance(values, pd.Series):
            raise LKTError("Predictions must be a Series on the log's index, as predict returns.")
        if not values.index.equals(log.index):
            unique = values.index.is_unique and log.index.is_unique
            if not (unique and values.index.isin(log.index).any()):
                raise LKTError(f"The index of {name!r} does not match the log's. Predict this log.")
            values = values.reindex(log.index)
        p = values.to_numpy(dtype=float, na_value=np.nan)[timeline.position]
        if ((p < 0) | (p > 1)).any():
            raise LKTError(f"{name!r} must hold probabilities from 0 to 1.")
        aligned[name] = p
    return aligned


def tries(timeline: Timeline, component: str = "kc", everyone: bool = False) -> pd.DataFrame:
    """A line for each level of each row: ``row``, ``level`` and ``opportunity`` (1 at first)."""
    history = BatchHistory(timeline, component, everyone)
    levels = history.levels
    return pd.DataFrame(
        {
            "row": levels.rows,
            "level": pd.Categorical.from_codes(levels.codes, categories=levels.names),
            "opportunity": history.n.astype(int) + 1,
        }
    )


def score_groups(
    y: Floats, predictions: Mapping[str, Floats], rows: Any, groups: pd.Series
) -> pd.DataFrame:
    """Score ``rows`` in ``groups``, leaving out those that lack an outcome or any prediction."""
    complete = ~np.isnan(y + sum(predictions.values()))
    members = pd.Series(np.asarray(rows))[complete[rows]].groupby(groups, observed=True)
    by_group = [(group, some.to_numpy()) for group, some in members]
    scores = [
        {"model": name, groups.name: group, **score_rows(y[some], p[some])}
        for name, p in predictions.items()
        for group, some in by_group
    ]
    return pd.DataFrame(scores, columns=["model", groups.name, "n", *METRICS, "note"])


def score(
    log: pd.DataFrame, predictions: Predictions, by: str | None = None, component: str = "kc"
) -> pd.DataFrame:
    """AUC, RMSE and log-loss of one or several models' predictions, on the same rows.

    Parameters
    ----------
    predictions
        What ``fit.predict`` or `out_of_fold` returns, or a dict of Series.
    by
        A column such as ``"kc"``, or ``"opportunity"`` for a student's first, second, ... try at
        a level of ``component``. A row with several KCs counts for each.
    """
    timeline = Timeline.of(log)
    aligned = in_time_order(log, timeline, predictions)
    if by is None:
        rows = np.arange(len(timeline))
        whole = score_groups(timeline.y, aligned, rows, pd.Series(0, rows, name="all"))
        return whole.drop(columns="all")
    table = tries(timeline, component if by == "opportunity" else by)
    groups = table["opportunity" if by == "opportunity" else "level"].rename(by)
    return score_groups(timeline.y, aligned, table["row"], groups)
