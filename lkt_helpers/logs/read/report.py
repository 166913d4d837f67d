"""What `read_log` did with each column and row of a file."""

import json
import sys
from collections import Counter
from dataclasses import asdict, dataclass, field

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.markup import render
from lkt_helpers.rows.clock import shares_a_clock


@dataclass(repr=False)
class ReadReport:
    """What became of a file's columns and rows. It shows as text, and as tables in Jupyter.

    Attributes
    ----------
    summary : str
        The log's size and time span, in a sentence.
    rows_read, rows_kept : int
        Rows below the file's header, and rows of the log.
    dropped : dict
        How many rows each rule took out. They add up to ``rows_read - rows_kept``.
    columns : dict
        What became of each column of the file.
    notes : list of str
        How the file was understood, and what to keep in mind.
    """

    summary: str = ""
    rows_read: int = 0
    rows_kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add(self, other: "ReadReport") -> None:
        """Take in the report on another file of the same log."""
        self.rows_read += other.rows_read
        self.rows_kept += other.rows_kept
        self.dropped = dict(Counter(self.dropped) + Counter(other.dropped))
        self.columns |= other.columns
        self.notes = list(dict.fromkeys(self.notes + other.notes))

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
        notes = ["", "Notes", *(f"  - {note}" for note in self.notes)]
        return "\n".join(lines + notes * bool(self.notes))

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

    def attach_to(self, log: pd.DataFrame) -> None:
        """Keep the report with a log, as one string: pandas copies `attrs` at every step."""
        log.attrs["report"] = json.dumps(asdict(self))


def read_report(log: pd.DataFrame) -> ReadReport:
    """The report that `read_log` made when it read this log.

    Examples
    --------
    >>> from lkt_helpers.logs.read import read_log
    >>> log = read_log(b"student,kc,correct\\nAda,add,1\\nAda,,0", quiet=True)
    >>> read_report(log).dropped
    {'dropped: no KC': 1}
    """
    if "report" not in log.attrs:
        raise LKTError("This log has no report. Only a log that read_log returned has one.")
    return ReadReport(**json.loads(log.attrs["report"]))


def describe_log(log: pd.DataFrame, name: str) -> tuple[str, list[str]]:
    """A log's summary, and notes on what limits its use."""
    sizes = [_count(len(log), "response"), _count(log["student"].nunique(), "student")]
    notes = []
    if "kc" in log:
        kcs = {kc for joined in log["kc"].unique() for kc in joined.split("~~")}
        sizes.append(_count(len(kcs), "KC"))
    else:
        notes.append("No column was taken as the KC. If the file has one, name it with kc=.")
    if "item" in log:
        sizes.append(_count(log["item"].nunique(), "item"))
    summary = f"{name}: {', '.join(sizes)}; {log['correct'].mean():.0%} correct"
    for name in log.columns.intersection(["student", "kc"]):
        levels = pd.Series(sorted({x for cell in log[name].unique() for x in cell.split("~~")}))
        if twins := levels[levels.str.casefold().duplicated(keep=False)].tolist():
            notes.append(
                f"In {name}, each of {sorted(twins, key=str.casefold)[:10]} may be another "
                "spelling of its neighbour. They were kept apart; ignore_case=True merges them."
            )
    if log["student"].nunique() == 1:
        notes.append("There is only one student, so no students can be held out to test a model.")
    if log["correct"].nunique() == 1:
        notes.append("Every outcome is the same, so no model can be fitted. Check correct=.")

    no_clock = "cold_start, splits by time and logitdecevol need a clock that students share."
    if "time" not in log:
        notes.append(f"There are no times, so time features cannot be used; {no_clock}")
        return f"{summary}.", notes
    start, end = log["time"].min(), log["time"].max()
    if isinstance(start, pd.Timestamp):
        summary += f"; from {start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M}"
    else:
        summary += f"; from {start:,.0f} to {end:,.0f} seconds"
    by_student = log.groupby("student", sort=False)["time"]
    if not shares_a_clock(log):
        notes.append(f"Every student starts at time 0, but {no_clock}")
    tied = (log["time"] == by_student.shift()).mean()
    notes.append(f"{tied:.1%} of the rows have the same time as the student's previous row.")
    return f"{summary}.", notes


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
