import itertools

import numpy as np
import pandas as pd
import pytest

from lkt_helpers.rows.levels import Levels


def by_row(levels):
    names = levels.names[levels.codes]
    return [list(names[levels.rows == row]) for row in range(len(levels.sizes))]


@pytest.mark.parametrize("n", [3, 200])  # few rows for their levels, and many
def test_taking_and_crossing_agree_with_lists(n):
    rng = np.random.default_rng(n)
    kcs, items = (
        [sorted(rng.choice(list("abcdefg"), k, False)) for k in rng.integers(4, size=n)]
        for _ in "12"
    )
    left, right = (Levels.of(pd.Series(map("~~".join, x)), split=True) for x in (kcs, items))
    rows = rng.integers(n, size=n // 2)
    taken = left.take(rows)
    assert by_row(taken) == [kcs[row] for row in rows]
    assert list(taken.names) == sorted({kc for row in rows for kc in kcs[row]})
    assert by_row(left.cross(right)[0]) == [list(itertools.product(*x)) for x in zip(kcs, items)]


def test_a_number_and_its_text_are_one_level():
    levels = Levels.of(pd.Series([7, 7.0, "7", "007", None], dtype=object), split=True)
    assert by_row(levels) == [["7"], ["7"], ["7"], ["007"], []]


@pytest.mark.parametrize("dtype", [object, "string[pyarrow]", "string[python]", "category"])
@pytest.mark.parametrize("odd", [[], [None], [""], ["b~~a", "~~"], ["a~", "~b"]])
def test_levels_are_the_same_however_the_text_is_stored(dtype, odd):
    cells = np.random.default_rng(0).choice(np.array(["é", "Z", "a", "10", "9", "𝜋", *odd]), 200)
    in_rows = [sorted(set((cell or "").split("~~")) - {""}) for cell in cells]
    levels = Levels.of(pd.Series(cells, dtype=dtype), split=True)
    assert levels.names.tolist() == sorted({name for names in in_rows for name in names})
    assert levels.text().tolist() == ["~~".join(names) for names in in_rows]
