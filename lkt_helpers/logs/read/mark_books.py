"""Mark books, which have a row per student and a column per question."""

import re
from collections.abc import Sequence

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import headers, values
from lkt_helpers.logs.read.headers import ChoiceNeeded, Given
from lkt_helpers.logs.read.times import may_be_dates
from lkt_helpers.rows.leaks import MARK

ROW_NUMBER = "row number"  # As student=, this makes each row a student.

_NUMBERED = r"(?i)(q|question|item|i|v|x|task|problem)[\W_]*\d+[a-z]?( */ *[\d.,]+)?|\d+[a-z]?"
_LIKE_A_QUESTION = r"(?i)(q|question|item|task|problem)[\W_]*\d"
_OUT_OF = r"(?:\s|^[A-Za-z]+\W*\d[a-z]?|^\D+)/ *([\d.,]+)$"  # Moodle's "Q. 1 /2.00", but not 12/03.
_TOTAL = r"(?i)total|score|grade|result|percent|%|^(sum|mean|average)$"
_SUMMARY = r"(?i)((class|overall|group) )?(average|mean|median|totals?)|maximum|points possible"
_SUMMARY += r"|max(imum|\.)? (marks?|points|score)|out of|answer key"
_ROW_NAMES = "column1 unnamed0"


def find_questions(rows: pd.DataFrame, given: Given) -> list[str] | None:
    """The questions of what is plainly a mark book, or None of what is plainly not. Else ask."""
    roles = headers.guess(list(rows.columns))
    if "item" in roles or given["item"] or given["correct"]:
        return None
    others = rows.columns.drop([*_named_columns(rows, given), roles.get("correct")], "ignore")
    numbered = [header for header in others if re.fullmatch(_NUMBERED, header)]
    doubtful = [h for h in others if h not in numbered and _may_be_a_question(rows[h])]
    if len(numbered + doubtful) < 2:
        return None
    names = _names(rows, given)
    if "correct" in roles and sum(bool(re.match(_LIKE_A_QUESTION, h)) for h in others) < 2:
        are_repeated = given["student"] is False or names.duplicated().mean() >= 1 / 3
        if are_repeated or "kc" in roles:
            return None
    if "correct" not in roles and "student" not in roles and _are_data(numbered + doubtful):
        raise LKTError("The file seems to have no header. Add one, such as Q1, Q2, or questions=.")
    is_moodle = all(re.search(_OUT_OF, header) for header in numbered)  # It lists each attempt.
    if not doubtful and "correct" not in roles and (is_moodle or names.is_unique):
        return numbered
    advice = f"pass questions={numbered}"
    if doubtful:
        advice = f"pass as questions= those of {numbered + doubtful} that are questions"
    outcome = repr(roles["correct"]) if "correct" in roles else " with its outcome's header"
    raise LKTError(
        f"The file may have a column per question. If so, {advice}. If each row is one response, "
        f"pass correct={outcome}."
    )


def _may_be_a_question(cells: pd.Series) -> bool:
    header = str(cells.name)
    if re.match(_LIKE_A_QUESTION, header) or re.fullmatch(r"\d+[.(]\w+\)?", header):
        return True
    return not re.search(_TOTAL, header) and values.are_outcomes(cells)


def _are_data(questions: list[str]) -> bool:
    """Whether headers are mostly numbers that do not count the questions, as a row of data is."""
    numbers = [header for header in questions if re.fullmatch(r"[\d.]+", header)]
    counts = [[str(number) for number in range(first, first + len(numbers))] for first in (0, 1)]
    return len(numbers) > len(questions) / 2 and (numbers == ["0", "1"] or numbers not in counts)


