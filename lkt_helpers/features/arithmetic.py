"""The arithmetic that several features share. ``h`` is the row's `History`."""

from typing import Any

import numpy as np

from lkt_helpers.features import kernels
from lkt_helpers.features.history import CLOCK, POSITION, History, Value

DAY = 86_400.0
Pair = tuple[Value, Value]  # a value for successes, and one for failures


def elapsed(seconds: Value) -> Value:
    """Exports round their times, so no elapsed time counts as less than a second."""
    return np.maximum(seconds, 1.0)


def pick(pair: Pair, part: str) -> Value:
    """A name ending in suc or fail takes successes or failures only; any other takes both."""
    return pair[0] if part == "suc" else pair[1] if part == "fail" else pair[0] + pair[1]


def count(h: History, part: str, within: float | None = None) -> Value:
    if within is None:
        return pick(h.run(kernels.counts, (0.0, 0.0)), part)
    return pick(h.recall(kernels.counts_within, (0.0, 0.0), "time", within), part)


def decayed(h: History, d: float, ghosts: float = 0.0, window: float | None = None) -> Any:
    start = (ghosts, ghosts, 0.0)
    if window is None:
        return h.run(kernels.decayed, start, d=d)
    return h.recall(kernels.decayed_window, start, window, d)


def logitdec(h: History, d: float, ghosts: float, window: float | None = None) -> Value:
    successes, failures, beyond = decayed(h, d, ghosts, window)
    return np.log(successes / failures) + beyond


def propdec(h: History, d: float, ghosts: float) -> Value:
    successes, failures, _ = decayed(h, d, ghosts)
    return successes / (successes + failures)


def geometric(d: float, m: Value) -> Value:
    """G(m) = 1 + d + ... + d^m."""
    return m + 1 if d == 1 else np.expm1((m + 1) * np.log(d)) / (d - 1)


def recency(h: History, d: float, part: str) -> Value:
    seen, _, last, outcome = h.moments()
    weight = seen if not part else outcome if part == "suc" else seen - outcome
    return weight * elapsed(h.now("time") - last) ** -d


def faded(h: History, source: str, rate: float, part: str = "") -> Value:
    """The sum of exp(-rate * age), with age measured on ``source``."""
    last, *sums = h.run(kernels.fading, (0.0,) * 5, source, rate)
    age = np.maximum(h.now(source) - last, 0.0)
    older, latest = pick((sums[0], sums[1]), part), pick((sums[2], sums[3]), part)
    return older * np.exp(-rate * age) + latest * np.exp(-rate * elapsed(age))


def base_rate(h: History, d: float) -> Value:
    return faded(h, POSITION, -np.log(d)) / d / geometric(d, h.now(POSITION) + 2)


def age(h: History, b: float | None = None, until_last: bool = False) -> Value:
    """Time since the first row. With ``b``, time off the practice clock counts b times."""

    def length(source: str) -> Value:
        _, first, last, _ = h.moments(source)
        return (last if until_last else h.now(source)) - first

    if b is None:
        return elapsed(length("time"))
    practice = length(CLOCK)
    return elapsed(practice + b * (length("time") - practice))


def spaced(h: History, d: float, b: float, c: float, once: float) -> Value:
    """A^-d M^c, where M is the mean spacing; ``once`` stands for M^c after one row."""
    n = h.n
    mean_spacing = age(h, b, until_last=True) / np.maximum(n - 1, 1)
    return age(h, b) ** -d * ((n > 1) * mean_spacing**c + (n == 1) * once)


def ppe(h: History, part: str, c: float, b: float, m: float, x: float) -> Value:
    n, tries = h.n, count(h, part)
    ages, weights = h.recall(kernels.power_ages, (0.0, 0.0), "time", x)
    mean_age = (ages + (n == 0)) / (weights + (n == 0))
    stability = h.run(kernels.spacing, (0.0, 0.0, 0.0), "time")[2] / np.maximum(n - 1, 1)
    return (tries > 0) * tries**c * mean_age ** -(b + m * stability)


def weight_sum(h: History, weight: str, part: str, power: float) -> Value:
    return pick(h.run(kernels.weighted, (0.0, 0.0), weight, power), part)
