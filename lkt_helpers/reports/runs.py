"""The folders of saved results, and going on from one with a later file."""

import contextlib
import json
from pathlib import Path
from typing import Any

import pandas as pd

from lkt_helpers.errors import LKTError, require_choice, warn
from lkt_helpers.logs.read.headers import ChoiceNeeded
from lkt_helpers.rows.combining import combine_or_advise
from lkt_helpers.rows.kc_models import kc_models_of
from lkt_helpers.rows.levels import cell_text

RESPONSES, CHOICES = "responses.parquet", "choices.json"
REPEATS = ["new answers", "new questions", "included"]
_COLUMNS = ["student", "kc", "item", "step", "correct", "studied", "time", "duration", "order"]


def numbered(folder: Path) -> dict[int, Path]:
    """Everything in a folder that is named like a run, by its number."""
    numbers = {path.name.removeprefix("run-"): path for path in folder.glob("run-*")}
    return {int(text): path for text, path in numbers.items() if text.isdecimal()}


def new_run(folder: Path) -> Path:
    """A folder numbered after all the earlier ones. Two savers cannot get the same."""
    folder.mkdir(parents=True, exist_ok=True)
    number = max(numbered(folder), default=0)
    while True:
        number += 1
        run = folder / f"run-{number}"
        with contextlib.suppress(FileExistsError):
            run.mkdir()
            return run


def keep_for_later(log: pd.DataFrame, run: Path) -> None:
    """Write the log's own columns, and what was chosen in the form, if it was used."""
    kept = log.filter([*_COLUMNS, *kc_models_of(log.columns, log.attrs, None)])
    for name in kept.columns.difference(["correct", "studied", "time", "duration", "order"]):
        kept = kept.assign(**{name: kept[name].map(cell_text, na_action="ignore")})
    kept.attrs = {k: log.attrs[k] for k in ("name", "simulated", "as_is") if k in log.attrs}
    kept.to_parquet(run / RESPONSES, index=False)
    if "choices" in log.attrs:
        (run / CHOICES).write_text(log.attrs["choices"], encoding="utf-8")


def saved_log(run: Path, columns: list[str] | None = None) -> pd.DataFrame:
    try:
        return pd.read_parquet(run / RESPONSES, columns=columns)
    except (OSError, ValueError) as error:
        raise LKTError(f"{run} has no readable {RESPONSES}. Analyse its file again.") from error


def saved_choices(run: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((run / CHOICES).read_bytes()))
    except (OSError, ValueError):
        warn(f"{run.name} has no readable choices, so check the menus.")
        return {}


def go_on(run: str | Path, log: pd.DataFrame, repeats: str | None = None) -> pd.DataFrame:
    """The responses of a saved run and then those of a log, so that students keep their history.

    With times, a response that is in both counts once. Without them, if a student has a question
    in both, ``repeats`` must say what the log holds: ``"new answers"`` to the same questions,
    ``"new questions"`` under the same names, or the earlier answers ``"included"``.
    """
    require_choice("repeats", repeats, [None, *REPEATS])
    run = Path(run).expanduser()
    earlier = saved_log(run)
    names = [part.attrs.get("name", "your data") for part in (earlier, log)]
    if ("kc" in earlier) != ("kc" in log):
        raise LKTError(f"Only one of {run.name} and this file has topics (KCs). Give both some.")
    keys = ["student", *[name for name in ("item", "kc") if name in earlier and name in log][:1]]
    pairs = [pd.MultiIndex.from_frame(part[keys].map(cell_text)) for part in (earlier, log)]
    in_both = pairs[0].isin(pairs[1])
    if repeats is None and "time" not in log and in_both.any():
        cause = f"Some students have questions of the same name in {run.name} and in this file."
        raise ChoiceNeeded(cause, "repeats", REPEATS)
    if repeats == "included":
        earlier = earlier[~in_both]
    if repeats == "new questions" and "item" in earlier:
        earlier = earlier.assign(item=earlier["item"] + f" ({run.name})")
    advice = f"Say what the file holds with repeats=, one of {REPEATS}."
    whole = combine_or_advise([earlier, log], repeats is not None, advice)
    whole.attrs["name"] = " + ".join(dict.fromkeys(names))
    return whole
