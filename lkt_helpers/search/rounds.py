"""The rounds of one stepwise search."""

from __future__ import annotations

import itertools
import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from lkt_helpers.features.columns import terms_on
from lkt_helpers.formulas.terms import GLOBAL, Term, Terms, formula_text, starting_settings
from lkt_helpers.models.metrics import fit_scores, likelihood_scores, null_loglik
from lkt_helpers.parallel import Workers, progress
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.search.moves import (
    ROW_METRICS,
    TOLERANCE,
    Move,
    Snapshot,
    apply,
    estimate_moves,
    fit_move,
)
from lkt_helpers.solvers.estimate import Estimate, check_size, starting_ridges, tune_all

if TYPE_CHECKING:
    from lkt_helpers.search.stepwise import Stepwise

BUNDLES = [("logsuc", "logfail"), ("linesuc", "linefail")]


class Rounds:
    def __init__(self, search: Stepwise, timeline: Timeline) -> None:
        self.search, self.timeline, self.workers = search, timeline, Workers(timeline)
        self.sign = 1 if search.metric in ("auc", "r2") else -1
        self.null = null_loglik(timeline.y)
        terms = search.candidate_terms(timeline)
        self.additions = [(term,) for term in terms] + (_bundles(terms) if search.bundles else [])
        self.step = 0
        self.visited: set[frozenset[Term]] = set()
        self.trace: list[dict[str, Any]] = []
        self.tried: list[tuple[Any, ...]] = []

        start = terms_on(timeline, search.start)
        check_size(timeline, start)
        settings, ridges = starting_settings(start), starting_ridges(start, search.ridge)
        self.arrive(Estimate.begin(timeline, start, settings, ridges, {}, {}), "start", "")

    def run(self) -> None:
        search, (to_add, to_drop) = self.search, self.search.thresholds
        for self.step in progress(itertools.count(1), "Stepwise rounds"):  # noqa: B020
            changed = search.direction != "backward" and self.take(self.adds(), to_add)
            changed |= search.direction != "forward" and self.take(self.drops(), -to_drop)
            if not changed and search.swap and search.direction == "both":
                changed = self.take(self.swaps(), to_add)
            if not changed:
                return

    # Each kind of move comes as pairs: the fitted model that it builds on, and the move.

    def adds(self) -> list[tuple[Snapshot, Move]]:
        return self.estimated([(self.now, Move(add=terms)) for terms in self.additions])

    def drops(self) -> list[tuple[Snapshot, Move]]:
        return self.estimated([(self.now, Move(drop=(term,))) for term in self.droppable()])

    def swaps(self) -> list[tuple[Snapshot, Move]]:
        drops = [(self.now, Move(drop=(term,))) for term in self.droppable()]
        self.fit(drops)
        pairs = [
            (drop.fitted, Move(add=terms))
            for _, drop in drops
            for terms in self.additions
            if drop.fitted and terms[0].components & drop.drop[0].components
        ]
        dropped = {drop.fitted: drop.drop for _, drop in drops}
        return [(base, replace(move, drop=dropped[base])) for base, move in self.estimated(pairs)]

    def droppable(self) -> list[Term]:
        return [term for term in self.now.terms if term != GLOBAL and len(self.now.terms) > 1]

    def estimated(self, pairs: list[tuple[Snapshot, Move]]) -> list[tuple[Snapshot, Move]]:
        """The moves that lead somewhere new, each with an estimate of its score."""
        groups: dict[Any, list[Move]] = {}
        for base, move in pairs:
            repeats = any(term in self.now.terms for term in move.add)
            if not repeats and frozenset(move.terms_after(base.terms)) not in self.visited:
                term = (move.add + move.drop)[0]
                kind = term if term.grouped_by else move.add and frozenset(term.components)
                groups.setdefault((base, kind), []).append(move)
        jobs = [(base, moves, self.search.ridge) for (base, _), moves in groups.items()]
        results = self.workers.map(estimate_moves, jobs)
        return [(job[0], move) for job, moves in zip(jobs, results) for move in moves]

    def take(self, pairs: list[tuple[Snapshot, Move]], needed: float) -> bool:
        """Make the best of these moves if it gains more than is needed."""
        search = self.search
        # An empty model is too far from any other for estimates, and the fits are cheap.
        if search.screen and search.metric not in ROW_METRICS and len(self.now.terms) > 1:
            waiting = sorted(pairs, key=lambda pair: -self.gain(pair[1]))
            bar, batch = needed, 2
            while waiting := [pair for pair in waiting if self.gain(pair[1], at_best=True) > bar]:
                self.fit(waiting[:batch])
                bar = max(bar, *(self.gain(move) for _, move in waiting[:batch]))
                waiting, batch = waiting[batch:], 4 * batch
        else:
            self.fit(pairs)

        fitted = [move for _, move in pairs if move.fitted and self.gain(move) > needed]
        top = max(map(self.gain, fitted), default=0)
        near = 1e-9 * abs(self.score(Move(fitted=self.now)))  # equal models differ by rounding
        best = next((move for move in fitted if self.gain(move) >= top - near), None)
        for _, move in pairs:
            n_params = (move.fitted or move).n_params
            row = (self.step, move.action, str(move), n_params, self.score(move), self.gain(move))
            self.tried.append((*row, not move.fitted, move is best))
        if best and best.fitted:
            self.arrive(apply(self.timeline, best.fitted, Move(), search.ridge), best.action, best)
        return best is not None

    def fit(self, pairs: list[tuple[Snapshot, Move]]) -> None:
        jobs = [(base, move, self.search.ridge, self.search.metric) for base, move in pairs]
        for (_, move), fitted in zip(pairs, self.workers.map(fit_move, jobs)):
            move.fitted = fitted

    def score(self, move: Move, at_best: bool = False) -> float:
        known = move.fitted or move
        loglik = move.at_best if at_best else known.loglik
        scores = likelihood_scores(loglik, known.n_params, len(self.timeline), self.null)
        return {**scores, **(move.fitted.scores if move.fitted else {})}[self.search.metric]

    def gain(self, move: Move, at_best: bool = False) -> float:
        gain = self.sign * (self.score(move, at_best) - self.score(Move(fitted=self.now)))
        return -math.inf if math.isnan(gain) else gain

    def arrive(self, estimate: Estimate, action: str, move: object) -> None:
        """Re-estimate all parameters, and make this the present model."""
        estimate = tune_all(estimate, TOLERANCE)
        now, point = Snapshot.of(estimate, self.search.metric), estimate.point
        row = {"step": self.step, "action": action, "term": str(move), "n_params": now.n_params}
        row |= fit_scores(point.y, point.p, now.n_params) | {"formula": formula_text(now.terms)}
        self.visited.add(frozenset(now.terms))
        self.estimate, self.now, self.trace = estimate, now, [*self.trace, row]

    def tables(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        names = ["step", "action", "term", "n_params", self.search.metric, "gain"]
        return pd.DataFrame(self.trace), pd.DataFrame(
            self.tried, columns=[*names, "estimated", "chosen"]
        )


def _bundles(terms: list[Term]) -> list[Terms]:
    """The pairs of candidates that are tried as one step."""
    by_text = {str(term): term for term in terms}
    return [
        (term, by_text[partner])
        for first, second in BUNDLES
        for text, term in by_text.items()
        if text.startswith(f"{first}(") and (partner := text.replace(first, second, 1)) in by_text
    ]
