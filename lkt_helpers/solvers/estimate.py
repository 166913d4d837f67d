"""A formula's terms on some rows, with values for all that is estimated."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.features.columns import Columns, term_columns
from lkt_helpers.formulas.terms import Settings, Term, Terms, count_parameters, free_factors
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.solvers.design import Design
from lkt_helpers.solvers.hessian import MOST_CELLS, exact_hessian, is_one_chain
from lkt_helpers.solvers.newton import EXACT, Point, minimise

RIDGE = 1 / 512  # the papers' LIBLINEAR cost
MOST_COEFFICIENTS = 2_000_000


@dataclass(frozen=True, eq=False)
class Guess:
    """Where an estimate starts. What it leaves out takes its usual starting value."""

    settings: Settings = field(default_factory=dict)
    ridges: Mapping[Term, float] = field(default_factory=dict)
    coef: Mapping[Term, Floats] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Estimate:
    """Terms as written, values for their nonlinear parameters, and the solver's point."""

    timeline: Timeline
    terms: Terms
    settings: Settings
    ridges: Mapping[Term, float]  # for a random effect, 1 / variance
    point: Point
    gave_up: bool = False  # on the nonlinear parameters or the variances

    @classmethod
    def start(
        cls,
        timeline: Timeline,
        terms: Terms,
        ridge: float = RIDGE,
        guess: Guess | None = None,
        columns_of: Callable[[Term], Columns] | None = None,
    ) -> Estimate:
        """An estimate that is not yet improved. ``columns_of`` can supply known columns."""
        guess = guess or Guess()
        columns_of = columns_of or functools.partial(term_columns, timeline)
        settings = {f: guess.settings.get(f) or f.at_start() for f in free_factors(terms)}
        ridges = {term: guess.ridges.get(term, 1.0 if term.random else ridge) for term in terms}
        design = Design([columns_of(term.using(settings)) for term in terms], len(timeline))
        if design.width > MOST_COEFFICIENTS:
            widths = {term: columns.width for term, columns in zip(terms, design.columns)}
            widest = max(widths, key=lambda term: widths[term])
            raise LKTError(
                f"The model is too large to fit: {widest} has {widths[widest]:,} coefficients, and "
                f"the limit is {MOST_COEFFICIENTS:,}. Use a coarser component or a shared one."
            )
        coef = design.join([guess.coef.get(term, 0.0) for term in terms])
        point = Point(design, timeline.y, design.join(list(ridges.values())), coef)
        return cls(timeline, terms, settings, ridges, point)

    @property
    def coef(self) -> dict[Term, Floats]:
        return dict(zip(self.terms, self.point.design.split(self.point.coef)))

    @property
    def columns(self) -> dict[Term, Columns]:
        return dict(zip(self.terms, self.point.design.columns))

    @property
    def n_params(self) -> int:
        """As R counts. A random effect counts one, for its variance."""
        count = sum(1 if term.random else columns.width for term, columns in self.columns.items())
        intercepts = sum(term.is_intercept and not term.random for term in self.terms)
        return count - max(intercepts - 1, 0) + count_parameters(self.terms)

    def cost_of_random_effects(self) -> float:
        """What integrating them out takes from the log-likelihood, by Laplace's approximation.

        With u the effects, R their ridges and H their Hessian: (u' R u + ln(|H| / |R|)) / 2.
        """
        random = [term for term in self.terms if term.random]
        groups = [random] if random else []
        design = Design([self.columns[term] for term in random], len(self.timeline))
        cells = design.width * (design.width - design.n_diagonal)
        if cells > MOST_CELLS and not is_one_chain(design):
            warn("With so many random effects, loglik and BIC are rough. Use held-out scores.")
            groups = [[term] for term in random]
        cost = 0.0
        for terms in groups:
            design = Design([self.columns[term] for term in terms], len(self.timeline))
            ridge = design.join([self.ridges[term] for term in terms])
            effects = design.join([self.coef[term] for term in terms])
            hessian = exact_hessian(design, self.point.weight, ridge)
            cost += ridge @ effects**2 + hessian.log_determinant() - np.log(ridge).sum()
        return float(cost / 2)

    def effective_sizes(self) -> dict[Term, float]:
        """How many of each term's coefficients the data determine, rather than the penalty."""
        point = self.point
        free = 1 - point.ridge * point.hessian.inverse_diagonal()
        return {t: float(part.sum()) for t, part in zip(self.terms, point.design.split(free))}

    def solved(self, tolerance: float = EXACT) -> Estimate:
        """With the best coefficients for these parameters and ridges."""
        return replace(self, point=minimise(self.point, tolerance))

    @property
    def converged(self) -> bool:
        return self.point.converged and not self.gave_up

    def with_ridges(self, ridges: Mapping[Term, float]) -> Estimate:
        ridges = {**self.ridges, **ridges}
        point = replace(self.point, ridge=self.point.design.join(list(ridges.values())))
        return replace(self, ridges=ridges, point=point)

    def moved(self, settings: Settings) -> Estimate:
        """With other parameters. Only the columns that change are computed again."""
        known = {term.using(self.settings): columns for term, columns in self.columns.items()}

        def columns_of(term: Term) -> Columns:
            return known.get(term) or term_columns(self.timeline, term)

        guess = Guess(settings, self.ridges, self.coef)
        return self.start(self.timeline, self.terms, guess=guess, columns_of=columns_of)
