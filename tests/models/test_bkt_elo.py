from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from support import messy_log

import lkt_helpers as lkt


def bkt_students(prior, learn, guess, slip, forget, students=4000, tries=12):
    rng = np.random.default_rng(0)
    known, outcomes = rng.random(students) < prior, []
    for _ in range(tries):
        outcomes.append(rng.random(students) < np.where(known, 1 - slip, guess))
        known = rng.random(students) < np.where(known, 1 - forget, learn)
    return pd.DataFrame(
        {"student": np.tile(range(students), tries), "kc": "a", "correct": np.ravel(outcomes)}
    )


def test_bkt_is_at_least_as_likely_as_hmm_scalable(cloze):
    fit = lkt.fit(cloze, lkt.COLD_START_MODELS["BKT"])
    assert fit.loglik >= -28679.3
    assert fit.n_params == 4 * 72
    assert fit.parameters[["guess", "slip"]].max().max() <= 0.3


@pytest.mark.parametrize("truth", [(0.3, 0.15, 0.2, 0.08, 0), (0.5, 0.3, 0.1, 0.1, 0.08)])
def test_bkt_recovers_simulated_parameters(truth):
    fit = lkt.fit(bkt_students(*truth), lkt.BKT(forgets=truth[4] > 0))
    np.testing.assert_allclose(fit.parameters.loc["a"], truth, atol=0.025)


def test_bkt_reaches_the_optimum_that_scipy_finds():
    log = bkt_students(0.3, 0.15, 0.4, 0.1, 0, students=100)

    def loss(theta):
        return -lkt.fit(log, lkt.BKT(*theta)).loglik

    theirs = minimize(loss, [0.4, 0.2, 0.2, 0.2], bounds=[(0.01, 0.99)] * 2 + [(0.01, 0.3)] * 2)
    fit = lkt.fit(log, lkt.BKT())
    assert fit.loglik >= -theirs.fun - 1e-3
    assert fit.at_bound.loc["a"].tolist() == [False, False, True, False, False]


def test_bkt_fits_one_very_long_sequence():
    log = pd.DataFrame({"student": "a", "kc": "a", "correct": [1] * 300 + [0] * 150 + [1] * 5000})
    by_eye = lkt.fit(log, lkt.BKT(prior=0.99, learn=0.01, guess=0.3, slip=0.03))
    assert lkt.fit(log, lkt.BKT()).loglik >= by_eye.loglik


def test_bkt_by_hand():
    log = pd.DataFrame({"student": "s", "kc": ["a", "a~~b", "b"], "correct": [1, 0, 1]})
    fit = lkt.fit(log, lkt.BKT(prior=0.5, learn=0.2, guess=0.1, slip=0.1))
    np.testing.assert_allclose(fit.mastery(log), [0.5, (0.92 + 0.5) / 2, 0.28])
    np.testing.assert_allclose(fit.predict(log), 0.1 + 0.8 * fit.mastery(log))
    assert fit.n_params == 0


def test_bkt_gives_a_new_kc_the_pooled_parameters():
    log = bkt_students(0.3, 0.15, 0.2, 0.08, 0, students=300)
    fit = lkt.fit(log, lkt.BKT(slip=(0.15, 0.2)))
    new = log.assign(kc="b")
    np.testing.assert_allclose(fit.predict(new, history=None), fit.predict(log), atol=1e-6)
    assert fit.pooled["slip"] == 0.15


WRONG = pd.DataFrame({"student": "new", "kc": "area", "correct": [0] * 60})
KNOWN = pd.DataFrame(
    {"prior": [0.5, 0.1], "learn": [0.2, 0.4], "guess": [0.1, 0.3], "slip": [0.1, 0.2]}, ["a", 7]
)


def test_wrong_answers_alone_never_make_a_master():
    log = lkt.read_log(Path(__file__).with_name("bkt_learns_at_once.csv"), quiet=True)
    assert lkt.fit(log, lkt.BKT()).mastery(WRONG).max() < 0.95
    assert lkt.fit(log, lkt.COLD_START_MODELS["BKT"]).mastery(WRONG).max() > 0.95


def test_nor_do_they_anywhere_within_the_default_bounds():
    rng, (low, high) = np.random.default_rng(0), lkt.BKT(forgets=True).bounds()
    low[4] = 0
    theta = low + (high - low) * rng.uniform(-0.5, 1.5, (2000, 5)).clip(0, 1)  # corners too
    table = pd.DataFrame(theta, columns=[*KNOWN, "forget"])
    log = pd.DataFrame({"student": "new", "kc": np.repeat(table.index, 100), "correct": 0})
    mastery = lkt.fit(log[:0], lkt.BKT(**table)).mastery(log)
    assert mastery.max() == pytest.approx(0.94)
    assert mastery[99::100].max() == pytest.approx(7 / 8, abs=1e-3)


