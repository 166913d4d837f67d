"""Mend what the gate would refuse, where that can be done in only one way."""

import numpy as np
import pandas as pd

from lkt_helpers.arrays import Ints
from lkt_helpers.rows.cells import outcomes
from lkt_helpers.rows.clock import seconds_or_zeros
from lkt_helpers.rows.levels import JOINER, cell_codes, group_codes
from lkt_helpers.rows.patterns import Codes, like_copies, sample_of, tied

MERGED = "merged: same response"


def mend(log: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int], bool]:
    """Rows in time order, mended; how many were taken out, and why; and if ties were re-sorted."""
    dropped = {}
    groupings = {
        MERGED: Codes.split_responses,
        "dropped: same response again": Codes.repeated_responses,
    }
    y, (rows, codes) = outcomes(log), _tied_rows(log)
    for reason, grouping in groupings.items():
        group = grouping(codes)
        agree = np.isin(np.bincount(group, codes.y) / np.bincount(group), (0, 1))[group]
        split = rows[np.bincount(group)[group] > 1]
        is_the_layout = reason == MERGED and agree.all() and _usual(log, split)
        if is_the_layout or like_copies(codes.y, group, y):
            response = np.arange(len(log)) + len(log)
            response[rows[agree]] = group[agree]
            before, log = len(log), one_row_each(log, response)
            dropped[reason] = before - len(log)
            rows, codes = _tied_rows(log)
    sample = sample_of(np.arange(len(rows)), codes.student)
    resort = "time" in log and Codes._make(field[sample] for field in codes).sorted_by_outcome()
    if resort:
        names = [name for name in ("item", "step", "kc", "student") if name in log]
        log = log.sort_values(["time", *names], kind="stable")
    return log, dropped, resort


def one_row_each(log: pd.DataFrame, response: np.ndarray) -> pd.DataFrame:
    """Keep each response's first row, with the KCs of all its rows."""
    response = group_codes(response)
    shared = np.bincount(response)[response] > 1
    if "kc" in log and shared.any():
        cells = (log["kc"][shared] + JOINER).astype(object).groupby(response[shared])
        joined = cells.transform("sum")
        tidy = {text: JOINER.join(sorted(set(text.split(JOINER)) - {""})) for text in set(joined)}
        log = log.assign(kc=log["kc"].mask(shared, joined.map(tidy)))
    return log[~pd.Series(response).duplicated().to_numpy()]


def _usual(log: pd.DataFrame, split: Ints) -> bool:
    """Whether these rows are most of their items' rows. That shows a pattern in a tiny file too."""
    if not len(split) or "item" not in log or "step" in log:
        return False
    if "time" not in log and log["correct"].iloc[split].nunique() < 2:
        return False  # Neighbours agree, but so does every row.
    return bool(2 * len(split) > log["item"].isin(log["item"].iloc[split]).sum())


def _tied_rows(log: pd.DataFrame) -> tuple[Ints, Codes]:
    time = seconds_or_zeros(log)
    rows = np.flatnonzero(tied(time))
    return rows, Codes.of(log, rows, time, outcomes(log), cell_codes(log["student"]))
