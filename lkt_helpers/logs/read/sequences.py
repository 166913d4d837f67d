"""The deep-learning benchmarks' layouts, in which a line holds a sequence of responses."""

import re
from collections.abc import Iterable

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import values

THREE_LINES = r"\d+,*\s*\n.*\n[, ]*([01](\.0)?[, \t]*)+\s*"
_SEQUENCES = {"responses": "correct", "concepts": "kc", "questions": "item", "timestamps": "time"}


def from_sequences(rows: pd.DataFrame) -> pd.DataFrame:
    """A row per stretch of a student's responses, padded with -1, as pyKT writes."""
    lists = [name for name in (*_SEQUENCES, "usetimes", "selectmasks", "is_repeat") if name in rows]
    split = {name: values.text(rows[name]).str.strip("[]").str.split(", ?|~~") for name in lists}
    if any(not split[name].map(len).equals(split["responses"].map(len)) for name in lists):
        raise LKTError(f"The lists in {lists} must be equally long on each row.")
    long = rows.assign(**split).explode(lists)
    long = long[(long["responses"] != "-1") & (long.get("selectmasks", "1") != "-1")]
    if "is_repeat" in long:  # The same response again, for another of its KCs.
        long = long.assign(order_id=(long["is_repeat"] == "0").cumsum())
    if "concepts" in long:
        long = long.assign(concepts=long["concepts"].str.replace(r"(\d)_", r"\1~~", regex=True))
    return long.rename(columns=_SEQUENCES | {"usetimes": "duration"})


def from_three_lines(lines: Iterable[str], prefix: str) -> pd.DataFrame:
    """Each student has a line with a count, a line of KCs and a line of outcomes."""
    cells = [re.split("[,\t]", line.strip().rstrip(",")) for line in lines if line.strip()]
    cells += [[], []]  # So that a last student without all three lines is met, and refused.
    responses: list[tuple[str, str, str]] = []
    for student, (count, kcs, outcomes) in enumerate(zip(cells[::3], cells[1::3], cells[2::3]), 1):
        if count != [str(len(kcs))] or len(kcs) != len(outcomes):
            raise LKTError(f"Student {student} needs a count, and that many KCs and outcomes.")
        responses += [(f"{prefix}{student}", kc, outcome) for kc, outcome in zip(kcs, outcomes)]
    return pd.DataFrame(responses, columns=["student", "kc", "correct"])
