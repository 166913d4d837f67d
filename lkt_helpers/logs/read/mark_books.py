"""Mark books, which have a row per student and a column per question."""

import re
from collections.abc import Sequence

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import headers, values
from lkt_helpers.logs.read.headers import ChoiceNeeded, Given
from lkt_helpers.logs.read.times import may_say_when
from lkt_helpers.rows.leaks import MARK

ROW_NUMBER = "row number"  # As student=, this makes each row a student.

_NUMBERED = r"(?i)(q|question|item|i|v|x|task|problem)[\W_]*\d+[a-z]?( */ *[\d.,]+)?|\d+[a-z]?"
_LIKE_A_QUESTION = r"(?i:q|question|item|task|problem)[\W_]*\d"
# Moodle's "Q. 1 /2.00", or "Essay/10"; but not "12/03" or "Add 1/2".
_OUT_OF = rf"(?:{_LIKE_A_QUESTION}+[a-z]? */ *|[^\W\d](?:.* |\D*)/)([\d.,]+)"
_TOTAL = r"(?i)total|score|grade|result|percent|%|^(sum|mean|average)$"
_SUMMARY = r"(?i)(?:(?:(?:class|overall|group|grand) )?(?:average|avg|mean|median|totals?|sum)"
_SUMMARY += r"|max(?:imum|\.)? (?:marks?|points|score)|maximum|out of|(?:answer )?key"
_SUMMARY += r"|(?:marks|points)(?: available| possible)?):?"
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
    if "correct" in roles and sum(_is_surely_a_question(rows[header]) for header in others) < 2:
        are_repeated = given["student"] is False or names.duplicated().mean() >= 1 / 3
        if are_repeated or "kc" in roles:
            return None
    if "correct" not in roles and "student" not in roles and _are_data(numbered + doubtful):
        raise LKTError("The file seems to have no header. Add one, such as Q1, Q2, or questions=.")
    is_moodle = all(re.fullmatch(_OUT_OF, header) for header in numbered)  # It lists each attempt.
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


def _is_surely_a_question(cells: pd.Series) -> bool:
    if not re.match(rf"{_LIKE_A_QUESTION}|\d+$", str(cells.name)):
        return False
    return values.are_outcomes(cells) or values.mostly_like(cells, r"^\d(?:[.,]\d+)?$")


def _may_be_a_question(cells: pd.Series) -> bool:
    header = str(cells.name)
    if re.match(_LIKE_A_QUESTION, header) or re.fullmatch(r"\d+[.(]\w+\)?", header):
        return True
    return not re.search(_TOTAL, header) and values.are_outcomes(cells)


def _are_data(questions: list[str]) -> bool:
    """Whether headers are mostly numbers that do not count the questions, as a row of data is."""
    numbers = [header for header in questions if re.fullmatch(r"[\d.]+", header)]
    return len(numbers) > len(questions) / 2 and (numbers == ["0", "1"] or not _count_up(numbers))


def _count_up(cells: list[str]) -> bool:
    return any(cells == list(map(str, range(first, first + len(cells)))) for first in (0, 1))


def _named_columns(rows: pd.DataFrame, given: Given) -> list[str]:
    """The columns that say who answered, when and on what, and those that the user has chosen."""
    names = list(rows.columns)
    roles = headers.guess(names)
    found = [roles.get(role) for role in ("student", "time", "kc")]
    usual = [*headers.ID.split(), headers.SURNAME, headers.CLASS, _ROW_NAMES, "timezone"]
    found += [headers.find(names, spellings) for spellings in usual]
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
        names = (names + " " + values.text(rows[surname])).str.strip()
    return names[names != ""]


def from_mark_book(
    rows: pd.DataFrame, questions: Sequence[str], given: Given, prefix: str, notes: list[str]
) -> pd.DataFrame:
    """A row per student and question. Students without a name get a number, after the prefix."""
    names = list(rows.columns)
    questions = [q if q in names else headers.lookup(names, "questions", q) for q in questions]
    if given["student"] is not False:
        rows = _without_summaries(rows, given, notes)
    marks = rows[questions].apply(values.text)
    for header in questions:
        if out_of := re.fullmatch(_OUT_OF, header):  # Moodle has a dash where there is no answer.
            is_blank = marks[header].isin(["", "-"])
            marks[header] = (marks[header] + "/" + out_of[1]).mask(is_blank, "")
    rows = rows.drop(columns=questions)
    dates = [h for h in rows.columns if may_say_when(rows[h])]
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
    labels = values.text(rows[_student_column(rows, given) or rows.columns[0]])
    is_summary = labels.str.fullmatch(_SUMMARY)
    if is_summary.any():
        notes.append(f"The rows called {labels[is_summary].tolist()} were left out.")
    return rows[~is_summary]


def _find_students(
    rows: pd.DataFrame, given: Given, dates: list[str], prefix: str
) -> dict[str, pd.Series | pd.Index]:
    """A column of students, unless the book has its own."""
    identifier = headers.find(rows.columns, headers.ID)
    if header := _student_column(rows, given):
        if not (identifier or headers.loose(header).endswith("id")):
            _require_one_row_each(_names(rows, given), rows[dates], header)
        return {}
    if identifier:
        _require_one_row_each(values.filled(rows[identifier]), rows[dates], identifier)
        return {"student": rows[identifier]}
    others = [header for header in rows.columns.drop(dates) if not re.search(_TOTAL, header)]
    if not others:
        return {"student": prefix + rows.index.astype(str)}
    names = values.text(rows[others[0]])
    if len(others) > 1 or not headers.find(others, _ROW_NAMES) or not names.is_unique:
        cause = "No column was recognised as the student."
        raise ChoiceNeeded(cause, "student", [*others, ROW_NUMBER])
    return {"student": prefix + names if _count_up(names.tolist()) else names}


def _require_one_row_each(names: pd.Series, dates: pd.DataFrame, header: str) -> None:
    """Two rows with one name are two sittings if their dates differ. Otherwise, ask."""
    is_repeated = dates.loc[names.index].assign(who=names).duplicated()
    if is_repeated.any():
        cause = f"{names[is_repeated].iloc[0]!r} has two rows, and may be two students."
        raise ChoiceNeeded(cause, "student", [ROW_NUMBER, header])
