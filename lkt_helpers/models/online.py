"""A logistic model that starts from a prior and learns from every response."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Mask, sigmoid
from lkt_helpers.errors import LKTError
from lkt_helpers.features.columns import Columns, term_columns, terms_on
from lkt_helpers.formulas.parser import parse
from lkt_helpers.formulas.terms import GLOBAL, Term, formula_text, starting_settings
from lkt_helpers.models import beliefs
from lkt_helpers.models.base import Fit, History, Model, row_position
from lkt_helpers.models.explanation import Explanation, explain_row
from lkt_helpers.models.inference import z_score
from lkt_helpers.models.linear import FittedTerm, coefficients
from lkt_helpers.models.priors import DEFAULT, PER_KC_MODEL, RICHER, Prior, usable, vague_prior
from lkt_helpers.rows.timeline import States, Timeline, check_columns
from lkt_helpers.solvers.design import Design, as_sparse

SHARED = ("belief", None, "")


@dataclass(frozen=True)
class Online(Model):
    """Holds a Gaussian belief about every coefficient, and updates it after each response.

    It needs no training rows, and it knows how uncertain it is. Like Elo, it goes on learning
    during test rows, each time after predicting.

    Parameters
    ----------
    formula
        Any formula. Nonlinear parameters that it leaves open take their usual starting values.
        The default suits the columns that the log has.
    prior
        For any term, ``(mean, sd)`` or ``(mean, sd, drift)``: ``{"logsuc(kc)": (0.5, 0.2)}``.
        A per-level coefficient changes by an SD of ``drift`` at each of its responses.
    """

    formula: str | None = None
    prior: Any = ()
    needs_rows = False

    def __post_init__(self) -> None:
        try:
            given = {text: Prior(*map(float, values)) for text, values in dict(self.prior).items()}
        except (TypeError, ValueError):
            given = {"": Prior(0, np.nan)}
        if not all(np.isfinite(p).all() and min(p.sd, p.drift) >= 0 for p in given.values()):
            raise LKTError(f"prior must give (mean, sd) for each term, not {self.prior!r}.")
        object.__setattr__(self, "prior", tuple(given.items()))

    def _fit(self, timeline: Timeline) -> OnlineFit:
        default = usable(DEFAULT, timeline.whole.columns) if self.formula is None else {}
        written = terms_on(timeline, " + ".join(default) if self.formula is None else self.formula)
        priors = {term: vague_prior(term) for term in written}
        for text, prior in [*default.items(), *self.prior]:
            term = GLOBAL if text == "intercept" else parse(text)[-1]
            if term not in priors:
                raise LKTError(f"prior names {text}, which is not in {formula_text(written)}.")
            priors[term] = prior
        settings = starting_settings(written)
        fit = OnlineFit(self, timeline, {t.using(settings): p for t, p in priors.items()})
        for term in fit.terms:  # a missing column is an error now, not at the first prediction
            term_columns(timeline.take(np.arange(min(len(timeline), 1))), term)
        return fit


def recommended(log: pd.DataFrame) -> Online:
    """The model that we advise for a log: the most accurate explainable one that we have found.

    It is `Online` with more features, on the log's other KC models too (those named in
    ``log.attrs["kc_models"]``). Only the names of the columns decide it, never the outcomes.
    """
    check_columns(log)
    priors = usable(DEFAULT, log.columns) | usable(RICHER, log.columns)
    for component in log.columns.intersection(log.attrs.get("kc_models", [])):
        priors = usable(PER_KC_MODEL, log.columns, component) | priors
    return Online(" + ".join(priors), priors)


class Replay:
    """One pass over a timeline: ``out`` as in `beliefs.replay`, and the beliefs at the end."""

    def __init__(
        self,
        fit: OnlineFit,
        timeline: Timeline,
        until: int | None = None,
        final: States | None = None,
    ) -> None:
        self.fit, n = fit, len(timeline)
        self.columns = [term_columns(timeline, term, final) for term in fit.terms]
        self.design = design = Design(self.columns, n)
        self.shared, self.own = fit.first_belief(timeline.inherited), np.empty((design.width, 3))
        for term, prior, columns, place in zip(fit.terms, fit.priors, self.columns, design.places):
            self.own[place] = start = first_level_belief(prior)
            if timeline.inherited and columns.levels is not None:
                keys = _keys(term, columns)
                self.own[place] = np.reshape(
                    [timeline.inherited.get(k, start) for k in keys], (-1, 3)
                )
        self.out = np.empty((n, 3))
        y = timeline.y if until is None else np.where(np.arange(n) < until, timeline.y, np.nan)
        own = self.own[design.k :]
        for rows, dense, blocks in design.pieces():
            rest = as_sparse(dense[:0], blocks)
            entries = rest.indptr.astype(np.int64), rest.indices.astype(np.int32), rest.data
            beliefs.replay(dense, *entries, y[rows], self.shared, own, self.out[rows])
        self.own[: design.k, :2] = np.column_stack([self.shared[-1], self.shared.diagonal()])

    def by_term(self) -> list[tuple[Term, Columns, Floats]]:
        """Each term, its columns, and the beliefs about its coefficients."""
        return list(zip(self.fit.terms, self.columns, self.design.split(self.own)))


class OnlineFit(Fit):
    """``coef`` and ``coef_sd`` are the beliefs after the training rows."""

    title = "Online logistic model"
    learns_as_it_goes = True
    n_params = 0  # every prediction is made before its outcome is seen
    saved = ("terms", "priors")

    def __init__(self, model: Online, training: Timeline, priors: Mapping[Term, Prior]) -> None:
        super().__init__(model, training)
        self.terms, self.priors = list(priors), [tuple(prior) for prior in priors.values()]

    @property
    def formula(self) -> str:
        return formula_text(tuple(self.terms))

    def first_belief(self, states: States) -> Floats:
        """The covariance of the shared coefficients, with their means as a last row."""
        priors = [p for term, p in zip(self.terms, self.priors) if not term.grouped_by]
        mean, sd, _ = np.reshape(priors, (-1, 3)).T
        belief = states.get(SHARED, np.vstack([np.diag(sd**2), mean]))
        return np.array(belief, dtype=float).reshape(len(mean) + 1, len(mean))

    def probabilities(self, timeline: Timeline) -> Floats:
        return Replay(self, timeline).out[:, 0]

    def interval(
        self, log: pd.DataFrame, level: float = 0.9, history: History = "training"
    ) -> pd.DataFrame:
        """Each row's ``predicted`` probability, and the ``low`` and ``high`` ends of the belief."""
        timeline, rows = self.locate(log, history)
        p, logit, variance = Replay(self, timeline).out[rows].T
        return pd.DataFrame({"predicted": p, **interval_ends(logit, variance, level)}, log.index)

    def explain(
        self, log: pd.DataFrame, row: Any = None, history: History = "training"
    ) -> Explanation:
        """As for a logistic fit, with the coefficients believed just before the row.

        The last line, ``uncertainty``, is the pull toward one half that doubt about them adds.
        """
        timeline, rows = self.locate(log, history)
        at = int(rows[row_position(log, row)])
        replay = Replay(self, timeline, until=at)
        _, logit, variance = replay.out[at]
        pull = logit / np.sqrt(1 + np.pi * variance / 8) - logit
        parts = [(term, columns, own[:, 0]) for term, columns, own in replay.by_term()]
        return explain_row(parts, at, log.attrs, {"uncertainty": pull})

    def final_states(self, timeline: Timeline) -> States:
        states = dict(timeline.inherited)
        replay = Replay(self, timeline, final=states)
        for term, columns, own in replay.by_term():
            states.update(zip(_keys(term, columns), own.tolist()))
        return states | {SHARED: replay.shared.ravel().tolist()}

    def new_levels(self, timeline: Timeline) -> Mask:
        components = {c for term in self.terms for c in term.grouped_by}
        return self.outside_training(timeline, components)

    @cached_property
    def _beliefs(self) -> list[tuple[Term, pd.Index | None, Floats]]:
        if self._training is not None:
            by_term = Replay(self, self._training).by_term()
            return [(term, columns.names, own) for term, columns, own in by_term]
        belief = self.first_belief(self.population)  # a saved fit shows its shared coefficients
        shared = [term for term in self.terms if not term.grouped_by]
        own = np.column_stack([belief[-1], belief.diagonal()])
        return [(term, None, one[None]) for term, one in zip(shared, own)]

    def _labelled(self, column: int) -> pd.Series:
        return coefficients(
            [FittedTerm(t, t, names, own[:, column]) for t, names, own in self._beliefs]
        )

    @property
    def coef(self) -> pd.Series:
        return self._labelled(0)

    @property
    def coef_sd(self) -> pd.Series:
        return (self._labelled(1) ** 0.5).rename("sd")

    def _table(self) -> pd.DataFrame:
        rows = {
            str(term): f"{own[0, 0]:.2f} ± {own[0, 1] ** 0.5:.2f}"
            if names is None
            else f"{len(own):,} levels"
            for term, names, own in self._beliefs
        }
        return pd.Series(rows, name="belief (mean ± SD)").to_frame()

    def _footer(self) -> str:
        return f"It goes on learning in test rows, each after predicting it. {super()._footer()}"


def first_level_belief(prior: tuple[float, ...]) -> list[float]:
    mean, sd, drift = prior
    return [mean, sd**2, drift**2]


def interval_ends(logit: Any, variance: Any, level: float) -> dict[str, Any]:
    margin = z_score(level) * np.sqrt(variance)
    return {"low": sigmoid(logit - margin), "high": sigmoid(logit + margin)}


def level_key(text: str, grouped_by: tuple[str, ...], names: tuple[str, ...]) -> Any:
    """Where a per-level belief is kept. It belongs to a student if one of the levels is theirs."""
    return text, names[grouped_by.index("student")] if "student" in grouped_by else None, names


def _keys(term: Term, columns: Columns) -> list[Any]:
    text, names = str(term), () if columns.names is None else columns.names
    return [level_key(text, term.grouped_by, x if isinstance(x, tuple) else (x,)) for x in names]
