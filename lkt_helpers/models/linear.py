"""A fit whose logit is a sum of terms with fixed coefficients."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Mask, sigmoid
from lkt_helpers.errors import require_choice
from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.formulas.terms import Term
from lkt_helpers.models.base import Fit, History, Model, row_position
from lkt_helpers.models.explanation import Explanation, explain_row, level_text
from lkt_helpers.rows.timeline import States, Timeline


@dataclass(frozen=True, eq=False)
class FittedTerm:
    written: Term
    term: Term  # with values for its parameters
    levels: pd.Index | None
    coef: Floats

    @property
    def labels(self) -> list[str]:
        name = str(self.written)
        return [name] if self.levels is None else [f"{name}[{level_text(x)}]" for x in self.levels]

    def coef_for(self, columns: Columns) -> Floats:
        """The coefficient for each column of other rows. A new level gets 0."""
        if self.levels is None or columns.levels is None:
            return self.coef
        return np.append(self.coef, 0.0)[self.levels.get_indexer(columns.levels.names)]


def coefficients(parts: Sequence[FittedTerm]) -> pd.Series:
    labels = [label for part in parts for label in part.labels]
    values = np.concatenate([np.empty(0), *(part.coef for part in parts)])
    return pd.Series(values, labels, name="coefficient")


class LinearFit(Fit):
    saved: tuple[str, ...] = ("parts",)

    def __init__(self, model: Model, training: Timeline, parts: Sequence[FittedTerm]) -> None:
        super().__init__(model, training)
        self.parts = parts

    @property
    def coef(self) -> pd.Series:
        """The coefficients, labelled like ``logsuc(kc)`` and ``intercept(kc)[fractions]``."""
        return coefficients(self.parts)

    def coef_by_level(self, term: str) -> pd.Series:
        """One term's coefficients, on its levels: ``fit.coef_by_level("lineafm$(kc)")``."""
        parts = {str(part.written): part for part in self.parts if part.levels is not None}
        require_choice("term", term, parts)
        return pd.Series(parts[term].coef.copy(), parts[term].levels, name=term)

    def probabilities(self, timeline: Timeline) -> Floats:
        logit = np.zeros(len(timeline))
        for part in self.parts:
            # A term with no estimated parameter is the same for every fold's fit.
            compute = functools.partial(term_columns, timeline, part.term)
            columns = timeline.keep(part.term, compute) if part.term == part.written else compute()
            logit += columns.times(part.coef_for(columns))
        return np.asarray(sigmoid(logit))

    def new_levels(self, timeline: Timeline) -> Mask:
        new = np.zeros(len(timeline), bool)
        for components, known in {p.term.grouped_by: p.levels for p in self.parts}.items():
            if known is not None:
                new |= timeline.crossed(components).outside(known)
        return new

    def final_states(self, timeline: Timeline) -> States:
        states = dict(timeline.inherited)
        for part in self.parts:
            term_columns(timeline, part.term, states)
        return states

    def explain(
        self, log: pd.DataFrame, row: Any = None, history: History = "training"
    ) -> Explanation:
        """Each term's value and share of the logit, for the row with index label ``row``."""
        timeline, rows = self.locate(log, history)
        columns = [term_columns(timeline, part.term) for part in self.parts]
        parts = [(part.written, c, part.coef_for(c)) for part, c in zip(self.parts, columns)]
        return explain_row(parts, rows[row_position(log, row)], log.attrs)

    def _table(self) -> pd.DataFrame:
        rows = {}
        for part in self.parts:
            coef = f"{part.coef[0]:.3f}" if part.levels is None else _spread(part.coef)
            one = part.term.factors[0] if len(part.term.factors) == 1 else None
            rows[str(part.term)] = (coef, one.feature.meaning if one else "")
        return pd.DataFrame(list(rows.values()), list(rows), ["coefficient", "meaning"])


def _spread(coef: Floats) -> str:
    if not len(coef):
        return "no levels"
    return f"{len(coef):,} levels, {coef.min():.2f} to {coef.max():.2f}"
