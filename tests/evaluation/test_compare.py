import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error

import lkt_helpers as lkt
from lkt_helpers.evaluation.paired import scorer

PFA = lkt.MODELS["pfa"]


@pytest.fixture(scope="module")
def log():
    log = lkt.simulate(students=40, kcs=4, responses=30, kcs_per_item=2)
    log["correct"] = log["correct"].mask(log.index % 13 == 0)
    return log.sample(frac=1, random_state=0)


def test_the_table_agrees_with_statsmodels(log):
    fits = {"counts": lkt.fit(log, "logsuc(kc) + logfail(kc)"), "BKT": lkt.fit(log, lkt.BKT())}
    table = lkt.compare_fits(fits, coefficients=True).set_index("model")
    other = fits["counts"].to_statsmodels()
    expected = [other.llf, other.aic, other.bic, other.prsquared, other.params["logsuc(kc)"]]
    found = table.loc["counts", ["loglik", "aic", "bic", "r2", "logsuc(kc)"]]
    assert found.tolist() == pytest.approx(expected, abs=1e-3)
    assert table["n_params"].tolist() == [3, 16]
    assert np.isnan(table.loc["BKT", "logsuc(kc)"])


def test_fits_on_different_rows_get_a_warning(log):
    with pytest.warns(lkt.LKTWarning, match="different rows"):
        lkt.compare_fits([lkt.fit(log, "1"), lkt.fit(log.head(500), "1")])


def test_a_difference_is_scored_on_the_rows_that_both_predict(log):
    held = lkt.out_of_fold(log, {"a": PFA, "b": "logafm(kc)"}, by="time")
    row = lkt.paired_difference(log, held["a"], held["b"], resamples=50).iloc[0]
    rows = log["correct"].notna() & (held["fold"] > 0)
    a, b = (roc_auc_score(log["correct"][rows], held[name][rows]) for name in "ab")
    assert row[["a", "b", "difference", "n"]].tolist() == pytest.approx([a, b, a - b, rows.sum()])
    assert row["low"] < row["difference"] < row["high"]
    again = lkt.paired_difference(log.sort_index(), held["a"], held["b"], resamples=50).iloc[0]
    assert again.equals(row)


@pytest.mark.parametrize(
    ("metric", "other"),
    [("auc", roc_auc_score), ("rmse", root_mean_squared_error), ("log_loss", log_loss)],
)
def test_a_resample_scores_like_weighted_rows(metric, other):
    rng = np.random.default_rng(0)
    y, p, students = rng.integers(2, size=300), rng.integers(1, 10, 300) / 10, np.arange(300) % 20
    copies = rng.integers(4, size=20)
    expected = other(y, p, sample_weight=copies[students])
    assert scorer(metric, y, p, students)(copies) == pytest.approx(expected)


def test_a_model_does_not_differ_from_itself(log):
    p = lkt.fit(log, PFA).predict(log)
    assert lkt.paired_difference(log, p, p, resamples=20).loc[0, ["low", "high"]].tolist() == [0, 0]


@pytest.mark.parametrize("metric", ["auc", "log_loss"])
@pytest.mark.slow
def test_intervals_cover_the_populations_difference_at_their_stated_rate(metric):
    log, truth = lkt.simulate(students=6000, responses=20, ability_sd=1.2, return_truth=True)
    a, b = truth.probability, lkt.fit(log, "intercept(kc) + logafm(kc)").predict(log)
    true = -np.diff(lkt.score(log, {"a": a, "b": b})[metric])[0]
    covered = []
    for seed, rows in log.groupby(pd.factorize(log["student"])[0] % 100).groups.items():
        some = (log.loc[rows], a[rows], b[rows])
        row = lkt.paired_difference(*some, metric, resamples=39, level=0.8, seed=seed).iloc[0]
        covered.append(row["low"] <= true <= row["high"])
    assert 0.7 <= np.mean(covered) <= 0.9


def test_each_kc_model_scores_as_if_it_were_the_kc_column(log):
    rivals = log.assign(coarse=log["kc"].str[:3], single="all")
    table = lkt.compare_kc_models(rivals, PFA, ["kc", "coarse", "single"])
    assert table.groupby("model", sort=False)["kcs"].first().tolist() == [4, 4, 1]
    for name, found in table.groupby("model"):
        renamed = rivals.assign(kc=rivals[name])
        assert np.allclose(found["auc"], lkt.cross_validate(renamed, PFA)["auc"])
        assert np.allclose(found["bic"], lkt.fit(renamed, PFA).bic)


def test_the_true_kc_model_wins():
    log = lkt.simulate(students=150, kcs=4, ability_sd=0, item_sd=0)
    log["scrambled"] = log["item"].str[1:].astype(int) // 4
    log.attrs["kc_models"] = ["scrambled", "item"]
    means = lkt.compare_kc_models(log, lkt.BKT()).groupby("model")["log_loss"].mean()
    assert (len(means), means.idxmin()) == (3, "kc")


def test_rows_that_one_kc_model_lacks_are_left_out_of_all(log):
    rivals = log.assign(partial=log["item"].mask(log.index % 3 == 0))
    with pytest.warns(lkt.LKTWarning, match="rows lack a KC"):
        table = lkt.compare_kc_models(rivals, PFA, ["kc", "partial"], by="row")
    n = table.pivot(index="fold", columns="model", values="n")
    assert n["kc"].equals(n["partial"])
    assert n["kc"].sum() == len(rivals.dropna())


def test_bad_input_is_explained(log):
    half = pd.Series(0.5, log.index)
    for call, message in [
        (lambda: lkt.compare_fits({"PFA": PFA}), "dict or list of fits"),
        (lambda: lkt.paired_difference(log, half, half, metric="AUC"), "Did you mean 'auc'"),
        (lambda: lkt.paired_difference(log.assign(correct=1), half, half), "no AUC"),
        (lambda: lkt.paired_difference(log, half, half * np.nan), "No row has"),
        (lambda: lkt.compare_kc_models(log, PFA, ["kc", "duration"]), "after the response"),
        (lambda: lkt.compare_kc_models(log, "logsuc(item)", ["kc", "item"]), "does not use 'kc'"),
        (lambda: lkt.compare_kc_models(log, PFA, ["items"]), "Did you mean 'item'"),
        (lambda: lkt.compare_kc_models(log, PFA, []), "other kc_models"),
    ]:
        with pytest.raises(lkt.LKTError, match=message):
            call()
