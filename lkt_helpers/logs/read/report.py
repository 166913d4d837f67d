"""What `read_log` did with each column and row of a file."""

import json
import sys
from collections import Counter
from dataclasses import asdict, dataclass, field

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.markup import render
from lkt_helpers.rows.clock import shares_a_clock
from lkt_helpers.rows.levels import Levels


@dataclass(repr=False)
class ReadReport:
    """What became of a file's columns and rows. It shows as text, and as tables in Jupyter."""

    summary: str = ""  # The log's size and time span, in a sentence.
    rows_read: int = 0
    rows_kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)  # How many rows each rule took out.
    columns: dict[str, str] = field(default_factory=dict)  # What became of each.
    notes: list[str] = field(default_factory=list)
    outcomes: dict[str, int | None] = field(default_factory=dict)  # How some marks were taken.

    def add(self, other: "ReadReport") -> None:
        """Take in the report on another file, or another step, of the same log."""
        self.rows_read += other.rows_read
        self.dropped = dict(Counter(self.dropped) + Counter(other.dropped))
        self.columns |= other.columns
        self.outcomes |= other.outcomes
        self.notes = list(dict.fromkeys(self.notes + other.notes))

    def attach_to(self, log: pd.DataFrame) -> None:
        """Keep the report with its log, as one string: pandas copies `attrs` at every step."""
        components = [name for name in ("student", "kc", "item") if name in log]
        names = {name: Levels.of(log[name], split=name != "student").names for name in components}
        self.summary, self.rows_kept = _summary(log, names), len(log)
        self.notes += _limits(log, names)
        log.attrs["report"] = json.dumps(asdict(self))

    def _sections(self) -> dict[str, dict[str, str]]:
        rows = {"in the file": self.rows_read, **self.dropped, "in the log": self.rows_kept}
        headers: dict[str, list[str]] = {}
        for header, fate in self.columns.items():
            headers.setdefault(fate, []).append(header)
        return {
            "Rows": {label: f"{count:,}" for label, count in rows.items()},
            "Columns": {fate: ", ".join(names) for fate, names in headers.items()},
        }

    def __repr__(self) -> str:
        lines = [self.summary]
        for title, section in self._sections().items():
            width = max(map(len, section), default=0)
            lines += ["", title, *(f"  {key:<{width}}  {text}" for key, text in section.items())]
        return "\n".join([*lines, "", "Notes", *(f"  - {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        return render("read_report", self.summary, self._sections(), self.notes)

    def show(self) -> None:
        """Display the report in a notebook, or else print it."""
        if "ipykernel" in sys.modules:
            from IPython.display import display

            display(self)
        else:
            encoding = sys.stdout.encoding or "utf-8"
            print(repr(self).encode(encoding, "replace").decode(encoding))


def read_report(log: pd.DataFrame) -> ReadReport:
    """The report that `read_log` made when it read this log.

    >>> from lkt_helpers.logs.read import read_log
    >>> read_report(read_log(b"student,kc,correct\\nAda,add,1\\nAda,,0", quiet=True)).dropped
    {'dropped: no KC': 1}
    """
    if "report" not in log.attrs:
        raise LKTError("This log has no report. Only a log that read_log returned has one.")
    return ReadReport(**json.loads(log.attrs["report"]))


def _summary(log: pd.DataFrame, names: dict[str, pd.Index]) -> str:
    sizes = {"response": len(log)} | {c.replace("kc", "KC"): len(x) for c, x in names.items()}
    counts = [f"{n:,} {noun}" if n == 1 else f"{n:,} {noun}s" for noun, n in sizes.items() if n]
    summary = f"{log.attrs['name']}: {', '.join(counts)}; {log['correct'].mean():.0%} correct"
    if "time" not in log:
        return f"{summary}."
    start, end = log["time"].min(), log["time"].max()
    if isinstance(start, pd.Timestamp):
        return f"{summary}; from {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}."
    return f"{summary}; from {start:,.0f} to {end:,.0f} seconds."


def _limits(log: pd.DataFrame, names: dict[str, pd.Index]) -> list[str]:
    """Notes on what limits a log's use."""
    notes = []
    no_clock = "cold_start, splits by time and logitdecevol need a clock that students share."
    if "kc" not in log:
        notes.append("No column was taken as the KC. If the file has one, name it with kc=.")
    for name, levels in names.items():
        if levels.str.contains("\ufffd").any():
            notes.append(f"Broken bytes in {name} were replaced. Try encoding='cp1252'.")
        if twins := sorted(levels[levels.str.lower().duplicated(keep=False)], key=str.lower)[:10]:
            notes.append(f"In {name}, {twins} each have another spelling. Try ignore_case=True.")
    if len(names["student"]) == 1:
        notes.append("There is only one student, so no students can be held out to test a model.")
    if log["correct"].nunique() == 1:
        notes.append("Every outcome is the same, so no model can be fitted. Check correct=.")
    if "time" not in log:
        return [*notes, f"There are no times, so time features cannot be used; {no_clock}"]
    if not shares_a_clock(log):
        notes.append(f"Every student starts at time 0, but {no_clock}")
    tied = (log["time"] == log.groupby("student", sort=False)["time"].shift()).mean()
    return [*notes, f"{tied:.1%} of the rows have the same time as the student's previous row."]
