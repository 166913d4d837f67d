"""Standard errors for a logistic fit, and the way over to statsmodels."""

from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints
from lkt_helpers.errors import LKTError
from lkt_helpers.solvers.hessian import DirectHessian
from lkt_helpers.solvers.newton import Point
from lkt_helpers.tables import Table, noted

MOST_CELLS = 100_000_000  # in any dense matrix made here: 800 MB


def tail(level: float) -> float:
    """The probability beyond each end of an interval."""
    if not 0 < level < 1:
        raise LKTError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return (1 - level) / 2


def z_score(level: float) -> float:
    return -NormalDist().inv_cdf(tail(level))


def summary(fit: Any, point: Point, level: float) -> Table:
    from scipy.special import ndtr

    coef, se = fit.coef, standard_errors(fit, point)[_in_term_order(point)]
    margin = z_score(level) * se
    table = pd.DataFrame(
        {"coefficient": coef, "se": se, "low": coef - margin, "high": coef + margin}
    )
    table["p_value"] = 2 * ndtr(-np.abs(coef / np.maximum(se, 1e-300)))
    for odds, column in {
        "odds_ratio": "coefficient",
        "odds_low": "low",
        "odds_high": "high",
    }.items():
        table[odds] = np.exp(table[column].clip(upper=700))
    students = len(fit.training.levels("student").names)
    per_student = any("student" in part.term.grouped_by for part in fit.parts)
    return noted(
        fit.training.labelled(table),
        f"{level:.0%} intervals; standard errors clustered by student ({students:,} students).",
        "With so few students they tend to be too narrow." * (students < 30),
        "A student's own coefficient has no other students to vary over: its error holds the "
        "other coefficients fixed." * per_student,
        "They treat the estimated parameters as known; lkt.bootstrap does not."
        * (not fit.parameters.empty),
        "They ignore the search that chose the terms, so they are too narrow."
        * fit.chosen_by_search,
    )


def standard_errors(fit: Any, point: Point) -> Floats:
    """The sandwich H^-1 (G'G + R) H^-1.

    A row of G is one student's total score. R is the prior precision of the random effects.
    """
    from scipy import sparse

    design, students = point.design, fit.training.levels("student")
    n, groups = fit.n, len(students.names)
    if groups < 2:
        raise LKTError("Standard errors clustered by student need at least two students.")
    _check_cells(design.width, design.width - design.n_diagonal, "summary()")
    hessian = DirectHessian(design, point.weight, point.ridge)
    by_student = sparse.csr_array((point.residual, (students.codes, np.arange(n))), (groups, n))
    correction = groups / (groups - 1) * (n - 1) / max(n - fit.n_params, 1)
    prior = design.join([ridge * part.term.random for part, ridge in zip(fit.parts, fit.ridges)])
    root = sparse.diags_array(np.sqrt(prior), format="csr")[np.flatnonzero(prior)]
    scores = sparse.vstack([by_student @ design.sparse() * np.sqrt(correction), root], format="csr")
    variance = np.zeros(design.width)
    chunk = max(MOST_CELLS // 20 // design.width, 1)
    for start in range(0, scores.shape[0], chunk):
        variance += np.square(hessian.solve(scores[start : start + chunk].toarray().T)).sum(axis=1)
    own = design.join(["student" in part.term.grouped_by for part in fit.parts]) > 0
    return np.sqrt(np.where(own, 1 / hessian.diagonal, variance))


def to_statsmodels(fit: Any, point: Point) -> Any:
    import statsmodels.api as sm

    if not fit.random_sd.empty:
        raise LKTError("statsmodels' Logit has no random effects. Refit with '$' in place of '@'.")
    _check_cells(max(fit.n, point.design.width), point.design.width, "to_statsmodels()")
    matrix = point.design.sparse()[:, _in_term_order(point)]
    keep = _independent((matrix.T @ matrix).toarray())
    rows = fit.training.frame.index
    exog = pd.DataFrame(matrix[:, keep].toarray(), rows, fit.coef.index[keep])
    students = fit.training.levels("student")
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": students.codes}}
    model = sm.Logit(pd.Series(point.y, rows, name="correct"), exog, check_rank=False)
    return model.fit(disp=False, maxiter=100, **(clustered if len(students.names) > 1 else {}))


def _independent(gram: Floats) -> list[int]:
    """The columns that are not sums of earlier ones: a Cholesky factorisation that skips those."""
    factor, keep = np.zeros_like(gram), []
    for j in range(len(gram)):
        left = gram[j:, j] - factor[j:, :j] @ factor[j, :j]
        if left[0] > 1e-9 * gram[j, j]:
            factor[j:, j] = left / np.sqrt(left[0])
            keep.append(j)
    return keep


def _in_term_order(point: Point) -> Ints:
    return np.concatenate([np.arange(place.start, place.stop) for place in point.design.places])


def _check_cells(rows: int, columns: int, what: str) -> None:
    if rows * columns > MOST_CELLS:
        raise LKTError(
            f"{what} would need a dense matrix of {rows:,} by {columns:,}, which is too large. "
            "Use fewer per-level terms, or lkt.bootstrap."
        )
