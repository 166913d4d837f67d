from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt


@pytest.fixture(scope="module")
def messy():
    """Several KCs in a row, missing outcomes, blank KCs, and shuffled rows."""
    log = lkt.simulate(students=30, kcs=4, responses=25, kcs_per_item=2)
    log["correct"] = log["correct"].mask(log.index % 11 == 0)
    log["kc"] = log["kc"].mask(log.index % 17 == 0)
    log["p"] = np.random.default_rng(0).random(len(log))
    log["group"] = log["student"].str[-1]
    return log.sample(frac=1, random_state=0)


def slow_tries(log):
    times, lines = defaultdict(list), []
    for row in log.dropna(subset=["correct", "kc"]).sort_values("order").itertuples():
        for kc in row.kc.split("~~"):
            past = times[row.student, kc]
            seconds = (row.time - past[-1]).total_seconds() if past else np.nan
            past.append(row.time)
            lines.append(row._asdict() | {"kc": kc, "opportunity": len(past), "seconds": seconds})
    return pd.DataFrame(lines)


def assert_same(curve, groups):
    assert curve["n"].tolist() == groups.size().tolist()
    assert curve["students"].tolist() == groups["student"].nunique().tolist()
    assert np.allclose(curve["observed"], groups["correct"].mean())
    assert np.allclose(curve["predicted"], groups["p"].mean())
    assert curve["observed"].between(curve["low"], curve["high"]).all()


@pytest.mark.parametrize("by", [None, "kc", "group"])
def test_learning_curve_equals_a_slow_count(messy, by):
    curve = lkt.learning_curve(messy, messy["p"], by=by)
    keys = [by, "opportunity"] if by else ["opportunity"]
    groups = slow_tries(messy).groupby(keys)
    assert_same(curve, groups)
    assert curve.set_index(keys).index.tolist() == groups.size().index.tolist()
    assert curve.attrs["simulated"]


def test_forgetting_curve_equals_a_slow_count(messy):
    curve = lkt.forgetting_curve(messy, messy["p"], by="kc")
    lines = slow_tries(messy).dropna(subset="seconds")
    edges = [15, 30, 60, 120, 300, 900, 3600, 43200, 172800, 604800, 2419200]
    groups = lines.groupby(["kc", np.digitize(lines["seconds"], edges)])
    assert_same(curve, groups)
    assert np.allclose(curve["seconds"], groups["seconds"].median())


def test_models_are_drawn_on_the_rows_that_all_of_them_predict(messy):
    curve = lkt.learning_curve(messy, {"all": messy["p"], "some": messy["p"].iloc[:300]})
    counts = curve.pivot(index="opportunity", columns="model", values="n")
    assert counts["all"].equals(counts["some"])
    lines = slow_tries(messy)
    assert counts["all"].sum() == lines["Index"].isin(messy.index[:300]).sum()


def test_intervals_allow_for_several_answers_from_one_student():
    rng, covered = np.random.default_rng(0), []
    student, kc = np.divmod(np.arange(50 * 20), 20)
    for _ in range(200):
        correct = rng.random(len(kc)) < rng.uniform(0.2, 1, 50)[student]
        log = pd.DataFrame({"student": student, "kc": kc, "correct": correct})
        point = lkt.learning_curve(log).iloc[0]
        covered.append(point["low"] <= 0.6 <= point["high"])
    assert 0.91 <= np.mean(covered) <= 0.98


def test_calibration_by_hand():
    log = pd.DataFrame({"student": list("abcdef"), "correct": [0, 1, 1, 1, 0, None]})
    p = pd.Series([0.0, 0.08, 0.7, 1.0, 0.9, 0.5])
    table = lkt.calibration(log, p)
    assert table["bin"].tolist() == [1, 8, 10]
    assert table["predicted"].tolist() == pytest.approx([0.04, 0.7, 0.95])
    assert table["calibration_error"].tolist() == pytest.approx([(0.92 + 0.3 + 0.9) / 5] * 3)


def test_true_probabilities_are_calibrated_and_squared_ones_are_not():
    log, truth = lkt.simulate(students=300, return_truth=True)
    table = lkt.calibration(log, {"true": truth.probability, "low": truth.probability**2})
    error = table.groupby("model")["calibration_error"].first()
    assert error["true"] < 0.015
    assert error["low"] > 0.15


def test_a_log_without_repeats_has_an_empty_forgetting_curve():
    log = pd.DataFrame({"student": ["a", "b"], "kc": "k", "time": [0, 1], "correct": [0, 1]})
    assert lkt.forgetting_curve(log, by="kc").empty


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda log: lkt.forgetting_curve(log.drop(columns="time")), "no 'time' column"),
        (lambda log: lkt.learning_curve(log, by="kcs"), "Did you mean 'kc'"),
        (lambda log: lkt.learning_curve(log.assign(n=1), by="n"), "Rename"),
        (lambda log: lkt.learning_curve(log.assign(correct=np.nan)), "No row has an outcome"),
        (lambda log: lkt.calibration(log, log["p"], bins=0), "whole number"),
        (lambda log: lkt.calibration(log, log["p"] + 1), "probabilities"),
    ],
)
def test_bad_input_is_explained(messy, call, message):
    with pytest.raises(lkt.LKTError, match=message):
        call(messy)
