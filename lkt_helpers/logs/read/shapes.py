"""Tables with several responses on a row, reshaped to have one."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import headers, values
from lkt_helpers.rows.leaks import MARK

THREE_LINES = r"\d+,*\s*\n.*\n[01, ]+\s*"
_QUESTION = r"(?i)(q|question|item|i|v|x|task|problem)?[\W_]*\d+[a-z]?( */ *[\d.,]+)?"
_SEQUENCES = {"responses": "correct", "concepts": "kc", "questions": "item", "timestamps": "time"}


def one_row_per_response(
    rows: pd.DataFrame, given: headers.Given, questions: Sequence[str] | None
) -> pd.DataFrame | None:
    """The table reshaped, or None if it has one response on a row already."""
    if questions is not None:
        chosen = [headers.lookup(list(rows.columns), "questions", name) for name in questions]
        return _from_mark_book(rows, chosen, given)
    roles = headers.guess(list(rows.columns))
    if "responses" in rows and "correct" not in roles and not given["correct"]:
        return _from_sequences(rows)
    numbered = [header for header in rows.columns if re.fullmatch(_QUESTION, header)]
    if len(numbered) < 2 or "item" in roles or given["correct"]:
        return None
    if all(re.fullmatch(r"[01](\.\d+)?", header) for header in numbered):
        raise LKTError("The file seems to have no header. Add one, such as Q1, Q2, or questions=.")
    name = [roles.get("student"), headers.find(rows.columns, headers.SURNAME)]
    one_row_each = "student" not in roles or not rows.filter(items=name).duplicated().any()
    if "correct" in roles and not one_row_each:
        return None
    if "correct" in roles or not (one_row_each or "/" in numbered[0]):  # Moodle lists each attempt.
        raise LKTError(
            f"The file may have a column per question. If so, pass questions={numbered}. If each "
            f"row is one response, pass correct={roles.get('correct', 'its outcome')!r}."
        )
    return _from_mark_book(rows, numbered, given)


def _from_mark_book(rows: pd.DataFrame, questions: list[str], given: headers.Given) -> pd.DataFrame:
    """A row per student, and a column per question."""
    rows = rows[~values.text(rows.iloc[:, 0]).str.fullmatch("(?i)(overall )?average|mean|total")]
    marks = rows[questions].apply(values.text).replace("-", "")
    for header in questions:
        if out_of := re.search(r"/ *([\d.,]+)$", header):  # Moodle's "Q. 1 /2.00".
            marks[header] = (marks[header] + "/" + out_of[1]).where(marks[header] != "", "")
    rows = rows.drop(columns=questions)
    roles, names = headers.guess(list(rows.columns)), list(rows.columns)
    known = [roles.get("student"), roles.get("time"), headers.find(names, headers.SURNAME)]
    known += [headers.lookup(names, role, name) for role, name in given.items() if name]
    known.append(identifier := headers.find(names, f"{headers.ID} column1"))
    # Any other column may be a total or a grade.
    rows = rows.rename(columns={name: name + MARK for name in names if name not in known})
    if "student" not in roles and given["student"] is None:
        rows["student"] = rows[identifier] if identifier else rows.index
    long = rows.loc[rows.index.repeat(len(questions))]
    return long.assign(item=questions * len(rows), correct=marks.to_numpy().ravel())


def _from_sequences(rows: pd.DataFrame) -> pd.DataFrame:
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


def from_three_lines(lines: Iterable[str]) -> pd.DataFrame:
    """Each student has a line with a count, a line of KCs and a line of outcomes."""
    cells = [line.strip().rstrip(",").split(",") for line in lines if line.strip()] + [[], []]
    responses: list[tuple[int, str, str]] = []
    for student, (count, kcs, outcomes) in enumerate(zip(cells[::3], cells[1::3], cells[2::3]), 1):
        if count != [str(len(kcs))] or len(kcs) != len(outcomes):
            raise LKTError(f"Student {student} needs a count, and that many KCs and outcomes.")
        responses += [(student, kc, outcome) for kc, outcome in zip(kcs, outcomes)]
    return pd.DataFrame(responses, columns=["student", "kc", "correct"])
