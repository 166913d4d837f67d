"""Follow a live class, one response at a time."""

from __future__ import annotations

import bisect
import copy
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Floats
from lkt_helpers.errors import LKTError, nearest, require_choice, suggest, warn
from lkt_helpers.features.live import UNSEEN, Row
from lkt_helpers.features.states import States, copy_states, states_from_saved, states_to_saved
from lkt_helpers.models import saving
from lkt_helpers.models.borrowing import Lender
from lkt_helpers.models.choosing import Choice, Options, as_policy
from lkt_helpers.models.engine import Engine
from lkt_helpers.models.questions import Questions
from lkt_helpers.models.tallies import Tallies
from lkt_helpers.rows.cells import STUDY
from lkt_helpers.rows.clock import YEAR, moment_in_seconds, on_clock
from lkt_helpers.rows.levels import as_text, level_names
from lkt_helpers.rows.timeline import Timeline


def require_history(students: set[str]) -> None:
    if students:
        raise LKTError(
            f"This saved fit was trained on {min(students)!r}, but holds none of their responses. "
            "Pass the students' earlier rows as history=, or history=None to do without."
        )


class Tracker:
    """Predicts and takes in one response at a time, as ``fit.predict`` would for a whole log.

    Make one with ``fit.tracker()``. Describe a response by keywords named like the log's
    columns: ``kc=``, ``item=``, ``time=`` (a datetime, or seconds) and any other that the model
    reads. One that the KC has always determined can be left out. Without ``item=``, the item is
    taken for a new one.

    >>> import lkt_helpers as lkt
    >>> tracker = lkt.fit(lkt.simulate(), lkt.Online()).tracker()
    >>> tracker.update("new", kc="kc01", time="2030-01-01 09:00", correct=1)
    >>> 0 < tracker.predict("new", kc="kc01", time="2030-01-01 09:05") < 1
    True
    """

    def __init__(self, fit: Any, states: States, clock: str | None, questions: Questions) -> None:
        self.fit, self.clock, self.questions = fit, clock, questions.copy()
        self.latest: float | None = fit.record.last_time if clock == fit.record.clock else None
        self.without_history: set[str] = set()
        self.last: dict[str, float] = {}  # each student's latest time
        self._components, self._lender = fit.components, Lender()
        self.tallies = Tallies(self._components)
        self._engine: Engine = fit.engine(copy_states(states), timed=clock is not None)
        self._known = {"kc", "item", "time", "duration", "studied", *fit.record.columns}
        self._known |= {f.key for term in fit.terms for f in term.factors if f.situational}
        self._asked: tuple[Any, Row] | None = None  # what the engine predicted last

    @property
    def kcs(self) -> Mapping[str, Any]:
        return self.questions.by_kc

    def meet(self, history: Timeline) -> None:
        """Note the students of the rows that the states come from."""
        students = history.levels("student")
        times = history.numbers("time") if history.has("time") else np.full(len(history), -np.inf)
        self.last = dict(zip(students.names, pd.Series(times).groupby(students.codes).max()))
        self.tallies = Tallies(self._components, history)
        if history.has("time") and len(history):
            self.latest = times[-1]

    def predict(self, student: Any, **response: Any) -> float:
        """The probability that the student answers this correctly. It changes nothing."""
        self._asked, row = None, self._row(student, response)
        p = self._engine.predict(row)
        if math.isnan(p):
            raise LKTError("The model gives NaN for this response. Check your own features.")
        self._asked = (student, response), row
        return p

    def update(self, student: Any, *, correct: Any = None, **response: Any) -> None:
        """Take in a response, or with ``studied=True`` a study trial. An error changes nothing."""
        if pd.isna(correct) is True and response.get("studied") == 1:
            correct = STUDY
        elif not isinstance(correct, int | float | np.number | np.bool_) or correct not in (0, 1):
            raise LKTError(f"correct must be 1 or 0, not {correct!r}.")
        if self._asked is None or self._asked[0] != (student, response):
            self.predict(student, **response)
        assert self._asked
        row, self._asked = self._asked[1], None
        self._lender.recall()
        self._engine.take_in(float(correct))
        name = row["student"][0]
        self.last[name] = row.get("time", self.last.get(name, -math.inf))
        if "time" in row:
            self.latest = max(row["time"], self.latest or row["time"])
        self.tallies.take_in(row, float(correct))
        if correct != STUDY:
            self.questions.take_in(row, float(correct))

    def interval(self, student: Any, level: float = 0.9, **response: Any) -> tuple[float, float]:
        """For an online model, the range of probabilities that it believes in."""
        self._asked = None
        return self._engine.interval(self._row(student, response), level)

    def mastery(self, student: Any = None, kc: Any = None, **response: Any) -> Any:
        """A student's mastery of each KC; or with no student, a table of all of them.

        For BKT that is the probability that the KC is mastered. For the other models it is the
        chance of success on the KC's questions as they are really asked, with the student's own
        levels, at ``time=``: by default the latest time seen. ``kc=`` limits it to one KC, or
        to a list of them, and other keywords fix what they name.
        """
        if self.latest is not None:
            response.setdefault("time", self.latest)
        students = list(self.last) if student is None else [student]
        kcs = list(self.kcs if kc is None else kc if pd.api.types.is_list_like(kc) else [kc])
        self._asked = None
        by_kc = [self.mastery_of(as_text(k), students, response) for k in kcs]
        values = np.reshape(by_kc, (len(kcs), len(students))).T
        table = pd.DataFrame(values, pd.Index(students, name="student"), pd.Index(kcs, name="kc"))
        return table if student is None else table.iloc[0].rename("mastery")

    def mastery_of(self, kc: str, students: list[Any], response: dict[str, Any]) -> list[float]:
        questions = [(1.0, {"kc": kc})] if self.fit.hidden_mastery else self.questions.typical(kc)
        values = []
        for student in students:
            own, total = self.questions.own_values(as_text(student), kc), 0.0
            for share, question in questions:
                row = self._row(student, question | own | response, lenient=True)
                total += share * self._engine.mastery(row)
            values.append(total)
        return values

    def what_if(self, student: Any, *, correct: Any = None, **response: Any) -> Tracker:
        """A copy of this tracker that has taken in one more response. This one is unchanged."""
        other, lend = copy.copy(self), self._lender.lend
        other._lender, other._asked, other.last = Lender(), None, lend(self.last)
        other.questions, other.tallies = self.questions.copy(lend), self.tallies.copy(lend)
        other._engine = self._borrowed_engine()
        other.update(student, correct=correct, **response)
        return other

    def _borrowed_engine(self) -> Engine:
        """An engine whose changes lie on top of this one's states."""
        states = {slot: self._lender.lend(table) for slot, table in self._engine.states.items()}
        engine: Engine = self.fit.engine(states, timed=self.clock is not None)
        return engine

    def falls_below(self, student: Any, probability: float, **response: Any) -> Any:
        """When the prediction first falls below ``probability``, without further practice.

        The search runs from ``time=``, by default the student's last response, for ten years.
        Returns a time like the log's, to the second, or None if that never happens.
        """
        row = self._row(student, response)
        start = row.get("time", self.last.get(row["student"][0], -math.inf))
        if start == -math.inf:
            raise LKTError(f"There is no timed response by {student!r} to start from. Pass time=.")

        def below(wait: float) -> bool:
            return self.predict(student, **response | {"time": start + wait}) < probability

        waits = [0, *np.unique(np.geomspace(1, 10 * YEAR, 100).astype(int)).tolist()]
        first = next((i for i, wait in enumerate(waits) if below(wait)), None)
        if first is None:
            return None
        between = range(waits[max(first - 1, 0)], waits[first] + 1)
        return on_clock(start + between[bisect.bisect_left(between, True, key=below)], self.clock)

    def next(
        self, student: Any, policy: Any, of: str = "kc", among: Any = None, **response: Any
    ) -> Choice:
        """What to ask a student next, and why. It changes nothing.

        Parameters
        ----------
        policy
            One of ``lkt.policies``, or a function that scores the `Options`.
        of, among
            Choose a ``"kc"`` or an ``"item"``; and only from a list of them.
        response
            As in `mastery`. Pass the present ``time=``, or it is taken for the latest one seen.

        Examples
        --------
        >>> import lkt_helpers as lkt
        >>> tracker = lkt.fit(lkt.simulate(), lkt.MODELS["pfa"]).tracker()
        >>> tracker.next("new", lkt.policies.drop_recalled()).name
        'kc01'
        """
        policy, name = as_policy(policy), as_text(student)
        if fixed := response.keys() & {"kc", "item"}:
            raise LKTError(f"To limit the choice, write of={min(fixed)!r} and among=[...].")
        if self.latest is not None:
            response.setdefault("time", self.latest)
        columns = {"kc", "item", *self.fit.record.columns}
        rows: dict[str, list[tuple[float, Row]]] = {}
        for level, questions in self._candidates(name, of, among).items():
            for share, question in questions:  # in the present situation, not in their usual one
                given = {k: x for k, x in question.items() if k in columns} | response
                rows.setdefault(level, []).append((share, self._row(student, given, lenient=True)))
        self._asked = None

        def forecast(seconds: float, correct: float | None) -> Floats:
            return np.array([[self._forecast(some, seconds, correct) for some in rows.values()]])

        if name in self.last and not self.tallies.of(name):
            warn(f"This tracker's file does not count the tries of {name!r}, so they start at 0.")
        tries, successes, since = self.tallies.arrays(name, of, rows)
        names = pd.Index(list(rows), name=of)
        return Choice.of(policy, Options(names, tries, successes, since, forecast))

    def _candidates(self, student: str, of: str, among: Any) -> dict[str, list[Any]]:
        """The KCs or items, each with the questions that stand for it and their shares."""
        require_choice("of", of, ["kc", "item"])
        if of == "item" and of not in self._components:
            raise LKTError("This model does not read 'item', so it can only choose of='kc'.")
        known: dict[str, list[Any]] = {}
        for kc, kinds in self.kcs.items():
            own = self.questions.own_values(student, kc)
            if of == "kc":
                known[kc] = [(share, asked | own) for share, asked in self.questions.typical(kc)]
                continue
            for key, asked in kinds.items():
                question = dict(zip(self.questions.components, key))
                if question["item"]:
                    known[question["item"]] = [(1.0, asked.numbers | question | own)]
        if among is not None:
            names = [as_text(x) for x in (among if pd.api.types.is_list_like(among) else [among])]
            for name in names:
                if of == "item" and known and self.fit.n and name not in known:
                    warn(f"The tracker has never met the item {name!r}. {nearest(name, known)}")
            known = {name: known.get(name, [(1.0, {of: name})]) for name in names}
        if not known:
            raise LKTError(f"The tracker knows no {of} to choose. List some in among=.")
        return known

    def _forecast(self, rows: list[tuple[float, Row]], wait: float, correct: float | None) -> float:
        """The chance on some questions after a wait, if the commonest is first answered so."""
        engine = self._engine
        if correct is not None:
            engine = self._borrowed_engine()
            engine.predict(dict(max(rows, key=lambda pair: pair[0])[1]))
            engine.take_in(correct)
        total = 0.0
        for share, row in rows:
            later = {"time": row["time"] + wait} if "time" in row else {}
            total += share * engine.predict(row | later)
        return total

    def save(self, path: str | Path) -> None:
        """Write the fit and every student's state as JSON, for `load_tracker`."""
        form = {
            "fit": self.fit.saved_form(),
            "states": states_to_saved(self._engine.states),
            "clock": self.clock,
            "without_history": sorted(self.without_history),
            "last_times": list(self.last.items()),
            "questions": self.questions.saved_form(with_students=True),
            "tallies": self.tallies.saved_form(),
        }
        saving.write(path, "tracker", form)

    @classmethod
    def from_saved(
        cls,
        fit: Any,
        states: Any,
        clock: Any,
        last_times: Any,
        questions: Any,
        without_history: Any = (),
        tallies: Any = (),
    ) -> Tracker:
        tracker = cls(fit, states_from_saved(states), clock, Questions.from_saved(**questions))
        tracker.last = dict(last_times)
        tracker.without_history = set(without_history)
        tracker.tallies.counted = {student: dict(tally) for student, tally in tallies}
        tracker.latest = max(filter(math.isfinite, tracker.last.values()), default=tracker.latest)
        return tracker

    def __repr__(self) -> str:
        return (
            f"Tracker of {len(self.last):,} students and {len(self.kcs):,} KCs ({self.fit.title})"
        )

    def _row(self, student: Any, response: dict[str, Any], lenient: bool = False) -> Row:
        names = level_names(student, split=False)
        if not names:
            raise LKTError("The student is blank.")
        if names[0] in self.without_history:
            require_history(set(names))
        row: Row = {"student": names, "duration": math.nan}
        components = self._components
        for name, value in response.items():
            if name in components or name == "kc":
                row[name] = level_names(value)
            elif name not in self._known:
                raise LKTError(f"The log has no column {name!r}. {suggest(name, self._known)}")
            elif name == "time" and value is not None:
                row[name] = moment_in_seconds(value, self.clock, self.latest)
            elif value is not None:
                row[name] = value
        for kc in row.get("kc", ()):
            if kc not in self.kcs and self.kcs and self.fit.n:
                warn(f"The tracker has never met the KC {kc!r}. {nearest(kc, self.kcs)}")
        for name in components:
            if name not in row:
                kcs = row.get("kc", ())
                known = self.questions.settled(kcs[0], name) if len(kcs) == 1 else None
                if known is None and name != "item" and not lenient:
                    raise LKTError(f"This model needs {name}= for each response.")
                row[name] = [UNSEEN] if known is None else level_names(known)
        if row.get("time", math.inf) < self.last.get(names[0], -math.inf):
            raise LKTError(
                f"{student!r} has a response later than time={response['time']!r}. A tracker only "
                "moves forward; use fit.predict for the past."
            )
        return row
