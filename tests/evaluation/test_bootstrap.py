import joblib
import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt
from lkt_helpers.evaluation.bootstrap import estimate_again

ALIKE = {"ability_sd": 0, "kc_sd": 0, "item_sd": 0}


@pytest.fixture(scope="module")
def log():
    return lkt.simulate(students=40, kcs=4, responses=30, kcs_per_item=2)


def copies_of(log):
    """Students drawn 0, 1 and 3 times, and each row's count."""
    copies = np.resize([0, 1, 3], log["student"].nunique())
    return copies, copies[pd.factorize(log["student"], sort=True)[0]]


def test_a_student_drawn_twice_is_two_students(log):
    formula = "intercept@(student) + intercept(kc) + logsuc(kc) + recency(kc)"
    copies, by_row = copies_of(log)
    twins = [log[by_row > i].assign(student=log["student"] + f" {i}") for i in range(3)]
    slow = lkt.fit(pd.concat(twins, ignore_index=True), formula)
    found = estimate_again(lkt.fit(log, formula), copies)
    assert found["logsuc(kc)"] == pytest.approx(slow.coef["logsuc(kc)"], abs=1e-3)
    assert found["recency(kc).d"] == pytest.approx(slow.parameters.iloc[0], abs=1e-3)
    assert found["intercept@(student).sd"] == pytest.approx(slow.random_sd.iloc[0], abs=1e-3)


def test_population_features_keep_their_real_values(log):
    import statsmodels.api as sm

    formula = "logitdecevol(kc, 0.7) + logsuc(kc)"
    copies, by_row = copies_of(log)
    x = sm.add_constant(lkt.compute_features(log, formula))
    weighted = sm.GLM(log["correct"], x, sm.families.Binomial(), freq_weights=by_row).fit()
    assert np.allclose(
        estimate_again(lkt.fit(log, formula, ridge=0), copies), weighted.params, atol=1e-6
    )


def test_no_twin_gives_the_answer_away():
    """In coin flips nothing predicts anything, but a twin's row just before would."""
    log = lkt.simulate(students=60, kcs=2)
    log["correct"] = np.random.default_rng(1).integers(2, size=len(log))
    table = lkt.bootstrap(lkt.fit(log, "logitdecevol(kc, 0.5)"), resamples=50)
    assert table["estimate"].between(table["low"], table["high"]).all()
    assert table["high"].iloc[1] < 0.15


def test_a_population_parameter_is_estimated_again(log):
    drift = 0.5 + 0.4 * np.sin(np.arange(len(log)) / 40)
    drifting = log.assign(correct=np.random.default_rng(0).random(len(log)) < drift)
    fit = lkt.fit(drifting, "logitdecevol(kc)")
    same = estimate_again(fit, np.ones(40, int))
    assert same["logitdecevol(kc).d"] == pytest.approx(fit.parameters.iloc[0], abs=1e-4)
    assert lkt.bootstrap(fit, resamples=10).loc["logitdecevol(kc).d", "se"] > 1e-3


@pytest.mark.slow
def test_intervals_cover_the_truth_at_their_stated_rate():
    covered = []
    for seed in range(25):
        log, truth = lkt.simulate(60, 4, 4, 24, seed=seed, return_truth=True, **ALIKE)
        fit = lkt.fit(log, "logsuc(kc) + logfail(kc) + recency(kc)")
        table = lkt.bootstrap(fit, resamples=29, level=0.8, seed=seed)
        true = [truth.intercept, *truth.coef.values(), 0.3]
        covered.append((table["low"] <= true) & (true <= table["high"]))
    assert 0.7 <= np.mean(covered) <= 0.9
    assert np.mean(covered, axis=0)[-1] >= 0.64  # the nonlinear parameter; two standard errors


@pytest.mark.slow
def test_summary_intervals_cover_the_truth_when_students_differ():
    """With a treatment given to whole students, errors that ignore students cover about half."""
    rng, covered = np.random.default_rng(0), []
    student = np.repeat(np.arange(80), 30)
    treated = student % 2
    for _ in range(300):
        chance = 0.4 + 0.2 * treated + rng.uniform(-0.35, 0.35, 80)[student]
        correct = rng.random(len(student)) < chance
        log = pd.DataFrame({"student": student, "treated": treated, "correct": correct})
        row = lkt.fit(log, "numer(treated)").summary().iloc[1]
        covered.append(row["low"] <= 2 * np.log(0.6 / 0.4) <= row["high"])
    assert 0.92 <= np.mean(covered) <= 0.98


def test_errors_agree_with_the_sandwich():
    fit = lkt.fit(lkt.simulate(students=150, responses=20), "logsuc(kc) + logfail(kc)")
    assert np.allclose(lkt.bootstrap(fit)["se"], fit.summary()["se"], rtol=0.15)


def test_the_seed_alone_decides_the_result(log):
    formula = "intercept(student) + logsuc(kc)"
    table = lkt.bootstrap(lkt.fit(log, formula), resamples=8)
    assert table.index.tolist() == ["intercept", "logsuc(kc)"]
    shuffled = lkt.fit(log.sample(frac=1, random_state=0), formula)
    with joblib.parallel_config(n_jobs=1):
        assert np.allclose(lkt.bootstrap(shuffled, resamples=8)["se"], table["se"])
    assert not np.allclose(lkt.bootstrap(shuffled, resamples=8, seed=1)["se"], table["se"])


def test_a_rare_level_counts_only_the_resamples_that_have_it(log):
    rare = log.assign(kc=log["kc"].mask(log["student"] == "s01", "rare"))
    counts = lkt.bootstrap(lkt.fit(rare, "intercept(kc)"), resamples=40)["resamples"]
    assert 15 < counts["intercept(kc)[rare]"] < 35
    assert counts["intercept(kc)[kc1]"] == 40


def test_bkt_has_intervals_for_its_free_parameters(log):
    table = lkt.bootstrap(lkt.fit(log, lkt.BKT(guess=0.2, slip=0.1)), resamples=30)
    assert {name.split("[")[0] for name in table.index} == {"prior", "learn"}
    assert table["estimate"].between(table["low"], table["high"]).all()


def test_a_search_is_named_as_a_source_of_doubt(log):
    search = lkt.fit(log, lkt.Stepwise(components=["kc"], features=["logsuc"]))
    assert "ignore the search" in repr(lkt.bootstrap(search, resamples=3))


def test_bad_input_is_explained(log):
    fit = lkt.fit(log, "logsuc(kc)")
    for call, message in [
        (lambda: lkt.bootstrap(lkt.fit(log, lkt.Elo())), "paired_difference"),
        (lambda: lkt.bootstrap(fit, resamples=1), "at least 2"),
        (lambda: lkt.bootstrap(fit, level=95), "between 0 and 1"),
        (lambda: lkt.bootstrap(lkt.fit(log.assign(student="a"), "1")), "two students"),
        (lambda: lkt.bootstrap(lkt.fit(log, "0 + intercept(student)")), "nothing"),
    ]:
        with pytest.raises(lkt.LKTError, match=message):
            call()
