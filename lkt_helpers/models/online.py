"""A logistic model that starts from a prior and learns from every response."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask, Value, compilable, compiled, sigmoid
from lkt_helpers.errors import LKTError
from lkt_helpers.features.columns import term_columns, terms_on
from lkt_helpers.features.live import UNSEEN, LiveFeatures, Row
from lkt_helpers.features.states import Owner, Slot, States, copy_states, saved_as
from lkt_helpers.formulas.parser import parse_term
from lkt_helpers.formulas.terms import Term, formula_text, starting_settings
from lkt_helpers.models.base import EarlierRows, Model
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.explanation import AdditiveFit, FittedTerm, coefficients
from lkt_helpers.models.inference import z_score
from lkt_helpers.models.priors import DEFAULT, PER_KC_MODEL, RICHER, Prior, usable, vague_prior
from lkt_helpers.models.saving import Form
from lkt_helpers.rows.cells import check_columns
from lkt_helpers.rows.kc_models import KCModels, kc_models_of
from lkt_helpers.rows.levels import as_tuples
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.design import Design, as_sparse

MEAN, VARIANCE, DRIFT = range(3)  # the columns of an array of `Belief`s
EVERYONE = (None, "")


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
            valid = all(np.isfinite(p).all() and min(p.sd, p.drift) >= 0 for p in given.values())
        except (TypeError, ValueError):
            valid = False
        if not valid:
            raise LKTError(f"prior must give (mean, sd) for each term, not {self.prior!r}.")
        object.__setattr__(self, "prior", tuple(given.items()))

    def learn_from(self, timeline: Timeline) -> OnlineFit:
        default = usable(DEFAULT, timeline.columns) if self.formula is None else {}
        written = terms_on(timeline, " + ".join(default) if self.formula is None else self.formula)
        priors = {term: vague_prior(term) for term in written}
        for text, prior in [*default.items(), *self.prior]:
            term = parse_term(text)
            if term not in priors:
                raise LKTError(f"prior names {text}, which is not in {formula_text(written)}.")
            priors[term] = prior
        settings = starting_settings(written)
        fit = OnlineFit(self, timeline, {t.using(settings): p for t, p in priors.items()})
        for term in fit.priors:  # a missing column is an error now, not at the first prediction
            term_columns(timeline.take(np.arange(min(len(timeline), 1))), term)
        return fit


def recommended(log: pd.DataFrame, kc_models: KCModels = None) -> Online:
    """The model that we advise for a log: explainable, accurate, and in need of no search.

    It is `Online` with more features, on the log's other ``kc_models`` too. By default those are
    the columns that ``log.attrs["kc_models"]`` names.
    Only the names of the columns decide it, never the outcomes.
    """
    check_columns(log)
    priors = usable(DEFAULT, log.columns) | usable(RICHER, log.columns)
    for component in kc_models_of(log.columns, log.attrs, kc_models):
        priors = usable(PER_KC_MODEL, log.columns, component) | priors
    return Online(" + ".join(priors), priors)


@saved_as("belief", "mean variance drift_variance")
class Belief(NamedTuple):
    """About one level's coefficient. The variance that each response adds lets it drift."""

    mean: float
    variance: float
    drift_variance: float


@saved_as("shared belief", "mean covariance")
class SharedBelief(NamedTuple):
    """About all the shared coefficients together."""

    mean: Floats
    covariance: Floats


SHARED = Slot(SharedBelief, "")


@compilable
def caution(variance: Value) -> Value:
    """Doubt about a logit pulls its probability toward one half, by this factor on the logit."""
    return 1 / np.sqrt(1 + math.pi * variance / 8)


