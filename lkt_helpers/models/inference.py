"""Standard errors, intervals and tests for a logistic fit, and the way over to statsmodels."""

from collections.abc import Mapping
from functools import cached_property
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.models.contrasts import ZERO, find_coding
from lkt_helpers.rows.levels import by_code
from lkt_helpers.solvers.estimate import Estimate
from lkt_helpers.solvers.hessian import MOST_CELLS, DirectHessian

FEW_STUDENTS = 30


def tail(level: float) -> float:
    """The probability beyond each end of an interval."""
    if not 0 < level < 1:
        raise LKTError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
    return (1 - level) / 2


def z_score(level: float) -> float:
    return -NormalDist().inv_cdf(tail(level))


class Spread(NamedTuple):
    """For some contrasts. Their variance is ``clustered * sandwich + added * plain``."""

    plain: Floats  # by the model, which takes its own assumptions at their word
    variance: Floats
    clustered: Floats
    added: Floats
    students: Ints
    df: Floats


class Inference:
    """The uncertainty of *contrasts*: weighted sums of coefficients, one per row of a matrix.

    The sandwich H^-1 (G'G + R) H^-1 lets a student's answers be alike. A row of G is one
    student's part of the gradient, and R is the random effects' prior precision.
    """

    def __init__(self, estimate: Estimate, labels: pd.Index) -> None:
        from scipy import sparse

        point, terms, students = estimate.point, estimate.terms, estimate.timeline.levels("student")
        design, n, self.n_students = point.design, len(point.y), len(students.names)
        if self.n_students < 2:
            raise LKTError("Standard errors clustered by student need at least two students.")
        _check_cells(design.width, design.width - design.n_diagonal, "This")
        self.estimate, self.labels, self.order = estimate, labels, design.in_term_order()
        self.names = labels.tolist()
        self.coef = point.coef[self.order]
        self.hessian = DirectHessian(design, point.weight, point.ridge)
        self.term_of = np.repeat(np.arange(len(terms)), [c.width for c in design.columns])
        self.random = np.array([term.random for term in terms])[self.term_of]
        self.personal = np.array(["student" in term.grouped_by for term in terms])[self.term_of]
        # A random intercept per student models their likeness, so the plain variance holds it.
        intercepts = [term for term in terms if term.random and term.is_intercept]
        self.mixed = any(term.grouped_by == ("student",) for term in intercepts)

        rows = by_code(students.codes)  # the products below are quicker on neighbouring rows
        x = design.sparse()[rows][:, self.order]
        by_student = sparse.csr_array((np.ones(n), (students.codes[rows], np.arange(n))))
        self.students = np.asarray((by_student @ abs(x) > 0).sum(axis=0))
        for i, columns in enumerate(design.columns):
            if columns.levels is None and np.ptp(columns.values):  # one student may be the contrast
                ends = columns.values.min(), columns.values.max()
                others = [np.bincount(students.codes, columns.values != end) for end in ends]
                self.students[self.term_of == i] = min(map(np.count_nonzero, others))
        prior = sparse.diags_array(np.sqrt(point.ridge[self.order]), format="csr")[self.random]
        self.scores = sparse.vstack([by_student * point.residual[rows] @ x, prior], format="csr")

        self.coding = find_coding(terms, design.columns, n, self.students)
        shift = sparse.csr_array(self.coding.shift)
        identity = sparse.eye_array(design.width, format="csr")
        self.reported = identity - shift @ identity[self.coding.references]
        self.reported.eliminate_zeros()
        self.is_reference = np.isin(np.arange(design.width), self.coding.references)
        self.unknown: Mask = self.coding.empty | self.coding.unsettled.any(axis=1)
        self.testable: Mask = ~self.unknown & ~self.is_reference
        self.rank = int((~self.random & ~self.coding.empty & ~self.is_reference).sum())
        self.rank -= self.coding.unsettled.shape[1]

    def _solve(self, contrasts: Any) -> Floats:
        right = contrasts[:, np.argsort(self.order)].toarray().T
        return self.hessian.solve(right)[self.order]

    def _variances(self, contrasts: Any, clustered: Mask) -> tuple[Floats, Floats]:
        """The plain variance c' H^-1 c of contrasts, and the sandwich |G H^-1 c|^2 of some.

        With the diagonal block D eliminated, H^-1 c = D^-1 c + U z for a short vector z, so
        nothing as large as H^-1 is needed.
        """
        from scipy import sparse

        hessian, unsorted = self.hessian, np.argsort(self.order)
        contrasts, scores, k = contrasts[:, unsorted], self.scores[:, unsorted], hessian.k
        own = contrasts[:, k:] @ sparse.diags_array(1 / hessian.diagonal[k:])  # D^-1 c
        plain, sandwich = np.zeros((2, contrasts.shape[0]))
        if clustered.any():
            by_z = scores[:, :k].toarray() - scores[:, k:] @ hessian.ratio  # G U
        chunk = MOST_CELLS // 20 // max(k, self.n_students) + 1
        for start in range(0, len(plain), chunk):
            rows = np.arange(len(plain))[start : start + chunk]
            reduced = contrasts[rows][:, :k].toarray() - contrasts[rows][:, k:] @ hessian.ratio
            z = hessian.solve_rest(reduced.T).T
            plain[rows] = (own[rows] * contrasts[rows][:, k:]).sum(axis=1)
            plain[rows] += (z * reduced).sum(axis=1)
            if (some := clustered[rows]).any():
                by_student = z[some] @ by_z.T + (own[rows[some]] @ scores[:, k:].T).toarray()
                sandwich[rows[some]] = np.einsum("ij,ij->i", by_student, by_student)
        return plain, sandwich

    def spread(self, contrasts: Any) -> Spread:
        used = contrasts != 0
        absent = (used * (self.n_students - self.students)).max(axis=1).toarray()
        students = self.n_students - absent  # those behind its rarest coefficient
        about_a_level = used @ (self.personal | self.random)
        n, m = len(self.estimate.timeline), np.maximum(students, 2)
        clustered = m / (m - 1) * (n - 1) / max(n - self.rank, 1)
        clustered[about_a_level | self.mixed] = 0
        plain, sandwich = self._variances(contrasts, clustered > 0)
        # The sandwich runs low with few students, and fails where every answer is the same.
        least = np.where((students < FEW_STUDENTS) | (clustered == 0), 1, 0.25)
        added = np.maximum(least - clustered * sandwich / plain, 0)
        df = np.where(about_a_level, np.inf, m - 1)
        return Spread(plain, clustered * sandwich + added * plain, clustered, added, students, df)

    def table(self, contrasts: Any, names: pd.Index, level: float) -> pd.DataFrame:
        from scipy.special import stdtr, stdtrit

        spread, value = self.spread(contrasts), contrasts @ self.coef
        se = np.sqrt(spread.variance)
        margin = -stdtrit(spread.df, tail(level)) * se
        table = {"coefficient": value, "se": se, "low": value - margin, "high": value + margin}
        table["p_value"] = 2 * stdtr(spread.df, -np.abs(value / se))
        odds = np.exp(np.minimum([value, table["low"], table["high"]], 700))
        table |= dict(zip(["odds_ratio", "odds_low", "odds_high"], odds), students=spread.students)
        return self.estimate.timeline.labelled(pd.DataFrame(table, names))

    def summary(self, level: float) -> pd.DataFrame:
        rows = np.flatnonzero(self.testable)
        table = self.table(self.reported[rows], pd.Index(rows), level)
        table = table.reindex(range(len(self.coef)))
        table["students"] = table["students"].fillna(pd.Series(self.students)).astype(int)
        table.loc[self.is_reference, ["coefficient", "odds_ratio"]] = 0.0, 1.0
        table.loc[self.random, "p_value"] = np.nan
        table["note"] = [self._note(j) for j in range(len(table))]
        return table.set_axis(self.labels)

    def _note(self, j: int) -> str:
        references, shift, _, empty = self.coding
        if empty[j]:
            return "no data: this term is 0 in every row"
        if self.is_reference[j]:
            return "reference level"
        if self.random[j]:
            return "shrunk toward 0, so not tested"
        if self.unknown[j]:
            return self._aliases[self.term_of[j]]
        others = np.flatnonzero(shift[j])
        signs = np.where(shift[j, others] > 0, "minus ", "plus ")
        return ", ".join(sign + self.names[i] for sign, i in zip(signs, references[others]))

    @cached_property
    def _aliases(self) -> dict[int, str]:
        """For each aliased term, the reason and the remedy."""
        notes, terms, unsettled = {}, self.estimate.terms, self.coding.unsettled
        for i in np.unique(self.term_of[unsettled.any(axis=1)]):
            push = (self.term_of == i) * np.sqrt(np.arange(len(self.coef)) + 2)  # in no pattern
            moved = unsettled @ np.linalg.lstsq(unsettled, push)[0]
            involved = np.bincount(self.term_of, np.abs(moved) > ZERO * np.abs(moved).max())
            others = [str(terms[j]) for j in np.flatnonzero(involved) if j != i]
            widest = terms[int(involved.argmax())]
            remedy = f"Use {widest.shrunk()} for {widest}" if widest.grouped_by else "Leave one out"
            notes[int(i)] = f"aliased with {', '.join(others) or 'itself'}. {remedy}."
        return notes

    def contrast(self, weights: Mapping[str, float], level: float) -> pd.DataFrame:
        from scipy import sparse

        row = np.zeros(len(self.coef))
        for label, weight in weights.items():
            require_choice("label", label, self.labels)
            row[self.labels.get_loc(label)] = weight
        unsettled = self.coding.unsettled
        moves = np.abs(row @ unsettled) > ZERO * (np.abs(row) @ np.abs(unsettled))
        contrast = sparse.csr_array(row[None]) @ self.reported
        if moves.any() or row[self.coding.empty].any():
            reason = self._note(int(np.flatnonzero(self.unknown & (row != 0))[0]))
            raise LKTError(f"The data cannot estimate this contrast ({reason})")
        if not (np.isfinite(row).all() and contrast.count_nonzero()):
            raise LKTError("Give finite weights, not all 0, to coefficients other than references.")
        return self.table(contrast, pd.Index(["contrast"]), level)

    def covariance(self) -> pd.DataFrame:
        contrasts, labels = self.reported[self.testable], self.labels[self.testable]
        _check_cells(len(self.coef) + self.n_students, len(labels), "covariance()")
        spread, solved = self.spread(contrasts), self._solve(contrasts)
        scores, added = self.scores @ solved * np.sqrt(spread.clustered), np.sqrt(spread.added)
        matrix = scores.T @ scores + np.outer(added, added) * (contrasts @ solved)
        return pd.DataFrame(matrix, labels, labels)


def to_statsmodels(estimate: Estimate, labels: pd.Index) -> Any:
    import statsmodels.api as sm

    if any(term.random for term in estimate.terms):
        raise LKTError("statsmodels' Logit has no random effects. Refit with '$' in place of '@'.")
    design, timeline = estimate.point.design, estimate.timeline
    _check_cells(max(design.n, design.width), design.width, "to_statsmodels()")
    matrix = design.sparse()[:, design.in_term_order()]
    keep = _independent((matrix.T @ matrix).toarray())
    exog = pd.DataFrame(matrix[:, keep].toarray(), timeline.frame.index, labels[keep])
    students = timeline.levels("student")
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": students.codes}}
    model = sm.Logit(pd.Series(timeline.y, exog.index, name="correct"), exog, check_rank=False)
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


def _check_cells(rows: int, columns: int, what: str) -> None:
    if rows * columns > MOST_CELLS:
        raise LKTError(
            f"{what} would need a dense matrix of {rows:,} by {columns:,}, which is too large. "
            "Use fewer per-level terms."
        )
