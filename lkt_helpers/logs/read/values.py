"""From a file's cells to identifiers, KCs, outcomes and numbers."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read.headers import Choice, ChoiceNeeded
from lkt_helpers.rows.levels import cell_text, distinct_cells

TEXT = pd.StringDtype("pyarrow")  # Cells while they are being read. A blank one is "".
# What tools write for "no value". In a name these are ordinary text: NA can be a student.
MISSING = ["", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "#DIV/0!", "#VALUE!"]
MOST_MARKS = 20  # To list with their meanings.

_RIGHT = "1 true yes y correct right ok"
_WRONG = "0 false no n incorrect wrong error bug jit freebie_jit hint help hint_request"
_WRONG += " initial_hint hint_level_change"
_OUTCOMES = dict.fromkeys(_RIGHT.split(), 1) | dict.fromkeys(_WRONG.split(), 0)
_NOT_SCORED = ["study", "unknown", *map(str.lower, MISSING)]
# Lists of tags, and what stands between the tags. 4,9 is not among them, as it may be a number.
_LISTS = {
    r"\d+([ ;|]+\d+|, \d+)+|[\[({][\d ;|,]*[\])}]": r"[ ;|,]+",
    r"\[[^][]*\]|\{[^{}]*\}|\(['\"].*['\"]\)": r"['\"]?, ?['\"]?|['\"] ['\"]",
}
_NUMBER = r"-?\d*[.,]?\d+(?:e[+-]?\d+)?"
_DECIMAL_COMMA = r"^-?0,|,(?:\d\d?|\d{4,})$"  # 1,234 may be a thousand times 1.234.


class UnknownOutcomes(LKTError):
    """Some values are neither right nor wrong. They are -1 among the ``meanings``."""

    meanings: dict[str, int | None]


def per_value(cells: pd.Series, convert: Callable[[str], Any], dtype: Any) -> pd.Series:
    """Convert each distinct cell once, as text."""
    codes, texts = distinct_cells(cells)
    converted = pd.array([*map(convert, texts.tolist())], dtype=dtype)
    return pd.Series(converted.take(codes), cells.index, name=cells.name)


def text(cells: pd.Series) -> pd.Series:
    """Cells of any type as text, without the spaces around them."""
    if isinstance(cells.dtype, pd.StringDtype):
        return cells.astype(TEXT).fillna("").str.strip()
    return per_value(cells, str.strip, TEXT)


def filled(cells: pd.Series) -> pd.Series:
    """The cells that hold a value, as text."""
    cells = text(cells)
    return cells[~cells.isin(MISSING)]


def sample(cells: pd.Series) -> pd.Series:
    """Some of the cells that hold a value, from all over a column."""
    return filled(cells.iloc[:: len(cells) // 200 + 1])


def mostly_like(cells: pd.Series, pattern: str) -> bool:
    cells = sample(cells)
    return bool(cells.str.contains(pattern).sum() > len(cells) / 2)


def names(cells: pd.Series) -> pd.Series:
    """Identifiers. Those that look the same are the same; 007 and 7 are not."""
    if cells.dtype.kind == "f" and (cells.abs() >= 2**53).any():
        raise LKTError(f"The IDs in {cells.name!r} are too long for floats. Store them as text.")
    return per_value(cells, _name, TEXT)


def _name(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", cell)).split())


def kcs(*columns: pd.Series, separator: Choice = False) -> pd.Series:
    """Each row's KCs, from one column or several: sorted, without repeats, joined by ~~."""
    cells, *others = (_split_tags(text(column), separator) for column in columns)
    for other in others:
        cells = cells + "~~" + other
    return per_value(cells, _tidy_tags, TEXT)


def _tidy_tags(cell: str) -> str:
    return "~~".join(sorted({_name(tag) for tag in cell.split("~~")} - {"", "."}))


def _split_tags(cells: pd.Series, separator: Choice) -> pd.Series:
    """Lists of tags, such as 4 9, 4;9 or ['add', 'carry'], joined by ~~."""
    if separator is not None:
        return cells.str.replace(separator, "~~", regex=False) if separator else cells
    distinct = cells.unique().tolist()
    compound = {cell for cell in distinct if re.search(r"[^-\w]", cell)} - set(MISSING)
    if any("~~" in cell for cell in compound):
        return cells
    for pattern, gap in _LISTS.items():
        lists = {cell for cell in compound if re.fullmatch(pattern, cell)}
        if len(lists) > len(compound) / 2:  # The others may be such as "no skill".
            tags = cells.str.strip("[](){}'\"").str.replace(gap, "~~", regex=True)
            return cells.mask(cells.isin(lists), tags)
    for mark, recur in [(";", any), ("|", any), (",", all)]:  # Names often hold a comma.
        seen = Counter(tag.strip() for cell in distinct for tag in cell.split(mark))
        for cell in sorted(compound):
            if mark in cell and recur(seen[tag.strip()] > 1 for tag in cell.split(mark)):
                cause = f"The KC {cell!r} may be a list of KCs."
                raise ChoiceNeeded(cause, "kc_separator", [mark, False])
    return cells


