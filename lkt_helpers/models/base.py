"""What every model and every fit can do."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.features.states import States, collector_paused, states_from_saved, states_to_saved
from lkt_helpers.formulas.terms import Terms, numeric_columns
from lkt_helpers.formulas.vocabulary import OWN
from lkt_helpers.models import saving
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.metrics import fit_scores
from lkt_helpers.models.population import (
    TrainingRecord,
    inside_training_period,
    population_of,
    with_population,
)
from lkt_helpers.models.questions import Questions
from lkt_helpers.models.saving import Form
from lkt_helpers.models.tracker import Tracker, require_history
from lkt_helpers.parallel import one_blas_thread
from lkt_helpers.rows.clock import require_one_clock
from lkt_helpers.rows.merge import asks_what_comes_next, merge
from lkt_helpers.rows.timeline import Timeline
from lkt_helpers.tables import as_html

EarlierRows = pd.DataFrame | None | Literal["training"]
FITS_BY_KIND: dict[str, type[Fit]] = {}


class Model(ABC):
    """A description of a model: a frozen dataclass that holds no data."""

    needs_rows = True

    @abstractmethod
    def learn_from(self, timeline: Timeline) -> Fit:
        """Fit the model to rows that all have an outcome."""

    def fit_timeline(self, timeline: Timeline) -> Fit:
        timeline = timeline.answered()
        if self.needs_rows and not len(timeline):
            raise LKTError(
                "There are no rows with an outcome to learn from. Check your filter, or use "
                "lkt.Online(), which needs none."
            )
        if len(timeline) and timeline.y.min() == timeline.y.max():
            warn(
                f"'correct' is {timeline.y[0]:.0f} in all {len(timeline):,} training rows, so the "
                "fit expects only that outcome, and its AUC is missing. Use more rows."
            )
        with one_blas_thread():
            return self.learn_from(timeline)


class Fit(ABC):
    """A fitted model.

    ``loglik``, ``aic``, ``bic``, ``auc``, ``rmse`` and ``r2`` (McFadden's) describe the
    training rows. To judge a model on other rows, use `cross_validate`.
    """

    title: str
    kind: str  # its name in saved files
    n_params: int
    terms: Terms = ()  # if it is made of any
    hidden_mastery = False  # its mastery is a state of its own, not a chance of success
    learns_as_it_goes = False  # it goes on learning from test rows, each after predicting it

    def __init__(self, model: Model, training: Timeline | None) -> None:
        """``training`` is None for a fit that was reopened from a file."""
        self.model, self._training, self.reloaded = model, training, training is None
        self.attrs = {} if training is None else training.attrs

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls.kind, FITS_BY_KIND[kind] = kind, cls

    # What each kind of model defines. Only the first is needed to predict and cross-validate.

    @abstractmethod
    def probabilities(self, timeline: Timeline) -> Floats:
        """The probability of a correct answer in each row, from the rows before it."""

    def probabilities_at(self, timeline: Timeline, rows: Mask | Ints) -> Floats:
        """The same for some of the rows, which a model may find with less work."""
        return self.probabilities(timeline)[rows]

    @property
    def components(self) -> list[str]:
        """The columns whose levels it needs, beside the student."""
        named = [f.component for term in self.terms for f in term.factors if not f.is_numeric]
        return [name for name in dict.fromkeys(named) if name != "student"]

    def new_levels(self, timeline: Timeline) -> Mask:
        """The rows with a student, KC or other level for which the fit has no coefficient."""
        return np.zeros(len(timeline), bool)

    def final_states(self, timeline: Timeline) -> States:
        """What the model remembers of each student, and of everyone, after the last row."""
        raise LKTError(f"{self.title} cannot be saved or tracked: it has no final_states method.")

    def engine(self, states: States, timed: bool) -> Engine:
        """What goes on from those states, one response at a time."""
        raise LKTError(f"{self.title} has no tracker: it has no engine method.")

    def learned_form(self) -> Form:
        """What was learned, under the names of the arguments of ``from_learned``."""
        raise LKTError(f"{self.title} cannot be saved: it has no learned_form method.")

    @classmethod
    def from_learned(cls, model: Form, *args: Any, **learned: Any) -> Fit:
        """The fit again, from its model's fields and `learned_form`."""
        raise LKTError(f"{cls.title} cannot be reopened: it has no from_learned method.")

    def estimates(self) -> pd.Series:
        """The numbers that `bootstrap` gives intervals."""
        raise LKTError(
            "bootstrap takes the fit of a formula, a stepwise search or BKT, and was given "
            f"{type(self).__name__}. To compare any two models, use paired_difference."
        )

    def as_reported(self, draws: pd.DataFrame, level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Rows of `estimates` in the terms of `summary`; and that summary, if any."""
        return draws, pd.DataFrame()

    def refit(self, sample: Timeline) -> Fit:
        """The same model on a resample of the students."""
        return self.model.learn_from(sample)

    def overview(self) -> pd.DataFrame:
        """What was learned, in a few rows to display."""
        return pd.DataFrame()

    # What all fits share.

    def predict(
        self, log: pd.DataFrame, history: EarlierRows = "training", later: bool = False
    ) -> pd.Series:
        """The probability of a correct answer in each row, on the log's index.

        Parameters
        ----------
        log
            The rows to predict. Each sees the outcomes of earlier rows, never its own; a row
            whose ``correct`` is missing adds nothing to later histories.
        history
            The students' earlier rows: the training rows, another log, or None. What the fit has
            learned about everyone stays, whichever it is.
        later
            Say that none of the rows is in the history or was trained on, and that they follow
            it. This is needed for a new file without times, whose rows are numbered afresh.

        Returns
        -------
        Series
            Its ``attrs["new_level_rows"]`` counts the rows with a level unseen in training.
        """
        timeline, rows = self.locate(log, history, later)
        predicted = pd.Series(self.probabilities_at(timeline, rows), log.index, name="predicted")
        predicted.attrs["new_level_rows"] = int(self.new_levels(timeline)[rows].sum())
        return predicted

    def locate(self, log: pd.DataFrame, history: EarlierRows, later: bool) -> tuple[Timeline, Ints]:
        """Merge a log with its history, and find the log's rows in the result."""
        if isinstance(log, pd.DataFrame) and "correct" not in log.columns:
            log = log.assign(correct=np.nan)
        new, past = Timeline.of(log), self._past(history)
        for name in (*self.components, *numeric_columns(self.terms)):
            for side in (new, past):
                if side is not None and side.has(name):
                    side.column(name)  # refuses two of one name, where merging would keep the first
        later = later or asks_what_comes_next(log, new, past)
        if self.reloaded and isinstance(history, str):
            require_one_clock(self.record.clock, new.clock)
            if not later and self.record.covers(new).any():
                raise inside_training_period()
            require_history(set(new.levels("student").names) & self.students_without_history())
        timeline, rows = merge(past, new, later)
        if self.reloaded and past is not None and len(answered := past.answered()) == self.n:
            timeline.trained_on = answered.levels("student").names
        return self._starting_point(timeline, past, rows, later), new.restore(rows)

    def _past(self, history: EarlierRows) -> Timeline | None:
        if isinstance(history, str) and history == "training":
            return None if self._training is None else self._training.with_study()[0]
        if history is None or (isinstance(history, pd.DataFrame) and history.empty):
            return None
        return Timeline.of(history)

    def _starting_point(self, timeline: Timeline, past: Any, asked: Ints, later: bool) -> Timeline:
        if not self.has_population or (past is not None and past is self._past("training")):
            return timeline
        return with_population(self, timeline, np.isin(np.arange(len(timeline)), asked), later)

    def students_without_history(self) -> set[str]:
        """Those whom a saved fit names, and whose pasts it needs but does not hold."""
        return set()

    def outside_training(self, timeline: Timeline, components: Iterable[str]) -> Mask:
        """The rows with a level that no training row had. To a saved fit every student is new."""
        if self.reloaded:
            return np.full(len(timeline), "student" in components)
        new = np.zeros(len(timeline), bool)
        for component in components:
            new |= timeline.levels(component).outside(self.training.levels(component).names)
        return new

    def tracker(self, history: EarlierRows = "training") -> Tracker:
        """A `Tracker`, which goes on from the end of ``history`` one response at a time."""
        past = self._past(history)
        if past is None:
            questions = replace(self.questions, own={})
            tracker = Tracker(self, self.population, self.record.clock, questions)
            if isinstance(history, str):
                tracker.without_history = self.students_without_history()
            return tracker
        timeline = self._starting_point(past, past, np.empty(0, int), later=False)
        questions = self.questions
        if not questions.by_kc:
            questions = Questions.of(past.answered(), self.components, self.terms)
        elif past is not self._past("training"):
            questions = questions.meeting(past.answered(), self.terms)
        with collector_paused():
            states = self.final_states(timeline)
        tracker = Tracker(self, states, past.clock, questions)
        tracker.meet(past.answered().with_study()[0])
        return tracker

    def save(self, path: str | Path) -> None:
        """Write the fit as JSON, for `load_fit`.

        The file holds no responses, and names students only if they have coefficients.
        """
        saving.write(path, "fit", self.saved_form())

    def saved_form(self) -> Form:
        return {
            "learned": self.learned_form(),
            "kind": self.kind,
            "model": asdict(self.model),  # type: ignore[call-overload]
            "record": self.record._asdict(),
            "questions": self.questions.saved_form(with_students=False),
            "own_features": self.own_features,
            "n_params": self.n_params,
            "scores": self.scores,
            "population": states_to_saved(self.population),
        }

    @property
    def own_features(self) -> tuple[str, ...]:
        factors = [factor for term in self.terms for factor in term.factors]
        return tuple(sorted({f.name for f in factors if f.feature.equation == OWN}))

    @property
    def training(self) -> Timeline:
        if self._training is None:
            raise LKTError("A saved fit holds no response rows, and this needs them. Fit it again.")
        return self._training

    @cached_property
    def record(self) -> TrainingRecord:
        return TrainingRecord.of(self.training)

    @property
    def has_population(self) -> bool:
        """Whether it has learned more about everyone than fixed coefficients."""
        factors = [factor for term in self.terms for factor in term.factors]
        return self.learns_as_it_goes or any(factor.feature.everyone for factor in factors)

    @cached_property
    def population(self) -> States:
        return population_of(self.final_states(self.training)) if self.has_population else {}

    @cached_property
    def questions(self) -> Questions:
        return Questions.of(self.training, self.components, self.terms)

    @cached_property
    def fitted(self) -> Floats:
        """The predictions for the training rows."""
        return self.probabilities(self.training)

    @cached_property
    def scores(self) -> dict[str, float]:
        return fit_scores(self.training.y, self.fitted, self.n_params)

    n = property(lambda self: self.record.n)
    loglik = property(lambda self: self.scores["loglik"])
    aic = property(lambda self: self.scores["aic"])
    bic = property(lambda self: self.scores["bic"])
    auc = property(lambda self: self.scores["auc"])
    rmse = property(lambda self: self.scores["rmse"])
    r2 = property(lambda self: self.scores["r2"])

    def footer(self) -> str:
        if not self.n:
            return "No training rows, so no training scores."
        return (
            f"{self.n:,} training rows, {self.n_params:,} parameters. Log-likelihood "
            f"{self.loglik:,.1f}, BIC {self.bic:,.0f}, AUC {self.auc:.3f}, RMSE {self.rmse:.3f}, "
            f"McFadden's R2 {self.r2:.3f}."
        )

    def __repr__(self) -> str:
        table = self.overview()
        shown = "" if table.empty else table.to_string(max_rows=30, max_colwidth=60)
        return "\n".join(filter(None, [self.title, shown, textwrap.fill(self.footer(), 100)]))

    def _repr_html_(self) -> str:
        return as_html(self.overview(), above=self.title, below=self.footer())


def load_fit(path: str | Path) -> Any:
    """Reopen what ``fit.save`` wrote.

    It predicts new students' later rows as the original does. For students that it was trained
    on, pass ``predict`` their earlier rows as ``history=``: a saved fit holds no responses.
    """
    return saving.read(path, "fit", fit_from_saved)


def load_tracker(path: str | Path) -> Tracker:
    """Reopen what ``tracker.save`` wrote."""

    def rebuild(fit: Form, **fields: Any) -> Tracker:
        return Tracker.from_saved(fit_from_saved(**fit), **fields)

    tracker: Tracker = saving.read(path, "tracker", rebuild)
    return tracker


def fit_from_saved(
    kind: str, model: Form, learned: Form, record: Form, n_params: int, scores: Form,
    population: Any, questions: Form, own_features: Any = (),
) -> Fit:  # fmt: skip
    fit = FITS_BY_KIND[kind].from_learned(model, **learned)
    if taken := set(own_features) - set(fit.own_features):
        raise LKTError(f"This fit used your own {sorted(taken)}, not the built-in ones so named.")
    fit.record, fit.n_params, fit.scores = TrainingRecord(**record), n_params, scores
    fit.population, fit.questions = states_from_saved(population), Questions.from_saved(**questions)
    return fit
