"""Logistic knowledge tracing: a formula, fitted."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import pandas as pd

from lkt_helpers.errors import LKTError, warn
from lkt_helpers.features.columns import term_columns, terms_on
from lkt_helpers.formulas.terms import formula_text, starting_settings
from lkt_helpers.models import inference
from lkt_helpers.models.base import Model
from lkt_helpers.models.linear import FittedTerm, LinearFit
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.design import Design
from lkt_helpers.solvers.estimate import RIDGE, Estimate, check_size, complete, starting_ridges
from lkt_helpers.solvers.newton import Point
from lkt_helpers.tables import Table


@dataclass(frozen=True)
class Logistic(Model):
    """A formula with its ridge penalty. Plain text will do wherever the default ridge does."""

    formula: str
    ridge: float = RIDGE

    def __post_init__(self) -> None:
        check_ridge(self.ridge)

    def _fit(self, timeline: Timeline) -> LogisticFit:
        terms = terms_on(timeline, self.formula)
        check_size(timeline, terms)
        settings, ridges = starting_settings(terms), starting_ridges(terms, self.ridge)
        return LogisticFit(
            self, complete(Estimate.begin(timeline, terms, settings, ridges, {}, {}))
        )


def check_ridge(ridge: float) -> None:
    if not (isinstance(ridge, int | float) and 0 <= ridge < math.inf):
        raise LKTError(f"ridge must be a number of at least 0, not {ridge!r}.")


class LogisticFit(LinearFit):
    """A fitted formula.

    Attributes
    ----------
    formula
        The terms with their estimated parameters written in. It refits to the same predictions.
    ridges
        Each term's penalty. For a random effect that is 1 / variance.
    """

    chosen_by_search = False
    saved: tuple[str, ...] = ("ridges", "converged")

    def __init__(self, model: Model, estimate: Estimate) -> None:
        parts = [
            FittedTerm(written, written.using(estimate.settings), c.names, coef)
            for (written, coef), c in zip(estimate.coef.items(), estimate.point.design.terms)
        ]
        super().__init__(model, estimate.timeline, parts)
        self.n_params, self._fitted = estimate.n_params, estimate.point.p
        self.ridges = [estimate.ridges[term] for term in estimate.terms]
        self.converged = estimate.point.converged
        if not self.converged:
            warn(
                f"The fit of {self.formula} did not converge. Fix some of its parameters, "
                "leave out terms that repeat each other, or raise ridge=."
            )
        elif not min(self.ridges) and estimate.point.weight.min() < 1e-9:
            warn(
                f"With ridge=0, {self.formula} predicts some rows perfectly, so some coefficients "
                "have no finite value. Use the default ridge."
            )

    @property
    def formula(self) -> str:
        return formula_text(tuple(part.term for part in self.parts))

    @property
    def written(self) -> Logistic:
        """The model with these terms, its nonlinear parameters still to be estimated."""
        terms = tuple(part.written for part in self.parts)
        return Logistic(formula_text(terms), getattr(self.model, "ridge", RIDGE))

    @property
    def title(self) -> str:  # type: ignore[override]
        return "Logistic model" + " (not converged)" * (not self.converged)

    @property
    def parameters(self) -> pd.Series:
        """The estimated nonlinear parameters, labelled like ``recency(kc).d``."""
        values = {
            f"{written}.{list(written.feature.parameters)[i]}": factor.parameters[i]
            for part in self.parts
            for written, factor in zip(part.written.factors, part.term.factors)
            for i in written.free
        }
        return pd.Series(values, dtype=float, name="parameter")

    @property
    def random_sd(self) -> pd.Series:
        """The standard deviation of each random effect."""
        pairs = zip(self.parts, self.ridges)
        sd = {str(part.written): ridge**-0.5 for part, ridge in pairs if part.term.random}
        return pd.Series(sd, dtype=float, name="sd")

    def summary(self, level: float = 0.95) -> Table:
        """Coefficients and odds ratios, with standard errors clustered by student."""
        return inference.summary(self, self._point(), level)

    def to_statsmodels(self) -> Any:
        """The same design, fitted by statsmodels without a penalty and clustered by student.

        Columns that repeat others, such as one level of each ``intercept`` term, are left out.
        """
        return inference.to_statsmodels(self, self._point())

    def _point(self) -> Point:
        terms = tuple(part.term for part in self.parts)
        design = Design([term_columns(self.training, term) for term in terms], self.n)
        coef = design.join([part.coef for part in self.parts])
        return Point(design, self.training.y, design.join(self.ridges), coef)

    def _footer(self) -> str:
        spreads = [f" {term} has SD {sd:.3f}." for term, sd in self.random_sd.items()]
        return super()._footer() + "".join(spreads)
