"""Maximum likelihood for Bayesian Knowledge Tracing, all KCs at once.

Students who began a KC with the same outcomes are in the same state, so the sequences are
merged into a tree of prefixes, and each pass visits a prefix once. A pass follows the model's
recurrence together with its derivatives, which gives the likelihood, its gradient and its
information matrix. The steps are Levenberg-Marquardt, within the bounds.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from lkt_helpers.arrays import Floats, Ints, Mask, compiled
from lkt_helpers.formulas.vocabulary import TINY
from lkt_helpers.rows.cells import STUDY

PRIOR, LEARN, GUESS, SLIP, FORGET = range(5)
STARTS = np.array(
    [[0.3, 0.2, 0.15, 0.1, 0.02], [0.05, 0.05, 0.28, 0.28, 0.1], [0.7, 0.5, 0.02, 0.02, 0.005]]
)
MOST_STEPS = 500
STUDIED = 2  # the third outcome in the tree
NODE = np.dtype(
    [
        ("parent", "i4"),  # -1 for a KC's root, the empty prefix
        ("outcome", "i4"),  # that led here from the parent
        ("kc", "i4"),
        ("answers", "i4", 3),  # how many wrong answers, right ones and study trials came next
        ("children", "i4", 3),  # the nodes that those lead to, or 0 if there are none yet
    ]
)


class Likelihood(NamedTuple):
    """For each start and KC."""

    loglik: Floats
    gradient: Floats
    information: Floats


@compiled
def _grow_tree(keys: Ints, y: Floats, at: Ints, last: Ints, nodes: Any, size: int) -> int:
    """Each sequence was last ``at`` a node, where it gave the outcome ``last`` (-1 at first)."""
    for i in range(len(keys)):
        node, outcome = at[keys[i]], last[keys[i]]
        if outcome >= 0:
            if not nodes[node].children[outcome]:
                child = nodes[size]
                child.parent, child.outcome, child.kc = node, outcome, nodes[node].kc
                nodes[node].children[outcome] = size
                size += 1
            node = nodes[node].children[outcome]
        outcome = STUDIED if y[i] == STUDY else int(y[i])
        nodes[node].answers[outcome] += 1
        at[keys[i]], last[keys[i]] = node, outcome
    return size


@compiled
def _add_likelihood(
    nodes: Any, theta: Floats, todo: Mask, unmastered: Floats, derivative: Floats, out: Likelihood
) -> None:
    """A node's ``unmastered`` is 1 - mastery, and has a ``derivative`` by each parameter."""
    p_derivative = np.empty(5)
    for i in range(len(nodes)):
        parent, y, kc = nodes[i].parent, nodes[i].outcome, nodes[i].kc
        if not todo[kc]:
            continue
        learn, forget = theta[kc, LEARN], theta[kc, FORGET]
        guess, slip = theta[kc, GUESS], theta[kc, SLIP]
        if parent < 0:
            unmastered[i] = 1 - theta[kc, PRIOR]
            for j in range(5):
                derivative[i, j] = -1.0 if j == PRIOR else 0.0
        else:
            u = unmastered[parent]
            if_not, if_mastered = (guess, 1 - slip) if y else (1 - guess, slip)
            sign = 2 * y - 1
            if y == STUDIED:  # it says nothing about mastery
                if_not, if_mastered, sign = 1.0, 1.0, 0
            inverse = 1 / (u * if_not + (1 - u) * if_mastered)
            posterior, scale = u * if_not * inverse, (1 - learn - forget) * inverse * inverse
            for j in range(5):
                carried = scale * if_not * if_mastered * derivative[parent, j]
                derivative[i, j] = carried if abs(carried) > TINY**1.5 else 0.0
            derivative[i, LEARN] -= posterior
            derivative[i, GUESS] += sign * scale * u * (1 - u) * if_mastered
            derivative[i, SLIP] += sign * scale * u * (1 - u) * if_not
            if forget:  # at 0 this derivative overflows in a long sequence, and is not needed
                derivative[i, FORGET] += 1 - posterior
            if posterior < TINY:  # held at the floor, it no longer depends on the past
                posterior = TINY if posterior else 0.0
                for j in range(FORGET):
                    derivative[i, j] = 0.0
            unmastered[i] = posterior * (1 - learn) + (1 - posterior) * forget

        u, wrong, right = unmastered[i], nodes[i].answers[0], nodes[i].answers[1]
        p = u * guess + (1 - u) * (1 - slip)
        for j in range(5):
            p_derivative[j] = (guess + slip - 1) * derivative[i, j]
        p_derivative[GUESS] += u
        p_derivative[SLIP] -= 1 - u
        inverse = 1 / (p * (1 - p))
        by_p = (right * (1 - p) - wrong * p) * inverse
        weight = (right * (1 - p) ** 2 + wrong * p**2) * inverse**2
        for j in range(5):
            out.gradient[kc, j] += by_p * p_derivative[j]
            for m in range(j + 1):  # `_step` mirrors this half
                out.information[kc, j, m] += weight * p_derivative[j] * p_derivative[m]
        if right:
            out.loglik[kc] += right * math.log(p)
        if wrong:
            out.loglik[kc] += wrong * math.log(1 - p)