@compiled
def predict_and_learn(
    dense: Floats, starts: Ints, codes: Ints, values: Floats, y: Floats, learned: Mask,
    mean: Floats, covariance: Floats, own: Floats, personal: Mask,
    logits: Floats, variances: Floats,
) -> None:  # fmt: skip
    """Note each row's logit and its variance, then update the beliefs (assumed-density filtering).

    ``dense`` holds the shared terms' values. Row i's other values are ``starts[i]:starts[i + 1]``
    of ``values``, and ``codes`` says which row of ``own`` is the `Belief` for each. A row that was
    ``learned`` from before updates only the ``personal`` ones, those about its student.
    """
    k = len(mean)
    x, gain = np.empty(k), np.empty(k)
    for i in range(len(y)):
        logit = variance = 0.0
        for a in range(k):
            x[a], gain[a] = dense[a, i], 0.0
        for a in range(k):
            logit += mean[a] * x[a]
            for b in range(k):
                gain[b] += covariance[a, b] * x[a]
        for a in range(k):
            variance += gain[a] * x[a]
        for e in range(starts[i], starts[i + 1]):
            logit += own[codes[e], MEAN] * values[e]
            variance += own[codes[e], VARIANCE] * values[e] ** 2
        logits[i], variances[i] = logit, max(variance, 0.0)
        if math.isnan(y[i]):
            continue

        scale = caution(variances[i])
        p = sigmoid(scale * logit)
        surprise, information = scale * (y[i] - p), scale**2 * p * (1 - p)
        if not learned[i]:
            for a in range(k):
                mean[a] += surprise * gain[a]
                for b in range(k):
                    covariance[a, b] -= information * (gain[a] * gain[b])
        for e in range(starts[i], starts[i + 1]):
            if not learned[i] or personal[codes[e]]:
                own_gain = own[codes[e], VARIANCE] * values[e]
                own[codes[e], MEAN] += surprise * own_gain
                own[codes[e], VARIANCE] += own[codes[e], DRIFT] - information * own_gain**2


def forecast(logit: Value, variance: Value) -> Value:
    return sigmoid(caution(variance) * logit)


def interval_ends(logit: Value, variance: Value, level: float) -> tuple[Value, Value]:
    margin = z_score(level) * np.sqrt(variance)
    return sigmoid(logit - margin), sigmoid(logit + margin)


def first_belief(prior: Prior) -> Belief:
    return Belief(prior.mean, prior.sd**2, prior.drift**2)


def owner_of(term: Term, names: tuple[str, ...]) -> Owner:
    """A per-level belief belongs to a student if one of its levels is theirs."""
    personal = "student" in term.grouped_by
    return names[term.grouped_by.index("student")] if personal else None, names


class Replay:
    """One pass over a timeline, learning from the rows before ``until``."""

    def __init__(
        self, fit: OnlineFit, timeline: Timeline, until: int | None = None, final: Any = None
    ) -> None:
        n, inherited = len(timeline), timeline.inherited
        design = Design([term_columns(timeline, term, final) for term in fit.priors], n)
        own = np.empty((design.width, 3))
        # Each term's levels, and the beliefs about its coefficients.
        self.beliefs = dict(zip(fit.priors, zip(design.columns, design.split(own))))
        for term, (columns, beliefs) in self.beliefs.items():
            beliefs[:] = first = first_belief(fit.priors[term])
            known = inherited.get(Slot(Belief, str(term)))
            if known and columns.names is not None:
                for i, names in enumerate(as_tuples(columns.names)):
                    beliefs[i] = known.get(owner_of(term, names), first)

        self.shared = mean, covariance = fit.shared_belief(inherited)
        self.logit, self.variance = np.empty(n), np.empty(n)
        y = timeline.y if until is None else np.where(np.arange(n) < until, timeline.y, np.nan)
        k = len(mean)
        personal = design.join(["student" in term.grouped_by for term in fit.terms]) > 0
        for rows, dense, blocks in design.pieces():
            rest = as_sparse(dense[:0], blocks)
            entries = rest.indptr.astype(np.int64), rest.indices.astype(np.int32), rest.data
            predict_and_learn(
                dense, *entries, y[rows], timeline.learned[rows],
                mean, covariance, own[k:], personal[k:], self.logit[rows], self.variance[rows],
            )  # fmt: skip
        own[:k, MEAN], own[:k, VARIANCE] = mean, covariance.diagonal()

    def parts(self, field: int) -> list[FittedTerm]:
        """The means or the variances, by term."""
        by_term = self.beliefs.items()
        return [FittedTerm(term, term, c.names, own[:, field]) for term, (c, own) in by_term]


