"""Choose the next question: what a policy sees, what it is, and what it answers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Value
from lkt_helpers.errors import LKTError
from lkt_helpers.tables import as_html

STOP = -1  # in place of a question's number


@dataclass
class Options:
    """What a policy knows. Every array has a row per student and a column per name.

    Attributes
    ----------
    names
        The KCs or items to choose from.
    tries, successes
        The student's earlier tries at each, study trials included, and right answers.
    since
        How many other questions they have answered since; infinite before a first try.
    forecast
        ``forecast(seconds, correct)`` is the chance of a right answer that much later, if it
        is answered with this outcome now; or, with None, if it is not asked now.
    """

    names: pd.Index
    tries: Floats
    successes: Floats
    since: Floats
    forecast: Callable[[float, float | None], Floats]

    @cached_property
    def chance(self) -> Floats:
        """Of a right answer now."""
        return self.forecast(0.0, None)

    def gain(self, seconds: float) -> Floats:
        """How much a try now is expected to add to the chance that much later."""
        right, wrong, without = (self.forecast(seconds, y) for y in (1.0, 0.0, None))
        return self.chance * right + (1 - self.chance) * wrong - without


Rule = Callable[[Options], Value]


@dataclass(frozen=True)
class Policy:
    """Asks what ``score(options)`` rates highest; of equals, the first. ``why`` says it in words.

    >>> fewest_tries = Policy(lambda options: -options.tries, "it has had the fewest tries")
    >>> twice_each = fewest_tries.until(lambda options: options.tries >= 2)
    """

    score: Rule
    why: str = "your function rates it highest"
    stops: tuple[Rule, ...] = ()

    def until(self, stop: Rule) -> Policy:
        """The same, but never asking what a stopping rule marks True. With none left, it stops."""
        if not callable(stop):
            raise LKTError(
                f"A stopping rule is a function such as policies.tried(3), not {stop!r}."
            )
        return replace(self, stops=(*self.stops, stop))

    def rate(self, options: Options) -> Floats:
        """The scores, with minus infinity for whatever is not to be asked."""
        scores = _apply(self.score, options)
        for stop in self.stops:
            scores = np.where(_apply(stop, options), -np.inf, scores)
        return scores


def as_policy(policy: Any) -> Policy:
    if isinstance(policy, Policy):
        return policy
    is_ours = getattr(policy, "__module__", None) == "lkt_helpers.practice.policies"
    if is_ours or not callable(policy):  # ours may be a stopping rule, or not yet called
        raise LKTError(
            f"{policy!r} is not a policy. Pass one such as lkt.policies.nearest(0.8), or your own "
            "function of the options."
        )
    return Policy(policy)


def _apply(rule: Rule, options: Options) -> Floats:
    values, shape = rule(options), options.tries.shape
    try:
        numbers = np.broadcast_to(np.asarray(values, dtype=float), shape)
        if np.ndim(values) and not np.isnan(numbers).any():
            return numbers
    except (TypeError, ValueError):
        pass
    raise LKTError(
        "A policy's function or stopping rule must return an array like options.chance, with a "
        f"number for each student and each name {shape}, and no NaN."
    )


def best(scores: Floats) -> Ints:
    """Each student's next question, or STOP."""
    return np.where(scores.max(axis=1) > -np.inf, scores.argmax(axis=1), STOP)


@dataclass(frozen=True)
class Choice:
    """The ``name`` of what to ask next, or None to stop; ``why``; and a ``table`` of them all."""

    name: str | None
    why: str
    table: pd.DataFrame = field(repr=False, compare=False)

    @classmethod
    def of(cls, policy: Policy, options: Options) -> Choice:
        """For options with one student."""
        scores = policy.rate(options)
        facts = {x: getattr(options, x)[0] for x in ("chance", "tries", "successes", "since")}
        table = pd.DataFrame(facts | {"score": scores[0]}, options.names)
        table = table.sort_values("score", ascending=False, kind="stable")
        if best(scores)[0] == STOP:
            return cls(None, f"Stop: the policy is done with every {options.names.name}.", table)
        name, chance = table.index[0], table["chance"].iloc[0]
        why = f"Ask {name!r}: {policy.why}. The chance of a right answer is {chance:.0%}."
        return cls(name, why, table)

    def _repr_html_(self) -> str:
        return as_html(self.table.head(), above=self.why)
