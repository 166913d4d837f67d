"""Responses with several KCs, however a file writes them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.read import headers, values
from lkt_helpers.logs.read.sources import Source, open_table


def from_columns(cells: pd.DataFrame) -> pd.Series[str]:
    """The KCs of a model whose header is repeated once per KC."""
    joined, *others = (values.text(cells[header]) for header in cells)
    for other in others:
        joined = joined + "~~" + other
    return values.kcs(joined)


def from_skill_ids(kcs: pd.Series[str]) -> pd.Series[str]:
    """ASSISTments writes two skills as 9_15, and none as NA."""
    kcs = kcs.mask(kcs.isin(values.MISSING), "")
    return values.kcs(kcs.mask(kcs.str.fullmatch(r"[\d_]+"), kcs.str.replace("_", "~~")))


def from_q_matrix(items: pd.Series[str], q_matrix: Source | Mapping[Any, Any]) -> pd.Series[str]:
    """Each item's KCs, from a dict, a table of items and KCs, or a table of 0s and 1s."""
    if isinstance(q_matrix, Mapping):
        q_matrix = pd.DataFrame(list(q_matrix.items()), columns=["item", "kc"], dtype=object)
    if isinstance(q_matrix, pd.DataFrame) and q_matrix.index.inferred_type == "string":
        indexed_by_item = "item" not in headers.guess(list(map(str, q_matrix.columns)))
        q_matrix = q_matrix.rename_axis("item") if indexed_by_item else q_matrix
    table = open_table(q_matrix).rows
    roles = headers.guess(list(table.columns))
    item = values.names(table.pop(roles.get("item", table.columns[0])))
    if "kc" in roles:
        kcs = from_columns(table[headers.with_repeats(table.columns, roles["kc"])])
    else:
        marks = table.apply(values.text)
        if table.empty or not marks.isin(["", "0", "1", "0.0", "1.0", "False", "True"]).all(
            axis=None
        ):
            raise LKTError(
                "q_matrix= needs a column of items, and either a column called kc or a column of "
                f"0s and 1s for each KC. Beside the items it has {list(table.columns)}."
            )
        used = marks.isin(["1", "1.0", "True"]).to_numpy()
        kcs = pd.Series(["~~".join(table.columns[row]) for row in used], table.index)
    lookup = kcs.groupby(item).agg("~~".join).drop("", errors="ignore").to_dict()
    return values.kcs(values.per_value(items, lambda name: lookup.get(name, ""), values.TEXT))


def response_numbers(log: pd.DataFrame, by_order_id: bool) -> pd.Series[int] | None:
    """A number for each response, if the file repeats some responses on a row per KC.

    ASSISTments' order_id says which rows those are. Elsewhere they share student, item and moment
    and differ in KC. So may the steps of one problem, but those differ in outcome too.
    """
    if by_order_id:
        response = log.groupby(["student", "order"], sort=False).ngroup()
        mixed = log["correct"].groupby(response).transform("nunique") > 1
        if mixed.any():
            raise LKTError(
                f"Rows {log.index[response == response[mixed].iloc[0]].tolist()} share a student "
                "and an order_id, so they are one response, but their outcomes differ. Mend them, "
                "or pass order=False if that column does not number the responses."
            )
        return response
    moment = [name for name in ("time", "order") if name in log]
    if not moment or not {"item", "kc"} <= set(log.columns):
        return None
    item = "step" if "step" in log else "item"
    keys = ["student", item, *moment]
    maybe = log[log.duplicated(moment, keep=False) & (log[item] != "")]
    kinds = maybe.groupby(keys, sort=False)[["kc", "correct"]].transform("nunique")
    split = kinds[kinds["kc"] > 1]
    if split.empty or (split["correct"] > 1).mean() > 0.05:
        return None
    if len(split) <= log[item].isin(maybe.loc[split.index, item].unique()).sum() / 2:
        return None  # An item with two KCs would have them nearly every time.
    repeat = log.groupby([*keys, "kc"], sort=False).cumcount()  # Identical rows stay apart.
    return log.assign(repeat=repeat).groupby([*keys, "correct", "repeat"], sort=False).ngroup()


def join_by_response(kcs: pd.Series[str], response: pd.Series[int]) -> pd.Series[str]:
    """Give each row the KCs of all the rows of its response."""
    shared = response.duplicated(keep=False)
    joined = ("~~" + kcs[shared]).astype(object).groupby(response[shared]).transform("sum")
    return values.kcs(kcs.mask(shared, joined.astype(values.TEXT)))
