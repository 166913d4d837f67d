"""Simulated students answer one item after another, each answer changing the next."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from lkt_helpers.arrays import Floats, Ints, compiled

_ROWS_TO_TUNE_ON = 1_000_000


class Practice(NamedTuple):
    """All that is settled before anyone answers.

    `item`, `seconds` and `luck` have a row per student and a column per response. An answer is
    correct when its luck, a uniform draw, is below its probability.
    """

    difficulty: Floats
    q_matrix: Ints
    gains: Floats
    item: Ints
    seconds: Ints
    luck: Floats


def respond_at_rate(rate: float, ability: Floats, practice: Practice) -> tuple[float, Floats]:
    """The intercept that gives this success rate, and each response's probability under it."""
    some = ability[: max(1, _ROWS_TO_TUNE_ON // practice.item.shape[1])]
    intercept = brentq(lambda b: _respond(b + some, practice).mean() - rate, -500, 500, xtol=1e-3)
    return intercept, _respond(intercept + ability, practice)


@compiled
def _respond(ability: Floats, practice: Practice) -> Floats:
    difficulty, q_matrix, gains, item, seconds, luck = practice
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
