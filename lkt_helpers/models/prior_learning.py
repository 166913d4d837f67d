"""Empirical Bayes: choose the priors under which the filter predicts the training rows best.

Each SD and drift is its default times e^x. The x's maximise the rows' one-step-ahead
log-likelihood less sum(x^2) / (2 leeway^2), which shrinks them toward the defaults.
"""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats
from lkt_helpers.features.columns import term_columns
from lkt_helpers.formulas.terms import Term
from lkt_helpers.models.priors import Prior
from lkt_helpers.rows.levels import by_code
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers import filtering
from lkt_helpers.solvers.design import Design
from lkt_helpers.solvers.filtering import MEAN, VARIANCE, Beliefs, Rows, Tape

# A log's first rows are one quiz or a few students, and mislead about the rest. Trust in them
# grows from nothing to full between these sizes.
FEWEST_ROWS, ENOUGH_ROWS = 1_000, 10_000
MOST_ROWS = 100_000  # a few dozen SDs need no more
LEEWAY = 0.7
NEGLIGIBLE = 1e-4  # of log-likelihood, in each row where a term is not 0
SPREADS = slice(1, 3)  # the SD and the drift, in a `Prior`; their squares, in a belief


def learn_priors(
    timeline: Timeline,
    defaults: Mapping[Term, Prior],
    fixed: Collection[Term],
    optional: Collection[Term],
) -> dict[Term, Prior]:
    """Priors that suit these rows. ``optional`` terms are left out if they are negligible."""
    trust = np.interp(len(timeline), [FEWEST_ROWS, ENOUGH_ROWS], [0, 1])
    if not trust:
        return dict(defaults)
    terms, start = list(defaults), np.array(list(defaults.values()), dtype=float)
    evidence = Evidence(_some_students(timeline), terms)
    free = np.array([[term not in fixed] for term in terms])
    penalty = (trust * LEEWAY) ** -2

    # Resilient backpropagation: each x has its own step, which is halved after it overshoots.
    priors = start.copy()
    x, step, last_gradient = np.zeros((3, len(terms), 2))
    passes = 8 if len(timeline) > 30_000 else 16
    for turn in range(passes):
        gradient, curvature = evidence.run(priors)
        gradient = free * (gradient - penalty * x)
        if turn == 0:
            step = np.minimum(np.abs(gradient) / (curvature + penalty), 0.4) + 0.02 * trust
        else:
            step = np.minimum(step * np.where(gradient * last_gradient > 0, 1.2, 0.5), 0.7)
        x, last_gradient = x + step * np.sign(gradient), gradient
        priors[:, SPREADS] = start[:, SPREADS] * np.exp(x)
        if np.abs(step * gradient).sum() < 1:  # the log-likelihood that this step can gain
            break

    dropped = evidence.negligible(optional, trust * NEGLIGIBLE)
    return {term: Prior(*row) for term, row in zip(terms, priors.tolist()) if term not in dropped}


def _some_students(timeline: Timeline) -> Timeline:
    if len(timeline) <= MOST_ROWS:
        return timeline
    students = timeline.levels("student")
    turn = np.random.default_rng(0).permutation(len(students.names))[students.codes]
    return timeline.take(np.sort(by_code(turn)[:MOST_ROWS]))


class Evidence:
    """What some rows say about the priors of some terms."""

    def __init__(self, timeline: Timeline, terms: list[Term]) -> None:
        design = Design([term_columns(timeline, term) for term in terms], len(timeline))
        self.terms, self.n_shared = terms, design.n_shared
        term_of = design.join(range(len(terms))).astype(int)  # each coefficient's
        rows = Rows.of(design.dense, design.blocks, timeline.y, timeline.learned)
        # Beliefs in the order of their first use lie near each other, which doubles the speed.
        codes, used = pd.factorize(rows.codes)
        self.rows = rows._replace(codes=codes.astype(np.int32))
        self.term_of = np.append(term_of[: self.n_shared], term_of[self.n_shared + used])
        self.tape = Tape.empty(self.rows)

    def run(self, priors: Floats) -> tuple[Floats, Floats]:
        """Filter the rows. Gives the gradient and curvature by each log SD and log drift."""
        k, (mean, sd, drift, fade) = self.n_shared, priors.T
        first = np.column_stack([mean, sd**2, drift**2, 1 - fade])[self.term_of]
        shared = first[:k, MEAN].copy(), np.diag(first[:k, VARIANCE])
        self.beliefs = last = Beliefs(*shared, first[k:].copy(), np.zeros(len(first) - k, bool))
        filtering.predict_and_learn(self.rows, last, self.tape)

        gradient = np.zeros((len(first), 2))
        by_variance = filtering.gradient(self.rows, last.own, self.tape)
        gradient[k:] = 2 * first[k:, SPREADS] * by_variance[:, SPREADS]
        # A shared coefficient's prior should be wider if the rows put it over one SD away.
        distance = (last.mean - first[:k, MEAN]) ** 2 + last.covariance.diagonal()
        gradient[:k, 0] = distance / np.maximum(first[:k, VARIANCE], 1e-300) - 1
        return self._by_term(gradient), self._by_term(gradient**2) / 2

    def _by_term(self, columns: Floats) -> Floats:
        return np.column_stack([np.bincount(self.term_of, c, len(self.terms)) for c in columns.T])

    def negligible(self, optional: Collection[Term], limit: float) -> set[Term]:
        """The terms that the last run could have done without. One that was always 0 is kept."""
        can_go = np.array([term in optional for term in self.terms])
        places = [*self._negligible_shared(can_go, limit), *self._negligible_own(can_go, limit)]
        return {self.terms[place] for place in places}

    def _negligible_shared(self, can_go: np.ndarray, limit: float) -> list[int]:
        """One at a time, because a term takes over the work of a similar one that has gone."""
        mean, covariance = self.beliefs.mean, self.beliefs.covariance
        used = np.count_nonzero(self.rows.dense, axis=0)
        left = [a for a in range(self.n_shared) if can_go[self.term_of[a]] and used[a]]
        gone = []
        while left:
            # The expected cost of fixing a coefficient at 0 is (z^2 + 1) / 2.
            z_squared = mean[left] ** 2 / np.maximum(covariance.diagonal()[left], 1e-300)
            cost = (z_squared + 1) / 2 / used[left]
            if cost.min() > limit:
                break
            a = left.pop(cost.argmin())
            share = covariance[a] / max(covariance[a, a], 1e-300)
            mean, covariance = mean - share * mean[a], covariance - np.outer(share, covariance[a])
            gone.append(self.term_of[a])
        return gone

    def _negligible_own(self, can_go: np.ndarray, limit: float) -> list[int]:
        """A shift of s in the logit costs s^2 / 10, and other terms make up over half of that.

        A tenth of what is still in doubt counts too, since later rows may bring it out.
        """
        own, codes, values = self.beliefs.own, self.rows.codes, self.rows.values
        shown, doubt = own[:, MEAN] ** 2, own[:, VARIANCE]
        columns = np.zeros((len(self.term_of), 2))
        columns[self.n_shared :, 0] = np.bincount(codes, values**2, len(own)) * (shown + doubt / 10)
        columns[self.n_shared :, 1] = np.bincount(codes, values != 0, len(own))
        shifts, used = self._by_term(columns).T
        return np.flatnonzero(can_go & (shifts / 25 < limit * used)).tolist()