def plain(cells: pd.Series) -> pd.Series:
    """Text in pandas' default string type, with blanks as missing values."""
    cells = cells.mask(cells == "") if (cells == "").any() else cells
    return pd.Series(pyarrow.array(cells).to_pandas()).set_axis(cells.index)


def outcomes(
    cells: pd.Series, extra: Mapping[Any, int | None], pass_mark: float | None
) -> tuple[pd.Series, dict[str, int | None]]:
    """1, 0, or NaN for a row to drop; and what the first few values were taken to mean."""
    chosen = {_outcome_key(value): meaning for value, meaning in extra.items()}

    def meaning(cell: str) -> int | None:
        key = _outcome_key(cell)
        if key in chosen or key in _NOT_SCORED:
            return chosen.get(key)
        if pass_mark is not None and re.fullmatch(_NUMBER, key):
            if "/" in cell and pass_mark > 1:
                raise LKTError(f"For marks such as {cell!r}, pass_mark= is a share, from 0 to 1.")
            return int(float(key) >= pass_mark)
        return _OUTCOMES.get(key, extra.get(..., -1))  # The key ... stands for all other values.

    cells = text(cells)
    correct = per_value(cells, meaning, float)
    odd = cells[correct == -1]
    firsts = [*odd.unique()[:MOST_MARKS], *cells.unique()[:MOST_MARKS]]
    meanings = {cell: meaning(cell) for cell in firsts}
    if len(odd):
        error = UnknownOutcomes(
            f"{describe(odd)}, which cannot be taken as right or wrong. Say what each value means "
            f"with outcomes={{{odd.iloc[0]!r}: ...}} (1 right, 0 wrong, None to drop the row), "
            "give scores a pass_mark=, or name another column with correct=. If it is the total "
            "of other columns, name those with questions=."
        )
        error.meanings = meanings
        raise error
    return correct, meanings


def are_outcomes(cells: pd.Series) -> bool:
    marks = {_outcome_key(cell) for cell in sample(cells).unique()} - {"-"}
    return bool(marks) and marks <= set(_OUTCOMES)


def _outcome_key(value: object) -> str:
    """One spelling for each outcome. A mark such as 3 / 4 is its share, 0.75."""
    key = unicodedata.normalize("NFKC", str(value)).strip().casefold().removesuffix(".")
    if not (mark := re.fullmatch(f"({_NUMBER})(?: */ *({_NUMBER}))?", key)):
        return key
    points, out_of = (float(part.replace(",", ".")) for part in mark.groups("1"))
    return cell_text(round(points / out_of, 9)) if out_of else key


def numbers(cells: pd.Series) -> pd.Series | None:
    """The cells as numbers, NaN where missing. None unless all are plain numbers."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float).replace([np.inf, -np.inf], np.nan)
    if filled(cells.head(100)).str.contains(r"[^-+\d.,eE]").any():  # The cast is slow to fail.
        return None
    codes, distinct = text(cells).factorize()
    written = filled(pd.Series(distinct, name=cells.name))
    if written.str.contains(_DECIMAL_COMMA).any() and not written.str.contains(r"\.").any():
        written = written.str.replace(",", ".")
    try:
        return numbers(written.astype("float64[pyarrow]").reindex(codes).set_axis(cells.index))
    except ValueError:
        return None


def require_numbers(cells: pd.Series) -> pd.Series:
    found = numbers(cells)
    if found is None:
        cells = filled(cells)
        odd = cells[~cells.str.fullmatch(_NUMBER)]
        raise LKTError(
            f"{describe(odd if len(odd) else cells)}, which is not a number with a clear decimal "
            "mark. Write plain numbers such as 1234.5, or choose another column."
        )
    return found


def numbers_or_text(cells: pd.Series) -> pd.Series:
    """A column of unknown meaning: numbers, unless that would spoil an identifier such as 007."""
    cells = text(cells)
    found = numbers(cells) if (cells != "").any() else None
    if found is None or found.isna().all() or cells.str.match("(?:0[0-9]|[0-9]{16})").any():
        return plain(cells)
    if (found % 1 == 0).all():
        return found.astype("int64") if found.abs().max() < 2**53 else found
    same = found.nunique() == filled(cells).nunique()  # Unit 1.10 is not unit 1.1.
    return found if same else plain(cells)


def describe(cells: pd.Series) -> str:
    """The start of an error message: which values a column has, and where."""
    firsts = cells.drop_duplicates()
    shown = ", ".join(f"{value[:40]!r} (row {row})" for row, value in firsts.head(8).items())
    more = f" and {len(firsts) - 8:,} other values" if len(firsts) > 8 else ""
    return f"The column {cells.name!r} has {shown}{more}"