class OnlineFit(AdditiveFit, kind="online"):
    """``coef`` and ``coef_sd`` are the beliefs after the training rows.

    `explain` uses the beliefs just before its row. Its last line, ``uncertainty``, is the pull
    toward one half that doubt about them adds.
    """

    title = "Online logistic model"
    learns_as_it_goes = True
    n_params = 0  # every prediction is made before its outcome is seen

    def __init__(self, model: Online, training: Timeline | None, priors: Mapping[Term, Prior]):
        super().__init__(model, training)
        self.priors, self.terms = priors, tuple(priors)

    @property
    def formula(self) -> str:
        return formula_text(self.terms)

    def shared_belief(self, states: Mapping[Slot, Any]) -> SharedBelief:
        """A copy of the one in these states, or else the prior."""
        priors = [prior for term, prior in self.priors.items() if not term.grouped_by]
        first = [prior.mean for prior in priors], np.diag([prior.sd**2 for prior in priors])
        mean, covariance = states.get(SHARED, {}).get(EVERYONE, first)
        square = np.array(covariance, dtype=float).reshape(len(mean), len(mean))
        return SharedBelief(np.array(mean, dtype=float), square)

    def probabilities(self, timeline: Timeline) -> Floats:
        replay = Replay(self, timeline)
        return np.asarray(forecast(replay.logit, replay.variance))

    def interval(
        self,
        log: pd.DataFrame,
        level: float = 0.9,
        history: EarlierRows = "training",
        later: bool = False,
    ) -> pd.DataFrame:
        """Each row's ``predicted`` probability, and the ``low`` and ``high`` ends of the belief."""
        timeline, rows = self.locate(log, history, later)
        replay = Replay(self, timeline)
        logit, variance = replay.logit[rows], replay.variance[rows]
        low, high = interval_ends(logit, variance, level)
        ends = {"predicted": forecast(logit, variance), "low": low, "high": high}
        return pd.DataFrame(ends, log.index)

    def parts_at(self, timeline: Timeline, row: int) -> tuple[Sequence[FittedTerm], Form]:
        replay = Replay(self, timeline, until=row)
        pull = replay.logit[row] * (caution(replay.variance[row]) - 1)
        return replay.parts(MEAN), {"uncertainty": pull}

    def new_levels(self, timeline: Timeline) -> Mask:
        return self.outside_training(timeline, {c for term in self.priors for c in term.grouped_by})

    def final_states(self, timeline: Timeline) -> States:
        states = copy_states(timeline.inherited)
        replay = Replay(self, timeline, final=states)
        for term, (columns, own) in replay.beliefs.items():
            if columns.names is not None:
                owners = [owner_of(term, names) for names in as_tuples(columns.names)]
                table = states.setdefault(Slot(Belief, str(term)), {})
                table.update(zip(owners, map(Belief._make, own.tolist())))
        return states | {SHARED: {EVERYONE: replay.shared}}

    def engine(self, states: States, timed: bool) -> OnlineEngine:
        return OnlineEngine(self, states, timed)

    def learned_form(self) -> Form:
        terms = [formula_text((term,)) for term in self.priors]
        return {"terms": terms, "priors": list(self.priors.values())}

    @classmethod
    def from_learned(cls, model: Form, *, terms: Any, priors: Any) -> OnlineFit:
        by_term = dict(zip(map(parse_term, terms), map(Prior._make, priors), strict=True))
        return cls(Online(**model), None, by_term)

    @cached_property
    def _means_and_variances(self) -> tuple[list[FittedTerm], list[FittedTerm]]:
        if not self.reloaded:
            replay = Replay(self, self.training)
            return replay.parts(MEAN), replay.parts(VARIANCE)
        mean, covariance = self.shared_belief(self.population)
        shared, means, variances = iter(zip(mean, covariance.diagonal())), [], []
        for term in (term for term in self.terms if "student" not in term.grouped_by):
            if term.grouped_by:
                table = self.population.get(Slot(Belief, str(term)), {})
                levels = pd.Index([x[0] if len(x) == 1 else x for _, x in table])
                own = np.reshape(list(table.values()), (-1, 3))
            else:
                levels, own = None, np.array([next(shared)])
            means.append(FittedTerm(term, term, levels, own[:, MEAN]))
            variances.append(FittedTerm(term, term, levels, own[:, VARIANCE]))
        return means, variances

    @property
    def parts(self) -> Sequence[FittedTerm]:  # type: ignore[override]
        return self._means_and_variances[MEAN]

    @property
    def coef_sd(self) -> pd.Series:
        return (coefficients(self._means_and_variances[VARIANCE]) ** 0.5).rename("sd")

    def overview(self) -> pd.DataFrame:
        rows = {}
        for mean, variance in zip(*self._means_and_variances):
            if mean.levels is None:
                rows[str(mean.term)] = f"{mean.coef[0]:.2f} ± {variance.coef[0] ** 0.5:.2f}"
            else:
                rows[str(mean.term)] = f"{len(mean.levels):,} levels"
        return pd.Series(rows, name="belief (mean ± SD)").to_frame()

    def footer(self) -> str:
        return f"It goes on learning in test rows, each after predicting it. {super().footer()}"


