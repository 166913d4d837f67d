"""From a file's cells to identifiers, KCs, outcomes and numbers."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.rows.levels import cell_text

TEXT = pd.StringDtype("pyarrow")  # Cells while they are being read. A blank one is "".
# What tools write for "no value". In a name these are ordinary text: NA can be a student.
MISSING = ["", ".", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A", "#DIV/0!", "#VALUE!"]

_RIGHT = "1 true yes y correct right ok"
_WRONG = "0 false no n incorrect wrong error bug jit freebie_jit hint help hint_request"
_WRONG += " initial_hint hint_level_change"
_OUTCOMES = dict.fromkeys(_RIGHT.split(), 1) | dict.fromkeys(_WRONG.split(), 0)
_NOT_SCORED = ["study", "unknown", *map(str.lower, MISSING)]
_NUMBER = r"-?\d*[.,]?\d+(?:e[+-]?\d+)?"


def per_value(
    cells: pd.Series[Any], convert: Callable[[Any], object], dtype: Any
) -> pd.Series[Any]:
    """Convert each distinct value once. A missing one is converted as ""."""
    codes, values = cells.factorize()
    converted = pd.array([*map(convert, values.tolist()), convert("")], dtype=dtype)
    return pd.Series(converted.take(codes), cells.index, name=cells.name)


def text(cells: pd.Series[Any]) -> pd.Series[str]:
    """Cells of any type as text, without the spaces around them."""
    if cells.dtype == object:
        cells = cells.map(cell_text, na_action="ignore").astype(TEXT)
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = per_value(cells, cell_text, TEXT)
    return cells.astype(TEXT).fillna("").str.strip()


def filled(cells: pd.Series[Any]) -> pd.Series[str]:
    """The cells that hold a value, as text."""
    cells = text(cells)
    return cells[~cells.isin(MISSING)]


def names(cells: pd.Series[Any]) -> pd.Series[str]:
    """Identifiers. Those that look the same are the same; 007 and 7 are not."""
    return per_value(cells if cells.dtype == TEXT else text(cells), _name, TEXT)


def _name(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFC", re.sub("[\u200b\ufeff]", "", cell)).split())


def one_spelling(cells: pd.Series[str]) -> pd.Series[str]:
    """Names that differ only in case, all spelt as the first of them is."""
    first: dict[str, str] = {}

    def respell(cell: str) -> str:
        return "~~".join(first.setdefault(name.casefold(), name) for name in cell.split("~~"))

    return kcs(per_value(cells, respell, TEXT))


def pick_rows(column: pd.Series[Any], rows: pd.Index[int]) -> pd.Series[Any]:
    """``column.loc[rows]`` for a table's column, without a search for each row."""
    cells = column.array.take(rows.to_numpy() - column.index[0])
    return pd.Series(cells, rows, column.dtype, column.name, copy=False)


def kcs(cells: pd.Series[Any]) -> pd.Series[str]:
    """Each cell's KCs: sorted, without repeats, joined by ~~."""
    return per_value(
        text(cells),
        lambda cell: "~~".join(sorted({*map(_name, cell.split("~~"))} - {"", "."})),
        TEXT,
    )


def plain(cells: pd.Series[str]) -> pd.Series[str]:
    """Text in pandas' default string type, with blanks as missing values."""
    cells = cells.mask(cells == "") if (cells == "").any() else cells
    default = pd.Series(["text"]).dtype
    if isinstance(default, pd.StringDtype):
        return cells.astype(default)
    return per_value(cells, lambda cell: cell or np.nan, object).astype(object)


