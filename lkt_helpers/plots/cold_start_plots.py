"""How well models predict when the system, a student or a KC is new."""

import itertools
import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from lkt_helpers.errors import require_choice
from lkt_helpers.evaluation.scoring import METRICS
from lkt_helpers.plots.style import (
    METRIC_LABELS,
    STILL_LEARNING,
    axes,
    colours,
    plain,
    require_table,
    themed,
    titled,
)

MARKERS = "os^vDP<X"


@themed
def cold_start(curves: pd.DataFrame, metric: str = "auc", ax: Axes | None = None) -> Axes:
    """Draw what ``lkt.cold_start`` returns: each model's score against its training size.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> curves = lkt.cold_start(lkt.simulate(students=40), ["logsuc(kc)"], train_folds=[10, 30])
    >>> cold_start(curves, "rmse").get_ylabel()
    'RMSE (lower is better)'
    """
    require_choice("metric", metric, METRICS)
    require_table(curves, {"model", "train_folds", metric}, "lkt.cold_start")
    ax, largest = axes(ax), curves.sort_values("train_folds").iloc[-1]
    fold = largest["n_train"] / max(largest["train_folds"], 1)
    label = f"Training folds (a fold is 1% of the log, about {fold:,.0f} responses)"
    _lines(ax, curves, curves["train_folds"], metric, label)
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    return titled(ax, "Cold start", curves.attrs)


@themed
def newcomer_start(scores: pd.DataFrame, metric: str = "log_loss", ax: Axes | None = None) -> Axes:
    """Draw what ``lkt.newcomer_start`` returns: scores by how much of a newcomer had been seen."""
    require_choice("metric", metric, METRICS)
    require_table(scores, {"model", "seen", metric}, "lkt.newcomer_start")
    ax, by = axes(ax), str(scores.attrs.get("by", "level"))
    who = "KC" if by == "kc" else by
    edges, places = np.unique(scores["seen"], return_inverse=True)
    label = f"Earlier responses of the new {plain(who)} (each bin runs up to the next)"
    _lines(ax, scores, pd.Series(places), metric, label)
    every = math.ceil(len(edges) / 13)
    ax.set_xticks(range(0, len(edges), every), [f"{edge:,}" for edge in edges[::every]])
    return titled(ax, f"A new {who}", scores.attrs)


def _lines(ax: Axes, table: pd.DataFrame, x: pd.Series, metric: str, label: str) -> None:
    """A line for each model: dashed and starred if it goes on learning."""
    colour = colours(table["model"])
    models = table.assign(x=x.to_numpy()).groupby("model", sort=False)
    for (name, points), marker in zip(models, itertools.cycle(MARKERS)):
        line = points.sort_values("x")
        style, text = "-", plain(name, 24)
        if any(line.get("learns_in_test", [])):
            style, text = "--", f"{text} *"
        ax.plot(line["x"], line[metric], style, marker=marker, ms=3.5, c=colour[name], label=text)
    note = STILL_LEARNING if any(table.get("learns_in_test", [])) else ""
    ax.set(xlabel=label + note, ylabel=METRIC_LABELS[metric])
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=9)
