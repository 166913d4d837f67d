import numpy as np
import pytest

import lkt_helpers as lkt

FIRST, SECOND = "intercept(student) + intercept(item)", "errordec(student, 0.99, weight=w)"
LOG = lkt.simulate(200, responses=20)
COINS = LOG.assign(correct=np.random.default_rng(0).integers(2, size=len(LOG)))


def test_it_is_the_two_fits_made_by_hand(tmp_path):
    train, test = LOG[:3000], LOG[3000:]
    first = lkt.fit(train, "intercept(item) + logitdecevol(kc, 0.9)")
    by_hand = lkt.fit(train.assign(w=first.predict(train)), SECOND)
    expected = by_hand.predict(test.assign(w=first.predict(test)))
    fit = lkt.fit(train, lkt.TwoStage(first.model, SECOND, column="w"))
    fit.save(tmp_path / "fit.json")
    saved = lkt.load_fit(tmp_path / "fit.json")
    assert saved.model == fit.model
    np.testing.assert_allclose(fit.predict(test), expected)
    np.testing.assert_allclose(saved.predict(test, history=train), expected)


def test_refitting_the_first_stage_in_each_fold_leaks_nothing():
    scores = lkt.cross_validate(COINS, lkt.TwoStage(FIRST, SECOND, column="w"))
    assert scores["auc"].mean() == pytest.approx(0.5, abs=0.03)


@pytest.mark.parametrize("formula", [SECOND, "numer(w)"])
@pytest.mark.parametrize("first", [FIRST, "intercept@(student) + intercept(item)"])
def test_a_column_of_fitted_values_is_refused_in_cross_validation(first, formula):
    log = COINS.assign(w=lkt.fit(COINS, first).predict(COINS))
    with pytest.raises(lkt.LKTError, match="TwoStage"):
        lkt.cross_validate(log, formula)


def test_other_weights_are_not():
    log = COINS.assign(w=np.random.default_rng(1).uniform(0.4, 0.6, len(COINS)))
    assert lkt.cross_validate(log, SECOND)["auc"].mean() == pytest.approx(0.5, abs=0.03)
