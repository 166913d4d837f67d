"""Read a user's own file as a log."""

from collections.abc import Mapping, Sequence
from itertools import product
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.logs.read.headers import TITLE_ROWS, Choice, Given, guess
from lkt_helpers.logs.read.mark_books import find_questions, from_mark_book
from lkt_helpers.logs.read.report import ReadReport
from lkt_helpers.logs.read.rules import Reading
from lkt_helpers.logs.read.sequences import from_sequences
from lkt_helpers.logs.read.sources import Opener, Source
from lkt_helpers.logs.read.students import Known, read_students
from lkt_helpers.logs.read.times import SECONDS_IN, durations, read_times
from lkt_helpers.rows.combining import combine_or_advise


def read_log(
    source: Source | list[Source],
    *,
    student: Choice = None,
    kc: Choice = None,
    item: Choice = None,
    correct: str | None = None,
    time: Choice = None,
    duration: Choice = None,
    order: Choice = None,
    questions: Sequence[str] | None = None,
    outcomes: Mapping[Any, int | None] | None = None,
    pass_mark: float | None = None,
    q_matrix: Source | Mapping[Any, Any] | None = None,
    kc_separator: Choice = None,
    ignore_case: bool = False,
    time_unit: str | None = None,
    duration_unit: str | None = None,
    time_format: str | None = None,
    dayfirst: bool | None = None,
    newest_first: bool | None = None,
    sample: str | None = None,
    table: str | list[str] | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    study: bool = False,
    as_is: bool = False,
    quiet: bool = False,
) -> pd.DataFrame:
    """Read a DataShop or ASSISTments export, a benchmark table or your own sheet as a log.

    The usual column names are recognised, and a report says what became of every column and row.
    Where a file could mean two things, the error says which argument settles it.

    Parameters
    ----------
    source : path, bytes, open file or DataFrame
        Text with tabs, commas or semicolons; a workbook; Parquet; or one of them packed.
        A list of sources is joined as by `combine`, and so is a list of names in ``table``.
    student, kc, item, correct, time, duration, order : str, optional
        The header to take each column from. False leaves out an optional column. In a sheet with
        a column per question, ``student="row number"`` makes each row a student.
    questions : list of str, optional
        The columns of outcomes, in a sheet with a row per student.
    outcomes : dict, optional
        Further outcomes, each mapped to 1, 0, or None to drop its rows: ``{0.5: 0}``.
    pass_mark : float, optional
        The lowest score that counts as right.
    q_matrix : path, DataFrame or dict, optional
        Each item's KCs: a table of items and KCs, or of items with a 0/1 column per KC.
    kc_separator : str or False, optional
        What stands between the KCs of one cell, besides ``~~``.
    ignore_case : bool
        Merge names such as "Add" and "add".
    time_unit, duration_unit : {"s", "ms", "us", "ns", "min", "h", "d"}, optional
        The unit of numbers. Times may also be in "excel" days.
    time_format : str, optional
        The spelling of dates, such as ``"%y-%m-%d %H:%M"``.
    dayfirst, newest_first : bool, optional
        Whether 01/02/2024 is in February; and whether the file runs backwards.
    sample, table : str, optional
        Which DataShop sample, and which sheet or file in a zip, if there are several.
    header_row : int, optional
        The row of the header, counted from 1, if the report shows a wrong guess.
    encoding : str, optional
        The encoding of a text file, if the report shows a wrong guess.
    study : bool
        Keep study trials, with a true ``studied`` and no outcome.
    as_is : bool
        The rows really are as they stand, even if they look repeated or sorted by outcome.
    quiet : bool
        Do not show the report. `read_report` gives it later.

    Returns
    -------
    DataFrame
        One row per response, in time order, with the file's other columns after the log's own.

    Examples
    --------
    >>> read_log(b"User ID;Skill;Correct\\n007;add;yes\\n007;carry~~add;no", quiet=True)
      student          kc  correct  order
    0     007         add        1      0
    1     007  add~~carry        0      1
    """
    require_choice("time_unit", time_unit, [None, *SECONDS_IN, "excel"])
    require_choice("dayfirst", dayfirst, [None, True, False])
    require_choice("duration_unit", duration_unit, [None, *SECONDS_IN])
    if header_row not in (None, *range(1, TITLE_ROWS + 1)):
        raise LKTError(f"header_row= must be a whole number from 1 to {TITLE_ROWS}.")
    outcomes = outcomes or {}
    if not isinstance(outcomes, Mapping) or not all(x in (0, 1, None) for x in outcomes.values()):
        raise LKTError("outcomes= must be a dict from each value to 1, 0 or None (drop it).")
    if questions is not None and (isinstance(questions, str) or len(questions) == 0):
        raise LKTError("questions= must be a list of headers.")
    if not isinstance(pass_mark, Real | None):
        raise LKTError("pass_mark= must be a number.")
    if kc_separator and not isinstance(kc_separator, str):
        raise LKTError("kc_separator= must be text, such as ';', or False.")
    if q_matrix is not None and kc:
        raise LKTError("Pass kc= or q_matrix=, not both.")
    given = {"student": student, "kc": kc if q_matrix is None else False, "item": item}
    given |= {"correct": correct, "time": time, "duration": duration, "order": order}
    given = {role: str(name) if type(name) is int else name for role, name in given.items()}

    sources = source if isinstance(source, list) else [source]
    parts = list(product(sources, table if isinstance(table, list) else [table]))
    logs, report = [], ReadReport()
    known: Known = {}
    names = [str(name) for name in given.values() if name]
    for number, (one, sheet) in enumerate(parts, 1):
        opener = Opener(encoding, header_row, names, prefix=f"{number}-" if len(parts) > 1 else "")
        rows = _one_row_per_response(opener.open(one, sheet), opener, given, questions)
        reading = Reading(rows, opener, given, kc_separator)
        read_students(reading, known)
        if study:
            reading.mark_study_trials()
        reading.keep_first_attempts(sample)
        reading.read_items_and_kcs(q_matrix)
        if ignore_case:
            reading.merge_spellings()
        reading.read_outcomes(outcomes, pass_mark)
        reading.read_order()
        if "duration" in reading.roles:
            reading.log["duration"] = durations(reading.use("duration"), duration_unit)
        read_times(reading, time_unit, time_format, dayfirst)
        reading.sort(newest_first)
        if not as_is:
            reading.mend()
        logs.append(reading.finish())
        logs[-1].attrs = {"name": opener.name, "simulated": False, **getattr(one, "attrs", {})}
        if as_is:
            logs[-1].attrs["as_is"] = True
        report.add(reading.report)
    advice = "Pass as_is=True if these rows are other responses."
    log = combine_or_advise(logs, as_is, advice)  # Its gate refuses what could not be mended.
    if repeats := sum(map(len, logs)) - len(log):
        report.dropped["dropped: also in another file"] = repeats
    report.attach_to(log)
    if not quiet:
        report.show()
    return log


