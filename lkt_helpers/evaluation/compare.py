"""Set models side by side, and ask whether a difference between two of them is real."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError, require_choice, warn
from lkt_helpers.evaluation.bootstrap import interval, interval_note, resample
from lkt_helpers.evaluation.crossval import held_out_scores, run_splits
from lkt_helpers.evaluation.curves import complete_rows
from lkt_helpers.evaluation.scoring import METRICS, in_time_order
from lkt_helpers.evaluation.splits import splits
from lkt_helpers.features.columns import terms_on
from lkt_helpers.formulas.parser import check_component
from lkt_helpers.logs.read.headers import kc_models as datashop_kc_models
from lkt_helpers.models.base import Fit
from lkt_helpers.models.fitting import as_model
from lkt_helpers.models.inference import tail
from lkt_helpers.models.logistic import Logistic
from lkt_helpers.models.metrics import Ranking, clipped, row_losses
from lkt_helpers.rows.kc_models import kc_models_of
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.tables import Table, noted

Scorer = Callable[[Ints], float]


def compare_fits(
    fits: Mapping[str, Fit] | Sequence[Fit], coefficients: bool = False
) -> pd.DataFrame:
    """A row per fit, with its size and its scores on the training rows.

    Parameters
    ----------
    fits
        A dict of names and fits, or a list.
    coefficients
        Add a column for each term that has a single coefficient.

    Returns
    -------
    DataFrame
        ``model``, ``n``, ``n_params``, ``loglik``, ``aic``, ``bic``, ``r2``, ``auc``, ``rmse``.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> log = lkt.simulate(students=30)
    >>> fits = {"PFA": lkt.fit(log, lkt.MODELS["pfa"]), "Elo": lkt.fit(log, lkt.Elo())}
    >>> compare_fits(fits)["n_params"].tolist()
    [30, 1]
    """
    if isinstance(fits, list | tuple):
        fits = {f"Fit {i}": fit for i, fit in enumerate(fits, 1)}
    if not (isinstance(fits, Mapping) and fits and all(isinstance(f, Fit) for f in fits.values())):
        raise LKTError("Pass a dict or list of fits, such as {'PFA': lkt.fit(log, formula)}.")
    first, *others = (fit.training for fit in fits.values())
    if not all(np.array_equal(first.y, other.y) for other in others):
        warn("These fits saw different rows, so their scores cannot be compared. Use one log.")
    rows = []
    for name, fit in fits.items():
        row = {"model": name, "n": fit.n, "n_params": fit.n_params}
        row |= {key: fit.scores[key] for key in ("loglik", "aic", "bic", "r2", "auc", "rmse")}
        if coefficients:
            row |= {
                str(p.written): p.coef[0] for p in getattr(fit, "parts", ()) if p.levels is None
            }
        rows.append(row)
    return first.labelled(pd.DataFrame(rows))


def paired_difference(
    log: pd.DataFrame,
    a: pd.Series,
    b: pd.Series,
    metric: str = "auc",
    resamples: int = 1000,
    level: float = 0.95,
    seed: int = 0,
) -> Table:
    """The score of predictions ``a`` less that of ``b``, with an interval.

    Students are drawn with replacement, and both models are scored on the same draw. Pass
    held-out predictions, such as two columns of `out_of_fold`. They are taken as given: the
    interval leaves out how the models would change with other training rows.

    Returns
    -------
    DataFrame
        One row: ``metric``, the scores ``a`` and ``b``, ``difference``, ``low``, ``high``, and the
        ``n`` rows and ``students`` that have an outcome and both predictions.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> log, truth = lkt.simulate(students=40, return_truth=True)
    >>> result = paired_difference(log, truth.probability, lkt.fit(log, "1").predict(log))
    >>> bool(result.loc[0, "low"] > 0)
    True
    """
    require_choice("metric", metric, METRICS)
    tail(level)
    timeline = Timeline.of(log)
    aligned = in_time_order(log, timeline, {"a": a, "b": b})
    rows = complete_rows(timeline, aligned)
    y, students = timeline.y[rows], timeline.take(rows).levels("student")
    pair, count = [p[rows] for p in aligned.values()], len(students.names)
    first, second = (METRICS[metric](y, p) for p in pair)
    if np.isnan(first):
        raise LKTError("Every answer has the same outcome, so there is no AUC. Use metric='rmse'.")
    data = [scorer(metric, y, p, students.codes) for p in pair]
    draws = np.array(resample(_difference, data, count, resamples, seed, "Resampling students"))
    low, high = interval(draws, level)
    row = {"metric": metric, "a": first, "b": second, "difference": first - second}
    table = pd.DataFrame([row | {"low": low, "high": high, "n": len(y), "students": count}])
    return noted(table, interval_note(level, int((~np.isnan(draws)).sum()), count))


def _difference(scorers: list[Scorer], copies: Ints) -> float:
    return scorers[0](copies) - scorers[1](copies)


def scorer(metric: str, y: Floats, p: Floats, students: Ints) -> Scorer:
    """A metric as a function of how often each student is drawn. Rows are sorted only once."""
    p = clipped(p)
    if metric != "auc":
        losses, power = (row_losses(y, p), 1.0) if metric == "log_loss" else ((y - p) ** 2, 0.5)
        totals, sizes = np.bincount(students, losses), np.bincount(students)
        return lambda copies: float(copies @ totals / (copies @ sizes)) ** power

    ranked = np.argsort(p)
    right, wrong = ranked[y[ranked] == 1], ranked[y[ranked] == 0]
    ranking = Ranking(p[right], p[wrong])
    by_right, by_wrong = students[right].astype(np.intp), students[wrong].astype(np.intp)
    return lambda copies: ranking.auc((copies[by_right], copies[by_wrong]))


def compare_kc_models(
    log: pd.DataFrame,
    model: Any,
    kc_models: Sequence[str] | None = None,
    folds: int = 5,
    by: str = "student",
    seed: int = 0,
) -> pd.DataFrame:
    """Cross-validate one model with each of several columns in the place of ``kc``.

    All are judged on the same folds of the same rows: those that have a KC in every column.

    Parameters
    ----------
    model
        A model that uses the component ``kc``.
    kc_models
        Column names. The default is ``kc``, those in ``log.attrs["kc_models"]``, and a DataShop
        file's other KC models, such as ``KC (Field)``.
    folds, by, seed
        See `assign_folds`.

    Returns
    -------
    DataFrame
        As `cross_validate`, with the column's name under ``model``; and its number of ``kcs``,
        with ``n_params`` and ``bic`` from a fit to all the rows.

    Examples
    --------
    >>> import lkt_helpers as lkt
    >>> log = lkt.simulate(students=30).assign(single="everything")
    >>> scores = compare_kc_models(log, lkt.MODELS["pfa"], ["kc", "single"])
    >>> scores.groupby("model")["auc"].mean().idxmax()
    'kc'
    """
    timeline, model = Timeline.of(log).answered(), as_model(model)
    columns = kc_models_of(log.columns, log.attrs, kc_models)
    if kc_models is None:
        offered = dict.fromkeys(["kc", *columns, *datashop_kc_models(map(str, log.columns))])
        columns = [c for c in offered if timeline.has(c) and len(timeline.levels(c).names)]
    for column in columns:
        check_component(column)
    covered = np.all([timeline.levels(column).sizes for column in columns], axis=0)
    if not (columns and covered.any()):
        raise LKTError(f"No answered row has a KC in each of {columns}. Pass other kc_models.")
    if not covered.all():
        warn(f"{(~covered).sum():,} rows lack a KC in one of {columns}, so all leave them out.")
        timeline = timeline.take(covered)
    chosen, rows = splits(timeline, folds, by, seed), []
    for column in columns:
        frame = timeline.frame.assign(kc=timeline.column(column))
        rival = Timeline(frame, timeline.position)
        _require_kc(model, rival)
        results = run_splits(rival, {column: model}, chosen, held_out_scores, f"Trying {column}")
        whole = model.fit_timeline(rival)
        size = {"kcs": len(rival.levels("kc").names), "n_params": whole.n_params, "bic": whole.bic}
        rows += [{"model": column, "fold": s.fold, **scores, **size} for _, s, scores in results]
    return timeline.labelled(pd.DataFrame(rows))


def _require_kc(model: Any, timeline: Timeline) -> None:
    used = {getattr(model, "component", "kc")}
    if isinstance(model, Logistic):
        used = {name for term in terms_on(timeline, model.formula) for name in term.components}
    if "kc" not in used:
        raise LKTError("This model does not use 'kc', so every KC model would score the same.")
