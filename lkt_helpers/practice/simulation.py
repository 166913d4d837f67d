"""Try policies on simulated students, who answer by one fit while a tutor chooses by another."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError, require_count
from lkt_helpers.evaluation.scoring import margin
from lkt_helpers.formulas.terms import numeric_columns
from lkt_helpers.logs.simulate import numbered_names
from lkt_helpers.models.base import Fit
from lkt_helpers.models.choosing import STOP, Options, Policy, as_policy, best
from lkt_helpers.parallel import progress
from lkt_helpers.practice import latency as timing
from lkt_helpers.practice.cohorts import Cohort, cohort_for, log_of
from lkt_helpers.practice.policies import in_seconds, require_latency
from lkt_helpers.rows.clock import DAY, on_clock
from lkt_helpers.rows.levels import JOINER, distinct_cells, level_names

MOST_PAIRS = 20_000_000  # of a student and a question


class Simulation(NamedTuple):
    """What `simulate_practice` returns.

    Attributes
    ----------
    log
        The practice, as an ordinary log with a column ``policy``.
    scores
        For each ``policy``, the students' mean test ``score`` with its 95% interval ``low`` to
        ``high``, and their mean ``trials`` and ``minutes``.
    tests
        Each student's test score, with a column for each policy. A row is one student under all
        of them, so compare two policies by the difference of their columns.
    """

    log: pd.DataFrame
    scores: pd.DataFrame
    tests: pd.DataFrame


def simulate_practice(
    policies: Any,
    *,
    answers: Fit,
    tutor: Fit,
    budget: float | str | None = None,
    trials: int | None = None,
    delay: float | str = "3d",
    students: int = 100,
    ability_sd: float = 0.0,
    questions: pd.DataFrame | None = None,
    latency: timing.Latency | None = None,
    seed: int = 0,
) -> Simulation:
    """Let new students practise under each policy, and test them later.

    A student's test score is their mean chance on all the questions, by ``answers``. Every
    policy gets the same students, with the same luck.

    Parameters
    ----------
    policies
        A policy from ``lkt.policies`` or a function of your own; or a dict of names and those.
    answers, tutor
        The fit by which students answer, and the one that the policy consults. With the same fit
        for both, the tutor is never wrong about a student, which flatters the policy.
    budget, trials
        No question is begun after this much time, such as ``"30min"``, or this many trials.
    delay
        The time from a student's last answer to their test.
    ability_sd
        The spread of abilities, in logits, that ``answers`` is given and the tutor is not told.
    questions
        A row for each, with the columns that the fits read. By default they are the items in the
        rows of ``answers`` or, if neither fit reads ``item``, the KCs; each with the values of
        other columns that it has most often.
    latency
        How long answers take. The default is ``lkt.latency(answers)``.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> log = lkt.simulate()
    >>> answers = lkt.fit(log, "intercept(kc) + logsuc(kc) + logfail(kc) + recency(kc)")
    >>> tutor = lkt.fit(log, lkt.MODELS["pfa"])
    >>> result = simulate_practice(lkt.policies.weakest(), answers=answers, tutor=tutor, trials=20)
    >>> len(result.log)
    2000
    """
    if not (isinstance(answers, Fit) and isinstance(tutor, Fit)):
        raise LKTError("answers= and tutor= each take what lkt.fit returns.")
    if budget is None and trials is None:
        raise LKTError('Say how long students practise: budget="30min", trials=100, or both.')
    require_count("students", students, 2)
    require_count("trials", 1 if trials is None else trials, 1)
    if not 0 <= ability_sd < math.inf:
        raise LKTError(f"ability_sd={ability_sd!r} must be 0 or more.")
    named = policies if isinstance(policies, Mapping) else {"policy": policies}
    if not named:
        raise LKTError("There are no policies to compare. Pass at least one.")
    named = {name: as_policy(policy) for name, policy in named.items()}
    questions = _questions(questions, answers, tutor)
    if students * len(questions) > MOST_PAIRS:
        raise LKTError(f"{len(questions):,} questions= are too many for {students:,} students=.")
    latency = timing.latency(answers) if latency is None else latency
    require_latency(latency)

    start = (answers.record.last_time or 0.0) + DAY
    end = math.inf if budget is None else start + in_seconds("budget", budget)
    course = Course(answers, tutor, questions, latency, start, end, trials, ability_sd, seed)
    wait, logs, scores, tests = in_seconds("delay", delay), [], [], {}
    for name, policy in named.items():
        names = numbered_names(f"{name} ", students).tolist()
        log, test = course.run(policy, names, wait)
        tests[name] = test
        half = margin(test / students, np.arange(students))
        logs.append(log.assign(policy=name))
        row = {"policy": name, "score": test.mean()}
        row |= {"low": max(test.mean() - half, 0.0), "high": min(test.mean() + half, 1.0)}
        row |= {"trials": len(log) / students, "minutes": log["duration"].sum() / students / 60}
        scores.append(row)

    log = pd.concat(logs).sort_values("time", kind="stable", ignore_index=True)
    log = log.astype(dict.fromkeys(log.select_dtypes("category"), str) | {"correct": np.int64})
    log = log.assign(time=on_clock(log["time"].to_numpy(), answers.record.clock), order=log.index)
    table = pd.DataFrame(scores)
    log.attrs = table.attrs = {"name": "Simulated practice", "simulated": True}
    return Simulation(log, table, pd.DataFrame(tests))


def _questions(given: pd.DataFrame | None, answers: Fit, tutor: Fit) -> pd.DataFrame:
    """The columns that the fits read, with the one that names each question first."""
    if given is None and (answers.reloaded or not answers.n):
        raise LKTError("answers= holds no rows to take the questions from. Pass questions=.")
    rows = answers.training.frame if given is None else given
    if not isinstance(rows, pd.DataFrame) or not {"kc", "item"} & set(rows):
        raise LKTError("Pass questions=, a table with a column 'kc' or 'item' and a row for each.")
    levels = [*answers.components, *tutor.components]
    by_item = "item" in rows and ("item" in levels or given is not None or "kc" not in rows)
    name = "item" if by_item else "kc"
    numbers = sorted(numeric_columns(answers.terms + tutor.terms) - {"time", "duration"})
    table = rows.filter(list(dict.fromkeys([name, "kc", *levels, *numbers])))
    for column in table.columns.difference(numbers):
        cell_of_row, cells = distinct_cells(table[column])
        texts = [JOINER.join(level_names(cell)) for cell in cells]
        table[column] = pd.Categorical(texts)[cell_of_row]
    table = table[table[name] != ""]
    if table.empty or not (given is None or table[name].is_unique):
        raise LKTError(f"Pass questions=, with exactly one row for each {name}.")
    kind = table.groupby(list(table), observed=True, dropna=False).ngroup().to_numpy()
    commonest = np.argsort(-np.bincount(kind)[kind], kind="stable")
    return table.take(commonest).drop_duplicates(name).sort_values(name) if given is None else table


@dataclass(frozen=True)
class Course:
    """All that is the same under every policy."""

    answers: Fit
    tutor: Fit
    questions: pd.DataFrame
    latency: timing.Latency
    start: float
    end: float
    trials: int | None
    ability_sd: float
    seed: int

    def run(self, policy: Policy, students: list[str], delay: float) -> tuple[pd.DataFrame, Floats]:
        """The log of their practice, and their test scores."""
        rng, n = np.random.default_rng(self.seed), len(students)
        odds = np.exp(rng.normal(0, self.ability_sd, (n, 1)))
        truth = cohort_for(self.answers, self.questions, students)
        belief = cohort_for(self.tutor, self.questions, students)

        def true_chance(asked: Ints, time: Floats) -> Floats:
            p = truth.chance(asked, time)
            return odds * p / (odds * p + 1 - p)

        names, everyone = pd.Index(self.questions.iloc[:, 0].tolist()), np.arange(n)[:, None]
        tries, successes = np.zeros((2, n, len(names)))
        since, time = np.full((n, len(names)), np.inf), np.full((n, 1), self.start)
        active, turns = np.ones((n, 1), bool), []
        each_trial = itertools.count() if self.trials is None else range(self.trials)
        for _ in progress(each_trial, "Practising"):
            options = Options(names, tries, successes, since, partial(_forecast, belief, time))
            asked = best(policy.rate(options))[:, None]
            active &= (asked != STOP) & (time < self.end)
            p = true_chance(asked, time)
            y = np.where(active, rng.random((n, 1)) < p, np.nan)
            duration = active * np.where(y == 1, self.latency.right(p), self.latency.wrong)
            turns.append((asked, time, y, duration))
            if not active.any():
                break
            truth.take_in(*turns[-1])
            belief.take_in(*turns[-1])
            time, since = time + duration, since + 1
            since[everyone, asked] = 0
            tries[everyone, asked] += active
            successes[everyone, asked] += y == 1
        log = log_of(self.questions, students, turns).dropna(subset="correct")
        return log, true_chance(truth.everything, time + delay).mean(axis=1)


def _forecast(belief: Cohort, now: Floats, seconds: float, correct: float | None) -> Floats:
    if correct is None:
        return belief.chance(belief.everything, now + seconds)
    return belief.chance_after(now, correct, now + seconds)
