"""Text with tabs, commas, semicolons or bars, split into cells."""

import codecs
import csv
import io
from collections.abc import Iterable, Sequence
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from charset_normalizer import from_bytes
from pyarrow.csv import ConvertOptions, InvalidRow, ParseOptions, ReadOptions, read_csv

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read.headers import TITLE_ROWS, header_row, likeness
from lkt_helpers.logs.read.values import TEXT

# In order of preference. Left to rank them, charset-normalizer misjudges a table's few accents.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def encoding_of(stream: IO[bytes]) -> str:
    if b"Anon Student Id" in stream.read(1 << 16):
        return "utf-8"  # As DataShop always writes, though it may leave broken bytes.
    stream.seek(0)
    matches = from_bytes(stream.read(), cp_isolation=_ENCODINGS, threshold=100)
    if not matches:
        raise LKTError("The file is not a table in a known encoding. Name it with encoding=.")
    return min((match.encoding for match in matches), key=_ENCODINGS.index).replace("_", "-")


def lines_of(stream: IO[bytes], encoding: str, size: int = -1) -> list[str]:
    stream.seek(0)
    text = stream.read(size).decode(encoding, errors="replace").removeprefix("\ufeff")
    return list(io.StringIO(text, newline=None))


def read_cells(stream: IO[bytes], encoding: str, named: Sequence[str]) -> pd.DataFrame:
    """The header and the rows below it, indexed by their numbers in the file."""
    lines = lines_of(stream, encoding, 1 << 20)[:TITLE_ROWS]
    if not "".join(lines).strip():
        raise LKTError("The file is empty. It needs a header and one row per response.")
    tops = {separator: _split(lines, separator) for separator in "\t;,|"}
    at = {separator: header_row(top, named) for separator, top in tops.items()}
    separator = max(tops, key=lambda one: (likeness(tops[one], at[one], named), -at[one]))
    header, width = at[separator] + 1, len(tops[separator][at[separator]])
    ragged: dict[int, str] = {}

    def set_aside(row: InvalidRow) -> str:
        ragged[row.number] = row.text
        return "skip"

    names = [str(position) for position in range(width)]
    quote = separator != "\t" and '"'  # DataShop writes what students type, stray quotes and all.
    stream.seek(0)
    table = read_csv(
        codecs.EncodedFile(stream, "utf-8", encoding, errors="replace"),
        ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
        ParseOptions(
            delimiter=separator,
            quote_char=quote,
            newlines_in_values=bool(quote),
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    if quote and any(pc.any(pc.match_substring(cells, "\n")).as_py() for cells in table):
        _require_closed_quotes(lines_of(stream, encoding), separator)
    rows = table.to_pandas(types_mapper=lambda _: TEXT)
    rows.index = pd.RangeIndex(1, len(rows) + len(ragged) + 1).difference(list(ragged))
    fitted = {n: _fit(text, separator, width, n) for n, text in ragged.items() if n >= header}
    if fitted:
        more = pd.DataFrame(list(fitted.values()), list(fitted), names, dtype=TEXT)
        rows = pd.concat([rows, more]).sort_index()
    return pd.DataFrame(rows.loc[header:].apply(_unquote, start=" " if quote else '"'))


def _split(lines: Iterable[str], separator: str) -> list[list[str]]:
    if separator == "\t":
        return [line.rstrip("\n").split("\t") for line in lines]
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _fit(text: str, separator: str, width: int, row: int) -> list[str]:
    """A row may leave out its last cells, or end in spare separators."""
    cells = _split([text], separator)[0]
    if "".join(cells[width:]).strip():
        raise _unreadable(row, f"it has {len(cells)} cells, but the header has {width}")
    if cells[-1].startswith('"') and cells[-1].count('"') == 1:
        raise _unreadable(row, "in a file with tabs, a cell cannot hold a line break")
    if separator != "\t":
        _require_closed_quotes([text], separator, row)
    return (cells + [""] * width)[:width]


def _require_closed_quotes(lines: Iterable[str], separator: str, row: int = 1) -> None:
    """A stray quotation mark swallows the rows below it, and Arrow does not object."""
    try:
        for _ in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True):
            row += 1
    except csv.Error as error:
        raise _unreadable(row, error) from None


def _unreadable(row: int, cause: object) -> LKTError:
    return LKTError(
        f"Row {row} cannot be read ({cause}). Look there for a quotation mark that is never "
        "closed, or a separator inside a cell that has no quotes around it."
    )


def _unquote(cells: "pd.Series[str]", start: str) -> "pd.Series[str]":
    """Strip the quotes that Arrow leaves around a cell: in a tab file, and after a space."""
    if not cells.str.startswith(start).any():
        return cells
    inside = cells.str.lstrip().str[1:-1].str.replace('""', '"')
    return cells.mask(cells.str.startswith(start) & cells.str.fullmatch(' *".*"'), inside)
