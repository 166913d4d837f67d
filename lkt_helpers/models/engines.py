"""How each kind of fit predicts one row and takes in its response.

An engine's memory is the tracker's dict of states. It replaces a state and never edits one, so
a shallow copy of that dict is a snapshot.
"""

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from lkt_helpers.errors import LKTError
from lkt_helpers.features.live import UNSEEN, LiveFeatures, Row
from lkt_helpers.formulas.terms import Term
from lkt_helpers.models import beliefs, elo
from lkt_helpers.models.base import Fit
from lkt_helpers.models.bkt import BKTFit
from lkt_helpers.models.linear import LinearFit
from lkt_helpers.models.online import SHARED, OnlineFit, first_level_belief, level_key
from lkt_helpers.rows.timeline import States
from lkt_helpers.solvers import bkt_likelihood as bkt_solver


class Engine(ABC):
    components: list[str]  # the columns whose levels it needs, beside the student

    @abstractmethod
    def read(self, row: Row) -> float:
        """The probability of a correct answer."""

    @abstractmethod
    def take_in(self, y: float) -> None:
        """Learn from the response to the row that was read last."""

    def mastery(self, row: Row) -> float:
        return self.read(row)


def engine_for(fit: Fit, states: States, timed: bool) -> Engine:
    if isinstance(fit, LinearFit):
        return LinearEngine(fit, states, timed)
    if isinstance(fit, OnlineFit):
        return OnlineEngine(fit, states, timed)
    if isinstance(fit, BKTFit):
        return BKTEngine(fit, states)
    if isinstance(fit, elo.EloFit):
        return EloEngine(fit, states)
    raise LKTError("Only the built-in models have a tracker.")


def _components(terms: list[Term]) -> list[str]:
    names = (f.component for term in terms for f in term.factors if f.name != "numer")
    return [name for name in dict.fromkeys(names) if name != "student"]


class LinearEngine(Engine):
    def __init__(self, fit: LinearFit, states: States, timed: bool) -> None:
        terms = [part.term for part in fit.parts]
        self.features, self.components = LiveFeatures(terms, states, timed), _components(terms)
        self.coef: list[Any] = [
            float(part.coef[0])
            if part.levels is None
            else {x if isinstance(x, tuple) else (x,): w for x, w in zip(part.levels, part.coef)}
            for part in fit.parts
        ]

    def read(self, row: Row) -> float:
        logit = 0.0
        for coef, value in zip(self.coef, self.features.read(row)):
            if isinstance(coef, dict):
                logit += sum(coef.get(names, 0.0) * one for names, one in value)
            else:
                logit += coef * value
        return 1 / (1 + math.exp(min(-logit, 700.0)))

    def take_in(self, y: float) -> None:
        self.features.take_in(y)


class OnlineEngine(Engine):
    def __init__(self, fit: OnlineFit, states: States, timed: bool) -> None:
        pairs = sorted(zip(fit.terms, fit.priors), key=lambda pair: bool(pair[0].grouped_by))
        terms = [term for term, _ in pairs]
        self.features, self.components = LiveFeatures(terms, states, timed), _components(terms)
        self.grouped = [
            (str(t), t.grouped_by, first_level_belief(p)) for t, p in pairs if t.grouped_by
        ]
        belief: Any = fit.first_belief(states)  # this one state is an array, for speed
        self.states: dict[Any, Any] = states
        self.states[SHARED] = belief
        self.k = len(terms) - len(self.grouped)
        self.y, self.out = np.empty(1), np.empty((1, 3))

    def read(self, row: Row) -> float:
        values = self.features.read(row)
        self.keys, own, entries = [], [], []
        for (text, grouped_by, start), levels in zip(self.grouped, values[self.k :]):
            for names, value in levels:
                self.keys.append(key := level_key(text, grouped_by, names))
                own += self.states.get(key, start)
                entries.append(value)
        self.own, size = np.array(own).reshape(-1, 3), len(entries)
        dense = np.array(values[: self.k]).reshape(-1, 1)
        self.design = dense, np.array([0, size]), np.arange(size, dtype=np.int32), np.array(entries)
        return self._replay(math.nan, self.states[SHARED])

    def take_in(self, y: float) -> None:
        self.features.take_in(y)
        self.states[SHARED] = shared = self.states[SHARED].copy()
        self._replay(y, shared)
        learned = zip(self.keys, self.own.tolist())
        self.states.update({key: belief for key, belief in learned if UNSEEN not in key[2]})

    def _replay(self, y: float, shared: np.ndarray) -> float:
        self.y[0] = y
        beliefs.replay(*self.design, self.y, shared, self.own, self.out)
        return float(self.out[0, 0])


class BKTEngine(Engine):
    def __init__(self, fit: BKTFit, states: States) -> None:
        self.states, self.components = states, [fit.model.component]
        self.theta = dict(zip(fit.parameters.index, fit.parameters.to_numpy().tolist()))
        self.pooled = fit.pooled.tolist()

    def read(self, row: Row) -> float:
        self.now = []
        for level in row[self.components[0]] or [UNSEEN]:
            key, theta = ("unknown", row["student"][0], level), self.theta.get(level, self.pooled)
            self.now.append((key, self.states.get(key, [1 - theta[0]])[0], theta))
        chances = [bkt_solver.chance(unknown, theta[2], theta[3]) for _, unknown, theta in self.now]
        return float(sum(chances) / len(chances))

    def take_in(self, y: float) -> None:
        for key, unknown, theta in self.now:
            if key[2] != UNSEEN:
                self.states[key] = [bkt_solver.after(unknown, y, theta)]

    def mastery(self, row: Row) -> float:
        self.read(row)
        return 1 - sum(unknown for _, unknown, _ in self.now) / len(self.now)


class EloEngine(Engine):
    def __init__(self, fit: elo.EloFit, states: States) -> None:
        self.states, self.components, self.k = states, [fit.model.component], fit.k

    def read(self, row: Row) -> float:
        self.student = ("ability", row["student"][0], "")
        self.levels = [("difficulty", None, level) for level in row[self.components[0]]]
        keys = [self.student, *self.levels]
        self.ratings = {key: self.states.get(key, [0.0])[0] for key in keys}
        return self._respond(math.nan)

    def take_in(self, y: float) -> None:
        self._respond(y)
        self.ratings.pop(("difficulty", None, UNSEEN), None)
        self.states.update({key: [rating] for key, rating in self.ratings.items()})

    def _respond(self, y: float) -> float:
        return elo.respond(self.ratings, self.student, self.ratings, self.levels, y, self.k)