def _named_columns(rows: pd.DataFrame, given: Given) -> list[str]:
    """The columns that say who answered and when, and those that the user has chosen."""
    names = list(rows.columns)
    roles = headers.guess(names)
    found = [roles.get("student"), roles.get("time"), headers.find(names, headers.SURNAME)]
    found += [headers.find(names, usual) for usual in [*headers.ID.split(), _ROW_NAMES]]
    chosen = {role: name for role, name in given.items() if name and name != ROW_NUMBER}
    found += [headers.lookup(names, role, name) for role, name in chosen.items()]
    return [header for header in found if header]


def _student_column(rows: pd.DataFrame, given: Given) -> str | None:
    names, chosen = list(rows.columns), given["student"]
    if chosen is None:
        return headers.guess(names).get("student")
    return headers.lookup(names, "student", chosen) if chosen and chosen != ROW_NUMBER else None


def _names(rows: pd.DataFrame, given: Given) -> pd.Series:
    """Who each row is about, where it says."""
    if (header := _student_column(rows, given)) is None:
        return rows.index.to_series()
    names = values.text(rows[header])
    if surname := headers.find(rows.columns, headers.SURNAME):
        names += values.text(rows[surname])
    return names[names != ""]


def from_mark_book(
    rows: pd.DataFrame, questions: Sequence[str], given: Given, prefix: str, notes: list[str]
) -> pd.DataFrame:
    """A row per student and question. Students without a name get a number, after the prefix."""
    names = list(rows.columns)
    questions = [q if q in names else headers.lookup(names, "questions", q) for q in questions]
    rows = _without_summaries(rows, given, notes)
    marks = rows[questions].apply(values.text).replace("-", "")
    for header in questions:
        if out_of := re.search(_OUT_OF, header):
            marks[header] = (marks[header] + "/" + out_of[1]).where(marks[header] != "", "")
    rows = rows.drop(columns=questions)
    dates = [header for header in rows.columns if may_be_dates(rows[header])]
    students: dict[str, pd.Series | pd.Index] = {}
    if given["student"] == ROW_NUMBER:
        students = {ROW_NUMBER: prefix + rows.index.astype(str)}
    elif given["student"] is None:
        students = _find_students(rows, given, dates, prefix)
    # Any other column may be a total or a grade.
    others = rows.columns.drop([*_named_columns(rows, given), *dates])
    rows = rows.rename(columns={name: name + MARK for name in others}).assign(**students)
    long = rows.loc[rows.index.repeat(len(questions))]
    return long.assign(item=questions * len(rows), correct=marks.to_numpy().ravel())


def _without_summaries(rows: pd.DataFrame, given: Given, notes: list[str]) -> pd.DataFrame:
    for header in {rows.columns[0], _student_column(rows, given) or rows.columns[0]}:
        labels = values.text(rows[header])
        if (is_summary := labels.str.fullmatch(_SUMMARY)).any():
            notes.append(f"The rows called {labels[is_summary].tolist()} were left out.")
            rows = rows[~is_summary]
    return rows


def _find_students(
    rows: pd.DataFrame, given: Given, dates: list[str], prefix: str
) -> dict[str, pd.Series | pd.Index]:
    """A column of students, unless the book has its own."""
    identifier = headers.find(rows.columns, headers.ID)
    if header := _student_column(rows, given):
        names = _names(rows, given)
        if not (names.is_unique or identifier or dates or "id" in headers.loose(header)):
            cause = f"{names[names.duplicated()].iloc[0]!r} has two rows, and may be two students."
            raise ChoiceNeeded(cause, "student", [ROW_NUMBER, header])
        return {}
    if identifier:
        return {"student": rows[identifier]}
    if row_names := headers.find(rows.columns, _ROW_NAMES):
        names = values.text(rows[row_names])
        only_count = names.str.isdigit().all() and (names.astype(int).diff().dropna() == 1).all()
        return {"student": prefix + names if only_count else names}
    if others := [header for header in rows.columns.drop(dates) if not re.search(_TOTAL, header)]:
        raise ChoiceNeeded(
            "No column was recognised as the student.", "student", [*others, ROW_NUMBER]
        )
    return {"student": prefix + rows.index.astype(str)}
