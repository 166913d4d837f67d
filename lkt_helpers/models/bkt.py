"""Bayesian Knowledge Tracing: each KC is either mastered or not."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask, Value, compilable, compiled
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.features.batch import BatchHistory
from lkt_helpers.features.live import UNSEEN, Row
from lkt_helpers.features.states import Slot, States, saved_as
from lkt_helpers.formulas.parser import check_component
from lkt_helpers.formulas.vocabulary import TINY
from lkt_helpers.models.base import EarlierRows, Fit, Model
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.questions import Questions
from lkt_helpers.models.saving import Form, table_from_saved, table_to_saved
from lkt_helpers.parallel import side_by_side
from lkt_helpers.rows.cells import STUDY
from lkt_helpers.rows.levels import as_text
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.bkt_likelihood import FORGET, GUESS, LEARN, PRIOR, SLIP, maximise

PARAMETERS = ["prior", "learn", "guess", "slip", "forget"]
ByKC = Mapping[Any, float] | pd.Series | tuple[tuple[str, float], ...]  # kept as the pairs
Setting = float | tuple[float, float] | ByKC
EDGE = 1e-5  # how near 0 or 1 an estimate, a guess or a slip may come


@dataclass(frozen=True)
class BKT(Model):
    """Four parameters per KC, by maximum likelihood; a fifth with ``forgets=True``.

    Each parameter is a pair of bounds, a number that fixes it, or a dict or Series that fixes it
    for each KC. With all of them fixed, no training rows are needed. A KC unseen in training
    gets parameters pooled over all KCs. In a row with several KCs each of them takes in the
    outcome, and the prediction is the mean of their predictions.

    Within the default bounds, wrong answers alone never give a mastery of 0.95: they move its
    odds from the prior's toward learn / (1 - learn - slip / (1 - guess)), which is at most 7.

    Parameters
    ----------
    prior, learn, forget
        The probability of mastery before any practice; of gaining it, and of losing it, at a try.
    guess, slip
        The probability of a right answer without mastery, and of a wrong one with it.
    component
        The column that holds the KCs.
    """

    prior: Setting = (0.0, 0.94)
    learn: Setting = (0.0, 0.5)
    guess: Setting = (0.0, 0.3)
    slip: Setting = (0.0, 0.3)
    forget: Setting | None = None
    forgets: bool = False
    component: str = "kc"

    def __post_init__(self) -> None:
        check_component(self.component)
        for name in PARAMETERS:
            if isinstance(given := getattr(self, name), Mapping | pd.Series):
                object.__setattr__(self, name, _as_pairs(name, given))
        self.bounds()

    @property
    def needs_rows(self) -> bool:  # type: ignore[override]
        low, high = self.bounds()
        return bool((low < high).any())

    def known(self) -> pd.DataFrame:
        """A column for each parameter that was given per KC."""
        columns = {}
        for name in PARAMETERS:
            match getattr(self, name):
                case ((str(), _), *_) as pairs:
                    columns[name] = dict(pairs)
        return pd.DataFrame(columns, dtype=float)

    def bounds(self) -> tuple[Floats, Floats]:
        """Those of the pooled parameters. One that was given per KC is fixed at its mean."""
        limits, means = np.zeros((5, 2)), self.known().mean()
        for row, name in zip(limits, PARAMETERS):
            given = means.get(name, getattr(self, name))
            if name == "forget" and given is None:
                given = (0.0, float(self.forgets))
            try:
                row[:] = given
            except (TypeError, ValueError):
                row[:] = np.nan
            if not 0 <= row[0] <= row[1] <= 1:
                raise LKTError(
                    f"{name} must be a probability, (low, high) or a dict by KC, not {given!r}."
                )
            if row[0] < row[1] or name in ("guess", "slip"):
                row[:] = row.clip(EDGE, 1 - EDGE)
        return limits[:, 0], limits[:, 1]

    def bounds_by_kc(self, kcs: pd.Index) -> tuple[Floats, Floats]:
        low, high = (np.tile(bound, (len(kcs), 1)) for bound in self.bounds())
        for name, values in self.known().reindex(kcs).items():
            if lacking := kcs[values.isna()].tolist():
                raise LKTError(
                    f"{name} has no value for {len(lacking):,} of the training KCs, such as "
                    f"{lacking[:5]}. Add them, or leave out their rows."
                )
            column = PARAMETERS.index(str(name))
            low[:, column] = high[:, column] = values
        return low, high

    def learn_from(self, timeline: Timeline) -> BKTFit:
        kcs = timeline.levels(self.component).names
        if not self.needs_rows:
            kcs = kcs.union(self.known().dropna().index)
            table = pd.DataFrame(self.bounds_by_kc(kcs)[0], kcs, PARAMETERS)
            return BKTFit(self, timeline, table, self.bounds()[0])
        history = BatchHistory(timeline.with_study()[0], self.component)
        place = kcs.get_indexer(history.levels.names)  # -1 for a KC that was only studied
        asked = place[history.levels.codes] >= 0
        keys, kc_of_key, y = history.keys[asked], place[history.level_of_key], history.y[asked]
        each = keys, kc_of_key, y, len(kcs), *self.bounds_by_kc(kcs)
        together = keys, np.zeros_like(kc_of_key), y, 1, *self.bounds()
        (theta, converged), (pooled, also) = side_by_side(
            lambda problem: maximise(*problem), [each, together], worth_it=len(y) > 200_000
        )
        if not (converged and also):
            warn("BKT did not converge for every KC. Fix or bound some of its parameters.")
        return BKTFit(self, timeline, pd.DataFrame(theta, kcs, PARAMETERS), pooled[0])


def _as_pairs(name: str, given: Mapping[Any, float] | pd.Series) -> ByKC:
    """A parameter's value for each KC, in a form that can be hashed and saved."""
    values, edge = {}, EDGE if name in ("guess", "slip") else 0.0
    for kc, value in given.items():
        if not (isinstance(value, Real) and 0 <= float(value) <= 1):
            raise LKTError(f"{name} of the KC {kc!r} must be a probability, not {value!r}.")
        if as_text(kc) in values:
            raise LKTError(f"{name} names the KC {kc!r} twice. Keep one value.")
        values[as_text(kc)] = min(max(float(value), edge), 1 - edge)
    return tuple(sorted(values.items()))


