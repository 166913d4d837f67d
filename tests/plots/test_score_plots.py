import numpy as np
import pytest

import lkt_helpers as lkt


@pytest.fixture(scope="module")
def log():
    return lkt.simulate(students=20, kcs=5, responses=30)


def test_scores_show_each_fold_and_say_who_learns_in_the_test(log, ax):
    table = lkt.cross_validate(log, ["logsuc$(kc) + logfail$(kc)", lkt.Elo()])
    lkt.plots.scores(table, "rmse", ax).figure.draw_without_rendering()
    elo = table.query("model == 'Elo'")["rmse"]
    assert np.allclose(ax.lines[2].get_xdata(), elo)
    assert ax.texts[1].get_text() == f"{elo.mean():.3f}"
    assert [label.get_text().endswith("*") for label in ax.get_yticklabels()] == [False, True]


def test_calibration_shows_each_bin_and_the_error(log, ax):
    table = lkt.calibration(log, {"_mine": lkt.fit(log, "logsuc(kc)").predict(log)})
    lkt.plots.calibration(table, ax)
    assert np.allclose(ax.lines[1].get_xydata(), table[["predicted", "observed"]])
    assert f"{table['calibration_error'][0]:.3f}" in ax.get_legend().texts[0].get_text()


@pytest.mark.parametrize("by", ["row", "student", "time", "kc"])
def test_a_split_marks_the_rows_that_assign_folds_names(log, ax, by):
    lkt.plots.split(log, by=by, fold=2, ax=ax)
    marks = {line.get_label(): line.get_xdata() for line in ax.lines}
    turn = log.groupby("student").cumcount() + 1
    assert marks["test"].tolist() == turn[lkt.assign_folds(log, by=by) == 2].tolist()
    assert sum(map(len, marks.values())) == len(log)


def test_bad_input_is_explained(log, ax):
    with pytest.raises(lkt.LKTError, match="cross_validate"):
        lkt.plots.scores(log, ax=ax)
    with pytest.raises(lkt.LKTError, match="lkt.calibration"):
        lkt.plots.calibration(log, ax)
    with pytest.raises(lkt.LKTError, match="fold=6"):
        lkt.plots.split(log, fold=6, ax=ax)
