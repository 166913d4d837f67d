"""Sentences, tables and figures as one HTML page that needs no other file."""

import base64
import html
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from lkt_helpers.plots.style import SIZE, themed
from lkt_helpers.tables import as_html

Piece = Any  # a sentence, a Note, a Picture, a table, or anything else with a _repr_html_
STYLE = """<style>
.lkt-report {max-width: 60em; line-height: 1.5}
.lkt-report img {max-width: 100%}
.lkt-report table {border-collapse: collapse; border: 0; margin: 1em 0; font-size: 90%}
.lkt-report td, .lkt-report th {border: 0; border-bottom: 1px solid #ccc; padding: 3px 9px;
  text-align: left}
</style>"""


class Note(str):
    """A warning, or the reason why something is missing."""

    def _repr_html_(self) -> str:
        bar = "border-left: 4px solid #de8f05; padding-left: 10px"
        return f'<div style="{bar}">{fragment(str(self))}</div>'


@dataclass(frozen=True)
class Picture:
    png: bytes
    description: str

    def _repr_html_(self) -> str:
        source = f"data:image/png;base64,{base64.b64encode(self.png).decode()}"
        return f'<p><img src="{source}" alt="{html.escape(self.description)}"></p>'


@themed
def picture(plot: Callable[..., Any], table: Any, size: tuple[float, float] = SIZE) -> Picture:
    """What a function of ``lkt.plots`` draws."""
    figure, png = Figure(figsize=size, dpi=100, layout="constrained"), io.BytesIO()
    ax = plot(table, ax=figure.add_subplot())
    figure.savefig(png, format="png")
    return Picture(png.getvalue(), ax.get_title("left"))


def fragment(piece: Piece) -> str:
    """A piece as HTML, in which users' text stays text."""
    if type(piece) is str:
        return as_html(pd.DataFrame(), above=piece)
    if type(piece) is pd.DataFrame:
        with pd.option_context("display.max_colwidth", None):
            return as_html(piece)
    return str(piece._repr_html_())


def styled(pieces: Iterable[Piece]) -> str:
    return f'{STYLE}<div class="lkt-report">{"".join(map(fragment, pieces))}</div>'


def body(sections: Mapping[str, Iterable[Piece]]) -> str:
    parts = (f"<h2>{title}</h2>{''.join(map(fragment, p))}" for title, p in sections.items())
    return f'{STYLE}<div class="lkt-report">{"".join(parts)}</div>'


def document(name: object, content: str) -> str:
    title = html.escape(f"Knowledge tracing report: {name}")
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8"><title>{title}</title>'
        '<meta name="viewport" content="width=device-width"></head>\n'
        '<body style="font-family: sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em">'
        f"<h1>{title}</h1>\n{content}</body></html>\n"
    )


def show(pieces: Iterable[Piece]) -> None:
    from IPython.display import display

    for piece in pieces:
        if isinstance(piece, Picture):
            display({"image/png": piece.png, "text/plain": piece.description}, raw=True)
        else:
            display({"text/html": styled([piece]), "text/plain": str(piece)}, raw=True)
