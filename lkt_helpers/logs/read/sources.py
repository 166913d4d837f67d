"""A path, an upload or a DataFrame, opened as a table with its header found."""

import contextlib
import csv
import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import IO, cast

import pandas as pd
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from lkt_helpers.errors import LKTError, require_choice
from lkt_helpers.logs.read import delimited, shapes
from lkt_helpers.logs.read.headers import TITLE_ROWS, ChoiceNeeded, distinct, header_row, likeness
from lkt_helpers.logs.read.values import TEXT
from lkt_helpers.rows.levels import cell_text

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | pd.DataFrame

MAX_BYTES = 32 * 10**9  # Some 80 million rows of a DataShop transaction export.
_TABLE_SUFFIXES = {".txt", ".csv", ".tsv", ".tab", ".xlsx", ".xls", ".ods", ".parquet", ".gz"}
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, csv.Error, UnicodeError)


@dataclass
class SourceTable:
    """A file's rows, indexed by the row numbers that a spreadsheet would show."""

    rows: pd.DataFrame
    typed: bool  # Whether the columns have types of their own, or are all text.
    name: str = "your data"
    notes: list[str] = field(default_factory=list)


def open_table(
    source: Source, table: str | None = None, encoding: str | None = None, named: Sequence[str] = ()
) -> SourceTable:
    """Read a source. `named` are headers that the user expects, which help to find the header."""
    if isinstance(source, pd.DataFrame):
        return _typed(source)
    if hasattr(source, "to_pandas"):  # A table of polars, Arrow or their kin.
        return _typed(source.to_pandas())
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
    try:
        return _read(source, table, encoding, named)
    except (*_DAMAGE, CalamineError, pyarrow.ArrowException) as error:
        raise LKTError(f"The file is damaged ({error}). Save or download it again.") from error


def _read(
    stream: IO[bytes], table: str | None, encoding: str | None, named: Sequence[str]
) -> SourceTable:
    if not isinstance(stream, zipfile.ZipExtFile):
        _require_size(stream.seek(0, os.SEEK_END))
    stream.seek(0)
    magic = stream.read(4)
    stream.seek(0)
    if magic[:2] == b"\x1f\x8b" and not isinstance(stream, gzip.GzipFile):
        return _read(cast(IO[bytes], gzip.GzipFile(fileobj=stream)), table, encoding, named)
    if magic == b"PAR1":
        file = pyarrow.parquet.ParquetFile(stream)
        _require_size(8 * file.metadata.num_rows * file.metadata.num_columns)
        return _typed(file.read().to_pandas())
    if magic == b"\xd0\xcf\x11\xe0":  # xls
        return _read_workbook(stream, table, named)
    if magic not in (b"PK\x03\x04", b"PK\x05\x06"):
        return _read_text(stream, encoding or delimited.encoding_of(stream), named)
    archive = zipfile.ZipFile(stream)
    members = archive.infolist()
    _require_size(sum(member.file_size for member in members))
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # xlsx or ods
        return _read_workbook(stream, table, named)
    if isinstance(stream, zipfile.ZipExtFile) or any(member.flag_bits & 1 for member in members):
        raise LKTError("The zip has a password or holds another zip. Unpack it first.")
    name = _pick([name for name in archive.namelist() if _is_table(name)], table)
    found = _read(archive.open(name), None, encoding, named)
    found.notes.insert(0, f"Read {name!r} from the zip.")
    return found


def _read_text(stream: IO[bytes], encoding: str, named: Sequence[str]) -> SourceTable:
    try:
        top = delimited.lines_of(stream, encoding, 1 << 20)
    except LookupError:
        raise LKTError(f"encoding={encoding!r} is not known. Try 'utf-8'.") from None
    if shapes.has_three_lines_each(top):
        found = _typed(shapes.from_three_lines(delimited.lines_of(stream, encoding)))
        found.notes.append("Each student had three lines: a count, the KCs and the outcomes.")
        return found
    note = f"The text was read as {encoding}."
    if encoding == "cp1252":
        note += " If names look garbled, pass another encoding=."
    return _below_header(delimited.read_cells(stream, encoding, named), note)


def _read_workbook(stream: IO[bytes], table: str | None, named: Sequence[str]) -> SourceTable:
    def cells(name: str, limit: int | None = None) -> list[list[str]]:
        sheet = book.get_sheet_by_name(name)
        rows = sheet.to_python(skip_empty_area=False, nrows=limit)
        with contextlib.suppress(CalamineError, IndexError):  # Not every format has merged cells.
            for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
                for row in rows[top + 1 : bottom + 1]:
                    row[column] = rows[top][column]  # One name beside all of a student's rows.
        return [[cell_text(cell) for cell in row] for row in rows]

    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    tops = {sheet: top for sheet in book.sheet_names if (top := cells(sheet, TITLE_ROWS))}
    at = {sheet: header_row(top, named) for sheet, top in tops.items()}
    logs = [sheet for sheet in tops if likeness(tops[sheet], at[sheet], named)[0]]
    sheet = _pick(logs if logs and table is None else list(tops), table)
    rows = pd.DataFrame(cells(sheet), dtype=TEXT)
    rows.index += 1
    return _below_header(rows[at[sheet] :], f"Read the sheet {sheet!r} of {book.sheet_names}.")


def _typed(frame: pd.DataFrame) -> SourceTable:
    if frame.index.name is None and frame.index.inferred_type == "string":
        frame = frame.rename_axis("column 1")  # As it is called once the table is saved.
    in_index = [name for name in frame.index.names if name is not None and name not in frame]
    rows = frame.reset_index(in_index) if in_index else frame.copy(deep=False)
    rows.index, rows.attrs = pd.RangeIndex(1, len(rows) + 1), {}
    rows.columns = pd.Index(distinct(map(str, rows.columns)))
    return SourceTable(rows, typed=True)


def _below_header(cells: pd.DataFrame, note: str) -> SourceTable:
    rows, header = cells[1:], cells.index[0]
    rows.columns = pd.Index(distinct(cells.iloc[0]))
    rows.index = pd.RangeIndex(header + 1, header + len(cells))
    if header > 1:
        note += f" The header is row {header}; the rows above it were skipped."
    return SourceTable(rows, typed=False, notes=[note])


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
        raise LKTError(f"The data is over the limit of {MAX_BYTES / 1e9:.0f} GB. Export less.")
