"""Maximum likelihood for Bayesian Knowledge Tracing, all KCs at once.

Students who began a KC with the same outcomes are in the same state, so the sequences are
merged into a tree of prefixes, and each pass visits a prefix once. A pass gives the likelihood,
its gradient and its information matrix; the steps are Levenberg-Marquardt, within the bounds.
"""

import math
from typing import Any

import numpy as np

from lkt_helpers.arrays import Floats, Ints, compiled, step

PARAMETERS = ("prior", "learn", "guess", "slip", "forget")
STARTS = np.array(
    [[0.3, 0.2, 0.15, 0.1, 0.02], [0.05, 0.05, 0.28, 0.28, 0.1], [0.7, 0.5, 0.02, 0.02, 0.005]]
)
MOST_STEPS = 500
TINY = 1e-100  # arithmetic near underflow is very slow


@step
def chance(unknown: Any, guess: Any, slip: Any) -> Any:
    """The probability of a correct answer, given the probability that the KC is not mastered."""
    return unknown * guess + (1 - unknown) * (1 - slip)


@step
def after(unknown: float, y: float, theta: Any) -> float:
    """Bayes' rule on one outcome, then a chance to learn or forget.

    The state is 1 - mastery, which keeps its precision after a long run of successes.
    """
    if_unknown = unknown * (theta[2] if y else 1 - theta[2])
    if_known = (1 - unknown) * (1 - theta[3] if y else theta[3])
    posterior = if_unknown / (if_unknown + if_known)
    posterior = max(posterior, TINY) if posterior else 0.0
    return posterior * (1 - theta[1]) + (1 - posterior) * theta[4]  # type: ignore[no-any-return]


@compiled
def trace(keys: Ints, kcs: Ints, y: Floats, theta: Floats, states: Floats, before: Floats) -> None:
    for i in range(len(keys)):
        before[i] = states[keys[i]]
        if not math.isnan(y[i]):
            states[keys[i]] = after(before[i], y[i], theta[kcs[i]])


@compiled
def _grow_tree(keys: Ints, y: Floats, at: Ints, nodes: Ints, size: int) -> int:
    """A node is: parent, outcome that led here, KC, failures, successes, and two children."""
    for i in range(len(keys)):
        node, outcome = at[keys[i], 0], at[keys[i], 1]
        if outcome >= 0:
            if not nodes[node, 5 + outcome]:
                nodes[size, 0], nodes[size, 1], nodes[size, 2] = node, outcome, nodes[node, 2]
                nodes[node, 5 + outcome] = size
                size += 1
            node = nodes[node, 5 + outcome]
        nodes[node, 3 + int(y[i])] += 1
        at[keys[i], 0], at[keys[i], 1] = node, int(y[i])
    return size


@compiled
def _likelihood(nodes: Ints, theta: Floats, todo: Any, state: Floats, out: Floats) -> None:
    """Row k of ``out`` gets KC k's information (5 by 5), gradient (5) and log-likelihood.

    A node's ``state`` is the derivative of 1 - mastery by each parameter, and then its value.
    """
    slope = np.empty(5)
    for i in range(len(nodes)):
        parent, y, kc = nodes[i, 0], nodes[i, 1], nodes[i, 2]
        if not todo[kc]:
            continue
        learn, guess, slip, forget = theta[kc, 1], theta[kc, 2], theta[kc, 3], theta[kc, 4]
        if parent < 0:
            for j in range(5):
                state[i, j] = -1.0 if j == 0 else 0.0
            state[i, 5] = 1 - theta[kc, 0]
        else:
            u = state[parent, 5]
            a, b = (guess, 1 - slip) if y else (1 - guess, slip)
            inverse = 1 / (u * a + (1 - u) * b)
            scale = (1 - learn - forget) * inverse * inverse
            for j in range(5):
                carried = scale * a * b * state[parent, j]
                state[i, j] = carried if abs(carried) > TINY**1.5 else 0.0
            state[i, 1] -= u * a * inverse
            state[i, 2] += (2 * y - 1) * scale * u * (1 - u) * b
            state[i, 3] += (2 * y - 1) * scale * u * (1 - u) * a
            if forget:  # at 0 this slope overflows in a long sequence, and is not needed
                state[i, 4] += 1 - u * a * inverse
            state[i, 5] = after(u, y, theta[kc])
            if u * a * inverse < TINY:  # held at the floor, it no longer depends on the past
                state[i, 0] = state[i, 1] = state[i, 2] = state[i, 3] = 0.0
        u, wrong, right = state[i, 5], nodes[i, 3], nodes[i, 4]
        p = chance(u, guess, slip)
        for j in range(5):
            slope[j] = (guess + slip - 1) * state[i, j]
        slope[2] += u
        slope[3] -= 1 - u
        gradient, weight = right / p - wrong / (1 - p), right / p**2 + wrong / (1 - p) ** 2
        for j in range(5):
            out[kc, 25 + j] += gradient * slope[j]
            for m in range(5):
                out[kc, 5 * j + m] += weight * slope[j] * slope[m]
        if right:
            out[kc, 30] += right * math.log(p)
        if wrong:
            out[kc, 30] += wrong * math.log(1 - p)


