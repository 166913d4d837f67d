"""The few kernels behind all features.

A *running* kernel is a small state and a step that takes in one response: its outcome ``y``,
one more number ``x`` (a time, a weight) and a parameter ``d``. A *recalling* kernel keeps the
whole history and reads a summary from it. The batch pass compiles these functions into a loop;
the live tracker calls them as they are.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

from lkt_helpers.arrays import Floats, Ints, compiled, step

State = Any  # a row of an array in the batch pass, a list in the tracker
Take = Callable[[State, float, float, float], None]
Read = Callable[[Floats, float, float, Floats], None]
TINY = 1e-100


@step
def counts(state: State, y: float, x: float, d: float) -> None:
    """Successes, failures."""
    state[0] += y
    state[1] += 1 - y


@step
def weighted(state: State, y: float, x: float, d: float) -> None:
    """The sum of x^d over successes, and over failures."""
    state[0] += y * x**d
    state[1] += (1 - y) * x**d


@step
def practice(state: State, y: float, x: float, d: float) -> None:
    """The sum of the durations x. A missing or negative one adds nothing."""
    if 0 < x < math.inf:
        state[0] += x


@step
def decayed(state: State, y: float, x: float, d: float) -> None:
    """S, F, and the log-odds that a long streak has added beyond what S / F can hold."""
    successes, failures = state[0] * d + y, state[1] * d + (1 - y)
    if failures < TINY:
        state[0] = successes
        state[2] -= math.log(d)
    elif successes < TINY:
        state[1] = failures
        state[2] += math.log(d)
    else:
        state[0], state[1], state[2] = successes, failures, 0.0


@step
def errors(state: State, y: float, x: float, d: float) -> None:
    """The decayed sum of x - y."""
    state[0] = state[0] * d + (x - y)


@step
def moments(state: State, y: float, x: float, d: float) -> None:
    """Whether there is any row; x of the first row and of the last; the last outcome."""
    if not state[0]:
        state[0], state[1] = 1.0, x
    state[2], state[3] = x, y


@step
def spacing(state: State, y: float, x: float, d: float) -> None:
    """Whether there is any row; the last time; the sum of 1 / ln(gap + e)."""
    if state[0]:
        state[2] += 1 / math.log(max(x - state[1], 1.0) + math.e)
    state[0], state[1] = 1.0, x


@step
def fading(state: State, y: float, x: float, d: float) -> None:
    """The last x; successes and failures before it, faded at rate d; those exactly at it."""
    gap = x - state[0]
    if gap > 0:
        old, last = math.exp(-d * gap), math.exp(-d * max(gap, 1.0))
        state[1], state[3] = state[1] * old + state[3] * last, 0.0
        state[2], state[4] = state[2] * old + state[4] * last, 0.0
    state[0] = x
    state[3] += y
    state[4] += 1 - y


# A recalling kernel's ``past`` has one row per response: outcome, x, successes so far.


@step
def counts_within(past: Floats, x: float, seconds: float, out: Floats) -> None:
    """Successes and failures that are at most ``seconds`` old."""
    low, high = 0, len(past)
    while low < high:
        middle = (low + high) // 2
        if x - past[middle, 1] > seconds:
            low = middle + 1
        else:
            high = middle
    out[0] = past[-1, 2] - past[low, 2] + past[low, 0] if low < len(past) else 0.0
    out[1] = len(past) - low - out[0]


@step
def power_ages(past: Floats, x: float, d: float, out: Floats) -> None:
    """The sums of age^(1 - d) and of age^-d."""
    for i in range(len(past)):
        age = max(x - past[i, 1], 1.0)
        weight = math.exp(-d * math.log(age))
        out[0] += age * weight
        out[1] += weight


@step
def decayed_window(past: Floats, window: float, d: float, out: Floats) -> None:
    """``decayed`` on the last ``window`` outcomes."""
    for i in range(max(len(past) - int(window), 0), len(past)):
        decayed(out, past[i, 0], 0.0, d)


@functools.cache
def running_pass(take: Take) -> Callable[..., None]:
    """The loop that notes each history's state before each of its rows."""

    def run(keys: Ints, y: Floats, x: Floats, d: float, states: Floats, before: Floats) -> None:
        for i in range(len(keys)):
            state = states[keys[i]]
            for j in range(len(state)):
                before[j, i] = state[j]
            if not math.isnan(y[i]):
                take(state, y[i], x[i], d)

    run.__qualname__ = f"{take.__name__}_pass"  # each kernel gets its own file in numba's cache
    return compiled(run)


@functools.cache
def recalling_pass(read: Read) -> Callable[..., None]:
    """The loop that reads each row's history. ``ends`` starts as each key's place in ``past``."""

    def run(
        keys: Ints, y: Floats, x: Floats, d: Any, ends: Ints, past: Floats, out: Floats
    ) -> None:
        starts = ends.copy()
        for i in range(len(keys)):
            start, end = starts[keys[i]], ends[keys[i]]
            read(past[start:end], x[i], d, out[i])
            if not math.isnan(y[i]):
                past[end, 0], past[end, 1] = y[i], x[i]
                past[end, 2] = y[i] + (past[end - 1, 2] if end > start else 0.0)
                ends[keys[i]] += 1

    if getattr(read, "__module__", None) != __name__:  # a user's feature stays plain Python
        return run
    run.__qualname__ = f"{read.__name__}_pass"
    return compiled(run)
