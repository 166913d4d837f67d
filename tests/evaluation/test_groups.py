"""Scores, calibration and paired differences for groups of rows."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

import lkt_helpers as lkt

METRICS = ["auc", "rmse", "log_loss"]


def classes(groups, students, seed=0):
    """Students give 3 to 40 answers, and differ in a way that neither p nor q knows of."""
    rng = np.random.default_rng(seed)
    student = np.repeat(np.arange(groups * students), rng.integers(3, 41, groups * students))
    seen, unseen = rng.normal(0, 0.7, (2, groups * students))[:, student]
    ease = rng.normal(0.6, 1, len(student))
    correct = (rng.random(len(student)) < expit(ease + seen + unseen)).astype(int)
    log = pd.DataFrame({"student": student, "group": student // students, "correct": correct})
    return log.assign(p=expit(ease + seen), q=expit(ease), half=student % 2)


def by_sklearn(log, column="p"):
    y, p = log["correct"], log[column]
    return pd.Series([roc_auc_score(y, p), ((y - p) ** 2).mean() ** 0.5, log_loss(y, p)], METRICS)


TABLES = {
    "score": lambda log, **by: lkt.score(log, log[["p", "q"]], **by),
    "calibration": lambda log, **by: lkt.calibration(log, log[["p", "q"]], **by),
    "paired": lambda log, **by: lkt.paired_difference(log, log.p, log.q, resamples=50, **by),
}
each_table = pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)


@each_table
def test_each_group_gets_what_its_rows_alone_would(make):
    log = classes(2, 12).sample(frac=1, random_state=0)
    log["group"] = log["group"].map({0: "north", 1: None})
    table = make(log, by=["group", "half"])
    for (group, half), rows in log.fillna("(blank)").groupby(["group", "half"]):
        own, alone = table[(table["group"] == group) & (table["half"] == str(half))], make(rows)
        pd.testing.assert_frame_equal(
            pd.DataFrame(own[alone.columns]).reset_index(drop=True), pd.DataFrame(alone)
        )


@each_table
def test_one_student_gets_no_interval_and_a_reason(make):
    log = classes(1, 12)
    table = make(log.assign(alone=log["student"] == 0), by="alone")
    alone = table["alone"] == "True"
    assert alone.any()
    assert table.filter(regex="low|high").isna().eq(alone, axis=0).all(axis=None)
    assert table["note"].str.contains("only one student").equals(alone)


@each_table
def test_a_column_that_is_missing_or_clashes_is_named(make):
    log = classes(1, 4).assign(n=1)
    for by, message in [("school", "no column 'school'"), (["half", "n"], "its own 'n'")]:
        with pytest.raises(lkt.LKTError, match=message):
            make(log, by=by)


def test_a_group_with_one_outcome_does_not_stop_the_others():
    log = classes(2, 12)
    log.loc[log["group"] == 1, "correct"] = 1
    for table in (TABLES["paired"](log, by="group"), lkt.score(log, log["p"], by="group")):
        assert table["note"].str.contains("no AUC").tolist() == [False, True]


def test_each_kc_keeps_its_own_opportunity():
    log = pd.DataFrame({"student": "s", "kc": ["a", "a~~b", None], "correct": [1, 0, 1], "p": 0.5})
    table = lkt.score(log, log["p"], by=["kc", "opportunity"])
    expected = [["a", 1, 1], ["a", 2, 1], ["b", 1, 1], ["(blank)", "(blank)", 1]]
    assert table[["kc", "opportunity", "n"]].to_numpy().tolist() == expected
    assert lkt.score(log, log["p"] * np.nan, by="kc").empty


def test_intervals_agree_with_leaving_out_each_student():
    log = classes(1, 60).round({"p": 1}).assign(p=lambda log: log["p"].clip(0.1, 0.9))  # with ties
    row, whole = lkt.score(log, log["p"], by="group").iloc[0], by_sklearn(log)
    without = pd.DataFrame([by_sklearn(log[log["student"] != s]) for s in range(60)])
    for name, scale in zip(METRICS, [logit, np.log, np.log]):
        half = stats.t.ppf(0.975, 59) * np.sqrt(59 * scale(without[name]).var(ddof=0))
        ends = scale(row[[f"{name}_low", f"{name}_high"]].astype(float)) - scale(whole[name])
        np.testing.assert_allclose(ends, [-half, half], rtol=0.03)


@pytest.fixture(scope="module")
def everyone():
    return classes(1, 60_000, seed=1)


def assert_covers(low, high, truth):
    share = ((low <= truth) & (truth <= high)).mean()
    print(f"covered: {share:.3f}")
    assert 0.91 <= share <= 0.98


@pytest.mark.slow
@pytest.mark.parametrize("students", [5, 10, 30, 100])
def test_score_intervals_cover(everyone, students):
    log = classes(1000, students)
    table = lkt.score(log, log["p"], by="group")
    for name, truth in by_sklearn(everyone).items():
        assert_covers(table[f"{name}_low"], table[f"{name}_high"], truth)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["auc", "log_loss"])
def test_paired_intervals_cover(everyone, metric):
    log, truth = classes(400, 40), by_sklearn(everyone) - by_sklearn(everyone, "q")
    table = lkt.paired_difference(log, log["p"], log["q"], metric, resamples=200, by="group")
    assert_covers(table["low"], table["high"], truth[metric])


@pytest.mark.slow
@pytest.mark.parametrize("students", [10, 30])
def test_calibration_intervals_cover(everyone, students):
    log, truth = (
        classes(500, students),
        everyone.groupby(everyone["p"] // 0.1 + 1)["correct"].mean(),
    )
    table = lkt.calibration(log, log["p"], by="group")
    assert_covers(table["low"], table["high"], table["bin"].map(truth))


def test_the_figure_has_a_line_per_model_and_group():
    log = classes(9, 6)
    table = TABLES["calibration"](log, by="group")
    with pytest.raises(lkt.LKTError, match="9 groups"):
        lkt.plots.calibration(table, Figure().subplots())
    table = table[table["group"].isin(["0", "1"])]
    lines = lkt.plots.calibration(table, Figure().subplots()).lines[1:]
    assert len({(line.get_color(), line.get_linestyle()) for line in lines}) == 4
    for line, ((group, model), bins) in zip(
        lines, table.groupby(["group", "model"], observed=True)
    ):
        assert line.get_label().startswith(f"{group}, {model} ")
        np.testing.assert_array_equal(line.get_ydata(), bins["observed"])
