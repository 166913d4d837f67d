import numpy as np
import pytest
from matplotlib.figure import Figure

import lkt_helpers as lkt


@pytest.fixture(scope="module")
def log():
    return lkt.simulate(students=45, kcs=6, responses=30, kcs_per_item=2)


@pytest.mark.parametrize("model", ["cold_start", "das3h"])
def test_a_waterfalls_bars_join_up_and_end_at_the_logit(log, model, ax):
    fit, row = lkt.fit(log, lkt.MODELS[model]), log.index[log["kc"].str.contains("~")][-1]
    lkt.plots.waterfall(fit.explain(log, row=row), ax)
    ax.figure.draw_without_rendering()
    *parts, total = ax.patches
    ends = [bar.get_x() + bar.get_width() for bar in parts]
    assert len(parts) <= 14
    assert np.allclose([bar.get_x() for bar in parts], [0, *ends[:-1]])
    p = fit.predict(log)[row]
    assert np.allclose([ends[-1], total.get_width()], np.log(p / (1 - p)))


def test_coefficients_are_drawn_with_their_intervals(log):
    fit = lkt.fit(log, "logsuc$(kc)")
    for table in (fit.summary(), lkt.bootstrap(fit, resamples=5)):
        ax = lkt.plots.coefficients(table, Figure().add_subplot())
        ax.figure.draw_without_rendering()
        assert np.allclose(ax.lines[-1].get_xdata(), fit.coef)
        drawn = np.array(ax.collections[0].get_segments())[:, :, 0]
        assert np.allclose(drawn, table[["low", "high"]])


def test_bad_input_is_explained(log):
    with pytest.raises(lkt.LKTError, match="Choose some"):
        lkt.plots.coefficients(lkt.fit(log, "intercept(student)").summary())
    with pytest.raises(lkt.LKTError, match="fit.explain"):
        lkt.plots.waterfall(log)
