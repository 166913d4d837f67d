"""What every model and every fit can do."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats, Ints, Mask
from lkt_helpers.errors import LKTError, warn
from lkt_helpers.models.metrics import fit_scores
from lkt_helpers.parallel import one_blas_thread
from lkt_helpers.rows.merge import as_next_rows, merge
from lkt_helpers.rows.timeline import States, Timeline
from lkt_helpers.tables import as_html

if TYPE_CHECKING:
    from lkt_helpers.models.tracker import Tracker

History = pd.DataFrame | None | Literal["training"]


class Model(ABC):
    """A description of a model. It holds no data and never changes."""

    needs_rows = True

    @abstractmethod
    def _fit(self, timeline: Timeline) -> Fit: ...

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
            return self._fit(timeline)


class Fit(ABC):
    """A fitted model.

    ``loglik``, ``aic``, ``bic``, ``auc``, ``rmse`` and ``r2`` (McFadden's) describe the
    training rows. To judge a model on other rows, use `cross_validate`.
    """

    title: str
    n_params: int
    learns_as_it_goes = False  # it goes on learning from test rows, each after predicting it
    saved: tuple[str, ...] = (
        "model",
        "n",
        "n_params",
        "scores",
        "columns",
        "clock",
        "end",
        "population",
    )
    _training: Timeline | None = None  # a reloaded fit has none

    def __init__(self, model: Model, training: Timeline) -> None:
        self.model, self._training, self.n = model, training, len(training)

    @property
    def training(self) -> Timeline:
        if self._training is None:
            raise LKTError("A saved fit holds no response rows, and this needs them. Fit it again.")
        return self._training

    @abstractmethod
    def probabilities(self, timeline: Timeline) -> Floats:
        """The probability of a correct answer in each row, from the rows before it."""

    def new_levels(self, timeline: Timeline) -> Mask:
        """The rows with a student, KC or other level for which the fit has no coefficient."""
        return np.zeros(len(timeline), bool)

    def outside_training(self, timeline: Timeline, components: Iterable[str]) -> Mask:
        """The rows with a level that no training row had. To a saved fit every student is new."""
        new = np.full(len(timeline), self._training is None and "student" in components)
        for component in components if self._training is not None else ():
            new |= timeline.levels(component).outside(self.training.levels(component).names)
        return new

    def final_states(self, timeline: Timeline) -> States:
        """What the model remembers of each student, and of everyone, after the last row."""
        raise LKTError("Only the built-in models can be saved or tracked.")

    def predict(self, log: pd.DataFrame, history: History = "training") -> pd.Series:
        """The probability of a correct answer in each row, on the log's index.

        Parameters
        ----------
        log
            The rows to predict. Each sees the outcomes of earlier rows, never its own; a row
            whose ``correct`` is missing adds nothing to later histories.
        history
            The rows that ``log`` is merged with: the training rows, another log, or None.

        Returns
        -------
        Series
            Its ``attrs["new_level_rows"]`` counts the rows with a level unseen in training.
        """
        timeline, rows = self.locate(log, history)
        predicted = pd.Series(self.probabilities(timeline)[rows], log.index, name="predicted")
        predicted.attrs["new_level_rows"] = int(self.new_levels(timeline)[rows].sum())
        return predicted

    def locate(self, log: pd.DataFrame, history: History) -> tuple[Timeline, Ints]:
        """Merge a log with its history, and find the log's rows in the result."""
        if isinstance(log, pd.DataFrame) and "correct" not in log.columns:
            log = log.assign(correct=np.nan)
        past, inherited = self._past(history)
        new = Timeline.of(as_next_rows(log, past))
        new.inherited = inherited
        if self._training is None and isinstance(history, str):
            self._check_later(new)
        timeline, rows = merge(past, new)
        return timeline, new.restore(rows)

    def _past(self, history: History) -> tuple[Timeline | None, States]:
        """The earlier rows; or, for a reloaded fit, the population's states after them."""
        if isinstance(history, str) and history == "training":
            return self._training, self.population if self._training is None else {}
        if history is None or (isinstance(history, pd.DataFrame) and history.empty):
            return None, {}
        return Timeline.of(history), {}

    def _check_later(self, new: Timeline) -> None:
        if not len(new) or self.end is None:
            return
        remedy = "Pass the earlier rows as history=, or history=None if there are none."
        time, order = self.end
        if time is not None and new.has("time"):
            if (new.numbers("time")[0], new.frame["order"].iloc[0]) <= (time, order):
                raise LKTError(
                    "Some rows lie inside this saved fit's training period, and it holds no "
                    f"responses from which to tell their histories. {remedy}"
                )
        elif new.frame["order"].min() <= order:
            warn(
                "Without times, a saved fit cannot tell whether these rows lie inside its "
                f"training period. They are taken for new students' later rows. {remedy}"
            )

    def tracker(self, history: History = "training") -> Tracker:
        """A `Tracker`, which goes on from the end of ``history`` one response at a time."""
        from lkt_helpers.models.tracker import Tracker

        return Tracker(self, *self._past(history))

    def save(self, path: str | Path) -> None:
        """Write the fit as JSON, for `load_fit`.

        The file holds no responses, and names students only if they have coefficients.
        """
        from lkt_helpers.models.saving import write

        write(path, "fit", self)

    @cached_property
    def population(self) -> States:
        """The states after the training rows that belong to no student."""
        states = self.final_states(self.training).items()
        return {key: state for key, state in states if key[1] is None}

    @cached_property
    def columns(self) -> list[str]:
        return [str(name) for name in self.training.whole.columns]

    @cached_property
    def clock(self) -> str | None:
        return self.training.clock

    @cached_property
    def end(self) -> tuple[float | None, float] | None:
        """The time and order of the last training row."""
        if not self.n:
            return None
        time = self.training.numbers("time")[-1] if self.training.has("time") else None
        return time, self.training.frame["order"].iloc[-1]

    @cached_property
    def scores(self) -> dict[str, float]:
        return fit_scores(self.training.y, self._fitted, self.n_params)

    @cached_property
    def _fitted(self) -> Floats:
        return self.probabilities(self.training)

    loglik = property(lambda self: self.scores["loglik"])
    aic = property(lambda self: self.scores["aic"])
    bic = property(lambda self: self.scores["bic"])
    auc = property(lambda self: self.scores["auc"])
    rmse = property(lambda self: self.scores["rmse"])
    r2 = property(lambda self: self.scores["r2"])

    def _table(self) -> pd.DataFrame:
        """What was learned, in a few rows."""
        return pd.DataFrame()

    def _footer(self) -> str:
        if not self.n:
            return "No training rows, so no training scores."
        return (
            "{n:,} training rows, {k:,} parameters. Log-likelihood {loglik:,.1f}, BIC {bic:,.0f}, "
            "AUC {auc:.3f}, RMSE {rmse:.3f}, McFadden's R2 {r2:.3f}."
        ).format(n=self.n, k=self.n_params, **self.scores)

    def __repr__(self) -> str:
        table = self._table()
        shown = "" if table.empty else table.to_string(max_rows=30, max_colwidth=60)
        return "\n".join(filter(None, [self.title, shown, textwrap.fill(self._footer(), 100)]))

    def _repr_html_(self) -> str:
        return as_html(self._table(), above=self.title, below=self._footer())


def row_position(log: pd.DataFrame, row: Any) -> int:
    """Where the row with an index label is. A log of one row needs no label."""
    if row is None and len(log) == 1:
        return 0
    found = log.index.get_indexer_for(pd.Index([row]))
    if len(found) != 1 or found[0] < 0:
        count = "several rows" if len(found) > 1 else "no row"
        raise LKTError(
            f"The log's index has {count} labelled {row!r}. Pass row= a label that occurs once, "
            "such as log.index[0]."
        )
    return int(found[0])
