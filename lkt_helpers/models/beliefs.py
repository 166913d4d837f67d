"""Gaussian beliefs about coefficients, updated after each response (assumed-density filtering).

The shared coefficients have a full covariance: ``shared`` holds it, with the means as a last
row. Each per-level coefficient is a row of ``own``: mean, variance, and the variance that it
gains at each response, which lets an ability drift.
"""

import math

import numpy as np

from lkt_helpers.arrays import Floats, Ints, compiled


@compiled
def replay(
    dense: Floats, starts: Ints, codes: Ints, values: Floats, y: Floats,
    shared: Floats, own: Floats, out: Floats,
) -> None:  # fmt: skip
    """Predict each row, then learn from it. A row of ``out`` is p, the logit and its variance."""
    k = len(dense)
    x, spread = np.empty(k), np.empty(k)
    for i in range(len(y)):
        logit = variance = 0.0
        for a in range(k):
            x[a], spread[a] = dense[a, i], 0.0
        for a in range(k):
            logit += shared[k, a] * x[a]
            for b in range(k):
                spread[b] += shared[a, b] * x[a]
        for a in range(k):
            variance += spread[a] * x[a]
        for e in range(starts[i], starts[i + 1]):
            logit += own[codes[e], 0] * values[e]
            variance += own[codes[e], 1] * values[e] ** 2
        variance = max(variance, 0.0)
        caution = 1 / math.sqrt(1 + math.pi * variance / 8)
        p = 1 / (1 + math.exp(min(-caution * logit, 700.0)))
        out[i, 0], out[i, 1], out[i, 2] = p, logit, variance
        if math.isnan(y[i]):
            continue

        surprise, information = caution * (y[i] - p), caution**2 * p * (1 - p)
        for a in range(k):
            shared[k, a] += surprise * spread[a]
            for b in range(k):
                shared[a, b] -= information * (spread[a] * spread[b])
        for e in range(starts[i], starts[i + 1]):
            reach = own[codes[e], 1] * values[e]
            own[codes[e], 0] += surprise * reach
            own[codes[e], 1] += own[codes[e], 2] - information * reach**2