def maximise(
    keys: Ints, key_kcs: Ints, y: Floats, n_kcs: int, low: Floats, high: Floats
) -> tuple[Floats, bool]:
    """The best parameters for each KC over a few starts, and whether all of them converged."""
    nodes = np.zeros((n_kcs + len(keys), 7), np.int32)
    nodes[:n_kcs, 0], nodes[:n_kcs, 2] = -1, np.arange(n_kcs)
    at = np.column_stack([key_kcs, np.full(len(key_kcs), -1)])
    nodes = nodes[: _grow_tree(keys, y, at, nodes, n_kcs)]
    state = np.empty((len(nodes), 6))

    def evaluate(theta: Floats, todo: Any) -> Floats:
        out = np.zeros((len(STARTS), n_kcs, 31))
        for start in np.flatnonzero(todo.any(axis=1)):
            _likelihood(nodes, theta[start], todo[start], state, out[start])
        return out

    theta = np.repeat(np.clip(STARTS, low, high)[:, None], n_kcs, axis=1)
    todo, damping = np.ones(theta.shape[:2], bool), np.full(theta.shape[:2], 0.01)
    now, stretch = evaluate(theta, todo), np.ones_like(damping)
    for _ in range(MOST_STEPS):
        trial = theta.copy()
        trial[todo], promised = _step(theta[todo], now[todo], damping[todo], low, high)
        todo[todo] = promised > 1e-5 - 1e-7 * now[todo][:, 30]
        if not todo.any():
            break
        trial = np.clip(theta + stretch[..., None] * (trial - theta), low, high)
        tried = evaluate(trial, todo)
        better = todo & (tried[..., 30] > now[..., 30]) & np.isfinite(tried).all(axis=-1)
        hoped = ((trial - theta) * now[..., 25:30]).sum(axis=-1) / 2
        gained = tried[..., 30] - now[..., 30]
        as_hoped = better & (gained > hoped / 2)
        # Where the likelihood is much flatter than the information says, take longer steps.
        stretch = np.where(better & (gained > 1.5 * hoped), 3 * stretch, np.maximum(stretch / 3, 1))
        theta[better], now[better] = trial[better], tried[better]
        damping = np.where(as_hoped, damping / 3, np.minimum(damping * 4 + 0.001, 1e12))
    best = now[..., 30].argmax(axis=0), np.arange(n_kcs)
    for bound in (low, high):  # a step onto a bound can miss it by rounding
        theta = np.where(np.abs(theta - bound) <= 1e-12, bound, theta)
    return theta[best], not todo[best].any()


def _step(
    theta: Floats, now: Floats, damping: Floats, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """The next parameters to try, and the gain that the step promises."""
    gradient, information = now[:, 25:30], now[:, :25].reshape(-1, 5, 5)
    diagonal = np.arange(5)
    information[:, diagonal, diagonal] *= 1 + 1e-9 + damping[:, None]
    information[:, diagonal, diagonal] += 1e-6 + damping[:, None]
    held = ((theta <= low + 1e-12) & (gradient <= 0)) | ((theta >= high - 1e-12) & (gradient >= 0))
    change, promised = np.zeros_like(theta), []
    for _ in range(3):  # a parameter that would cross a bound stops there, and the rest adjust
        system = np.where(held[..., None], np.eye(5), information)
        wanted = np.linalg.solve(system, np.where(held, change, gradient)[..., None])[..., 0]
        promised.append((wanted * gradient).sum(axis=1))
        change = np.clip(wanted, low - theta, high - theta)
        held |= change != wanted
    return np.clip(theta + change, low, high), promised[0]
