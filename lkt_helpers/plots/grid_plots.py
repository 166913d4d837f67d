"""Every KC's learning curve at a glance."""

import math
import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lkt_helpers.errors import LKTError, require_count
from lkt_helpers.plots.curve_plots import DASHES, well_attended
from lkt_helpers.plots.labels import around_blank, plain, title_for
from lkt_helpers.plots.style import INK, colours, themed
from lkt_helpers.tables import require_table

COLUMNS, PER_PAGE, NAME_WIDTH = 4, 12, 25
WORST_FIRST = {
    "no learning": "#b2182b",
    "still high": "#b35806",
    "low and flat": "#2166ac",
    "too little data": "0.4",
    "good": "#1b7837",
}


@themed
def learning_curve_grid(
    curve: pd.DataFrame,
    diagnosis: pd.DataFrame,
    page: int = 1,
    per_page: int = PER_PAGE,
    min_students: int = 10,
    figure: Figure | None = None,
) -> list[Axes]:
    """A small learning curve for each KC, with the models' lines and its category, worst first.

    The curves show error rates, as DataShop's do. Within a category, the KC with the highest
    last error rate comes first.

    Parameters
    ----------
    curve, diagnosis
        What ``lkt.learning_curve(log, predictions, by="kc")`` and ``lkt.diagnose(log)`` return.
    page, per_page
        Which KCs to draw.
    min_students
        As in `learning_curve`.
    figure
        An empty one to draw in. The panels are returned.
    """
    require_table(diagnosis, {"category", "last_error"}, "lkt.diagnose")
    kc = str(diagnosis.columns[0])
    require_table(curve, {kc, "opportunity", "observed"}, f"lkt.learning_curve(..., by={kc!r})")
    require_count("page", page, 1)
    require_count("per_page", per_page, 1)
    ranked = diagnosis[diagnosis[kc].isin(curve[kc])]
    ranked = ranked.sort_values("last_error", ascending=False, kind="stable")
    ranked = ranked.iloc[ranked["category"].map(list(WORST_FIRST).index).argsort(kind="stable")]
    first = (page - 1) * per_page
    shown = ranked[first : first + per_page]
    if shown.empty:
        pages = math.ceil(len(ranked) / per_page)
        raise LKTError(f"There is no page {page}: the tables share {pages} pages of KCs.")

    rows = math.ceil(min(per_page, len(ranked)) / COLUMNS)
    if figure is None:
        from matplotlib import pyplot

        figure = pyplot.figure()
    height = 0.9 + 1.7 * rows  # in inches, like the margins below
    figure.set_size_inches(7.5, height)
    top, bottom = 1 - 1.2 / height, 0.55 / height
    grid = figure.add_gridspec(
        rows, COLUMNS, left=0.09, right=0.98, top=top, bottom=bottom, hspace=0.95, wspace=0.1
    )
    models = colours(curve.get("model", []))
    for i, (name, category) in enumerate(zip(shown[kc], shown["category"])):
        ax = figure.add_subplot(grid[i])
        _small_curve(ax, curve[curve[kc] == name], models, min_students)
        ax.tick_params(labelleft=i % COLUMNS == 0)
        _name_panel(ax, name, category)
    title = f"Learning curves {first + 1} to {first + len(shown)} of {len(ranked):,}, worst first"
    figure.suptitle(title_for(title, curve.attrs, 75), x=0.09, y=1 - 0.08 / height, ha="left")
    figure.supxlabel("Opportunity (1 is a student's first try)", size=10)
    figure.supylabel("Error rate", x=0.005, size=10)
    corner = 0.075, 1 - 0.27 / height
    figure.legend(handles=ax.lines, loc="upper left", bbox_to_anchor=corner, ncols=4, fontsize=9)
    return figure.axes


def _small_curve(ax: Axes, curve: pd.DataFrame, models: dict[str, str], min_students: int) -> None:
    curve = well_attended(curve, "opportunity", min_students).set_index("opportunity")
    seen = curve[~curve.index.duplicated()]
    ax.fill_between(seen.index, 1 - seen["high"], 1 - seen["low"], color=INK, alpha=0.13, lw=0)
    ax.plot(1 - seen["observed"], "o-", color=INK, markersize=2, linewidth=1, label="Observed")
    for i, (model, colour) in enumerate(models.items()):
        predicted = curve["predicted"][curve["model"] == model]
        ax.plot(1 - predicted, DASHES[i % len(DASHES)], color=colour, label=plain(model, 20))
    ax.set_ylim(-0.03, 1.03)
    ax.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1))
    ax.tick_params(labelsize=8, pad=1)


def _name_panel(ax: Axes, name: str, category: str) -> None:
    first, *rest = textwrap.wrap(around_blank(name, 2 * NAME_WIDTH), NAME_WIDTH) or [""]
    lines = [plain(line, NAME_WIDTH) for line in (first, " ".join(rest)) if line]
    ax.set_title("\n".join(lines), fontsize=8, pad=16)
    colour = WORST_FIRST[category]
    ax.text(0, 1.05, category, color=colour, size=8, weight="bold", transform=ax.transAxes)
