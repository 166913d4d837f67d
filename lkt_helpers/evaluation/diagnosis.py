"""Which KCs deserve a second look."""

from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.errors import LKTError, require_count
from lkt_helpers.evaluation.curves import rates
from lkt_helpers.evaluation.scoring import tries
from lkt_helpers.formulas.catalogue import MODELS
from lkt_helpers.formulas.terms import column_text
from lkt_helpers.models.bkt import BKT
from lkt_helpers.models.logistic import Logistic
from lkt_helpers.rows.timeline import Timeline


def diagnose(
    log: pd.DataFrame,
    component: str = "kc",
    *,
    min_students: int = 10,
    min_points: int = 3,
    low_error: float = 0.2,
    high_error: float = 0.4,
    min_slope: float = 0.001,
) -> pd.DataFrame:
    """Sort each KC's learning curve into DataShop's categories, and flag odd PFA and BKT fits.

    Opportunities with under ``min_students`` are ignored. The ``category`` is then the first that
    applies: *too little data* (under ``min_points``), *low and flat* (every error rate under
    ``low_error``), *no learning* (AFM slope under ``min_slope``), *still high* (last error rate
    ``high_error`` or more), or *good*. The default thresholds are DataShop's.
    AFM, PFA and BKT are fitted to all the rows.

    Returns
    -------
    DataFrame
        A row per KC: ``category``, ``points``, ``first_error``, ``last_error``, ``afm_slope``;
        PFA's ``success_slope`` and ``failure_slope``, and in ``pfa_flag`` why they are
        degenerate; in ``bkt_at_bound``, the BKT parameters that ended at a bound.

    Examples
    --------
    >>> log = pd.DataFrame({"student": list("aaabbb"), "kc": "add", "correct": [0, 1, 1, 0, 0, 1]})
    >>> diagnose(log)["category"].tolist()
    ['too little data']
    """
    require_count("min_students", min_students, 1)
    require_count("min_points", min_points, 1)
    if not 0 <= low_error <= high_error <= 1:
        raise LKTError("The error rates are shares, with 0 <= low_error <= high_error <= 1.")
    timeline = Timeline.of(log)
    kcs, kc = timeline.levels(component).names, column_text(component)
    if not len(kcs):
        raise LKTError(f"Column {component!r} is blank in every row. Pass component= another.")
    curves = rates(timeline, tries(timeline, component), ["level", "opportunity"], {})
    curves = curves[curves["students"] >= min_students]
    errors = (1 - curves["observed"]).round(12).groupby(curves["level"], observed=False)
    models = [Logistic(MODELS[name].replace("(kc)", f"({kc})")) for name in ("afm", "pfa")]
    fits: list[Any] = [m.fit_timeline(timeline) for m in (*models, BKT(component=component))]
    afm, pfa, bkt = fits
    at_bound = bkt.at_bound.reindex(kcs, fill_value=False)
    table = pd.DataFrame(
        {
            "points": errors.size().to_numpy(),
            "first_error": errors.first().to_numpy(),
            "last_error": errors.last().to_numpy(),
            "afm_slope": afm.coef_by_level(f"lineafm$({kc})"),
            "success_slope": pfa.coef_by_level(f"linesuc$({kc})"),
            "failure_slope": pfa.coef_by_level(f"linefail$({kc})"),
        },
        index=kcs,
    )
    categories = {
        "too little data": table["points"] < min_points,
        "low and flat": errors.max().to_numpy() < low_error,
        "no learning": table["afm_slope"] < min_slope,
        "still high": table["last_error"] >= high_error,
    }
    flags = {
        "successes lower the prediction": table["success_slope"] < 0,
        "failures count for more than successes": table["failure_slope"] > table["success_slope"],
    }
    table.insert(0, "category", _first_that_applies(categories, "good"))
    table["pfa_flag"] = _first_that_applies(flags, "")
    table["bkt_at_bound"] = [", ".join(at_bound.columns[row]) for row in at_bound.to_numpy()]
    return timeline.labelled(table.rename_axis(component).reset_index())


def _first_that_applies(rules: dict[str, Any], otherwise: str) -> Any:
    return np.select(list(rules.values()), list(rules), otherwise)
