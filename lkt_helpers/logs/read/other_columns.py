"""A file's other columns, kept under names that cannot pass a leak off as a component."""

from __future__ import annotations

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
import pyarrow

from lkt_helpers.logs.read import values
from lkt_helpers.logs.read.headers import USUAL, distinct
from lkt_helpers.logs.read.sources import SourceTable
from lkt_helpers.rows import leaks


def other_columns(
    table: SourceTable, log: pd.DataFrame, used: Collection[str]
) -> tuple[dict[str, pd.Series[Any]], dict[str, str]]:
    """The unused columns on the log's rows, and what became of each. This empties the table."""
    headers = list(table.rows.columns)
    unused = {header: table.rows[header] for header in headers if header not in used}
    table.rows = pd.DataFrame()  # Each column's memory is freed as the log takes it up.

    def convert(header: str) -> tuple[str, pd.Series[Any]]:
        pyarrow.default_memory_pool().release_unused()
        cells = values.pick_rows(unused.pop(header), log.index)
        return header, cells if table.typed else values.numbers_or_text(cells)

    kept, fates = {}, {}
    every = len(log) // leaks.ROWS_TO_CHECK + 1
    probe = log.filter(["step", "item", "kc", "correct"]).iloc[::every]
    with ThreadPoolExecutor(2) as threads:
        for header, cells in threads.map(convert, list(unused)):
            if cells.isna().all():
                fates[header] = "left out: empty"
                continue
            reserved = header in USUAL or header in log
            if name := _new_name(header, reserved, probe, cells.iloc[::every]):
                name = distinct([*headers, name])[-1]
                fates[header] = f"kept as {name!r}"
            elif leaks.known_after_response(header):
                fates[header] = "kept, but known only after the response"
            else:
                fates[header] = "kept"
            kept[name or header] = cells
    return kept, fates


def _new_name(
    header: str, reserved: bool, probe: pd.DataFrame, cells: pd.Series[Any]
) -> str | None:
    if leaks.known_after_response(header):
        return header + leaks.MARK if reserved else None
    if leaks.gives_answer_away(probe.assign(**{f"{header} ": cells}), f"{header} "):
        return header + leaks.MARK
    return f"{header} (file)" if reserved else None