class OnlineEngine(Engine):
    """Lays one row out as `predict_and_learn` wants it, and stores the beliefs that result."""

    def __init__(self, fit: OnlineFit, states: States, timed: bool) -> None:
        shared = [term for term in fit.priors if not term.grouped_by]
        self.grouped = [
            (term, states.setdefault(Slot(Belief, str(term)), {}), first_belief(prior))
            for term, prior in fit.priors.items()
            if term.grouped_by
        ]
        self.features = LiveFeatures(shared + [term for term, _, _ in self.grouped], states, timed)
        self.states = states
        self.shared = fit.shared_belief(states)  # a copy, which is updated in place
        states[SHARED] = {EVERYONE: self.shared}
        self.y, self.logit, self.variance = np.empty((3, 1))
        self.no = np.zeros(1, bool)

    def predict(self, row: Row) -> float:
        by_term, k = self.features.read(row), len(self.shared.mean)
        self.places, beliefs, values = [], [], []
        for (term, table, first), entries in zip(self.grouped, by_term[k:]):
            for names, value in entries:
                owner = owner_of(term, names)
                self.places.append((table, owner))
                beliefs += table.get(owner, first)
                values.append(value)
        self.own, size = np.array(beliefs, dtype=float).reshape(-1, 3), len(values)
        dense = np.array(by_term[:k]).reshape(-1, 1)
        self.row = dense, np.array([0, size]), np.arange(size, dtype=np.int32), np.array(values)
        self._pass(math.nan)
        return float(forecast(self.logit[0], self.variance[0]))

    def take_in(self, y: float) -> None:
        self.features.take_in(y)
        self._pass(y)
        for (table, (student, names)), belief in zip(self.places, self.own.tolist()):
            if UNSEEN not in names:
                table[student, names] = Belief._make(belief)

    def interval(self, row: Row, level: float) -> tuple[float, float]:
        self.predict(row)
        low, high = interval_ends(self.logit[0], self.variance[0], level)
        return float(low), float(high)

    def _pass(self, y: float) -> None:
        self.y[0] = y
        beliefs, out = (*self.shared, self.own, self.no), (self.logit, self.variance)
        predict_and_learn(*self.row, self.y, self.no, *beliefs, *out)
