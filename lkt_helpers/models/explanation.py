"""Why one prediction is what it is."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, sigmoid
from lkt_helpers.features.columns import Columns
from lkt_helpers.formulas.terms import GLOBAL, Term
from lkt_helpers.tables import Table


class Explanation(Table):
    """A row per term: its ``level``, ``value``, ``coefficient`` and ``contribution``.

    The contributions sum to ``logit``. ``sentence`` says the same in words, and
    ``lkt.plots.waterfall`` draws it.
    """

    @property
    def logit(self) -> float:
        return float(self["contribution"].sum())

    @property
    def probability(self) -> float:
        return float(sigmoid(self.logit))

    @property
    def sentence(self) -> str:
        return self.notes


def level_text(name: Any) -> str:
    return ":".join(name) if isinstance(name, tuple) else str(name)


def explain_row(
    parts: Sequence[tuple[Term, Columns, Floats]],
    row: int,
    attrs: Mapping[Any, Any],
    extra: dict[str, float] | None = None,
) -> Explanation:
    """Explain a row, given each term's columns and its coefficient for each of them."""
    lines: list[tuple[str, str, float, float]] = []
    effects: dict[str, float] = {}
    for term, columns, coef in parts:
        if columns.levels is None:
            own = [("", columns.values[row], coef[0])]
        else:
            entries = np.asarray(columns.levels.entries(np.array([row])))
            codes = columns.levels.codes[entries]
            values = columns.values[entries] if columns.values.size else np.ones(len(codes))
            own = list(zip(map(level_text, columns.levels.names[codes]), values, coef[codes]))
        lines += [(str(term), *line) for line in own]
        if term != GLOBAL:
            effects[_in_words(term)] = sum(value * weight for _, value, weight in own)
    lines += [(name, "", 1.0, value) for name, value in (extra or {}).items()]
    table = pd.DataFrame(lines, columns=["term", "level", "value", "coefficient"]).set_index("term")
    explanation = Explanation(table.assign(contribution=table["value"] * table["coefficient"] + 0))
    explanation.notes = _sentence(explanation.probability, effects)
    explanation.attrs = dict(attrs)
    return explanation


def _in_words(term: Term) -> str:
    if len(term.factors) > 1:
        return str(term)
    factor = term.factors[0]
    if term.is_intercept:
        return f"{term} (the baseline for this {factor.component})"
    return f"{term} ({factor.feature.meaning})"


def _sentence(probability: float, effects: dict[str, float]) -> str:
    chance = "over 99%" if probability > 0.995 else f"{probability:.0%}"
    chance = "under 1%" if probability < 0.005 else chance
    clauses = []
    for verb, sign in (("raised", 1), ("lowered", -1)):
        strongest = max(effects, key=lambda name: sign * effects[name], default=None)
        if strongest and sign * effects[strongest] >= 0.005:
            clauses.append(f"{verb} most by {strongest}")
    reasons = f": {', and '.join(clauses)}" if clauses else ""
    return f"The chance of a correct answer is {chance}{reasons}."
