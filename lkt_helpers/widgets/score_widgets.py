"""Build a model term by term, and see how each kind of split scores models."""

from typing import Any

import ipywidgets
import pandas as pd
from matplotlib.figure import Figure

from lkt_helpers import plots
from lkt_helpers.errors import LKTError
from lkt_helpers.evaluation.crossval import held_out_scores, run_splits
from lkt_helpers.evaluation.curves import rates
from lkt_helpers.evaluation.scoring import tries
from lkt_helpers.evaluation.splits import splits
from lkt_helpers.formulas.catalogue import MODELS
from lkt_helpers.models.logistic import Logistic
from lkt_helpers.plots.score_plots import draw_split
from lkt_helpers.plots.style import METRIC_LABELS, colours, name_rows, plain, titled
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.widgets.explorer import Explorer, action_button

# The terms on offer, and the column that each needs beside student and kc.
TERMS = {
    "intercept(student)": "student",
    "intercept(kc)": "kc",
    "intercept(item)": "item",
    "lineafm$(kc)": "kc",
    "linesuc$(kc)": "kc",
    "linefail$(kc)": "kc",
    "logsuc$(kc)": "kc",
    "logfail$(kc)": "kc",
    "logsuc(student)": "student",
    "logfail(student)": "student",
    "recency(kc, 0.25)": "time",
}
CLASSICS = {
    frozenset(MODELS[name.lower()].split(" + ")): name for name in ("IRT", "AFM", "PFA", "BestLR")
}


def model_builder(log: pd.DataFrame) -> Explorer:
    """Tick terms and press Fit, to see the model's learning curve and its training scores."""
    timeline = Timeline.of(log).answered()
    lines = tries(timeline).drop(columns="level")
    boxes = {
        term: ipywidgets.Checkbox(description=term, indent=False, layout={"width": "160px"})
        for term, column in TERMS.items()
        if timeline.has(column)
    }
    tried: dict[str, str] = {}

    def draw(figure: Figure) -> str:
        terms = [term for term, box in boxes.items() if box.value]
        formula = " + ".join(terms) or "1"
        name = CLASSICS.get(frozenset(terms), "Your model")
        fit = Logistic(formula).fit_timeline(timeline)
        curve = rates(timeline, lines, ["opportunity"], {name: fit.probabilities(timeline)})
        curve.attrs = dict(log.attrs)
        plots.learning_curve(curve, figure.add_subplot())
        scores = f"AUC {fit.auc:.3f}, BIC {fit.bic:,.0f}, parameters {fit.n_params:,}"
        known = f" (this is {name})" if name in CLASSICS.values() else ""
        tried.pop(formula, None)
        tried[formula] = f"{scores}: {formula if terms else 'no terms'}{known}"
        newest = list(reversed(tried.values()))[:6]
        return "\n".join(["Training scores, newest first:", *newest])

    button = action_button("Fit", "Fitting...", lambda: explorer.on_change())
    explorer: Explorer = Explorer(draw, {}, {**boxes, "fit": button})
    return explorer


def split_explorer(log: pd.DataFrame, models: Any = None, folds: int = 5) -> Explorer:
    """Pick a kind of split and a fold, to see the rows that it tests and each model's score.

    ``models`` is as in ``lkt.cross_validate``; the default is AFM and PFA. All of them are
    cross-validated first, by row, student, time and KC.
    """
    timeline = Timeline.of(log)
    models = {"AFM": MODELS["afm"], "PFA": MODELS["pfa"]} if models is None else models
    chosen = {"row": splits(timeline, folds, "row", 0)}
    for by in ("student", "time", "kc"):
        if timeline.has(by) and (by == "time" or len(timeline.levels(by).names) >= folds):
            chosen[by] = splits(timeline, folds, by, 0)
    results = {
        by: run_splits(timeline, models, some, held_out_scores, f"Splitting by {by}")
        for by, some in chosen.items()
    }

    def draw(figure: Figure, by: str, fold: int, metric: str) -> str:
        left, right = figure.subplots(1, 2, width_ratios=[2, 1])
        figure.subplots_adjust(left=0.04, right=0.95, wspace=0.27)
        split = chosen[by][fold - 1]
        draw_split(left, timeline, split)
        titled(left, f"Fold {fold} of {folds}, split by {by}", log.attrs)
        scores = {name: row for name, its, row in results[by] if its is split}
        colour = colours(scores)
        for line, (name, row) in enumerate(scores.items()):
            right.plot(row[metric], line, "o", color=colour[name])
            right.text(row[metric], line - 0.12, f"{row[metric]:.3f}", ha="center", clip_on=True)
        every = pd.Series([row[metric] for some in results.values() for _, _, row in some])
        name_rows(right, [plain(name, 10) for name in scores])
        right.set(xlim=(every.min() - 0.06, every.max() + 0.06), xlabel=METRIC_LABELS[metric])
        new = ", ".join(f"{row['new_level_rows']:,} for {name}" for name, row in scores.items())
        return (
            f"{len(split.train):,} training rows and {len(split.test):,} test rows.\n"
            f"Test rows with a student, KC or other level that the model has not met: {new}."
        )

    metrics = [("AUC", "auc"), ("RMSE", "rmse"), ("Log-loss", "log_loss")]
    if all(row["note"] for some in results.values() for _, _, row in some):
        raise LKTError("No fold holds both a right and a wrong answer. Use more rows.")
    controls = {
        "by": ipywidgets.Dropdown(options=list(chosen), description="Split by"),
        "fold": ipywidgets.IntSlider(1, min=1, max=folds, description="Fold"),
        "metric": ipywidgets.Dropdown(options=metrics, description="Score"),
    }
    return Explorer(draw, controls, size=(9.0, 4.0))
