"""Which columns give the answer away."""

import functools
import re

import numpy as np
import pandas as pd

MARK = " (after the response)"  # read_log adds this to a name that would not warn by itself.
ROWS_TO_CHECK = 10_000

_AFTER_THE_RESPONSE = re.compile(
    r"(is|was|ever|answered)?(in)?correct(s|ly|ness)?|outcome|score|result|success|points(earned)?"
    r"|input|selection|action|response|choice|answer(text|id|given)"
    r"|(student|user|typed|given|chosen|selected|submitted)s?(answer|response|choice|option)"
    r"|(correct)?firstattempt|firstaction|islastattempt|(student|tutor)response(sub)?type"
    r"|(n|num|total|totalnum|bottom|used)?hints?(count|total|used)?|(n|num)?(attempts|tries)"
    r"|attemptcount|helplevel|(stepend|correcttransaction|overlap|end|elapsed)time|rt"
    r"|.*(duration|latency|feedback|predictederrorrate|firstresponse|responsetime).*"
    r"|.*(reactiontime|timetaken|timespent|aftertheresponse).*"
)


@functools.cache
def known_after_response(column: str) -> bool:
    """Whether a column's name says that its value exists only once the student has answered."""
    if re.match(r"kc\s*[(.\uff08]", column, re.IGNORECASE) and MARK not in column:
        return False
    name = re.sub(r"^cf\W+", "", column.lower())  # DataShop's custom fields: "CF (Score)".
    return bool(_AFTER_THE_RESPONSE.fullmatch(re.sub(r"[^a-z]", "", name)))


def gives_answer_away(log: pd.DataFrame, column: str) -> bool:
    """Whether a column's values show that it follows from the response, whatever it is called.

    It does if responses to one item that share its value practically never differ in outcome,
    where the item alone would have them differ often. One value of a flag is enough. A column
    called "answer" is taken for what was typed, unless right and wrong responses mostly share it.
    """
    rows = log.iloc[:: len(log) // ROWS_TO_CHECK + 1]
    items = [name for name in ("step", "item", "kc") if name in rows and name != column][:1]
    correct = rows["correct"]

    def neighbours(columns: list[str]) -> tuple[int, int]:
        """How many rows follow another with these values, and how many differ from it."""
        keys = [rows[name].astype(str) for name in columns] or [pd.Series("", rows.index)]
        change = correct.groupby(keys, sort=False, dropna=False).diff().abs()
        return int(change.count()), int(change.sum())

    item_pairs, item_changes = neighbours(items)
    pairs, changes = neighbours([*items, column])
    if re.fullmatch(r"[\W_]*answers?[\W\d_]*", column.lower()):
        return changes <= item_changes / 2
    expected = pairs * item_changes / max(item_pairs, 1)
    if expected >= 10 and changes <= expected / 20:
        return True
    flag = rows[column].astype(str)
    if flag.nunique() > 2:
        return False
    rate = correct.groupby([rows[name] for name in items] or np.zeros(len(rows))).transform("mean")
    chances = pd.DataFrame({"right": rate, "wrong": 1 - rate}).groupby(flag).sum()
    seen = pd.DataFrame({"right": correct, "wrong": 1 - correct}).groupby(flag).sum()
    return bool(((chances >= 10) & (seen == 0)).any(axis=None))
