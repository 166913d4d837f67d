"""A numeric column gives a probability or an error that names it, whatever its size."""

import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt

LOG = lkt.simulate(students=15, kcs=3, responses=12, times=False).drop(columns="item")
LOG["w"] = np.random.default_rng(0).uniform(0.5, 1, len(LOG))
TERMS = "numer(w) + diffcor2(kc, weight=w) + diffall1$(kc, weight=w) + errordec(kc, 0.8, weight=w)"
MODELS = {
    "formula": TERMS,
    "online": lkt.Online(TERMS),
    "lasso": lkt.Lasso(features=["logsuc"], extra=TERMS.replace("cor2", "cor1"), lambdas=[0.005]),
    "stepwise": lkt.Stepwise(features=["logsuc"], start=TERMS, drop_threshold=-99, threshold=-9),
}


def answers(fit, w):
    """Of a new student with this w, in a batch and live."""
    rows = pd.DataFrame({"student": "new", "kc": "kc1", "w": w, "correct": [1, 0, 1, 0]})
    tracker, live = fit.tracker(), []
    for correct in rows["correct"]:
        live.append(tracker.predict("new", kc="kc1", w=w))
        tracker.update("new", kc="kc1", w=w, correct=correct)
    return np.array([fit.predict(rows, later=True), live])


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
@pytest.mark.slow
def test_large_values_work(model):
    usual = lkt.fit(LOG, model)
    for size in [*10.0 ** np.arange(6, 16), -1e15]:
        large = lkt.fit(LOG.assign(w=LOG["w"] * size), model)
        assert np.isfinite(large.loglik)
        for p in (answers(usual, size), answers(large, size), answers(large, 1)):
            assert ((p >= 0) & (p <= 1)).all()


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_huge_values_are_refused(model):
    fit = lkt.fit(LOG, model)
    tracker = fit.tracker()
    for size in [*10.0 ** np.arange(16, 309, 4), -1e308]:
        huge = LOG.assign(w=LOG["w"].mask(LOG.index == 5, size))
        with pytest.raises(lkt.LKTError, match="'w' is too large in 1 rows"):
            repr(lkt.fit(huge, model))  # an online fit reads its rows when it is first used
        with pytest.raises(lkt.LKTError, match="'w' is too large"):
            fit.predict(huge, history=None)
        with pytest.raises(lkt.LKTError, match="'w' must be a number"):
            tracker.update("new", kc="kc1", w=size, correct=1)


def test_a_term_too_large_for_the_lasso_is_refused():
    model = lkt.Lasso(features=["logsuc"], extra="diffcor2(kc, weight=w)", lambdas=[0.005])
    with pytest.raises(lkt.LKTError, match="weight=w"):
        lkt.fit(LOG.assign(w=LOG["w"] * 1e12), model)


def test_seconds_since_1970_predict_as_days_do():
    days = LOG.assign(w=20_000 + 300 * LOG["w"])
    fits = [lkt.fit(log, "numer(w)", ridge=1e-9) for log in (days, days.assign(w=days.w * 86_400))]
    np.testing.assert_allclose(fits[0].fitted, fits[1].fitted, atol=1e-5)


@pytest.mark.parametrize("column", ["w", "duration"])
@pytest.mark.parametrize("bad", [np.nan, pd.NA, np.inf, "high", "3", 10**20])
def test_a_refused_weight_leaves_the_tracker_as_it_was(column, bad):
    log = LOG.assign(duration=LOG["w"])
    tracker = lkt.fit(log, f"logsuc(kc) + diffcor1(kc, weight={column})").tracker()
    before = tracker.predict("new", kc="kc1")
    with pytest.raises(lkt.LKTError, match=f"'{column}' must be a number"):
        tracker.update("new", kc="kc1", correct=1, **{column: bad})
    assert tracker.predict("new", kc="kc1") == before
