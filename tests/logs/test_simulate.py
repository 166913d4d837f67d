import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from lkt_helpers.errors import LKTError
from lkt_helpers.logs.simulate import simulate


def true_terms(log, truth):
    """The fixed part of each row's logit, and its three features, the slow obvious way."""
    history, rows = {}, []
    for row in log.itertuples():
        fixed = truth.ability[row.student] - truth.item_difficulty[row.item]
        features = np.zeros(3)
        for kc in row.kc.split("~~"):
            past = history.setdefault((row.student, kc), [])
            right = sum(earlier.correct for earlier in past)
            recency = (row.time - past[-1].time).total_seconds() ** -0.3 if past else 0
            features += [np.log1p(right), np.log1p(len(past) - right), recency]
            fixed -= truth.kc_difficulty[kc]
            past.append(row)
        rows.append([fixed, *features])
    return np.array(rows)[:, 0], np.array(rows)[:, 1:]


@pytest.mark.parametrize("kcs_per_item", [1, 3])
def test_probabilities_follow_the_stated_formula(kcs_per_item):
    log, truth = simulate(15, 6, kcs_per_item=kcs_per_item, return_truth=True)
    fixed, features = true_terms(log, truth)
    logit = truth.intercept + fixed + features @ list(truth.coef.values())
    np.testing.assert_allclose(truth.probability, 1 / (1 + np.exp(-logit)), rtol=1e-10)


def test_statsmodels_recovers_the_parameters_from_the_answers():
    log, truth = simulate(200, return_truth=True)
    fixed, features = true_terms(log, truth)
    fit = sm.Logit(log["correct"], np.c_[np.ones(len(log)), fixed, features]).fit(disp=0)
    assert (abs(fit.params - [truth.intercept, 1, *truth.coef.values()]) < 3 * fit.bse).all()


def test_shape_of_the_log():
    log = simulate(30, 5, 12, 40, kcs_per_item=3)
    assert list(log) == ["student", "kc", "item", "correct", "time", "duration", "order"]
    assert log["student"].value_counts().tolist() == [40] * 30
    assert log["time"].is_monotonic_increasing and log["order"].tolist() == list(range(1200))
    assert log["student"].dtype == pd.Series(["text"]).dtype
    kcs = log["kc"].str.split("~~").tolist()
    assert all(row == sorted(set(row)) for row in kcs) and {len(row) for row in kcs} == {1, 2, 3}
    times = log.groupby("student")["time"]
    assert times.min().dt.date.nunique() > 10
    assert (times.diff() > pd.Timedelta("1min")).sum() == 30 * 2


def test_without_times_there_is_no_forgetting():
    log, truth = simulate(times=False, return_truth=True)
    assert list(log) == ["student", "kc", "item", "correct", "order"]
    assert "recency" not in truth.formula


@pytest.mark.parametrize("rate", [0.03, 0.5, 0.97])
def test_success_rate(rate):
    assert simulate(300, success_rate=rate)["correct"].mean() == pytest.approx(rate, abs=0.01)


def test_seeds_and_the_smallest_log():
    assert simulate(seed=1).equals(simulate(seed=1))
    assert not simulate(seed=1).equals(simulate(seed=2))
    assert len(simulate(1, 1, 1, 1)) == 1


@pytest.mark.parametrize(
    "bad", [{"students": 0}, {"responses": 2.5}, {"items": 3}, {"success_rate": 1}, {"kc_sd": -1}]
)
def test_bad_arguments_are_named(bad):
    with pytest.raises(LKTError, match=next(iter(bad))):
        simulate(**bad)
