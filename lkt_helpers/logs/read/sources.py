"""A path, an upload or a DataFrame, opened as a table with its header found."""

import codecs
import contextlib
import csv
import gzip
import io
import os
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow.parquet
from charset_normalizer import from_bytes
from pyarrow.csv import ConvertOptions, ParseOptions, ReadOptions, read_csv
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import sequences
from lkt_helpers.logs.read.headers import TITLE_ROWS, distinct, find_header, likeness, one_of
from lkt_helpers.logs.read.values import TEXT, text
from lkt_helpers.rows.levels import cell_text

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[bytes] | pd.DataFrame

MAX_BYTES = 32 * 10**9  # Some 80 million rows of a DataShop transaction export.
# In order of preference. Left to rank them, charset-normalizer misjudges a table's few accents.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_TABLE = r"(?i)(.*/)?(?!\.|readme|terms)[^/]+\.(txt|csv|tsv|tab|xlsx|xls|ods|parquet|gz)"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, csv.Error, UnicodeError)


@dataclass
class Opener:
    """Opens a source, given what the user says of it."""

    encoding: str | None = None
    header_row: int | None = None
    names: Sequence[str] = ()  # Some of those in its header.
    prefix: str = ""  # For students whom it does not name, to tell them from another file's.
    name: str = "your data"
    all_text: bool = False  # A DataFrame's columns have their own types.
    notes: list[str] = field(default_factory=list)

    def open(self, source: Any, table: str | None = None) -> pd.DataFrame:
        """The rows below the header, indexed by the row numbers that a spreadsheet would show."""
        if hasattr(source, "to_pandas"):  # A table of polars, Arrow or their kin.
            source = source.to_pandas()
        if isinstance(source, pd.DataFrame):
            return _numbered(source)
        if isinstance(source, str | os.PathLike):
            path = Path(source).expanduser()
            if not path.is_file():
                raise FileNotFoundError(f"There is no file at {path.absolute()}. Check its name.")
            with path.open("rb") as stream:
                self.name = path.name
                return self.open(stream, table)
        if isinstance(source, io.TextIOBase):
            source, self.encoding = source.read().encode(), "utf-8"
        if isinstance(source, bytes | bytearray | memoryview):
            source = io.BytesIO(source)
        if not hasattr(source, "seek"):
            raise LKTError(f"Pass a path, bytes or a DataFrame, not {type(source).__name__}.")
        try:
            return self._read(source, table)
        except (*_DAMAGE, CalamineError, pyarrow.ArrowException) as error:
            raise LKTError(f"The file is damaged or uneven ({error}). Mend it first.") from None

    def _read(self, file: Any, table: str | None) -> pd.DataFrame:
        """A file's first bytes say what kind it is."""
        if not isinstance(file, zipfile.ZipExtFile):
            _require_size(file.seek(0, os.SEEK_END))
        magic = _rewound(file).read(4)
        if magic.startswith(b"\x1f\x8b"):
            return self._read(gzip.open(_rewound(file)), table)
        if magic == b"PAR1":
            parquet = pyarrow.parquet.ParquetFile(file)
            _require_size(8 * parquet.metadata.num_rows * parquet.metadata.num_columns)
            return self.open(parquet.read())
        if magic == b"\xd0\xcf\x11\xe0":  # xls
            return self._read_workbook(file, table)
        if magic != b"PK\x03\x04":
            return self._read_text(file, self.encoding or _encoding_of(file))
        archive = zipfile.ZipFile(file)
        _require_size(sum(member.file_size for member in archive.infolist()))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):  # xlsx or ods
            return self._read_workbook(file, table)
        name = one_of([x for x in archive.namelist() if re.fullmatch(_TABLE, x)], "table", table)
        self.notes.append(f"Read {name!r} from the zip.")
        return self._read(archive.open(name), None)

    def _read_text(self, file: IO[bytes], encoding: str) -> pd.DataFrame:
        lines = list(_lines(file, encoding, 1 << 20))[:TITLE_ROWS]
        if not "".join(lines).strip():
            raise LKTError("The file is empty. It needs a header and one row per response.")
        if re.fullmatch(sequences.THREE_LINES, "".join(lines[:3])):
            return self.open(sequences.from_three_lines(_lines(file, encoding), self.prefix))
        tops = {"\t": [line.split("\t") for line in lines]}
        tops |= {m: [*csv.reader(lines, delimiter=m, skipinitialspace=True)] for m in ";,|"}
        at = {mark: find_header(top, self.names, self.header_row) for mark, top in tops.items()}
        mark = max(tops, key=lambda mark: (likeness(tops[mark], at[mark], self.names), -at[mark]))
        advice = " If names look garbled, pass another encoding=." if encoding == "cp1252" else ""
        self.notes.append(f"The text was read as {encoding}.{advice}")
        cells = _split(file, encoding, mark, titles=at[mark], top=tops[mark][at[mark] :])
        return self._below(cells, at[mark])

    def _read_workbook(self, file: IO[bytes], table: str | None) -> pd.DataFrame:
        book = CalamineWorkbook.from_filelike(_rewound(file))
        # calamine 0.12 asks for load_merged_cells=, which earlier releases refuse.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            sheets = {name: _cells_of(book.get_sheet_by_name(name)) for name in book.sheet_names}
        tops = {name: cells[:TITLE_ROWS] for name, cells in sheets.items() if cells}
        at = {name: find_header(top, self.names, self.header_row) for name, top in tops.items()}
        logs = [name for name in tops if likeness(tops[name], at[name], self.names)[0]]
        name = one_of(logs if logs and table is None else list(tops), "table", table)
        self.notes.append(f"Read the sheet {name!r} of {book.sheet_names}.")
        return self._below(pd.DataFrame(sheets[name][at[name] :], dtype=TEXT), at[name])

    def _below(self, cells: pd.DataFrame, titles: int) -> pd.DataFrame:
        self.all_text = True
        if titles:
            self.notes.append(f"The header is row {titles + 1}; the rows above it were skipped.")
        rows = cells[1:].set_axis(pd.RangeIndex(titles + 2, titles + len(cells) + 1))
        return rows.set_axis(distinct(cells.iloc[0]), axis=1)


