"""A prediction in a teacher's words: its terms in families, and the facts behind them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.features.context import BREAK
from lkt_helpers.formulas.terms import Term
from lkt_helpers.formulas.vocabulary import Family
from lkt_helpers.rows.clock import DAY
from lkt_helpers.rows.timeline import Timeline

Effects = Mapping[Term, float]  # what each term adds to a logit
MOST_REASONS = 3
SLIGHT = 0.05  # in logits: about one point of chance
UNITS = {"week": 7 * DAY, "day": DAY, "hour": 3600, "minute": 60}
NUMBERS = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


def family_of(term: Term) -> Family:
    families = {factor.feature.family for factor in term.factors}
    if Family.OTHER in families:
        return Family.OTHER
    if any(factor.situational for factor in term.factors):
        return Family.CONTEXT
    of_student = any(factor.component == "student" for factor in term.varying)
    if term.components == {"student"} or of_student:
        return Family.STUDENT
    if Family.TIMING in families:
        return Family.TIMING
    if families == {Family.DIFFICULTY} and "student" not in term.components:
        return Family.DIFFICULTY
    return Family.RECORD


def is_about_the_past(term: Term) -> bool:
    """Whether it reads the student's history. It need not be 0 when that is empty."""
    personal = "student" in term.grouped_by
    return not personal and family_of(term) not in (Family.DIFFICULTY, Family.OTHER)


def _totals(effects: Effects) -> dict[Family, float]:
    found = [(family_of(term), effect) for term, effect in effects.items()]
    present = [family for family in Family if family in dict(found)]
    return {family: sum(x for own, x in found if own is family) for family in present}


def by_family(effects: Effects, logit: float) -> pd.Series:
    totals = {family.value: total for family, total in _totals(effects).items()}
    return pd.Series({"starting point": logit - sum(totals.values())} | totals, name="contribution")


def sentence(probability: float, effects: Effects, timeline: Timeline, at: int) -> str:
    """The chance in a row, and the facts behind the families that move it most."""
    chance = "over 99%" if probability > 0.995 else f"{probability:.0%}"
    chance = "under 1%" if probability < 0.005 else chance
    totals = _totals(effects)
    largest = sorted(totals, key=lambda family: -abs(totals[family]))[:MOST_REASONS]
    sentences = [f"The chance of a correct answer is {chance}."]
    for heading, sign in (("In the student's favour", 1), ("Against the student", -1)):
        facts = []
        for family in largest:
            if sign * totals[family] >= SLIGHT:
                own = [term for term in effects if family_of(term) is family]
                strongest = max(own, key=lambda term: sign * effects[term])
                facts.append(_fact(strongest, sign, timeline, at))
        if facts:
            sentences.append(f"{heading}: {'; '.join(facts)}.")
    return " ".join(sentences)


def _fact(term: Term, sign: int, timeline: Timeline, at: int) -> str:
    """What a term has seen in a row, if it raises the chance (sign 1) or lowers it (-1)."""
    family, past = family_of(term), _earlier(timeline, at, "student")
    if family is Family.OTHER:
        column = next(factor.component for factor in term.factors if factor.is_numeric)
        return f"{column} is {timeline.numbers(column)[at]:.3g}"
    if family is Family.CONTEXT:
        return _just_before(term, timeline, at, past)
    if family is Family.STUDENT:
        y = timeline.y[past][~timeline.studied[past]]
        if not len(y):
            return "they have only studied so far" if len(past) else "who the student is"
        return f"they have got {y.sum():,.0f} of {len(y):,} right overall"

    factors = (*term.varying, *term.factors)
    component = next(factor.component for factor in factors if factor.component != "student")
    what = {"item": "this question", "kc": "this topic"}.get(component, f"this {component}")
    if family is Family.DIFFICULTY:
        return f"{what} is {'an easy' if sign > 0 else 'a hard'} one"
    tries = np.intersect1d(past, _earlier(timeline, at, component), assume_unique=True)
    if not len(tries):
        return f"they have not tried {what} before"
    if family is Family.RECORD:
        y = timeline.y[tries][~timeline.studied[tries]]
        return f"they {_record(y, sign)} on {what}" if len(y) else f"they have only studied {what}"
    if not timeline.has("time"):
        return f"they saw {what} {_counted(int((past >= tries[-1]).sum()), 'question')} ago"
    return f"they saw {what} {_time_since(timeline, tries[-1], at)} ago"


def _just_before(term: Term, timeline: Timeline, at: int, past: Ints) -> str:
    if not len(past):
        return "this is their first question"
    factor = next(factor for factor in term.factors if factor.situational)
    if factor.feature.family is Family.TIMING and timeline.has("time"):
        time = timeline.numbers("time")
        lately = past[time[past] > time[at] - BREAK]
        if len(lately) < 2 or factor.feature.momentary:
            return f"their last answer was {_time_since(timeline, past[-1], at)} ago"
        right = np.nansum(timeline.y[lately])
        return (
            f"they have done {len(lately):,} questions in the last half hour, {right:,.0f} rightly"
        )
    if factor.component == "student":
        if timeline.studied[past[-1]]:
            return "they have just studied"
        return f"they got the question before {'right' if timeline.y[past[-1]] else 'wrong'}"
    levels = timeline.take(past[-1:]).levels(factor.component).names
    return f"they have just worked on {' and '.join(levels) or 'something else'}"


def _earlier(timeline: Timeline, at: int, component: str) -> Ints:
    """The tries before a row that share a level with it."""
    levels = timeline.levels(component)
    own = levels.codes[levels.entries(np.array([at]))]
    alike = levels.collect(np.isin(levels.codes, own)) > 0
    return np.flatnonzero((alike & ~np.isnan(timeline.y_or_study))[:at])


def _record(y: Floats, sign: int) -> str:
    """Even wrong answers are practice, so they can raise the chance."""
    outcome = "right" if y[-1] else "wrong"
    streak = len(y) if (y == y[-1]).all() else int(np.argmax(y[::-1] != y[-1]))
    if bool(y[-1]) == (sign > 0):
        return f"got their last {_number(streak)} {outcome}"
    if (y.mean() > 0.5) == (sign > 0):
        return f"have got {y.sum():,.0f} of {len(y):,} right"
    return f"have had {_counted(len(y), 'attempt')}"


def _time_since(timeline: Timeline, earlier: int, at: int) -> str:
    seconds = timeline.numbers("time")[at] - timeline.numbers("time")[earlier]
    for unit, length in UNITS.items():
        if seconds >= length:
            return _counted(round(seconds / length), unit)
    return "under a minute"


def _number(n: int) -> str:
    return NUMBERS[n] if n < len(NUMBERS) else f"{n:,}"


def _counted(n: int, unit: str) -> str:
    return f"{_number(n)} {unit}" if n == 1 else f"{_number(n)} {unit}s"