@saved_as("unmastered", "probability")
class Unmastered(NamedTuple):
    """1 - mastery, which keeps its precision after a long run of successes."""

    probability: float


def chance(unmastered: Value, theta: Any) -> Value:
    """The probability of a correct answer: a guess without mastery, or no slip with it."""
    return unmastered * theta[GUESS] + (1 - unmastered) * (1 - theta[SLIP])


@compilable
def update(unmastered: float, y: float, theta: Any) -> Value:
    """Bayes' rule on one outcome, then a chance to learn or forget. Study has only the chance."""
    if_not = unmastered * (theta[GUESS] if y else 1 - theta[GUESS])
    if_mastered = (1 - unmastered) * (1 - theta[SLIP] if y else theta[SLIP])
    posterior = unmastered if y == STUDY else if_not / (if_not + if_mastered)
    posterior = max(posterior, TINY) if posterior else 0.0  # arithmetic near underflow is slow
    return posterior * (1 - theta[LEARN]) + (1 - posterior) * theta[FORGET]


@compiled
def _trace(keys: Ints, kcs: Ints, y: Floats, theta: Floats, states: Floats, before: Floats) -> None:
    for i in range(len(keys)):
        before[i] = states[keys[i]]
        if not math.isnan(y[i]):
            states[keys[i]] = update(before[i], y[i], theta[kcs[i]])


class Trace(NamedTuple):
    history: BatchHistory
    theta: Floats  # the parameters of each of its KCs
    before: Floats  # 1 - mastery before each entry
    final: Floats  # and after each history's last