def _rewound(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    return file


def _encoding_of(file: IO[bytes]) -> str:
    if b"Anon Student Id\t" in _rewound(file).read(1 << 16):
        return "utf-8"  # As DataShop always writes, though it may leave broken bytes.
    matches = from_bytes(_rewound(file).read(), cp_isolation=_ENCODINGS, threshold=100)
    if not matches:
        raise LKTError("The file is not a table in a known encoding. Name it with encoding=.")
    return min((match.encoding for match in matches), key=_ENCODINGS.index).replace("_", "-")


def _lines(file: IO[bytes], encoding: str, size: int = -1) -> Iterator[str]:
    try:
        lines = io.TextIOWrapper(io.BytesIO(_rewound(file).read(size)), encoding, "replace")
    except LookupError:
        raise LKTError(f"encoding={encoding!r} is not known. Try 'utf-8'.") from None
    return (line.lstrip("\ufeff") for line in lines)


def _split(
    file: IO[bytes], encoding: str, mark: str, titles: int, top: list[list[str]]
) -> pd.DataFrame:
    """The cells of the header and of the rows below it, of which ``top`` has the first few."""
    quote = mark != "\t" and '"'  # DataShop writes what students type, stray quotes and all.
    parsing = ParseOptions(
        delimiter=mark, quote_char=quote, newlines_in_values=bool(quote), ignore_empty_lines=False
    )
    if hasattr(parsing, "pad_short_rows"):  # Before pyarrow 27, a short row is an error.
        parsing.pad_short_rows = True
    width = len(top[0])
    with_blanks = max(len(row) for row in top if not "".join(row[width:]).strip())
    names = [str(position) for position in range(with_blanks)]
    is_large = len(_rewound(file).read(1 << 25)) == 1 << 25  # Threads cost errors their row number.
    cells: pd.DataFrame = read_csv(
        codecs.EncodedFile(_rewound(file), "utf-8", encoding, errors="replace"),
        ReadOptions(
            column_names=names,
            skip_rows_after_names=titles,
            use_threads=is_large,
            block_size=1 << 22,
        ),
        parsing,
        ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pyarrow.large_string())),
    ).to_pandas(types_mapper=lambda _: TEXT)

    for name in names[width:]:  # Some programs end each row but the header with a separator.
        if (is_filled := text(cells.pop(name)) != "").any():
            raise LKTError(f"Row {titles + 1 + is_filled.argmax()} has more cells than the header.")

    # Arrow does not object when a quotation mark breaks a row in two, or swallows the next.
    short = cells.iloc[:, -1].isna()
    if not quote and short.any():
        broken = cells[short].ffill(axis=1).iloc[:, -1].astype(TEXT).str.fullmatch('"[^"]*')
        if rows := (titles + 1 + broken.index[broken]).tolist():
            raise LKTError(f"Row {rows[0]} has a line break in a cell. Save the file with commas.")
    if quote and (short.any() or titles + len(cells) < sum(1 for _ in _lines(file, encoding))):
        _require_closed_quotes(_lines(file, encoding), mark)
    return cells.apply(_unquote, start=" " if quote else '"')


def _require_closed_quotes(lines: Iterator[str], mark: str) -> None:
    row = 1
    try:
        for _ in csv.reader(lines, delimiter=mark, strict=True):
            row += 1
    except csv.Error:
        raise LKTError(f"Row {row} has a quotation mark that is never closed.") from None


def _unquote(cells: pd.Series, start: str) -> pd.Series:
    """Strip the quotes that Arrow leaves around a cell: in a tab file, and after a space."""
    if not cells.str.startswith(start).any():
        return cells
    inside = cells.str.lstrip().str[1:-1].str.replace('""', '"')
    return cells.mask(cells.str.fullmatch(' *".*"', na=False), inside)


def _cells_of(sheet: CalamineSheet) -> list[list[str]]:
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    with contextlib.suppress(CalamineError, IndexError):  # Not every format has merged cells.
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or []:
            for row in rows[top + 1 : bottom + 1]:
                row[column] = rows[top][column]  # One name beside all of a student's rows.
    return rows


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.index.name is None and frame.index.inferred_type in ("string", "categorical"):
        frame = frame.rename_axis("column 1")  # As it is called once the table is saved.
    in_index = [name for name in frame.index.names if name is not None and name not in frame]
    rows = frame.reset_index(in_index) if in_index else frame.copy(deep=False)
    rows.index, rows.attrs = pd.RangeIndex(1, len(rows) + 1), {}
    return rows.set_axis(distinct(map(str, rows.columns)), axis=1)


def _require_size(size: int) -> None:
    if size > MAX_BYTES:
        raise LKTError(f"The data is over the limit of {MAX_BYTES / 1e9:.0f} GB. Export less.")
