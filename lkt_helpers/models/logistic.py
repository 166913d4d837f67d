"""Logistic knowledge tracing: the log-odds of a correct answer are a weighted sum of features."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Mask, sigmoid
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.features.columns import term_columns, term_levels, terms_on
from lkt_helpers.features.live import LiveFeatures, Plan, Row
from lkt_helpers.features.states import States, copy_states
from lkt_helpers.formulas.terms import formula_text
from lkt_helpers.models.base import Model
from lkt_helpers.models.contrasts import is_part_of
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.explanation import AdditiveFit, FittedTerm
from lkt_helpers.models.inference import Inference, to_statsmodels
from lkt_helpers.models.metrics import fit_scores
from lkt_helpers.models.saving import Form
from lkt_helpers.rows.levels import as_tuples
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.estimate import RIDGE, Estimate, Guess
from lkt_helpers.solvers.nonlinear import complete
from lkt_helpers.tables import Table, noted


@dataclass(frozen=True)
class Logistic(Model):
    """A formula with its ridge penalty. Plain text will do wherever the default ridge does."""

    formula: str
    ridge: float = RIDGE

    def __post_init__(self) -> None:
        check_ridge(self.ridge)

    def learn_from(self, timeline: Timeline) -> LogisticFit:
        terms = terms_on(timeline, self.formula)
        if "lineafm@(student)" in map(str, terms) and "lineafm(student)" not in map(str, terms):
            warn(
                "lineafm@(student) is a slope on a student's tries at all KCs together. For a "
                "learning rate per student, write lineafm(kc):intercept@(student), as iAFM does."
            )
        return LogisticFit.of(self, complete(Estimate.start(timeline, terms, self.ridge)))


def check_ridge(ridge: float) -> None:
    if not (isinstance(ridge, int | float) and 0 <= ridge < math.inf):
        raise LKTError(f"ridge must be a number of at least 0, not {ridge!r}.")


class LinearFit(AdditiveFit):
    """Terms whose coefficients no longer change, as a formula's fit and a LASSO's have."""

    def __init__(self, model: Model, training: Timeline | None, parts: Sequence[FittedTerm]):
        super().__init__(model, training)
        self.parts, self.terms = parts, tuple(part.term for part in parts)

    def probabilities(self, timeline: Timeline) -> Floats:
        logit = np.zeros(len(timeline))
        for part in self.parts:
            # A term with no estimated parameter is the same for every fold's fit.
            compute = functools.partial(term_columns, timeline, part.term)
            is_fixed = part.term == part.written
            columns = timeline.cached(part.term, compute) if is_fixed else compute()
            logit += columns.times(part.coef_for(columns.names))
        return np.asarray(sigmoid(logit))

    def new_levels(self, timeline: Timeline) -> Mask:
        new = np.zeros(len(timeline), bool)
        for part in {part.term.grouped_by: part for part in self.parts}.values():
            if part.levels is not None:
                new |= term_levels(timeline, part.term).outside(part.levels)
        return new

    def final_states(self, timeline: Timeline) -> States:
        states = copy_states(timeline.inherited)
        for part in self.parts:
            term_columns(timeline, part.term, states)
        return states

    def students_without_history(self) -> set[str]:
        named = set()
        if any(f.name not in ("intercept", "numer") for term in self.terms for f in term.factors):
            for part in self.parts:
                if part.levels is not None and "student" in part.term.grouped_by:
                    place = part.term.grouped_by.index("student")
                    named |= set(part.levels.get_level_values(place))
        return named

    def engine(self, states: States, timed: bool) -> LinearEngine:
        return LinearEngine(*self._for_engines, states, timed)

    @functools.cached_property
    def _for_engines(self) -> tuple[Plan, list[Any]]:
        return Plan(self.terms), [
            part.coef[0] if part.levels is None else dict(zip(as_tuples(part.levels), part.coef))
            for part in self.parts
        ]

    def learned_form(self) -> Form:
        return {"parts": [part.saved_form() for part in self.parts]}


class LinearEngine(Engine):
    def __init__(self, plan: Plan, coef: list[Any], states: States, timed: bool) -> None:
        self.features, self.coef, self.states = LiveFeatures(plan, states, timed), coef, states

    def predict(self, row: Row) -> float:
        logit = 0.0
        for coef, value in zip(self.coef, self.features.read(row)):
            if isinstance(coef, dict):
                logit += sum(coef.get(names, 0.0) * one for names, one in value)
            else:
                logit += coef * value
        return float(sigmoid(logit))

    def take_in(self, y: float) -> None:
        self.features.take_in(y)


class LogisticFit(LinearFit, kind="logistic"):
    """A fitted formula."""

    model_type: Any = Logistic
    chosen_by_search = False
    ridges: Sequence[float]  # each term's penalty; for a random effect, 1 / variance
    converged: bool

    @classmethod
    def of(cls, model: Model, estimate: Estimate) -> Self:
        parts = [
            FittedTerm(term, term.using(estimate.settings), columns.names, coef)
            for (term, columns), coef in zip(estimate.columns.items(), estimate.coef.values())
        ]
        fit = cls(model, estimate.timeline, parts)
        fit.ridges, fit.converged = list(estimate.ridges.values()), estimate.converged
        fit.n_params, fit.fitted = estimate.n_params, estimate.point.p
        if not fit.converged:
            warn(
                f"The fit of {fit.formula} did not converge. Fix some of its parameters, "
                "leave out terms that repeat each other, or raise ridge=."
            )
        elif not min(fit.ridges) and estimate.point.weight.min() < 1e-9:
            warn(
                f"With ridge=0, {fit.formula} predicts some rows perfectly, so some coefficients "
                "have no finite value. Use the default ridge."
            )
        return fit

    def learned_form(self) -> Form:
        return super().learned_form() | {"ridges": self.ridges, "converged": self.converged}

    @classmethod
    def from_learned(cls, model: Form, *, parts: Any, ridges: Any, converged: bool) -> Self:
        fit = cls(cls.model_type(**model), None, [FittedTerm.from_saved(**part) for part in parts])
        fit.ridges, fit.converged = ridges, converged
        return fit

    @property
    def formula(self) -> str:
        """The terms with their estimated parameters written in. It refits to the same result."""
        return formula_text(self.terms)

    @property
    def written(self) -> Logistic:
        """The model with these terms, its nonlinear parameters still to be estimated."""
        terms = tuple(part.written for part in self.parts)
        return Logistic(formula_text(terms), getattr(self.model, "ridge", RIDGE))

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

    @functools.cached_property
    def scores(self) -> dict[str, float]:
        cost = 0.0
        if any(term.random for term in self.terms):
            cost = self.estimate_on(self.training).cost_of_random_effects()
        return fit_scores(self.training.y, self.fitted, self.n_params, cost)

    def by_student(self) -> pd.DataFrame:
        """Each student's own value of every term that has one, with its shared part added.

        For ``MODELS["iafm"]`` those are the ``start`` and the ``learning_rate``, in logits.
        """
        names = {"intercept": "start", "lineafm(kc)": "learning_rate"}
        table = {}
        for own in (part for part in self.parts if part.term.grouped_by == ("student",)):
            shared = [part for part in self.parts if is_part_of(part.term, own.term)]
            name = str((shared[0] if shared else own).written)
            values = own.coef + sum(part.coef[0] for part in shared)
            table[names.get(name, name)] = pd.Series(values, own.levels)
        if not table:
            raise LKTError("No term has a coefficient per student. Try lkt.MODELS['iafm'].")
        return pd.DataFrame(table).rename_axis("student")

    def inference(self) -> Inference:
        return Inference(self.estimate_on(self.training), self.coef.index)

    def summary(self, level: float = 0.95) -> Table:
        """Coefficients and odds ratios, with intervals and tests of what the data can estimate.

        A per-level term is compared with a reference level where it needs one. ``note`` says
        which, or why a row has no test; ``students`` counts those behind it.
        """
        inference = self.inference()
        return noted(inference.summary(level), *self._cautions(inference, level))

    def contrast(self, weights: Mapping[str, float], level: float = 0.95) -> Table:
        """A weighted sum of the rows of `summary`, as one more: ``{label: 1, other: -1}``."""
        inference = self.inference()
        return noted(inference.contrast(weights, level), *self._cautions(inference, level))

    def covariance(self) -> pd.DataFrame:
        """The covariance matrix of the rows of `summary` that have a standard error."""
        return self.inference().covariance()

    def _cautions(self, inference: Inference, level: float) -> Iterator[str]:
        how = "allow for the random effects" if inference.mixed else "are clustered by student"
        yield f"{level:.0%} intervals. Standard errors {how} ({inference.n_students:,} students)."
        if inference.unknown.any():
            yield "Some coefficients cannot be estimated from these data: see their notes."
        if not self.parameters.empty:
            yield "The errors treat the estimated parameters as known; lkt.bootstrap does not."
        if self.chosen_by_search:
            yield "They ignore the search that chose the terms, so they are too narrow."

    def to_statsmodels(self) -> Any:
        """The same design, fitted by statsmodels without a penalty and clustered by student.

        Columns that repeat others, such as one level of each ``intercept`` term, are left out.
        """
        return to_statsmodels(self.estimate_on(self.training), self.coef.index)

    def estimate_on(self, timeline: Timeline) -> Estimate:
        """An estimate for some rows that starts from this fit's values."""
        settings: Any = {}
        ridges, coef = {}, {}
        for part, ridge in zip(self.parts, self.ridges):
            settings.update(zip(part.written.factors, part.term.factors))
            levels = None if part.levels is None else term_levels(timeline, part.term).names
            ridges[part.written], coef[part.written] = ridge, part.coef_for(levels)
        return Estimate.start(timeline, tuple(ridges), guess=Guess(settings, ridges, coef))

    def refit(self, sample: Timeline) -> LogisticFit:
        return LogisticFit.of(self.model, complete(self.estimate_on(sample)))

    def estimates(self) -> pd.Series:
        values = {**self.coef, **self.parameters, **self.random_sd.add_suffix(".sd")}
        return pd.Series(values, dtype=float)

    def as_reported(self, draws: pd.DataFrame, level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        inference, labels = self.inference(), self.coef.index
        coef = draws[labels].to_numpy(copy=True)
        coef[:, inference.personal] = np.nan  # a resample has other students
        coef = (inference.reported @ coef.T).T
        coef[:, ~inference.testable] = np.nan
        draws = pd.DataFrame(coef, draws.index, labels).join(draws.drop(columns=labels))
        return draws.drop(columns=labels[inference.personal]), inference.summary(level)

    @property
    def title(self) -> str:  # type: ignore[override]
        return "Logistic model" if self.converged else "Logistic model (not converged)"

    def overview(self) -> pd.DataFrame:
        rows = {}
        for part in self.parts:
            factors, coef = part.term.factors, pd.Series(part.coef)
            spread = f"{len(coef):,} levels, {coef.min():.2f} to {coef.max():.2f}"
            if len(coef) == 1:
                spread = f"1 level, {coef[0]:.2f}"
            meaning = factors[0].feature.meaning if len(factors) == 1 else ""
            rows[str(part.term)] = (f"{coef[0]:.3f}" if part.levels is None else spread, meaning)
        return pd.DataFrame(list(rows.values()), list(rows), ["coefficient", "meaning"])

    def footer(self) -> str:
        spreads = [f" {term} has SD {sd:.3f}." for term, sd in self.random_sd.items()]
        return super().footer() + "".join(spreads)
