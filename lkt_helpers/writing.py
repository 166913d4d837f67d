"""Write files safely."""

import contextlib
import csv
import re
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

_LIKE_A_FORMULA = re.compile(r"\s*[=+\-@]")


@contextlib.contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """A path to write to, which then replaces ``path``. An older file survives a failure.

    The new file takes the older one's permissions, and its place behind any link.
    """
    target = path.resolve()
    partial = target.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        partial.touch()
        if target.exists():
            shutil.copymode(target, partial)
        yield partial
        partial.replace(target)
    except OSError as error:
        raise type(error)(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


def write_sheet(table: pd.DataFrame, path: Path) -> None:
    """CSV that a spreadsheet opens with its accents, and with no text taken for a formula."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) else cell

    names = table.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
    safe = table.assign(**{str(name): cells.map(as_text).array for name, cells in names.items()})
    with whole_or_nothing(path) as partial:
        safe.to_csv(
            partial,
            index=False,
            encoding="utf-8-sig",
            errors="replace",
            quoting=csv.QUOTE_NONNUMERIC,
        )
