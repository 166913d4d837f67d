"""Responses with several KCs, however a file writes them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import headers, values
from lkt_helpers.logs.read.sources import Source, open_table
from lkt_helpers.rows.mending import one_row_each


def from_columns(cells: pd.DataFrame, separator: headers.Choice) -> pd.Series[str]:
    """The KCs of a model whose header is repeated once per KC."""
    joined, *others = (_from_tags(values.text(cells[header]), separator) for header in cells)
    for other in others:
        joined = joined + "~~" + other
    return values.kcs(joined)


def _from_tags(cells: pd.Series[str], separator: headers.Choice) -> pd.Series[str]:
    """Lists of tags, such as 4 9, 4;9 or ['add', 'carry'], joined by ~~."""
    if separator is not None:
        return cells.str.replace(separator, "~~", regex=False) if separator else cells
    distinct = set(cells.unique()) - set(values.MISSING)
    if any("~~" in cell for cell in distinct):
        return cells
    if all(re.fullmatch(r"\[[^][]*\]", cell) for cell in distinct):
        return cells.str.strip("[]'\"").str.replace(r"['\"]?, ?['\"]?", "~~", regex=True)
    if all(re.fullmatch(r"\d+([ ;|]+\d+|, \d+)*", cell) for cell in distinct):
        return cells.str.replace("[ ;|,]+", "~~", regex=True)
    for mark in ";|,":
        tags = Counter(tag.strip() for cell in distinct for tag in cell.split(mark))
        for cell in sorted(distinct):
            if mark in cell and all(tags[tag.strip()] > 1 for tag in cell.split(mark)):
                cause = f"The KC {cell!r} may be a list of KCs."
                raise headers.ChoiceNeeded(cause, "kc_separator", [mark, False])
    return cells


def from_skill_ids(kcs: pd.Series[str]) -> pd.Series[str]:
    """ASSISTments writes two skills as 9_15, and none as NA."""
    kcs = kcs.mask(kcs.isin(values.MISSING), "")
    return values.kcs(kcs.mask(kcs.str.fullmatch(r"[\d_]+"), kcs.str.replace("_", "~~")))


def from_q_matrix(
    items: pd.Series[str], q_matrix: Source | Mapping[Any, Any], separator: headers.Choice
) -> pd.Series[str]:
    """Each item's KCs, from a dict, a table of items and KCs, or a table of 0s and 1s."""
    if isinstance(q_matrix, Mapping):
        q_matrix = pd.DataFrame(list(q_matrix.items()), columns=["item", "kc"], dtype=object)
    if isinstance(q_matrix, pd.DataFrame) and q_matrix.index.inferred_type == "string":
        indexed_by_item = "item" not in headers.guess(list(map(str, q_matrix.columns)))
        q_matrix = q_matrix.rename_axis("item") if indexed_by_item else q_matrix
    table = open_table(q_matrix).rows
    roles = headers.guess(list(table.columns))
    item = values.names(table.pop(roles.get("item", table.columns[0])))
    if header := roles.get("kc", headers.find(table.columns, "tags")):
        kcs = from_columns(table[headers.with_repeats(table.columns, header)], separator)
    else:
        marks = table.apply(values.text)
        used = marks.isin(["1", "1.0", "True"])
        if table.empty or not (used | marks.isin(["", "0", "0.0", "False"])).all(axis=None):
            raise LKTError(
                "q_matrix= needs a column of items, and either a column called kc or a column of "
                f"0s and 1s for each KC. Beside the items it has {list(table.columns)}."
            )
        kcs = pd.Series(["~~".join(table.columns[row]) for row in used.to_numpy()], table.index)
    lookup = kcs.groupby(item).agg("~~".join).drop("", errors="ignore").to_dict()
    return values.kcs(values.per_value(items, lambda name: lookup.get(name, ""), values.TEXT))


def by_order_id(log: pd.DataFrame) -> pd.DataFrame:
    """ASSISTments repeats a response on a row per skill, all under one order_id."""
    response = log.groupby(["student", "order"], sort=False).ngroup()
    mixed = log["correct"].groupby(response).transform("nunique") > 1
    if mixed.any():
        raise LKTError(
            f"Rows {log.index[response == response[mixed].iloc[0]].tolist()} share a student "
            "and an order_id, so they are one response, but their outcomes differ. Mend them, "
            "or pass order=False if that column does not number the responses."
        )
    return one_row_each(log, np.asarray(response))
