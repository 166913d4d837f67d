"""The look that all figures share. Nothing here changes matplotlib's global settings."""

import functools
import re
import textwrap
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

import matplotlib
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.rcsetup import cycler

from lkt_helpers.arrays import Function
from lkt_helpers.errors import LKTError

PALETTE: list[str] = sns.color_palette("colorblind").as_hex()
BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, PINK, GREY, YELLOW, SKY = PALETTE
INK = "#262626"
SIZE = (7.5, 4.0)
THEME: Any = {
    **sns.axes_style("whitegrid"),
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "font.sans-serif": ["DejaVu Sans"],
    "grid.color": "0.92",
    "legend.frameon": False,
}
METRIC_LABELS = {
    "auc": "AUC (higher is better)",
    "rmse": "RMSE (lower is better)",
    "log_loss": "Log-loss (lower is better)",
    "bic": "BIC (lower is better)",
    "aic": "AIC (lower is better)",
    "r2": "McFadden's R² (higher is better)",
}
STILL_LEARNING = "\n* goes on learning in the test rows"
MODEL_COLOURS = {
    **dict.fromkeys(["model 1", "afm"], GREY),
    **dict.fromkeys(["model 2", "pfa"], SKY),
    **dict.fromkeys(["model 3", "irt"], "#5e3c99"),
    **dict.fromkeys(["model 4", "bestlr"], PURPLE),
    **dict.fromkeys(["model 5", "stepwise", "searched"], GREEN),
    **dict.fromkeys(["model 6", "cold_start"], BLUE),
    **{"bkt": ORANGE, "elo": "#7f4f24", "online": RED, "recommended": INK},
}


def themed(draw: Function) -> Function:
    """Draw in the shared style."""

    @functools.wraps(draw)
    def in_style(*args: Any, **kwargs: Any) -> Any:
        # Not rc_context: it would also undo what Jupyter's backend sets up on the first figure.
        before = {key: matplotlib.rcParams[key] for key in THEME}
        matplotlib.rcParams.update(THEME)
        try:
            return draw(*args, **kwargs)
        finally:
            matplotlib.rcParams.update(before)

    return cast(Function, in_style)


def axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def colours(models: Iterable[object]) -> dict[Any, str]:
    """One colour per model: the same in every figure, and different within one."""
    chosen: dict[Any, str] = {}
    for name in sorted(dict.fromkeys(models), key=lambda m: str(m).lower() not in MODEL_COLOURS):
        at = zlib.crc32(str(name).encode()) % len(PALETTE)
        liked = [MODEL_COLOURS.get(str(name).lower()), *PALETTE[at:], *PALETTE[:at]]
        free = (c for c in liked if c not in (None, YELLOW, *chosen.values()))
        chosen[name] = next(free, None) or PALETTE[at]
    return chosen


def plain(text: object, width: int = 60) -> str:
    """Text for a label: shortened, with no mathematics, and not hidden by a leading underscore."""
    line = " ".join(str(text).split())
    line = line if len(line) <= width else line[: width - 1] + "…"
    return re.sub("^_", "\u200b_", line).replace("$", r"\$")


def around_blank(sentence: str, width: int) -> str:
    """Fill-in-the-blank sentences differ in where the blank falls, so start a long one near it."""
    sentence = re.sub("_{3,}", "___", sentence)
    start = min(sentence.find("___") - 12, len(sentence) - width + 1)
    space = sentence.find(" ", start - 1, sentence.find("___"))  # begin at a word if one is near
    return f"…{sentence[max(start, space + 1) :]}" if start > 1 else sentence


def titled(ax: Axes, text: str, attrs: Mapping[Any, Any]) -> Axes:
    """Add a title that names the data, and says so when it is simulated."""
    name = str(attrs.get("name", ""))
    if attrs.get("simulated") and "simulated" not in name.lower():
        name = f"{name} (simulated)".strip()
    ax.set_title(textwrap.fill(plain(f"{text}: {name}" if name else text, 150), 75))
    return ax


def name_rows(ax: Axes, labels: Sequence[str], margin: float = 0.5, **font: Any) -> None:
    """Label the heights 0, 1, 2, ..., from the top down."""
    ax.set_yticks(range(len(labels)), labels, **font)
    ax.set_ylim(len(labels) - 1 + margin, -margin)


def require_table(table: pd.DataFrame, columns: set[str], maker: str) -> None:
    if not columns <= set(getattr(table, "columns", ())) or table.empty:
        raise LKTError(f"Pass the table that {maker} returns, with at least one row.")
