"""Results that read well as text and in Jupyter."""

import textwrap

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.markup import render


class Table(pd.DataFrame):
    """A DataFrame with a few sentences that belong under it."""

    _metadata = ["notes", "draws"]
    notes: str = ""
    draws: pd.DataFrame | None = None  # behind a bootstrap's table

    def __repr__(self) -> str:
        return f"{super().__repr__()}\n\n{textwrap.fill(self.notes, 100)}".rstrip()

    def _repr_html_(self) -> str:
        return as_html(self, below=self.notes)


def noted(frame: pd.DataFrame, *notes: str) -> Table:
    table = Table(frame)
    table.attrs = frame.attrs
    table.notes = " ".join(filter(None, notes))
    return table


def as_html(table: pd.DataFrame, above: str = "", below: str = "") -> str:
    """Users' text stays text: it is escaped, and its dollar signs do not start mathematics."""
    return render("text", above, "" if table.empty else table.to_html(max_rows=30), below)


def require_table(table: pd.DataFrame, columns: set[str], maker: str) -> None:
    if not columns <= set(getattr(table, "columns", ())) or table.empty:
        raise LKTError(f"Pass the table that {maker} returns, with at least one row.")
