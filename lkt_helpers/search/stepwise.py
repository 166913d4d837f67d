"""Stepwise search, as in "Automated Search for Logistic Knowledge Tracing Models"."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real

import pandas as pd

from lkt_helpers.errors import LKTError, require_choice, warn
from lkt_helpers.models.logistic import LogisticFit, check_ridge
from lkt_helpers.parallel import inside_a_job
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.search.candidates import Search
from lkt_helpers.search.rounds import Rounds
from lkt_helpers.solvers.estimate import RIDGE, complete

THRESHOLDS = {"bic": 10.0, "aic": 10.0, "auc": 0.001, "r2": 0.002, "rmse": 0.0005}


@dataclass(frozen=True)
class Stepwise(Search):
    """Build a logistic model one term at a time.

    Each round adds the best candidate if it gains more than ``threshold``, drops the term that
    is missed least if that costs less than ``drop_threshold``, and re-estimates the nonlinear
    parameters. The search stops when a round changes nothing, and never revisits a model.
    Interrupting it keeps the steps made. ``threshold=500, swap=False, bundles=False`` is the
    paper's method.

    Parameters
    ----------
    components
        Columns. The default is student, KC and item, and the log's other KC models.
    features
        A list of names, or a preset: static, afm, pfa, adaptive or paper. A preset leaves out
        time features on a log without times, and terms with nearly a coefficient per row.
    extra, exclude
        Terms to add to the candidates, and to remove from them.
    start
        A formula. The default is the global intercept alone.
    metric
        bic, aic, auc, r2 or rmse, on the training rows.
    direction
        both, forward or backward.
    threshold
        The default suits the metric: 10 for BIC and AIC, .001 for AUC, .002 for R2, .0005 for RMSE.
    swap
        When no single step helps, try replacing a term by another on the same component.
        Only with ``direction="both"``.
    bundles
        Also try logsuc + logfail, and linesuc + linefail, as one step.
    screen
        Fit only the candidates that a score test leaves a chance of winning. AUC and RMSE have
        no such test, so with them every candidate is fitted.
    """

    start: str = "1"
    metric: str = "bic"
    direction: str = "both"
    threshold: float | None = None
    drop_threshold: float | None = None
    swap: bool = True
    bundles: bool = True
    screen: bool = True
    ridge: float = RIDGE

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("metric", self.metric, THRESHOLDS)
        require_choice("direction", self.direction, ("both", "forward", "backward"))
        check_ridge(self.ridge)
        for value in self.thresholds:
            if not (isinstance(value, Real) and -math.inf < value):
                raise LKTError(f"A threshold must be a number, not {value!r}.")

    @property
    def thresholds(self) -> tuple[float, float]:
        add = THRESHOLDS[self.metric] if self.threshold is None else self.threshold
        return add, add if self.drop_threshold is None else self.drop_threshold

    def _fit(self, timeline: Timeline) -> StepwiseFit:
        rounds, interrupted = Rounds(self, timeline), False
        try:
            rounds.run()
        except KeyboardInterrupt:
            if inside_a_job.get():  # half a search must not be scored as a whole one
                raise
            interrupted = True
            warn("The search was interrupted, so this is the model that it had reached.")
        finally:
            timeline.forget("search columns")
        fit = StepwiseFit(self, complete(rounds.estimate))
        fit.trace, fit.candidates = rounds.tables()
        fit.interrupted = interrupted
        return fit


class StepwiseFit(LogisticFit):
    """The chosen model, and how the search came to it.

    Attributes
    ----------
    trace
        The start (step 0) and each change: ``step``, ``action``, ``term``, ``n_params``, the five
        metrics, and the ``formula`` after it. A step can hold both an add and a drop.
    candidates
        Every change tried at each step, with ``n_params``, its score under the metric's name,
        its ``gain``, whether the score is only ``estimated``, and whether it was ``chosen``.
    """

    chosen_by_search = True
    saved = ("trace", "candidates", "interrupted")
    trace: pd.DataFrame
    candidates: pd.DataFrame
    interrupted: bool

    def _footer(self) -> str:
        how = "an interrupted" if self.interrupted else "a"
        changes = len(self.trace) - 1
        return f"Chosen by {how} stepwise search in {changes} changes. {super()._footer()}"
