"""Browse the learning curve of each KC."""

import ipywidgets
import pandas as pd
from matplotlib.figure import Figure

from lkt_helpers import plots
from lkt_helpers.evaluation.curves import forgetting_curve, learning_curve
from lkt_helpers.evaluation.scoring import Predictions
from lkt_helpers.widgets.explorer import Explorer


def learning_curves(
    log: pd.DataFrame, predictions: Predictions | None = None, component: str = "kc"
) -> Explorer:
    """Pick a KC, and see its learning curve or, if the log has times, its forgetting curve.

    KCs are listed from the hardest to the easiest at the first try. ``predictions`` and
    ``component`` are as in ``lkt.learning_curve``.
    """
    kinds = {"learning": (learning_curve, plots.learning_curve)}
    if "time" in log.columns:
        kinds["forgetting"] = (forgetting_curve, plots.forgetting_curve)
    tables = {
        (kind, by): compute(log, predictions, by, component)
        for kind, (compute, _) in kinds.items()
        for by in (None, component)
    }
    first = tables["learning", component].drop_duplicates(component)
    names = first.sort_values("observed", kind="stable")[component]

    def draw(figure: Figure, kc: str, kind: str, min_students: int) -> str:
        curve = tables[kind, component if kc else None]
        curve = curve[curve[component] == kc] if kc else curve
        if curve.empty:
            return f"{kc or 'All'}\nNo student tries this a second time."
        kinds[kind][1](curve, figure.add_subplot(), min_students)
        points = curve.drop_duplicates("opportunity" if kind == "learning" else "delay")
        few = (points["students"] < min_students).sum()
        note = f"Points hidden for having under {min_students} students: {few} of {len(points)}."
        if few == len(points):
            note = f"No point has {min_students} students, so all are shown."
        return f"{kc or 'All'}\n{points['n'].sum():,} tries. {note}"

    options = [("All", ""), *((f"{i}. {name}", name) for i, name in enumerate(names, 1))]
    controls = {
        "kc": ipywidgets.Dropdown(options=options, description=component),
        "kind": ipywidgets.Dropdown(options=list(kinds), description="Curve"),
        "min_students": ipywidgets.IntSlider(10, min=1, max=100, description="Fewest students"),
    }
    return Explorer(draw, controls)
