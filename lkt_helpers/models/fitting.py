"""One verb for every kind of model: formulas, built-in descriptions and users' own classes."""

import copy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError
from lkt_helpers.models.base import Fit, Model
from lkt_helpers.models.logistic import Logistic
from lkt_helpers.rows.timeline import Timeline


def fit(log: pd.DataFrame, model: Any, *, ridge: float | None = None) -> Any:
    """Fit a model to the rows of a log, and to no others.

    Parameters
    ----------
    log
        One row per response, in any order.
    model
        A formula; `BKT`, `Elo`, `Online`, `Stepwise` or `Lasso`; or your own object, whose
        ``fit(log)`` returns something with ``predict(log)``.
    ridge
        For a formula, the objective is -loglik + (ridge / 2) |coef|^2. The default is 1/512.

    Examples
    --------
    >>> log = pd.DataFrame({"student": "a", "kc": "add", "correct": [0, 0, 1, 0, 1, 1]})
    >>> fit(log, "lineafm(kc)").coef.round(2).to_dict()
    {'intercept': -2.99, 'lineafm(kc)': 1.2}
    """
    if ridge is not None:
        if not isinstance(model, str):
            raise LKTError("ridge= goes with a formula. Other models take their own settings.")
        model = Logistic(model, ridge)
    return as_model(model).fit_timeline(Timeline.of(log))


def as_model(model: Any) -> Model:
    if isinstance(model, type):
        raise LKTError(f"{model.__name__} is a class. Pass an instance: {model.__name__}().")
    if isinstance(model, Model):
        return model
    if isinstance(model, str):
        return Logistic(model)
    if isinstance(model, Fit):
        raise LKTError("This is a fit, not a model. Pass fit.model, or fit.formula.")
    if callable(getattr(model, "fit", None)):
        return OwnModel(model)
    raise LKTError(
        f"A {type(model).__name__} is not a model. Pass a formula, a description such as "
        "lkt.BKT(), or an object with a fit(log) method."
    )


@dataclass(frozen=True)
class OwnModel(Model):
    """A user's model. Each fit works on its own copy, so folds cannot affect each other."""

    own: Any

    def learn_from(self, timeline: Timeline) -> Fit:
        own = copy.deepcopy(self.own)
        fitted = own.fit(timeline.frame.copy())
        return OwnFit(self, timeline, own if fitted is None else fitted)


class OwnFit(Fit):
    """``own`` is the user's fitted object. Its ``predict`` is given history and test rows alike."""

    def __init__(self, model: OwnModel, training: Timeline, own: Any) -> None:
        super().__init__(model, training)
        self.own, self.title = own, type(model.own).__name__
        self.n_params = int(getattr(own, "n_params", 0))

    def probabilities(self, timeline: Timeline) -> Floats:
        log = timeline.frame.copy().reset_index(drop=True)
        predicted = self.own.predict(log)
        if isinstance(predicted, pd.Series) and len(predicted) == len(log):
            predicted = predicted.reindex(pd.RangeIndex(len(log)))
        p = np.array(predicted, dtype=float)
        if p.shape != (len(log),) or not ((p >= 0) & (p <= 1)).all():
            raise LKTError(
                f"{self.title}.predict must return a probability from 0 to 1 for each of the "
                f"{len(log):,} rows, none missing. Check what it gives for new students and KCs."
            )
        return p
