"""A path, an upload or a DataFrame, opened as a table with its header found."""

from __future__ import annotations

import codecs
import contextlib
import csv
import io
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, Any

import pandas as pd

from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.logs.read.headers import ChoiceNeeded, distinct, likeness
from lkt_helpers.logs.read.values import TEXT, cell_text

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | pd.DataFrame

MAX_BYTES = 32 * 10**9  # Some 80 million rows of a DataShop transaction export.
_TABLE_SUFFIXES = {".txt", ".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet"}


@dataclass
class SourceTable:
    """A file's rows, indexed by the row numbers that a spreadsheet would show."""

    rows: pd.DataFrame
    typed: bool  # Whether the columns have types of their own, or are all text.
    name: str = "your data"
    notes: list[str] = field(default_factory=list)


def pick_rows(column: pd.Series[Any], rows: pd.Index[int]) -> pd.Series[Any]:
    """``column.loc[rows]`` for a table's column, without a search for each row."""
    if rows.equals(column.index):
        return column.copy()
    cells = column.array.take(rows.to_numpy() - column.index[0])
    return pd.Series(cells, rows, column.dtype, column.name, copy=False)


def open_table(
    source: Source, table: str | None = None, encoding: str | None = None, named: Sequence[str] = ()
) -> SourceTable:
    """Read a source. `named` are headers that the user expects, which help to find the header."""
    if isinstance(source, pd.DataFrame):
        return _typed(source)
    if encoding is not None:
        try:
            codecs.lookup(encoding)
        except LookupError:
            raise LKTError(f"encoding={encoding!r} is not known. Try 'utf-8'.") from None
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        if not path.is_file():
            raise FileNotFoundError(f"There is no file at {path.absolute()}. Check its name.")
        with path.open("rb") as stream:
            found = open_table(stream, table, encoding, named)
        found.name = path.name
        return found
    if isinstance(source, io.TextIOBase):
        source, encoding = source.read().encode(), "utf-8"
    if isinstance(source, bytes | bytearray | memoryview):
        source = io.BytesIO(source)
    if not hasattr(source, "seek"):
        raise LKTError(f"Pass a path, a file's bytes or a DataFrame, not {type(source).__name__}.")
    _require_size(source.seek(0, os.SEEK_END))
    try:
        return _read(source, table, encoding, named, archives=True)
    except (zipfile.BadZipFile, zlib.error, EOFError, csv.Error) as error:
        raise _damaged(error) from error


def _read(
    stream: IO[bytes], table: str | None, encoding: str | None, named: Sequence[str], archives: bool
) -> SourceTable:
    from lkt_helpers.logs.read.delimited import read_delimited

    stream.seek(0)
    magic = stream.read(4)
    stream.seek(0)
    if magic == b"PAR1":
        return _read_parquet(stream)
    if magic == b"\xd0\xcf\x11\xe0":
        return _read_workbook(stream, table, named)
    if magic in (b"PK\x03\x04", b"PK\x05\x06"):
        with zipfile.ZipFile(stream) as archive:
            _require_size(sum(member.file_size for member in archive.infolist()))
            if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                return _read_workbook(stream, table, named)
            if not archives or any(member.flag_bits & 1 for member in archive.infolist()):
                raise LKTError("The zip has a password or holds another zip. Unpack it first.")
            member = _pick([name for name in archive.namelist() if _is_table(name)], table)
            with archive.open(member) as inner:
                found = _read(inner, None, encoding, named, archives=False)
        found.notes.insert(0, f"Read {member!r} from the zip.")
        return found
    cells, header, encoding = read_delimited(stream, encoding, named)
    rows = cells.to_pandas(types_mapper=lambda _: TEXT)
    doubt = " If names look garbled, pass another encoding=." * (encoding == "cp1252")
    return _below_header(rows, header, f"The text was read as {encoding}.{doubt}")


def _read_workbook(stream: IO[bytes], table: str | None, named: Sequence[str]) -> SourceTable:
    from python_calamine import CalamineError, CalamineWorkbook

    from lkt_helpers.logs.read.delimited import TITLE_ROWS, header_row

    def cells(name: str, limit: int | None = None) -> list[list[str]]:
        sheet = book.get_sheet_by_name(name)
        rows = sheet.to_python(skip_empty_area=False, nrows=limit)
        with contextlib.suppress(CalamineError, IndexError):  # Not every format has merged cells.
            for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = rows[top][column]  # One name beside all of a student's rows.
        return [[cell_text(cell) for cell in row] for row in rows]

    stream.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(stream)
        tops = {sheet: top for sheet in book.sheet_names if (top := cells(sheet, TITLE_ROWS))}
        headers = {sheet: header_row(top, named) for sheet, top in tops.items()}
        logs = [sheet for sheet, row in headers.items() if likeness(tops[sheet][row], named)[0]]
        sheet = _pick(logs if logs and table is None else list(tops), table)
        names, *body = cells(sheet)[headers[sheet] :]
    except CalamineError as error:
        raise _damaged(error) from error
    rows = pd.DataFrame(body, columns=distinct(names), dtype=TEXT)
    return _below_header(rows, headers[sheet], f"Read the sheet {sheet!r} of {book.sheet_names}.")


def _read_parquet(stream: IO[bytes]) -> SourceTable:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(stream)
        _require_size(8 * file.metadata.num_rows * file.metadata.num_columns)
        return _typed(file.read().to_pandas())
    except (pyarrow.ArrowException, OSError) as error:
        raise _damaged(error) from error


def _typed(frame: pd.DataFrame) -> SourceTable:
    in_index = [name for name in frame.index.names if name is not None and name not in frame]
    rows = frame.reset_index(in_index) if in_index else frame.copy(deep=False)
    rows.index, rows.attrs = pd.RangeIndex(1, len(rows) + 1), {}
    rows.columns = pd.Index(distinct(map(str, rows.columns)))
    return SourceTable(rows, typed=True)


def _below_header(rows: pd.DataFrame, header: int, note: str) -> SourceTable:
    rows.index = pd.RangeIndex(header + 2, header + 2 + len(rows))
    titles = [f"The header is row {header + 1}; the rows above it were skipped."] * (header > 0)
    return SourceTable(rows, typed=False, notes=[note, *titles])


def _is_table(member: str) -> bool:
    path = PurePath(member.lower())
    return path.suffix in _TABLE_SUFFIXES and not path.name.startswith((".", "readme", "terms"))


def _pick(tables: list[str], table: str | None) -> str:
    if table is not None:
        require_choice("table", table, tables)
        return table
    if not tables:
        raise LKTError("The file holds no table. Save the responses as CSV, xlsx or Parquet.")
    if len(tables) > 1:
        raise ChoiceNeeded("The file holds several tables.", "table", tables)
    return tables[0]


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LKTError(
            f"The data takes {size / 1e9:,.0f} GB unpacked, and the limit is "
            f"{MAX_BYTES / 1e9:.0f} GB. Export fewer students or fewer columns."
        )


def _damaged(error: Exception) -> LKTError:
    return LKTError(f"The file is damaged or incomplete ({error}). Save or download it again.")
