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
    fit = lkt.fit(cloze, lkt.BKT())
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
