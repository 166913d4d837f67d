"""Which rows are held out, and which rows a model may learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Ints
from lkt_helpers.errors import LKTError, require_choice, require_count
from lkt_helpers.rows.timeline import Timeline


@dataclass(frozen=True)
class Split:
    fold: int
    train: Ints
    test: Ints


def assign_folds(
    log: pd.DataFrame, folds: int = 5, by: str = "student", seed: int = 0
) -> pd.Series:
    """The fold in which `cross_validate` tests each row: 1 to ``folds``, or 0 for never.

    ``by`` is ``"row"``, ``"time"``, or a column such as ``"student"``, ``"kc"`` or ``"item"``
    whose levels are held out whole. By time, the log is cut into ``folds + 1`` periods, and each
    after the first is predicted from all before it. A row with several KCs is tested in the fold
    of its first, and is never trained on while any of them is held out.

    >>> log = pd.DataFrame({"student": "a", "time": [1, 2, 3, 4, 5, 6], "correct": 1})
    >>> assign_folds(log, folds=2, by="time").tolist()
    [0, 0, 1, 1, 2, 2]
    """
    timeline = Timeline.of(log)
    fold = np.zeros(len(timeline), int)
    for split in splits(timeline, folds, by, seed):
        fold[split.test] = split.fold
    return pd.Series(timeline.restore(fold), log.index, name="fold")


def splits(timeline: Timeline, folds: int, by: str, seed: int) -> list[Split]:
    """The folds, as positions in the timeline. Rows without an outcome are in none."""
    require_choice("by", by, dict.fromkeys(["row", "time", *timeline.columns]))
    require_count("folds", folds, 1 if by == "time" else 2)
    rows = np.flatnonzero(~np.isnan(timeline.y))
    levels = None if by in ("row", "time") else timeline.answered().levels(by)
    units = len(rows) - (by == "time") if levels is None else len(levels.names)
    if units < folds:
        what = "rows" if levels is None else f"levels of {by!r}"
        raise LKTError(
            f"Cannot make {folds} folds from {max(units, 0)} {what}. "
            "Use fewer folds, or split another way, such as by='time'."
        )
    numbers = range(1, folds + 1)
    if by == "time":
        timeline.warn_without_clock("A split by time")
        period = np.arange(len(rows)) * (folds + 1) // len(rows)
        return [Split(k, rows[period < k], rows[period == k]) for k in numbers]

    fold = np.random.default_rng(seed).permutation(units) % folds + 1
    if levels is None:
        return [Split(k, rows[fold != k], rows[fold == k]) for k in numbers]
    fold = fold[levels.codes]
    first = np.zeros(len(rows), int)
    first[levels.sizes > 0] = fold[(levels.sizes.cumsum() - levels.sizes)[levels.sizes > 0]]
    return [Split(k, rows[levels.collect(fold == k) == 0], rows[first == k]) for k in numbers]
