"""Response logs drawn from a model whose parameters are known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, overload

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, compiled, sigmoid
from lkt_helpers.errors import LKTError, require_count
from lkt_helpers.rows.clock import DAY

_FIRST_DAY = np.datetime64("2024-01-08T09:00:00", "ns")
_ROWS_TO_TUNE_ON = 1_000_000


@dataclass(frozen=True, eq=False)
class Truth:
    """The model behind a simulated log.

    Attributes
    ----------
    formula : str
        The true model, ready for `fit`.
    intercept : float
        The global intercept.
    coef : dict
        The coefficient of each term that has only one, such as ``"logsuc(kc)"``.
    ability, kc_difficulty, item_difficulty : Series
        Logits by level. An ability is added to the logit, and a difficulty subtracted.
    probability : Series
        Each row's true chance of a correct answer, on the log's index.
    """

    formula: str
    intercept: float
    coef: dict[str, float]
    ability: pd.Series[float]
    kc_difficulty: pd.Series[float]
    item_difficulty: pd.Series[float]
    probability: pd.Series[float]


@overload
def simulate(
    *sizes: int, return_truth: Literal[True], **options: Any
) -> tuple[pd.DataFrame, Truth]: ...
@overload
def simulate(*sizes: int, return_truth: Literal[False] = ..., **options: Any) -> pd.DataFrame: ...
def simulate(  # type: ignore[misc]
    students: int = 100,
    kcs: int = 10,
    items: int | None = None,
    responses: int = 60,
    *,
    seed: int = 0,
    success_rate: float = 0.65,
    kcs_per_item: int = 1,
    times: bool = True,
    sessions: int = 3,
    ability_sd: float = 0.8,
    kc_sd: float = 0.8,
    item_sd: float = 0.4,
    success_gain: float = 0.8,
    failure_gain: float = 0.2,
    recency_gain: float = 3.0,
    forgetting: float = 0.3,
    return_truth: bool = False,
) -> pd.DataFrame | tuple[pd.DataFrame, Truth]:
    """Simulate students who learn and forget.

    Students start on different days of one month, and practise a mix of KCs in sessions some
    days apart. The logit of a correct answer is::

        intercept + ability - kc_difficulty - item_difficulty
        + success_gain * logsuc(kc) + failure_gain * logfail(kc)
        + recency_gain * recency(kc, forgetting)

    with the KC terms summed over a row's KCs. As in a real tutor, feedback follows a wrong
    answer, so `duration` gives the answer away.

    Parameters
    ----------
    students, kcs, items : int
        How many there are. By default each KC has four items. With one item per KC, items have
        no difficulty of their own.
    responses : int
        Rows per student.
    seed : int
        The same seed gives the same log.
    success_rate : float
        The share of correct answers to aim for, which sets the intercept.
    kcs_per_item : int
        Each item has from one to this many KCs, joined by ``~~``.
    times : bool
        False leaves out `time`, `duration` and forgetting.
    sessions : int
        Sittings per student.
    ability_sd, kc_sd, item_sd : float
        The spread of abilities and difficulties, in logits.
    success_gain, failure_gain, recency_gain, forgetting : float
        As in the formula above.
    return_truth : bool
        Return ``(log, truth)``, with the parameters and true probabilities in a `Truth`.

    Examples
    --------
    >>> log, truth = simulate(students=20, kcs=4, responses=30, return_truth=True)
    >>> len(log), log["kc"].nunique()
    (600, 4)
    >>> truth.coef
    {'logsuc(kc)': 0.8, 'logfail(kc)': 0.2, 'recency(kc, 0.3)': 3.0}
    """
    items = 4 * kcs if items is None else items
    counts = {"students": students, "kcs": kcs, "items": items, "responses": responses}
    for name, count in (counts | {"sessions": sessions, "kcs_per_item": kcs_per_item}).items():
        require_count(name, count, 1)
    if not kcs_per_item <= kcs <= items:
        raise LKTError(f"Make kcs_per_item <= kcs <= items; they are {kcs_per_item, kcs, items}.")
    for name, share in {"success_rate": success_rate, "forgetting": forgetting}.items():
        if not 0 < share < 1:
            raise LKTError(f"{name}={share!r} must lie between 0 and 1.")
    for name, spread in {"ability_sd": ability_sd, "kc_sd": kc_sd, "item_sd": item_sd}.items():
        if not 0 <= spread < np.inf:
            raise LKTError(f"{name}={spread!r} must be 0 or more.")
    if not np.isfinite([success_gain, failure_gain, recency_gain]).all():
        raise LKTError("success_gain, failure_gain and recency_gain must be finite numbers.")

    rng = np.random.default_rng(seed)
    ability = pd.Series(rng.normal(0, ability_sd, students), numbered_names("s", students))
    kc_difficulty = pd.Series(rng.normal(0, kc_sd, kcs), numbered_names("kc", kcs))
    item_sd = item_sd if items > kcs else 0
    item_difficulty = pd.Series(rng.normal(0, item_sd, items), numbered_names("q", items))
    q_matrix = _q_matrix(rng, items, kcs, kcs_per_item)
    item = _choose_items(rng, students, responses, kcs, items)
    seconds = _schedule(rng, students, responses, sessions)

    difficulty = item_difficulty.to_numpy() + np.append(kc_difficulty, 0)[q_matrix].sum(axis=1)
    recency_gain = recency_gain if times else 0
    gains = np.array([success_gain, failure_gain, recency_gain, forgetting], dtype=float)
    luck = rng.random(item.shape)
    practice = Practice(difficulty, q_matrix, gains, item, seconds, luck)
    intercept, probability = _respond_at_rate(success_rate, np.asarray(ability), practice)

    by_time = np.argsort(seconds, axis=None, kind="stable")
    correct = (luck < probability).ravel()[by_time]
    chance = pd.Series(probability.ravel()[by_time], name="probability") if return_truth else None
    del practice, luck, probability  # At ten million rows, each of these arrays is 80 MB.
    item = item.ravel()[by_time]
    seconds = seconds.ravel()[by_time]
    kc_names = kc_difficulty.index.tolist()
    item_kcs = pd.Index(["~~".join(kc_names[k] for k in sorted(row) if k >= 0) for row in q_matrix])
    columns: dict[str, Any] = {
        "student": ability.index.take(by_time // responses),
        "kc": item_kcs.take(item),
        "item": item_difficulty.index.take(item),
        "correct": correct.astype(np.int64),
    }
    del by_time, item
    if times:
        columns["time"] = _FIRST_DAY + seconds.view("timedelta64[s]")
        columns["duration"] = (rng.uniform(2, 8.5, len(correct)) + 6 * ~correct).round(1)
    log = pd.DataFrame(columns | {"order": np.arange(len(correct))}, copy=False)
    log.attrs = {"name": "Simulated students", "simulated": True}
    if chance is None:
        return log

    coef = {"logsuc(kc)": success_gain, "logfail(kc)": failure_gain}
    if times:
        coef[f"recency(kc, {forgetting})"] = recency_gain
    levels = ["intercept(student)", "intercept(kc)"]
    if items > kcs:
        levels.append("intercept(item)")
    formula = " + ".join([*levels, *coef])
    return log, Truth(formula, intercept, coef, ability, kc_difficulty, item_difficulty, chance)


def numbered_names(prefix: str, count: int) -> pd.Index[str]:
    """Labels padded with zeros, so that they sort as their numbers do."""
    return pd.Index([f"{prefix}{i + 1:0{len(str(count))}}" for i in range(count)])


def _q_matrix(rng: np.random.Generator, items: int, kcs: int, most: int) -> Ints:
    """A row of distinct KC numbers for each item, padded with -1. Item i has KC i % kcs."""
    steps = rng.integers(1, kcs // most + 1, (items, most))
    steps[:, 0] = np.arange(items)
    used = np.arange(most) <= rng.integers(most, size=(items, 1))
    return np.where(used, steps.cumsum(axis=1) % kcs, -1)


def _choose_items(
    rng: np.random.Generator, students: int, responses: int, kcs: int, items: int
) -> Ints:
    """Each student's items, from few enough KCs that each comes up about four times or more."""
    studied = min(kcs, max(1, responses // 4))
    kc = rng.integers(kcs, size=(students, 1)) + rng.integers(studied, size=(students, responses))
    kc %= kcs
    item: Ints = kc + kcs * rng.integers((items - 1 - kc) // kcs + 1)
    return item


def _schedule(rng: np.random.Generator, students: int, responses: int, sessions: int) -> Ints:
    """The second of each student's each response."""
    gaps = rng.integers(15, 45, (students, responses))
    starts = np.unique(np.arange(sessions) * responses // sessions)
    gaps[:, starts] = rng.lognormal(np.log(2 * DAY), 0.8, (students, len(starts)))
    gaps[:, 0] = rng.integers(30 * DAY, size=students)
    return gaps.cumsum(axis=1)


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


def _respond_at_rate(rate: float, ability: Floats, practice: Practice) -> tuple[float, Floats]:
    """The intercept that gives this success rate, and each response's probability under it."""
    from scipy.optimize import brentq

    some = ability[: max(1, _ROWS_TO_TUNE_ON // practice.item.shape[1])]
    intercept = brentq(lambda b: _respond(b + some, practice).mean() - rate, -500, 500, xtol=1e-3)
    return intercept, _respond(intercept + ability, practice)


@compiled
def _respond(ability: Floats, practice: Practice) -> Floats:
    """Students answer one item after another, each answer changing the next."""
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
            probability[student, turn] = sigmoid(logit)
            counts = successes if luck[student, turn] < probability[student, turn] else failures
            for kc in kcs:
                if kc >= 0:
                    counts[kc] += 1
                    last_seen[kc] = now
    return probability
