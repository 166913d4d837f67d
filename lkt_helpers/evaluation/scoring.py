"""Score predictions: overall, per KC, per opportunity or by any column."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask, sigmoid
from lkt_helpers.errors import LKTError
from lkt_helpers.features.batch import BatchHistory
from lkt_helpers.models.metrics import Ranking, auc, clipped, log_loss, rmse, row_losses
from lkt_helpers.rows.levels import by_code, group_codes, renumber
from lkt_helpers.rows.timeline import Timeline

METRICS = {"auc": auc, "rmse": rmse, "log_loss": log_loss}
Predictions = pd.Series | pd.DataFrame | Mapping[str, pd.Series]
By = str | Sequence[str] | None
BLANK = "(blank)"  # the group of the rows whose cell is empty
ONE_STUDENT = "no interval: only one student"
INTERVALS = [f"{metric}_{end}" for metric in METRICS for end in ("low", "high")]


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


def find_groups(
    timeline: Timeline, wanted: Mask, by: By, component: str = "kc"
) -> tuple[pd.DataFrame, list[Ints]]:
    """A table with a line for each group of the wanted rows, and each group's rows."""
    names = list(dict.fromkeys([by] if isinstance(by, str) else by or ()))
    lines = pd.DataFrame(index=np.flatnonzero(wanted))
    if not names:
        return pd.DataFrame(index=[0]), [lines.index.to_numpy()]
    if "opportunity" in names:  # each of a row's KCs stays with its own count
        counts = tries(timeline, component).set_index("row")
        lines = lines.join(counts.rename(columns={"level": component}))
    for name in names:
        if name not in lines:
            levels = timeline.levels(name)
            named = pd.Categorical.from_codes(levels.codes, levels.names)
            lines = lines.join(pd.Series(named, levels.rows, name=name))
        if lines[name].hasnans:
            cells = lines[name].convert_dtypes().astype("category")
            with_blank = list(dict.fromkeys([*cells.cat.categories, BLANK]))
            lines[name] = cells.cat.set_categories(with_blank).fillna(BLANK)
    table, group = number_groups(lines[names])
    in_order = lines.index.to_numpy()[by_code(group)]
    return table, np.split(in_order, np.bincount(group).cumsum())[:-1]


def number_groups(lines: pd.DataFrame) -> tuple[pd.DataFrame, Ints]:
    """The distinct lines of some categories or counts, sorted; and which of them each line is."""
    codes = (c.cat.codes if c.dtype == "category" else c.astype(int) for _, c in lines.items())
    group = group_codes(*map(np.asarray, codes), sort=True)
    example = np.empty(group.max(initial=-1) + 1, int)
    example[group] = np.arange(len(group))
    return lines.take(example).reset_index(drop=True), group


def name_groups(table: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """In place of the numbers in the column ``group``, put those lines of ``groups``."""
    at = list(table.columns).index("group")
    named = groups.iloc[table["group"]].reset_index(drop=True)
    table = table.drop(columns="group").reset_index(drop=True)
    if taken := [name for name in groups if name in table]:
        raise LKTError(f"The result has its own {taken[0]!r}. Rename that column of the log.")
    return pd.concat([table.iloc[:, :at], named, table.iloc[:, at:]], axis=1)


def margin(influence: Floats, students: Ints) -> float:
    """Half the width of a 95% interval, from what each row adds to an estimate's error.

    Students are independent and their answers are not, so the variance is the jackknife's: from
    how far the estimate moves without each student. Their codes run from 0 up.
    """
    from scipy.special import stdtrit

    moves = np.bincount(students, influence) / (1 - np.bincount(students) / len(students))
    count = len(moves)
    return float(stdtrit(count - 1, 0.975) * np.sqrt((count - 1) * moves.var()))


def auc_influence(y: Floats, p: Floats) -> Floats:
    """What each row adds to the AUC's error, from DeLong's placements."""
    p, influence = clipped(p), np.empty(len(y))
    ranked = np.argsort(p)
    right, wrong = ranked[y[ranked] == 1], ranked[y[ranked] == 0]
    for own, others, sign in [(right, wrong, 1), (wrong, right, -1)]:
        beats = Ranking(p[own], p[others]).placements()
        influence[own] = sign * (beats - beats.mean()) / len(own)
    return influence


def score_with_intervals(y: Floats, p: Floats, students: Ints) -> dict[str, Any]:
    """Intervals are symmetric in a loss's logarithm and the AUC's logit, so they stay in range."""
    students, codes = renumber(students, students.max() + 1)
    row: dict[str, Any] = score_rows(y, p) | {"students": len(codes)}
    if len(codes) < 2:
        return row | {"note": "; ".join(filter(None, [row["note"], ONE_STUDENT]))}
    sides = np.array([-1, 1])
    errors = [("log_loss", row_losses(y, p), 1.0), ("rmse", (y - clipped(p)) ** 2, 0.5)]
    for name, losses, power in errors:
        half = margin(power * (losses / losses.mean() - 1) / len(y), students)
        row[f"{name}_low"], row[f"{name}_high"] = row[name] * np.exp(sides * half)
    area = row["auc"]
    if 0 < area < 1 and np.ptp(students[y == 1]) and np.ptp(students[y == 0]):
        half = margin(auc_influence(y, p), students) / (area * (1 - area))
        row["auc_low"], row["auc_high"] = sigmoid(np.log(area / (1 - area)) + sides * half)
    elif not row["note"]:
        row["note"] = "no AUC interval: it is 0 or 1, or one outcome comes from only one student"
    return row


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
    log: pd.DataFrame, predictions: Predictions, by: By = None, component: str = "kc"
) -> pd.DataFrame:
    """AUC, RMSE and log-loss of one or several models' predictions, on the same rows.

    Parameters
    ----------
    predictions
        What ``fit.predict`` or `out_of_fold` returns, or a dict of Series.
    by
        A column such as ``"kc"``, or ``"opportunity"`` for a student's first, second, ... try at
        a level of ``component``, or a list of these. A row with several KCs counts for each, and
        blank cells make the group "(blank)". Each group also gets its ``students``, and 95%
        intervals such as ``auc_low`` to ``auc_high``, which allow for a student's several answers.
    """
    timeline = Timeline.of(log)
    aligned = in_time_order(log, timeline, predictions)
    if not by:
        rows = np.arange(len(timeline))
        whole = score_groups(timeline.y, aligned, rows, pd.Series(0, rows, name="all"))
        return whole.drop(columns="all")
    complete = ~np.isnan(timeline.y + sum(aligned.values()))
    groups, members = find_groups(timeline, complete, by, component)
    y, students = timeline.y, timeline.levels("student").codes
    scores = [
        {"model": name, "group": group, **score_with_intervals(y[rows], p[rows], students[rows])}
        for name, p in aligned.items()
        for group, rows in enumerate(members)
    ]
    columns = ["model", "group", "n", *METRICS, "students", *INTERVALS, "note"]
    return name_groups(pd.DataFrame(scores, columns=columns), groups)
