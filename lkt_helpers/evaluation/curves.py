"""Success rates by practice, by delay and by prediction, beside what models predicted."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Mask
from lkt_helpers.errors import LKTError, require_count
from lkt_helpers.evaluation.scoring import (
    ONE_STUDENT,
    By,
    Predictions,
    find_groups,
    in_time_order,
    name_groups,
    number_groups,
    tries,
)
from lkt_helpers.features.batch import BatchHistory
from lkt_helpers.features.kernels import Ends
from lkt_helpers.rows.levels import renumber
from lkt_helpers.rows.timeline import Timeline

# The shortest delay, in seconds, in each bin of a forgetting curve.
DELAYS = {
    "under 15 s": 0,
    "15 to 30 s": 15,
    "30 to 60 s": 30,
    "1 to 2 min": 60,
    "2 to 5 min": 120,
    "5 to 15 min": 300,
    "15 to 60 min": 900,
    "1 to 12 h": 3_600,
    "12 to 48 h": 43_200,
    "2 to 7 days": 172_800,
    "1 to 4 weeks": 604_800,
    "over 4 weeks": 2_419_200,
}


def learning_curve(
    log: pd.DataFrame,
    predictions: Predictions | None = None,
    by: str | None = None,
    component: str = "kc",
) -> pd.DataFrame:
    """The share of correct answers at a student's first, second, ... try at a KC.

    Parameters
    ----------
    predictions
        What ``fit.predict`` or `out_of_fold` returns, or a dict of Series. Rows that lack an
        outcome or any prediction are left out.
    by
        A column such as ``"kc"``, for one curve per level.
    component
        The column at whose levels tries are counted. A row with several KCs counts for each.

    Returns
    -------
    DataFrame
        ``opportunity`` (1 at first), ``students``, ``n``, ``observed`` and its 95% interval
        ``low`` to ``high``, which allows for one student giving several of the answers. With
        predictions there is such a curve for each ``model``, with its mean ``predicted``.

    Examples
    --------
    >>> log = pd.DataFrame({"student": list("aabb"), "kc": "add", "correct": [0, 1, 1, 1]})
    >>> learning_curve(log)["observed"].tolist()
    [0.5, 1.0]
    """
    timeline = Timeline.of(log)
    lines = tries(timeline, component).drop(columns="level")
    return _curve(log, timeline, lines, "opportunity", predictions, by, component)


def forgetting_curve(
    log: pd.DataFrame,
    predictions: Predictions | None = None,
    by: str | None = None,
    component: str = "kc",
) -> pd.DataFrame:
    """The share of correct answers by the time since the student last tried the KC.

    Arguments and result are as in `learning_curve`, with ``delay`` (a bin) and ``seconds`` (the
    median delay in it) in place of ``opportunity``. First tries have no delay, and are left out.

    >>> log = pd.DataFrame({"student": "a", "kc": "k", "time": [0, 20, 9000], "correct": [1, 1, 0]})
    >>> forgetting_curve(log).set_index("delay")["observed"].to_dict()
    {'15 to 30 s': 1.0, '1 to 12 h': 0.0}
    """
    timeline = Timeline.of(log)
    history = BatchHistory(timeline, component)
    ends = history.summary(Ends, "time")
    seconds = np.where(ends.begun, history.now("time") - ends.last, np.nan)
    delay = pd.cut(seconds, [*DELAYS.values(), np.inf], right=False, labels=list(DELAYS))
    lines = pd.DataFrame({"row": history.levels.rows, "delay": delay, "seconds": seconds})
    return _curve(log, timeline, lines, "delay", predictions, by, component)


def calibration(
    log: pd.DataFrame, predictions: Predictions, bins: int = 10, by: By = None
) -> pd.DataFrame:
    """Of the answers that were given a chance of about 70%, were about 70% right?

    With ``by``, as in `score`, each group has its own bins and error. A group with one student
    has no intervals, and ``note`` says so.

    Returns
    -------
    DataFrame
        For each ``model`` and each ``bin`` of equal width that holds predictions (1 is the
        lowest), the columns of `learning_curve`. ``calibration_error`` is the model's mean
        distance between ``predicted`` and ``observed``, weighted by ``n``.

    Examples
    --------
    >>> log = pd.DataFrame({"student": list("abcd"), "correct": [1, 1, 1, 0]})
    >>> calibration(log, pd.Series(0.5, log.index))["calibration_error"].tolist()
    [0.25]
    """
    require_count("bins", bins, 1)
    timeline = Timeline.of(log)
    aligned = in_time_order(log, timeline, predictions)
    groups, members = find_groups(timeline, complete_rows(timeline, aligned), by)
    rows = np.concatenate(members)
    group = np.repeat(groups.index, [len(some) for some in members])
    tables = []
    for name, p in aligned.items():
        number = np.minimum(p[rows] * bins, bins - 1).astype(int) + 1
        lines = pd.DataFrame({"row": rows, "group": group, "bin": number})
        table = rates(timeline, lines, ["group", "bin"], {name: p})
        gap = (table["predicted"] - table["observed"]).abs()
        error = np.bincount(table["group"], gap * table["n"]) / np.bincount(group)
        tables.append(table.assign(calibration_error=error[table["group"]]))
    table = pd.concat(tables, ignore_index=True)
    if by:
        students = timeline.levels("student").codes
        alone = np.array([np.ptp(students[some]) == 0 for some in members])[table["group"]]
        table.loc[alone, ["low", "high"]] = np.nan
        table["note"] = np.where(alone, ONE_STUDENT, "")
    return timeline.labelled(name_groups(table, groups), by=list(groups))


def complete_rows(timeline: Timeline, predictions: Mapping[str, Floats]) -> Mask:
    """The rows that have an outcome and every model's prediction."""
    complete: Mask = ~np.isnan(timeline.y + sum(predictions.values()))
    if not complete.any():
        wanted = "an outcome and a prediction from every model" if predictions else "an outcome"
        raise LKTError(f"No row has {wanted}. Check your filter.")
    return complete