def test_known_parameters_need_no_rows_and_survive_saving(tmp_path):
    log = pd.DataFrame({"student": "s", "kc": ["a", "a", "7", "new"], "correct": [1, 0, 1, 1]})
    expected = [0.5, 0.1 + 0.8 * 0.92, 0.1 * 0.8 + 0.9 * 0.3, 0.3 * 0.85 + 0.7 * 0.2]
    model = lkt.BKT(**KNOWN)
    assert {model} == {lkt.BKT(**KNOWN[::-1].to_dict())}
    fit = lkt.fit(log[:0], model)
    fit.save(tmp_path / "fit.json")
    fit.tracker().save(tmp_path / "tracker.json")
    for one in (fit, lkt.load_fit(tmp_path / "fit.json")):
        assert (one.model, one.n_params) == (model, 0)
        assert "No training rows" in repr(one)
        np.testing.assert_allclose(one.predict(log), expected)
        assert one.predict(log).attrs["new_level_rows"] == 1
    tracker = lkt.load_tracker(tmp_path / "tracker.json")
    for row, p in zip(log.itertuples(), expected):
        assert tracker.predict("s", kc=row.kc) == pytest.approx(p)
        tracker.update("s", kc=row.kc, correct=row.correct)


def test_one_set_of_known_parameters_serves_every_kc(tmp_path):
    lkt.fit(WRONG[:0], lkt.BKT(0.5, 0.2, 0.1, 0.1)).save(tmp_path / "fit.json")
    fit = lkt.load_fit(tmp_path / "fit.json")
    np.testing.assert_allclose(fit.mastery(WRONG[:2]), [0.5, 0.28])
    assert "No training rows" in repr(fit)


def test_the_other_parameters_are_fitted_as_for_each_kc_alone():
    log, guess = lkt.simulate(kcs=2), {"kc1": 0.1, "kc2": 0.4, "later": 0.25}
    fit = lkt.fit(log, lkt.BKT(guess=guess, prior=0))
    assert fit.n_params == 4
    for kc, rows in log.groupby("kc"):
        alone = lkt.fit(rows, lkt.BKT(guess=guess[kc], prior=0))
        np.testing.assert_allclose(fit.parameters.loc[kc], alone.parameters.loc[kc], atol=1e-6)
    fit = lkt.fit(log[log["kc"] == "kc1"], fit.model)
    first = fit.predict(log[log["kc"] == "kc2"].head(1), history=None)
    assert (first.item(), first.attrs["new_level_rows"]) == (pytest.approx(0.4), 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (KNOWN, "prior has no value.*'area'"),
        ({"slip": {"a": 0.1}}, "slip has no value.*'area'"),
        ({"slip": {"area": 10}}, "slip of the KC 'area'"),
        ({"slip": {"area": np.nan}}, "slip of the KC 'area'"),
        ({"slip": {"area": "low"}}, "slip of the KC 'area'"),
        ({"slip": {7: 0.1, "7": 0.2}}, "twice"),
        ({"slip": {}}, "slip must be"),
    ],
)
def test_faulty_known_parameters_are_named(settings, message):
    with pytest.raises(lkt.LKTError, match=message):
        lkt.fit(WRONG.assign(correct=[0, 1] * 30), lkt.BKT(**settings))


def test_elo_agrees_with_the_obvious_loop():
    log, ratings, expected = messy_log(0).sort_values("order"), {}, []
    for row in log.itertuples():
        kcs = row.kc.split("~~")
        difficulty = np.mean([ratings.get(kc, 0) for kc in kcs])
        expected.append(1 / (1 + np.exp(difficulty - ratings.get(row.student, 0))))
        change = np.nan_to_num(0.3 * (row.correct - expected[-1]))
        for name, sign in [(row.student, 1), *((kc, -1) for kc in kcs)]:
            ratings[name] = ratings.get(name, 0) + sign * change
    fit = lkt.fit(log, lkt.Elo(k=0.3))
    np.testing.assert_allclose(fit.predict(log), expected)
    assert {**fit.abilities, **fit.difficulties} == pytest.approx(ratings)


def test_elo_chooses_the_most_likely_step():
    log = lkt.simulate(40)
    fit = lkt.fit(log, lkt.Elo())
    assert all(fit.loglik > lkt.fit(log, lkt.Elo(fit.k * f)).loglik for f in (0.2, 0.9, 1.1, 5))