def _one_row_per_response(
    rows: pd.DataFrame, opener: Opener, given: Given, questions: Sequence[str] | None
) -> pd.DataFrame:
    has_outcome = given["correct"] or "correct" in guess(list(rows.columns))
    if questions is not None:
        rows = from_mark_book(rows, questions, given, opener.prefix, opener.notes)
    elif "responses" in rows and not has_outcome:
        rows = from_sequences(rows)
    elif found := find_questions(rows, given):
        rows = from_mark_book(rows, found, given, opener.prefix, opener.notes)
    else:
        return rows
    opener.notes.append("Each row held several responses, which are counted as rows.")
    return rows.set_axis(pd.RangeIndex(1, len(rows) + 1))


class Preview(NamedTuple):
    """A file's `columns`, the `guess` of which is which, and its first `rows`."""

    columns: list[str]
    guess: dict[str, str]
    rows: pd.DataFrame


def preview_log(
    source: Source,
    *,
    table: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
) -> Preview:
    """Look at a file before reading it. The guess lacks the columns that are not clear.

    >>> preview_log(b"user_id,Thema,correct\\n007,add,1").guess
    {'student': 'user_id', 'correct': 'correct'}
    """
    rows = Opener(encoding, header_row).open(source, table)
    return Preview(list(rows.columns), guess(list(rows.columns)), rows.head(10).copy())
