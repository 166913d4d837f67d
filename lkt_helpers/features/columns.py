"""Turn terms into numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import FormulaError, LKTError
from lkt_helpers.features.batch import BatchHistory, row_values
from lkt_helpers.features.states import States
from lkt_helpers.formulas.parser import parse
from lkt_helpers.formulas.terms import Factor, Term, Terms, free_factors
from lkt_helpers.rows.levels import Levels
from lkt_helpers.rows.timeline import Resample, Timeline

NO_VALUES = np.empty(0)  # in place of values that are all 1, to save time and memory


@dataclass(frozen=True, eq=False)
class Columns:
    """A term's part of the design: one column, or with ``levels`` one column per level."""

    values: Floats  # one per row, or one per entry of ``levels``, or NO_VALUES
    levels: Levels | None = None

    @property
    def width(self) -> int:
        return 1 if self.levels is None else len(self.levels.names)

    @property
    def names(self) -> pd.Index | None:
        return None if self.levels is None else self.levels.names

    def times(self, coef: Floats) -> Floats:
        """The term's share of each row's logit."""
        if self.levels is None:
            return self.values * coef
        return self.levels.collect(_product(coef[self.levels.codes], self.values))


def compute_features(log: pd.DataFrame, formula: str) -> pd.DataFrame:
    """The value of each term in each row, from the rows before it.

    Returns a column per term, on the log's index. The column of an ``intercept`` holds the
    row's level. Parameters must be given: only `fit` can estimate them.

    >>> log = pd.DataFrame({"student": "a", "kc": "add", "correct": [1, 0, 1]})
    >>> compute_features(log, "linesuc(kc) + linefail(kc)").to_numpy().tolist()
    [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]
    """
    timeline = Timeline.of(log)
    terms = terms_on(timeline, formula)
    if free := free_factors(terms):
        raise FormulaError(
            f"{free[0]} needs values for its parameters, such as {free[0].at_start()}. "
            "To use estimated ones, pass fit.formula."
        )
    table = {}
    for term in terms:
        if term.is_intercept and len(term.factors) == 1:
            table[str(term)] = log[term.factors[0].component].to_numpy()
        elif term.factors:
            columns = term_columns(timeline, term)
            table[str(term)] = timeline.restore(columns.times(np.ones(columns.width)))
    return pd.DataFrame(table, index=log.index)


def terms_on(timeline: Timeline, formula: str) -> Terms:
    """Parse a formula for use on these rows."""
    terms = parse(formula, timeline.columns, timeline.kind_of)
    for term in terms:
        if any(factor.feature.everyone for factor in term.factors):
            timeline.warn_without_clock(str(term))
    return terms


def term_columns(timeline: Timeline, term: Term, final: States | None = None) -> Columns:
    """A term's values. With ``final``, its histories' last states are written there."""
    shared = NO_VALUES
    by_level = dict.fromkeys(term.grouped_by, NO_VALUES)
    for factor in term.varying:
        values = _factor_values(timeline, factor, final)
        if factor.per_level:
            by_level[factor.component] = _product(by_level[factor.component], values)
        else:
            shared = _product(shared, values)
    if not by_level:
        return Columns(shared if shared.size else np.ones(len(timeline)))

    (first, values), *others = by_level.items()
    levels = timeline.levels(first)
    for component, more in others:
        levels, left, right = levels.cross(timeline.levels(component))
        values = _product(
            values[left] if values.size else NO_VALUES, more[right] if more.size else NO_VALUES
        )
    return Columns(_product(values, levels.spread(shared) if shared.size else NO_VALUES), levels)


def _product(a: Floats, b: Floats) -> Floats:
    if not a.size:
        return b
    return a * b if b.size else a


def _factor_values(timeline: Timeline, factor: Factor, final: States | None) -> Floats:
    """One value per entry if each level has its own coefficient, else one per row."""
    if factor.feature.everyone and isinstance(timeline, Resample):
        # Among everyone's rows a student's copy would see its twin's answer: read the real rows.
        real, rows = timeline.real, timeline.position
        entries = real.levels(factor.component).entries(rows) if factor.per_level else rows
        return _factor_values(real, factor, None)[entries]
    try:
        if factor.is_numeric:
            values = row_values(timeline, factor.component)
        else:
            history = BatchHistory(timeline, factor.component, factor.feature.everyone, final)
            with np.errstate(all="ignore"):
                values = np.ascontiguousarray(factor.value(history), dtype=float)
            if not factor.per_level:
                values = history.levels.collect(values, mean=factor.feature.averaged)
            if factor.situational and timeline.has(str(factor)):  # as `Questions` gives it
                given = timeline.numbers(str(factor))
                values = np.where(np.isnan(given), values, given)
    except LKTError as error:
        raise type(error)(f"Cannot compute {factor}. {error}") from None
    if not np.isfinite(values).all():
        raise LKTError(
            f"{factor} is NaN or infinite in {(~np.isfinite(values)).sum():,} rows. Check its "
            "parameters and, in a feature of your own, what an empty history gives."
        )
    return np.asarray(values)