def rates(
    timeline: Timeline, lines: pd.DataFrame, keys: list[str], predictions: Mapping[str, Floats]
) -> pd.DataFrame:
    """Group ``lines`` by ``keys``. Each line points at a ``row`` of the timeline."""
    from statsmodels.stats.proportion import proportion_confint

    lines = lines[complete_rows(timeline, predictions)[lines["row"]]].dropna()
    rows = lines["row"].to_numpy()
    table, group = number_groups(lines[keys])
    if "seconds" in lines:
        table["seconds"] = lines["seconds"].groupby(group).median()
    n = np.bincount(group)
    observed = np.bincount(group, timeline.y[rows], len(n)) / n

    students = timeline.levels("student")
    width = len(students.names)
    pair, pairs = renumber(group * width + students.codes[rows], len(n) * width, sort=False)
    owner = pairs // width
    count = np.bincount(owner, minlength=len(n))
    surprise = np.bincount(pair, timeline.y[rows] - observed[group], len(pairs))
    variance = np.bincount(owner, surprise**2, len(n)) / n**2
    # The answers are worth this many independent ones: at least one a student, at most all.
    worth = np.clip(observed * (1 - observed) / np.maximum(variance, 1e-300), count, n)
    worth = np.where(count > 1, worth, 1)
    low, high = proportion_confint(observed * worth, worth, method="wilson")
    low, high = np.minimum(low, observed), np.maximum(high, observed)  # against rounding
    table = table.assign(n=n, students=count, observed=observed, low=low, high=high)
    if not predictions:
        return table
    each = [
        table.assign(model=name, predicted=np.bincount(group, p[rows], len(n)) / n)
        for name, p in predictions.items()
    ]
    return pd.concat(each, ignore_index=True)[["model", *table.columns, "predicted"]]


def _curve(
    log: pd.DataFrame,
    timeline: Timeline,
    lines: pd.DataFrame,
    along: str,
    predictions: Predictions | None,
    by: str | None,
    component: str,
) -> pd.DataFrame:
    """``lines`` has a line for each level of each row."""
    aligned = {} if predictions is None else in_time_order(log, timeline, predictions)
    if by is None:
        table = rates(timeline, lines, [along], aligned)
    else:
        groups = timeline.levels(by)
        codes = groups.codes
        if by != component:
            _, left, right = timeline.levels(component).cross(groups)
            lines, codes = lines.iloc[left], codes[right]
        table = rates(timeline, lines.assign(group=codes), ["group", along], aligned)
        if by in table.columns.drop("group"):
            raise LKTError(f"The result has its own column {by!r}. Rename that column of the log.")
        table = table.assign(group=groups.names[table["group"]]).rename(columns={"group": by})
    return timeline.labelled(table, by=by, component=component)
