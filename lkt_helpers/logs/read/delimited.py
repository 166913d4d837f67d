"""Text files with tabs, commas or semicolons, read as columns of text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read.headers import distinct, likeness

TITLE_ROWS = 100  # How far down a header is looked for.
_SEPARATORS = "\t;,|"
BLOCK_SIZE = 1 << 22  # Characters parsed at a time.
# In order of preference. Left to rank them, charset-normalizer misjudges a table's few accents.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def header_row(rows: Sequence[Sequence[str]], named: Sequence[str]) -> int:
    """The position of the header among the first rows, below any titles."""
    return max(range(len(rows)), key=lambda i: likeness(rows[i], named))


def read_delimited(
    stream: IO[bytes], encoding: str | None, named: Sequence[str]
) -> tuple[pa.Table, int, str]:
    """The table, the position of its header in the file, and the encoding."""
    encoding = encoding or _encoding(stream)
    text = io.TextIOWrapper(stream, encoding, errors="replace")
    try:
        text.seek(0)
        lines = list(islice(text, TITLE_ROWS))
        separator = _separator(lines, named)
        top = list(_rows(iter(lines), separator, strict=False))
        position = header_row(top, named)
        headers = distinct(_unquote(pa.array(top[position])).to_pylist())

        def body() -> io.TextIOWrapper:
            text.seek(0)
            list(islice(_rows(text, separator, strict=False), position + 1))
            return text

        table = _read_regular(body(), separator, headers)
        if table is None:
            table = _read_row_by_row(body(), separator, headers, position + 2)
    finally:
        text.detach()  # The stream is the caller's to close.
    if separator == "\t":
        table = pa.table([_unquote(column) for column in table.columns], names=headers)
    return table, position, encoding


def _encoding(stream: IO[bytes]) -> str:
    from charset_normalizer import from_bytes

    if b"Anon Student Id" in stream.read(1 << 16):
        return "utf-8"  # As DataShop always writes, though it may leave broken bytes.
    stream.seek(0)
    matches = from_bytes(stream.read(), cp_isolation=_ENCODINGS, threshold=100)
    if not matches:
        raise LKTError(
            "The file is not a table in a known text encoding. Save it as CSV (UTF-8), xlsx or "
            "Parquet, or name its encoding with encoding=."
        )
    return min((match.encoding for match in matches), key=_ENCODINGS.index).replace("_", "-")


def _separator(lines: Sequence[str], named: Sequence[str]) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    cells = [re.split(f"[{_SEPARATORS}]", line) for line in lines]
    try:
        return sniffer.sniff(
            lines[header_row(cells, named)].replace('"', ""), _SEPARATORS
        ).delimiter
    except (csv.Error, ValueError):
        raise LKTError(
            "The file is empty or is not a table. It needs a header and one row per response, "
            "with tabs, commas or semicolons between the columns."
        ) from None


def _rows(lines: Iterator[str], separator: str, strict: bool) -> Iterator[list[str]]:
    """In a tab file a quote is an ordinary character: DataShop writes what students type."""
    return csv.reader(
        lines,
        delimiter=separator,
        quoting=csv.QUOTE_NONE if separator == "\t" else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=strict,
    )


def _read_regular(text: IO[str], separator: str, headers: list[str]) -> pa.Table | None:
    """The quick way, or None unless every line is one whole row."""
    quote = separator != "\t" and '"'
    options = (
        pyarrow.csv.ReadOptions(column_names=headers, block_size=BLOCK_SIZE // 2 + (1 << 16)),
        pyarrow.csv.ParseOptions(delimiter=separator, quote_char=quote, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(headers, pa.large_string())),
    )
    parts = []
    while lines := text.read(BLOCK_SIZE) + text.readline():
        try:
            part = pyarrow.csv.read_csv(pa.py_buffer(lines.encode()), *options)
        except pa.ArrowInvalid:
            return None
        odd = (pc.any(pc.match_substring_regex(cells, '\n|^ +"')).as_py() for cells in part.columns)
        if quote and quote in lines and any(odd):
            return None
        parts.append(part)
    return pa.concat_tables(parts) if parts else None


def _read_row_by_row(text: IO[str], separator: str, headers: list[str], row: int) -> pa.Table:
    """Allow short rows and line breaks in cells, and name the row that cannot be read."""
    width = len(headers)

    def whole_rows(row: int) -> Iterator[list[str]]:
        try:
            for cells in _rows(text, separator, strict=True):
                if "".join(cells[width:]).strip():
                    raise csv.Error(f"it has {len(cells)} cells, but the header has {width}")
                if 0 < len(cells) < width and re.fullmatch('"[^"]*', cells[-1]):
                    raise csv.Error("in a file with tabs, a cell cannot hold a line break")
                yield (cells + [""] * width)[:width]
                row += 1
        except csv.Error as error:
            raise LKTError(
                f"Row {row} cannot be read ({error}). Look there for a quotation mark that is "
                f"never closed, or a {separator!r} inside a cell that has no quotes around it."
            ) from None

    rows = whole_rows(row)
    schema = pa.schema(dict.fromkeys(headers, pa.large_string()))
    batches = iter(lambda: list(islice(rows, 10_000)), [])
    return pa.Table.from_batches(
        [pa.record_batch(list(zip(*batch)), schema=schema) for batch in batches], schema
    )


def _unquote(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Strip the pair of quotes that encloses a cell."""
    if not pc.any(pc.starts_with(cells, '"')).as_py():
        return cells
    inside = pc.replace_substring(pc.utf8_slice_codeunits(cells, 1, -1), '""', '"')
    return pc.if_else(pc.match_substring_regex(cells, '^".*"$'), inside, cells)
