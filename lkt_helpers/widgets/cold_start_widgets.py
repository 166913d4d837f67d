"""Browse the results of cold-start experiments."""

import ipywidgets
import pandas as pd
from matplotlib.figure import Figure

from lkt_helpers import plots
from lkt_helpers.errors import LKTError
from lkt_helpers.evaluation.scoring import METRICS
from lkt_helpers.plots.style import INK, METRIC_LABELS
from lkt_helpers.widgets.explorer import Explorer


def cold_start_explorer(*curves: pd.DataFrame) -> Explorer:
    """Choose the data, the models, the metric and a training size, and see the models ranked.

    Each argument is a table from ``lkt.cold_start``, for one data set.
    """
    needed = {"model", "train_folds", "n_train", "learns_in_test", *METRICS}
    if not curves or not all(needed <= set(getattr(c, "columns", ())) and len(c) for c in curves):
        raise LKTError("Pass tables that lkt.cold_start returns, each as its own argument.")
    models = list(dict.fromkeys(name for table in curves for name in table["model"]))
    sizes = sorted({int(k) for table in curves for k in table["train_folds"]})

    def draw(figure: Figure, data: int, chosen: tuple[str, ...], metric: str, size: int) -> str:
        shown = curves[data][curves[data]["model"].isin(chosen)]
        if shown.empty:
            return "Choose a model that was run on this data. Hold Ctrl or Cmd to choose several."
        figure.subplots_adjust(right=0.8, bottom=0.18)
        ax = plots.cold_start(shown, metric, figure.add_subplot())
        ax.axvline(size, color=INK, linewidth=1)
        here = shown[shown["train_folds"] == size].sort_values(metric, ascending=metric != "auc")
        if here.empty:
            return f"This data was not run at training size {size}."
        names = here["model"].astype(str) + here["learns_in_test"].map({True: " *", False: ""})
        ranking = ", ".join(f"{name} ({score:.3f})" for name, score in zip(names, here[metric]))
        return f"Trained on {here['n_train'].iloc[0]:,} responses, best first: {ranking}."

    names = [(table.attrs.get("name", f"Data {i + 1}"), i) for i, table in enumerate(curves)]
    metrics = [(METRIC_LABELS[metric], metric) for metric in METRICS]
    controls = {
        "data": ipywidgets.Dropdown(options=names, description="Data"),
        "metric": ipywidgets.Dropdown(options=metrics, description="Metric"),
        "size": ipywidgets.SelectionSlider(options=sizes, description="Training folds"),
        "chosen": ipywidgets.SelectMultiple(
            options=models, value=models, rows=min(len(models), 8), description="Models"
        ),
    }
    return Explorer(draw, controls, size=(8, 4.2))
