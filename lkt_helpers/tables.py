"""Results that read well as text and in Jupyter."""

import html
import textwrap

import pandas as pd


class Table(pd.DataFrame):
    """A DataFrame with a few sentences that belong under it."""

    _metadata = ["notes"]
    notes: str = ""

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
    shown = table.to_html(max_rows=30)
    first, last = (f"<p>{html.escape(text)}</p>" if text else "" for text in (above, below))
    body = first.replace("\n", "<br>") + shown * (not table.empty) + last
    return f'<div class="tex2jax_ignore mathjax_ignore">{body.replace("$", "<span>$</span>")}</div>'
