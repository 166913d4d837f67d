"""Held-out scores, calibration, and which rows a fold holds out."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from lkt_helpers.errors import require_choice
from lkt_helpers.evaluation.scoring import METRICS
from lkt_helpers.evaluation.splits import Split, splits
from lkt_helpers.plots.style import (
    BLUE,
    INK,
    METRIC_LABELS,
    ORANGE,
    STILL_LEARNING,
    axes,
    colours,
    name_rows,
    plain,
    require_table,
    themed,
    titled,
)
from lkt_helpers.rows.timeline import Timeline

STUDENTS_SHOWN = 25


@themed
def scores(table: pd.DataFrame, metric: str = "auc", ax: Axes | None = None) -> Axes:
    """Draw what ``lkt.cross_validate`` returns: a ring for each fold, and a bar at their mean."""
    require_choice("metric", metric, METRICS)
    require_table(table, {"model", metric}, "lkt.cross_validate")
    models = table.groupby("model", sort=False)
    ax = axes(ax, (7.5, 1.4 + 0.38 * len(models)))
    colour, names = colours(table["model"]), []
    for row, (name, folds) in enumerate(models):
        values, mean = folds[metric].to_numpy(), folds[metric].mean()
        ax.plot(values, np.full(len(values), row), "o", color=colour[name], fillstyle="none")
        ax.plot(mean, row, "|", color=colour[name], markersize=16, markeredgewidth=3)
        text = "none" if np.isnan(mean) else f"{mean:.3f}"
        ax.text(1.01, row, text, transform=ax.get_yaxis_transform(), va="center")
        star = " *" if any(folds.get("learns_in_test", [])) else ""
        names.append(plain(name, 40) + star)
    name_rows(ax, names)
    note = STILL_LEARNING if any(table.get("learns_in_test", [])) else ""
    ax.set(xlabel=f"{METRIC_LABELS[metric]}: each fold, and their mean{note}")
    return titled(ax, "Held-out scores", table.attrs)


@themed
def calibration(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw what ``lkt.calibration`` returns. A calibrated model lies on the diagonal."""
    require_table(table, {"calibration_error"}, "lkt.calibration")
    ax, colour = axes(ax, (5.5, 5.0)), colours(table["model"])
    ax.plot([0, 1], [0, 1], ":", color=INK, linewidth=1)
    for name, bins in table.groupby("model", sort=False):
        label = f"{plain(name, 25)} (error {bins['calibration_error'].iloc[0]:.3f})"
        x = bins["predicted"]
        ax.vlines(x, bins["low"], bins["high"], color=colour[name], linewidth=1)
        ax.plot(x, bins["observed"], "o-", color=colour[name], markersize=4, label=label)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel="Predicted chance", ylabel="Correct answers")
    ax.legend(loc="upper left")
    return titled(ax, "Calibration", table.attrs)


@themed
def split(
    log: pd.DataFrame,
    folds: int = 5,
    by: str = "student",
    seed: int = 0,
    fold: int = 1,
    ax: Axes | None = None,
) -> Axes:
    """Show which responses one ``fold`` trains and tests on, for up to 25 students.

    The other arguments are those of ``lkt.assign_folds``.
    """
    timeline = Timeline.of(log)
    chosen = splits(timeline, folds, by, seed)
    require_choice("fold", fold, range(1, folds + 1))
    ax = axes(ax)
    draw_split(ax, timeline, chosen[fold - 1])
    return titled(ax, f"Fold {fold} of {folds}, split by {by}", log.attrs)


def draw_split(ax: Axes, timeline: Timeline, chosen: Split) -> None:
    """A line for each of some students, evenly spaced from the first to arrive to the last."""
    arrival, students = pd.factorize(timeline.levels("student").codes)
    shown = np.linspace(0, len(students) - 1, min(STUDENTS_SHOWN, len(students))).astype(int)
    rows = np.flatnonzero(np.isin(arrival, shown))
    line = np.searchsorted(shown, arrival[rows])
    turn = pd.Series(line).groupby(line).cumcount().to_numpy() + 1
    train, test = np.isin(rows, chosen.train), np.isin(rows, chosen.test)
    roles = {"train": (train, BLUE), "test": (test, ORANGE), "unused": (~train & ~test, "0.85")}
    for name, (which, colour) in roles.items():
        if which.any():
            ax.plot(turn[which], line[which], "|", color=colour, mew=2.5, ms=6, label=name)
    ax.set(ylim=(len(shown), -3.5), yticks=[], xlabel="Each student's responses, in order")
    ax.set(ylabel=f"{len(shown)} students, in order of arrival")
    ax.grid(False)
    ax.legend(loc="upper left", ncols=3, borderaxespad=0, handletextpad=0, columnspacing=1)