def maximise(
    keys: Ints, kc_of_key: Ints, y: Floats, n_kcs: int, low: Floats, high: Floats
) -> tuple[Floats, bool]:
    """The best parameters for each KC over a few starts, and whether all of them converged.

    ``low`` and ``high`` hold five bounds for all KCs, or a row of five for each.
    """
    nodes = np.zeros(n_kcs + len(keys), NODE)
    nodes["parent"][:n_kcs], nodes["kc"][:n_kcs] = -1, np.arange(n_kcs)
    size = _grow_tree(keys, y, kc_of_key.copy(), np.full_like(kc_of_key, -1), nodes, n_kcs)
    nodes = nodes[:size]
    unmastered, derivative = np.empty(len(nodes)), np.empty((len(nodes), 5))
    shape = (len(STARTS), n_kcs)

    def evaluate(theta: Floats, todo: Mask) -> Likelihood:
        out = Likelihood(np.zeros(shape), np.zeros((*shape, 5)), np.zeros((*shape, 5, 5)))
        for start in np.flatnonzero(todo.any(axis=1)):
            own = Likelihood(out.loglik[start], out.gradient[start], out.information[start])
            _add_likelihood(nodes, theta[start], todo[start], unmastered, derivative, own)
        return out

    low, high = np.broadcast_to(low, (*shape, 5)), np.broadcast_to(high, (*shape, 5))
    theta = np.ascontiguousarray(np.clip(STARTS[:, None], low, high))
    todo, damping, stretch = np.ones(shape, bool), np.full(shape, 0.01), np.ones(shape)
    now = evaluate(theta, todo)
    for _ in range(MOST_STEPS):
        trial, bounds = theta.copy(), (low[todo], high[todo])
        trial[todo], promised = _step(
            theta[todo], now.gradient[todo], now.information[todo], damping[todo], *bounds
        )
        todo[todo] = promised > 1e-5 - 1e-7 * now.loglik[todo]
        if not todo.any():
            break
        trial = np.clip(theta + stretch[..., None] * (trial - theta), low, high)
        tried = evaluate(trial, todo)
        hoped, gained = ((trial - theta) * now.gradient).sum(axis=-1) / 2, tried.loglik - now.loglik
        better = todo & (gained > 0) & np.isfinite(tried.information).all(axis=(-2, -1))
        # Where the likelihood is much flatter than the information says, take longer steps.
        stretch = np.where(better & (gained > 1.5 * hoped), 3 * stretch, np.maximum(stretch / 3, 1))
        as_hoped = better & (gained > hoped / 2)
        damping = np.where(as_hoped, damping / 3, np.minimum(damping * 4 + 0.001, 1e12))
        for kept, new in [(theta, trial), *zip(now, tried)]:
            kept[better] = new[better]
    best = now.loglik.argmax(axis=0), np.arange(n_kcs)
    for bound in (low, high):  # a step onto a bound can miss it by rounding
        theta = np.where(np.abs(theta - bound) <= 1e-12, bound, theta)
    return theta[best], not todo[best].any()


def _step(
    theta: Floats, gradient: Floats, information: Floats, damping: Floats, low: Floats, high: Floats
) -> tuple[Floats, Floats]:
    """The next parameters to try, and the gain that the step promises."""
    information += np.tril(information, -1).mT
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