class BKTFit(Fit, kind="bkt"):
    """``parameters`` has a row per KC, and ``pooled`` serves KCs unseen in training."""

    title = "Bayesian Knowledge Tracing"
    hidden_mastery = True
    model: BKT

    def __init__(
        self, model: BKT, training: Timeline | None, parameters: pd.DataFrame, pooled: Floats
    ) -> None:
        super().__init__(model, training)
        self.parameters = parameters.rename_axis(model.component)
        self.pooled = pd.Series(pooled, PARAMETERS)
        # A KC without training rows still gets the values that were given for it.
        self._in_use = parameters
        if len(known := model.known()):
            self._in_use = parameters.combine_first(known).fillna(self.pooled)[PARAMETERS]
        self.by_kc = dict(zip(self._in_use.index, self._in_use.to_numpy().tolist()))
        self.low, self.high = model.bounds()
        self.n_params = len(parameters) * int((self.low < self.high).sum())

    @property
    def at_bound(self) -> pd.DataFrame:
        """Which estimates ended at a bound: often a sign that BKT does not suit the KC."""
        touches = (self.parameters <= self.low + 1e-6) | (self.parameters >= self.high - 1e-6)
        return touches & (self.low < self.high)

    def follow(self, timeline: Timeline) -> Trace:
        history = BatchHistory(timeline.with_study()[0], self.model.component)
        known = self._in_use.index.get_indexer(history.levels.names)
        theta = np.vstack([self._in_use, self.pooled])[known]  # an unseen KC is -1: the last
        states, before = 1 - theta[history.level_of_key, PRIOR], np.empty(len(history.keys))
        _trace(history.keys, history.levels.codes, history.y, theta, states, before)
        return Trace(history, theta, before, states)

    def probabilities(self, timeline: Timeline) -> Floats:
        history, theta, before, _ = self.follow(timeline)
        levels, pooled = history.levels, self.pooled.to_numpy()
        p = levels.collect(chance(before, theta.T.take(levels.codes, axis=1)), mean=True)
        p = np.where(levels.sizes, p, chance(1 - pooled[PRIOR], pooled))  # a row may have no KC
        return p[timeline.with_study()[1]]

    def mastery(
        self, log: pd.DataFrame, history: EarlierRows = "training", later: bool = False
    ) -> pd.Series:
        """The probability that each row's KC is mastered, before its answer.

        `predict` gives the probability of a correct answer, which allows for guess and slip.
        """
        timeline, rows = self.locate(log, history, later)
        levels = timeline.levels(self.model.component)
        mastery = levels.collect(1 - self.follow(timeline).before, mean=True)
        mastery = np.where(levels.sizes, mastery, self.pooled["prior"])
        return pd.Series(mastery[rows], log.index, name="mastery")

    @property
    def components(self) -> list[str]:
        return [self.model.component]

    @cached_property
    def questions(self) -> Questions:
        """It also knows the KCs whose parameters were given."""
        questions = super().questions
        if self.model.component == "kc":
            questions.by_kc = {kc: {} for kc in self._in_use.index} | questions.by_kc
        return questions

    def new_levels(self, timeline: Timeline) -> Mask:
        return timeline.levels(self.model.component).outside(self.parameters.index)

    def final_states(self, timeline: Timeline) -> States:
        trace = self.follow(timeline)
        states = dict(zip(trace.history.owners, map(Unmastered, trace.final.tolist())))
        return {Slot(Unmastered, self.model.component): states}

    def engine(self, states: States, timed: bool) -> BKTEngine:
        return BKTEngine(self, states)

    def learned_form(self) -> Form:
        return {"parameters": table_to_saved(self.parameters), "pooled": self.pooled.tolist()}

    @classmethod
    def from_learned(cls, model: Form, *, parameters: Form, pooled: Any) -> BKTFit:
        table = table_from_saved(**parameters)[PARAMETERS].astype(float)
        return cls(BKT(**model), None, table, np.array(pooled))

    def estimates(self) -> pd.Series:
        free = self.parameters.loc[:, self.low < self.high]
        values = {f"{name}[{kc}]": x for name in free for kc, x in free[name].items()}
        return pd.Series(values, dtype=float)

    def as_reported(self, draws: pd.DataFrame, level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        students = np.bincount(BatchHistory(self.training, self.model.component).level_of_key)
        free = int((self.low < self.high).sum())
        return draws, pd.DataFrame({"students": np.tile(students, free)}, draws.columns)

    def overview(self) -> pd.DataFrame:
        spread = self.parameters.quantile([0, 0.5, 1]).T.set_axis(["min", "median", "max"], axis=1)
        return spread.round(3).assign(**{"KCs at a bound": self.at_bound.sum()})


class BKTEngine(Engine):
    def __init__(self, fit: BKTFit, states: States) -> None:
        self.component, self.states = fit.model.component, states
        self.unmastered = states.setdefault(Slot(Unmastered, fit.model.component), {})
        self.theta, self.pooled = fit.by_kc, fit.pooled.tolist()

    def predict(self, row: Row) -> float:
        self.student, self.kcs = row["student"][0], []
        for kc in row[self.component] or [UNSEEN]:
            theta = self.theta.get(kc, self.pooled)
            state = self.unmastered.get((self.student, kc)) or Unmastered(1 - theta[PRIOR])
            self.kcs.append((kc, state.probability, theta))
        return float(sum(chance(before, theta) for _, before, theta in self.kcs) / len(self.kcs))

    def take_in(self, y: float) -> None:
        for kc, before, theta in self.kcs:
            if kc != UNSEEN:
                self.unmastered[self.student, kc] = Unmastered(update(before, y, theta))

    def mastery(self, row: Row) -> float:
        self.predict(row)
        return float(1 - sum(before for _, before, _ in self.kcs) / len(self.kcs))
