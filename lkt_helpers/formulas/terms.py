"""A parsed formula: terms, each a product of one or more factors."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lkt_helpers.arrays import Value
from lkt_helpers.formulas.vocabulary import Family, Feature
from lkt_helpers.rows.leaks import known_after_response

NAME = r"[^\W\d][\w.]*"
LENGTHS_OF_TIME = ("within", "ignore_gap")  # the options that are written like "7d"
SECONDS = {"s": 1, "m": 60, "min": 60, "h": 3_600, "d": 86_400, "w": 604_800}


def column_text(name: str) -> str:
    """A column's name as a formula writes it."""
    return name if re.fullmatch(NAME, name) else "`" + name.replace("`", "``") + "`"


def component_text(name: str) -> str:
    return f"known({column_text(name)})" if known_after_response(name) else column_text(name)


def number_text(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def window_seconds(text: str) -> float | None:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([a-z]+)", text)
    return float(match[1]) * SECONDS[match[2]] if match and match[2] in SECONDS else None


@dataclass(frozen=True)
class Factor:
    """A feature on a component, such as ``recency$(kc, 0.25)``."""

    name: str
    component: str
    parameters: tuple[float | None, ...]  # None: to be estimated
    options: tuple[tuple[str, float | str], ...]
    mark: str  # "" shares a coefficient, "$" gives each level one, "@" also shrinks them
    feature: Feature = field(compare=False, repr=False)
    numbered: bool = field(default=False, compare=False)  # its levels are numbers: never bare

    @property
    def is_intercept(self) -> bool:
        """Whether its value is always 1, at one level or another."""
        return self.name == "intercept" or self.feature.names_a_level

    @cached_property
    def group(self) -> str:
        """What its levels are levels of: its column, or the feature that names them."""
        return self.key if self.feature.names_a_level else self.component

    @cached_property
    def key(self) -> str:
        """Its text, without a mark."""
        return str(replace(self, mark=""))

    @cached_property
    def is_numeric(self) -> bool:
        """Whether its component is a column of numbers, which has no levels or histories."""
        return self.name == "numer"

    @cached_property
    def situational(self) -> bool:
        """Whether it is about where a question falls in a student's day, not about its topic."""
        if self.mark and not self.is_intercept:
            return False
        passing = self.feature.family is Family.TIMING or self.feature.momentary
        return self.feature.family is Family.CONTEXT or (passing and self.component == "student")

    @cached_property
    def per_level(self) -> bool:
        return bool(self.mark) or self.is_intercept

    @property
    def free(self) -> list[int]:
        """The positions of the parameters to estimate."""
        return [i for i, value in enumerate(self.parameters) if value is None]

    def at_start(self) -> Factor:
        """This factor with its free parameters at the values where estimation starts."""
        pairs = zip(self.parameters, self.feature.parameters.values())
        return replace(self, parameters=tuple(s if p is None else p for p, s in pairs))

    def with_parameter(self, position: int, value: float) -> Factor:
        before, after = self.parameters[:position], self.parameters[position + 1 :]
        return replace(self, parameters=(*before, float(value), *after))

    @cached_property
    def _keywords(self) -> dict[str, Any]:
        return {k: window_seconds(str(v)) if k in LENGTHS_OF_TIME else v for k, v in self.options}

    def value(self, history: Any) -> Value:
        return self.feature.function(history, *self.parameters, **self._keywords)

    def __str__(self) -> str:
        arguments = [component_text(self.component)]
        if len(self.free) < len(self.parameters):
            arguments += ["?" if p is None else number_text(p) for p in self.parameters]
        for key, value in self.options:
            if key in LENGTHS_OF_TIME:
                arguments.append(f'{key}="{value}"')
            elif isinstance(value, str):
                arguments.append(f"{key}={column_text(value)}")
            else:
                arguments.append(f"{key}={number_text(value)}")
        return f"{self.name}{self.mark}({', '.join(arguments)})"


Settings = Mapping[Factor, Factor]  # a factor as written -> the same with values for its parameters


@dataclass(frozen=True, eq=False)
class Term:
    """A product of factors. With none, it is the global intercept."""

    factors: tuple[Factor, ...]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and set(self.factors) == set(other.factors)

    def __hash__(self) -> int:
        return hash(frozenset(self.factors))

    @cached_property
    def grouped_by(self) -> tuple[str, ...]:
        """The components whose levels each have their own coefficient."""
        return tuple(dict.fromkeys(f.group for f in self.factors if f.per_level))

    @property
    def varying(self) -> list[Factor]:
        """The factors whose value is not always 1."""
        return [factor for factor in self.factors if not factor.is_intercept]

    @property
    def components(self) -> set[str]:
        return {factor.component for factor in self.factors}

    @property
    def random(self) -> bool:
        return any(factor.mark == "@" for factor in self.factors)

    @property
    def is_intercept(self) -> bool:
        return not self.varying

    def shrunk(self) -> Term:
        """The same term as a random effect."""
        return Term(tuple(replace(f, mark="@") if f.per_level else f for f in self.factors))

    def using(self, settings: Settings) -> Term:
        return Term(tuple(settings.get(factor, factor) for factor in self.factors))

    def __str__(self) -> str:
        if len(self.factors) < 2:
            return str(self.factors[0]) if self.factors else "intercept"
        bare = [f for f in self.factors if f.name == "intercept" and not (f.mark or f.numbered)]
        return ":".join(component_text(f.component) if f in bare else str(f) for f in self.factors)


GLOBAL = Term(())
Terms = tuple[Term, ...]


def formula_text(terms: Terms) -> str:
    parts = [str(term) for term in terms if term != GLOBAL]
    return " + ".join(parts if GLOBAL in terms else ["0", *parts]) or "1"


def free_factors(terms: Terms) -> list[Factor]:
    """The factors with parameters to estimate. One that is in several terms counts once."""
    return list(dict.fromkeys(f for term in terms for f in term.factors if f.free))


def numeric_columns(terms: Terms) -> set[str]:
    """The columns that ``numer`` and ``weight=`` read."""
    factors = [factor for term in terms for factor in term.factors]
    weights = {str(value) for f in factors for key, value in f.options if key == "weight"}
    return weights | {factor.component for factor in factors if factor.is_numeric}


def count_parameters(terms: Terms) -> int:
    return sum(len(factor.free) for factor in free_factors(terms))


def starting_settings(terms: Terms) -> dict[Factor, Factor]:
    return {factor: factor.at_start() for factor in free_factors(terms)}
