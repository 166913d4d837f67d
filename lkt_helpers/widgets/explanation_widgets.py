"""Pick a response, see why it got its prediction, and let the student wait."""

from typing import Any

import ipywidgets
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lkt_helpers import plots
from lkt_helpers.arrays import Mask
from lkt_helpers.errors import LKTError
from lkt_helpers.models.explanation import row_position
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.widgets.explorer import Explorer

MOST_STUDENTS = 1000
WAITS = {
    "no longer": 0,
    "1 minute": 60,
    "10 minutes": 600,
    "1 hour": 3_600,
    "1 day": 86_400,
    "1 week": 604_800,
}


def what_if(fit: Any, log: pd.DataFrame, row: Any = None) -> Explorer:
    """Explain any response of a log, as it was or as if the student had waited longer for it.

    During the wait nobody practises. Histories come from ``log`` alone.

    Parameters
    ----------
    fit
        A fit that has ``explain``.
    row
        The index label of the response to start with. Its student and the first 1,000 to arrive
        are on offer.
    """
    if not hasattr(fit, "explain"):
        raise LKTError(f"A {type(fit).__name__} has no terms to explain. Pass a formula's fit.")
    timeline, rows = fit.locate(log, history=None, later=False)
    if not len(timeline):
        raise LKTError("The log has no rows to explain. Check your filter.")
    students, frame = timeline.levels("student"), timeline.frame
    start = 0 if row is None else int(rows[row_position(log, row)])

    def rows_of(student: int) -> np.ndarray:
        return np.flatnonzero(students.codes == student)

    def draw(figure: Figure, student: int, response: int, wait: int = 0) -> str:
        at = rows_of(student)[:response][-1]
        rows = np.flatnonzero(_bears_on(fit, timeline, at)[: at + 1])
        past = timeline.take(rows).after(timeline.inherited, timeline.learned[rows])
        if wait:
            past = past.with_numbers("time", past.numbers("time") + np.where(rows == at, wait, 0))
        explanation = fit.explain_at(past, len(rows) - 1)
        figure.subplots_adjust(left=0.3)
        plots.waterfall(explanation, figure.add_subplot())
        outcome = {1: "right", 0: "wrong"}.get(timeline.y[at], "not recorded")
        kc = f"{frame['kc'].iloc[at]}\n" if timeline.has("kc") else ""
        return f"{kc}{explanation.sentence}\nThe real answer, with no extra wait, was {outcome}."

    def fit_the_slider(_: object = None) -> None:
        controls["response"].max = len(rows_of(controls["student"].value))

    first = int(students.codes[start])
    offered = dict.fromkeys([*pd.unique(students.codes)[:MOST_STUDENTS].tolist(), first])
    options = [(students.names[code], code) for code in offered]
    turn = int(rows_of(first).searchsorted(start)) + 1
    controls = {
        "student": ipywidgets.Dropdown(options=options, value=first, description="Student"),
        "response": ipywidgets.IntSlider(turn, min=1, max=turn, description="Response"),
    }
    if timeline.has("time"):
        controls["wait"] = ipywidgets.SelectionSlider(options=[*WAITS.items()], description="Waits")
    fit_the_slider()
    controls["student"].observe(fit_the_slider, "value")
    return Explorer(draw, controls)


def _bears_on(fit: Any, timeline: Timeline, row: int) -> Mask:
    """The rows that a prediction can depend on: leaving out the rest makes a redraw quick."""
    if fit.learns_as_it_goes:
        return np.ones(len(timeline), bool)
    factors = [factor for term in fit.terms for factor in term.factors]
    needed = np.zeros(len(timeline), bool)
    for component in {"student", *(f.component for f in factors if f.feature.everyone)}:
        levels = timeline.levels(component)
        needed |= levels.collect(np.isin(levels.codes, levels.codes[levels.rows == row])) > 0
    return needed
