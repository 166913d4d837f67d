import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt


def test_a_belief_marks_each_outcome_at_its_prediction(ax):
    interval = pd.DataFrame({"predicted": [0.5, 0.6, 0.4], "low": 0.1, "high": 0.9})
    lkt.plots.belief(interval, pd.Series([1, 0, np.nan]), ax)
    marks = {line.get_label(): line.get_xydata().tolist() for line in ax.lines[1:]}
    assert marks == {"then right": [[1, 0.5]], "then wrong": [[2, 0.6]], "next": [[3, 0.4]]}
    assert ax.collections[0].get_segments()[1].tolist() == [[2, 0.1], [2, 0.9]]
    with pytest.raises(lkt.LKTError, match="same rows"):
        lkt.plots.belief(interval, pd.Series([1]))
    with pytest.raises(lkt.LKTError, match="fit.interval"):
        lkt.plots.belief(interval.head(0), pd.Series([]))


def test_mastery_shows_the_weakest_kcs_first(ax):
    table = pd.DataFrame({"kc": [f"${n}$" for n in range(20)], "mastery": np.linspace(1, 0, 20)})
    lkt.plots.mastery(table, ax)
    assert [t.get_text() for t in ax.get_yticklabels()] == [rf"\${n}\$" for n in range(19, 7, -1)]
    assert np.allclose(ax.lines[-1].get_xdata(), np.arange(12) / 19)
    with pytest.raises(lkt.LKTError, match="final_mastery"):
        lkt.plots.mastery(table.head(0))
