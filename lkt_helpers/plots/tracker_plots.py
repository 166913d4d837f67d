"""A belief as it follows a student's answers, and a class's mastery."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from lkt_helpers.errors import LKTError
from lkt_helpers.plots.labels import around_blank, name_rows, plain, titled
from lkt_helpers.plots.style import BLUE, INK, RED, axes, themed
from lkt_helpers.tables import require_table

MOST_KCS = 12


@themed
def belief(interval: pd.DataFrame, correct: pd.Series, ax: Axes | None = None) -> Axes:
    """Draw what an online fit's ``interval`` returns, row by row, with each row's outcome.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> log = pd.DataFrame({"student": "Ada", "kc": "add", "correct": [0, 1, 1]})
    >>> belief(lkt.fit(log, lkt.Online()).interval(log), log["correct"]).get_ylabel()
    'Chance of a correct answer'
    """
    require_table(interval, {"predicted", "low", "high"}, "fit.interval(log)")
    if not (isinstance(correct, pd.Series) and correct.index.equals(interval.index)):
        raise LKTError("Pass the outcomes of the same rows, as in log['correct'].")
    ax, turn = axes(ax), np.arange(1, len(interval) + 1)
    p, y = interval["predicted"].to_numpy(), correct.to_numpy(float, na_value=np.nan)
    ends = interval["low"], interval["high"]
    ax.vlines(turn, *ends, color="0.82", linewidth=min(9, 250 / len(turn)), label="interval")
    ax.plot(turn, p, color=INK, linewidth=1)
    marks = {"then right": (y == 1, "o", BLUE), "then wrong": (y == 0, "X", RED)}
    for name, (which, marker, colour) in (marks | {"next": (np.isnan(y), "D", INK)}).items():
        if which.any():
            ax.plot(turn[which], p[which], marker, color=colour, markersize=7, label=name)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.set(ylim=(0, 1.14), yticks=np.linspace(0, 1, 6), xlim=(0.3, max(len(turn), 8) + 0.7))
    ax.set(xlabel="Question", ylabel="Chance of a correct answer")
    ax.legend(loc="upper left", ncols=4, borderaxespad=0, fontsize=9)
    return titled(ax, "The belief before each answer", correct.attrs)


@themed
def mastery(table: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Draw what ``lkt.reports.final_mastery`` returns, for the 12 KCs with the lowest mean."""
    require_table(table, {"kc", "mastery"}, "lkt.reports.final_mastery")
    by_kc = table.groupby("kc")["mastery"]
    means = by_kc.mean().nsmallest(MOST_KCS)
    ax = axes(ax, (8.5, 1.5 + 0.28 * len(means)))
    for row, kc in enumerate(means.index):
        values = by_kc.get_group(kc).to_numpy()
        spread = np.linspace(-0.25, 0.25, len(values) + 2)[1:-1]
        ax.plot(values, row + spread, ".", color=BLUE, alpha=0.5, markeredgewidth=0)
    ax.plot(means, range(len(means)), "|", color=INK, markersize=14, markeredgewidth=2.5)
    labels = [plain(around_blank(str(kc), 45), 45) for kc in means.index]
    name_rows(ax, labels, fontsize=9)
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.set(xlim=(0, 1), xlabel="Mastery: a dot for each student, and their mean")
    return titled(ax, "Mastery", table.attrs)