def outcomes(
    cells: pd.Series[Any], extra: Mapping[Any, int | None], pass_mark: float | None
) -> pd.Series[float]:
    """1, 0, or NaN for a row to drop."""
    chosen = {_outcome_key(value): meaning for value, meaning in extra.items()}
    otherwise = extra.get(..., -1)

    def meaning(cell: str) -> int | None:
        key = _outcome_key(cell)
        if key in chosen or key in _NOT_SCORED:
            return chosen.get(key)
        if pass_mark is not None and re.fullmatch(_NUMBER, key):
            if "/" in cell and pass_mark > 1:
                raise LKTError(f"For marks such as {cell!r}, pass_mark= is a share, from 0 to 1.")
            return int(float(key) >= pass_mark)
        return _OUTCOMES.get(key, otherwise)

    cells = text(cells)
    correct = per_value(cells, meaning, float)
    if (correct == -1).any():
        first = cells[correct == -1].iloc[0]
        raise LKTError(
            f"{describe(cells[correct == -1])}, which cannot be taken as right or wrong. Say what "
            f"each value means with outcomes={{{first!r}: ...}} (1 right, 0 wrong, None to drop "
            "the row), give scores a pass_mark=, or name another column with correct=."
        )
    return correct


def _outcome_key(value: object) -> str:
    """One spelling for each outcome. A mark such as 3 / 4 is its share, 0.75."""
    key = unicodedata.normalize("NFKC", str(value)).strip().casefold().removesuffix(".")
    if not (mark := re.fullmatch(f"({_NUMBER})(?: */ *({_NUMBER}))?", key)):
        return key
    points, out_of = (float(part.replace(",", ".")) for part in mark.groups("1"))
    return cell_text(round(points / out_of, 9)) if out_of else key


def numbers(cells: pd.Series[Any]) -> pd.Series[float] | None:
    """The cells as numbers, NaN where missing. None unless all are numbers, in one clear style."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.astype(float).replace([np.inf, -np.inf], np.nan)
    if len(cells) > 100 and _not_numbers(cells.head(100)).size:
        return None
    codes, distinct = text(cells).factorize()
    spelled = pd.Series(distinct).mask(lambda cell: cell.isin(MISSING))
    if spelled.str.contains("[^0-9.]").any():
        has_decimal_comma = spelled.str.contains(r",(?:\d\d?|\d{4,})$|^0,").any()
        has_point = spelled.str.contains(".", regex=False).any()
        if spelled.str.contains(",").any() and not (has_decimal_comma or has_point):
            return None  # 1,234 may be a thousand times 1.234.
        thousands = r"[. ](\d{3})" if has_decimal_comma else r"[, ](\d{3})"
        spelled = spelled.str.normalize("NFKC").str.replace(thousands + r"\b", r"\1", regex=True)
        spelled = spelled.str.replace(",", ".")
    try:
        found = spelled.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan)
    except ValueError:
        return None
    return numbers(pd.Series(found[codes], cells.index, name=cells.name))


def _not_numbers(cells: pd.Series[Any]) -> pd.Series[str]:
    cells = filled(cells)
    return cells[~cells.str.normalize("NFKC").str.fullmatch(r"[-+\d., eE]+")]


def require_numbers(cells: pd.Series[Any], role: str = "") -> pd.Series[float]:
    found = numbers(cells)
    if found is None:
        odd, other = _not_numbers(cells), f", or name another column or False as {role}="
        cause = "not a number." if len(odd) else "unclear: is the decimal mark a comma or a point?"
        raise LKTError(
            f"{describe(odd if len(odd) else text(cells))}, which is {cause} Write plain numbers "
            f"such as 1234.5{other if role else ''}."
        )
    return found


def numbers_or_text(cells: pd.Series[str]) -> pd.Series[Any]:
    """A column of unknown meaning: numbers, unless that would spoil an identifier such as 007."""
    cells = text(cells)
    found = numbers(cells) if (cells != "").any() else None
    if found is None or found.isna().all() or cells.str.match("(?:0[0-9]|[0-9]{16})").any():
        return plain(cells)
    if (found % 1 == 0).all():
        return found.astype("int64") if found.abs().max() < 2**53 else found
    same = found.nunique() == cells[found.notna()].nunique()  # Unit 1.10 is not unit 1.1.
    return found if same else plain(cells)


def describe(cells: pd.Series[str]) -> str:
    """The start of an error message: which values a column has, and where."""
    firsts = cells.drop_duplicates()
    shown = ", ".join(f"{value[:40]!r} (row {row})" for row, value in firsts.head(8).items())
    more = f" and {len(firsts) - 8:,} other values" if len(firsts) > 8 else ""
    return f"The column {cells.name!r} has {shown}{more}"
