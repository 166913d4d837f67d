"""How much would an estimate change with other students? Draw them again, and see."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError, require_count
from lkt_helpers.features.columns import term_columns
from lkt_helpers.features.history import BatchHistory, History
from lkt_helpers.formulas.terms import Factor, Term
from lkt_helpers.models.bkt import BKTFit
from lkt_helpers.models.inference import tail
from lkt_helpers.models.logistic import LogisticFit
from lkt_helpers.parallel import Workers
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.estimate import Estimate, complete
from lkt_helpers.tables import Table, noted

FEW_STUDENTS = 30


def bootstrap(fit: Any, resamples: int = 200, level: float = 0.95, seed: int = 0) -> Table:
    """Intervals for a logistic or BKT fit, from refitting it to students drawn with replacement.

    Nonlinear parameters and the spreads of random effects are estimated again each time. A
    student drawn twice is two students. A feature that reads everyone's rows, such as
    ``logitdecevol``, keeps reading the real log, so no student sees a twin's answers.

    Returns
    -------
    DataFrame
        A row per coefficient and parameter: ``estimate``, ``se``, the percentile interval ``low``
        to ``high``, and the number of ``resamples`` in which its level occurred. Coefficients of
        single students are left out: they do not vary with who else is drawn.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> fit = lkt.fit(lkt.simulate(students=40), "logsuc(kc) + recency(kc)")
    >>> bootstrap(fit, resamples=20).index.tolist()
    ['intercept', 'logsuc(kc)', 'recency(kc)', 'recency(kc).d']
    """
    if not isinstance(fit, LogisticFit | BKTFit):
        raise LKTError(
            "bootstrap takes the fit of a formula, a stepwise search or BKT, and was given "
            f"{type(fit).__name__}. To compare any two models' predictions, use paired_difference."
        )
    tail(level)
    estimates, students = _estimates(fit), len(fit.training.levels("student").names)
    draws = pd.DataFrame(resample(_refit, fit, students, resamples, seed, "Bootstrapping"))
    draws = draws.reindex(columns=estimates.index)
    low, high = np.array([interval(draws[name].to_numpy(), level) for name in draws]).T
    columns = {"estimate": estimates, "se": draws.std(), "low": low, "high": high}
    table = noted(
        pd.DataFrame(columns | {"resamples": draws.count()}),
        interval_note(level, resamples, students),
        "They ignore the search that chose the terms, so they are too narrow."
        * getattr(fit, "chosen_by_search", False),
    )
    table.attrs = dict(fit.training.whole.attrs)
    return table


def resample(
    job: Callable[[Any, Ints], Any], data: Any, students: int, resamples: int, seed: int, label: str
) -> list[Any]:
    """Call ``job(data, copies)`` for each resample; ``copies`` counts each student's draws."""
    require_count("resamples", resamples, 2)
    if students < 2:
        raise LKTError("Resampling students needs the rows of at least two students.")
    items = [(job, students, one) for one in np.random.SeedSequence(seed).spawn(resamples)]
    return Workers(data).map(_draw, items, label)


def _draw(data: Any, item: Any) -> Any:
    job, students, seed = item
    drawn = np.random.default_rng(seed).integers(students, size=students)
    return job(data, np.bincount(drawn, minlength=students))


def interval(draws: Floats, level: float) -> Floats:
    """The percentile interval of the draws that have a value."""
    draws = draws[~np.isnan(draws)]
    if not len(draws):
        return np.full(2, np.nan)
    return np.asarray(np.quantile(draws, [tail(level), 1 - tail(level)], method="weibull"))


def interval_note(level: float, resamples: int, students: int) -> str:
    few = " With so few students they tend to be too narrow." * (students < FEW_STUDENTS)
    return f"{level:.0%} intervals from {resamples:,} resamples of {students:,} students.{few}"


def _estimates(fit: LogisticFit | BKTFit) -> pd.Series:
    if isinstance(fit, BKTFit):
        low, high = fit.model.bounds()
        free = fit.parameters.loc[:, low < high]
        values = {f"{name}[{kc}]": x for name in free for kc, x in free[name].items()}
        found = pd.Series(values, dtype=float)
    else:
        shared = ["student" not in p.term.grouped_by for p in fit.parts for _ in p.coef]
        parts = [fit.coef[shared], fit.parameters, fit.random_sd.add_suffix(".sd")]
        found = pd.Series({k: x for part in parts for k, x in part.items()}, dtype=float)
    if found.empty:
        raise LKTError("This fit estimates nothing that students share, so nothing can vary.")
    return found


def _refit(fit: LogisticFit | BKTFit, copies: Ints) -> pd.Series:
    real = fit.training
    student = real.levels("student").codes
    rows = np.repeat(np.arange(len(real)), copies[student])
    copy = np.arange(len(rows)) - np.searchsorted(rows, rows)  # 0, 1, ... among a row's copies
    renamed = real.frame.take(rows).assign(student=copy * len(copies) + student[rows])
    sample = Timeline.as_given(renamed, np.arange(len(rows)))
    if isinstance(fit, BKTFit):
        return _estimates(fit.model._fit(sample))

    settings, ridges, coef, known = {}, {}, {}, {}
    for part, ridge in zip(fit.parts, fit.ridges):
        term = Term(tuple(_reading(real, rows, factor) for factor in part.written.factors))
        for written, fitted in zip(term.factors, part.term.factors):
            if written.free:
                settings[written] = replace(written, parameters=fitted.parameters)
        columns = known[term.using(settings)] = term_columns(sample, term.using(settings))
        ridges[term] = ridge
        if "student" not in term.grouped_by:
            coef[term] = part.coef_for(columns)
    start = Estimate.begin(sample, tuple(ridges), settings, ridges, coef, known)
    return _estimates(LogisticFit(fit.model, complete(start)))


def _reading(real: Timeline, rows: Ints, factor: Factor) -> Factor:
    """A factor for a resample. If it reads everyone's rows, they are those of the real log."""
    feature = factor.feature
    if not feature.everyone:
        return factor

    @functools.wraps(feature.value)
    def value(_: History, *parameters: float, **options: Any) -> Any:
        history = BatchHistory(real, factor.component, everyone=True)
        return feature.value(history, *parameters, **options)[history.levels.entries(rows)]

    return replace(factor, feature=replace(feature, value=value))
