"""Simulated students answer one item after another, each answer changing the next."""

import numpy as np
from scipy.optimize import brentq

from lkt_helpers.arrays import Floats, Ints, compiled

_ROWS_TO_TUNE_ON = 1_000_000


def respond_at_rate(
    success_rate: float,
    ability: Floats,
    difficulty: Floats,
    q_matrix: Ints,
    gains: Floats,
    item: Ints,
    seconds: Ints,
    luck: Floats,
) -> tuple[float, Floats]:
    """The intercept that gives this success rate, and each response's probability under it.

    `item`, `seconds` and `luck` have a row per student and a column per response. An answer is
    correct when its luck, a uniform draw, is below its probability.
    """

    def respond(intercept: float, students: int) -> Floats:
        logit = intercept + ability[:students]
        return _respond(logit, difficulty, q_matrix, gains, item, seconds, luck)

    sample = max(1, _ROWS_TO_TUNE_ON // item.shape[1])
    intercept = brentq(lambda b: respond(b, sample).mean() - success_rate, -500, 500, xtol=1e-3)
    return intercept, respond(intercept, len(ability))


@compiled
def _respond(
    ability: Floats,
    difficulty: Floats,
    q_matrix: Ints,
    gains: Floats,
    item: Ints,
    seconds: Ints,
    luck: Floats,
) -> Floats:
    success_gain, failure_gain, recency_gain, forgetting = gains
    probability = np.empty((len(ability), item.shape[1]))
    successes, failures, last_seen = np.zeros((3, q_matrix.max() + 1))
    for student in range(len(ability)):
        successes[:] = failures[:] = 0
        for turn in range(item.shape[1]):
            now, kcs = seconds[student, turn], q_matrix[item[student, turn]]
            logit = ability[student] - difficulty[item[student, turn]]
            for kc in kcs:
                if kc >= 0 and successes[kc] + failures[kc] > 0:
                    logit += success_gain * np.log1p(successes[kc])
                    logit += failure_gain * np.log1p(failures[kc])
                    logit += recency_gain * (now - last_seen[kc]) ** -forgetting
            probability[student, turn] = 1 / (1 + np.exp(-logit))
            counts = successes if luck[student, turn] < probability[student, turn] else failures
            for kc in kcs:
                if kc >= 0:
                    counts[kc] += 1
                    last_seen[kc] = now
    return probability
