import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from scipy.special import logit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from support import messy_log, reference

import lkt_helpers as lkt
from lkt_helpers.models import metrics

FITS = reference("fits")


@pytest.fixture
def log(small_log):
    return small_log


@pytest.mark.parametrize("row", list(FITS.itertuples()), ids=lambda row: str(row.Index))
def test_agrees_with_r(cloze, row):
    fit = lkt.fit(cloze, row.formula)
    assert -0.05 <= fit.loglik - row.loglik <= 2
    assert np.isnan(row.n_params) or fit.n_params == row.n_params


def test_model_6_on_cloze(cloze):
    fit = lkt.fit(cloze, lkt.MODELS["cold_start"])
    assert fit.loglik == pytest.approx(-26465.65, abs=0.01)
    np.testing.assert_allclose(fit.coef, [-1.133, 0.831, 1.082, 0.830, 5.828], atol=1e-3)
    free = lkt.fit(cloze, "logitdec(student) + logitdecevol(kc) + logsuc(kc) + recency(kc)")
    assert free.loglik >= -26187.5
    np.testing.assert_allclose(free.parameters, [0.968, 1, 0.414], atol=0.003)


def test_random_intercepts_agree_with_lme4(cloze):
    fit = lkt.fit(cloze, "intercept@(student) + intercept@(kc) + lineafm(kc)")
    np.testing.assert_allclose(fit.random_sd, [0.921, 0.985], rtol=0.03)
    np.testing.assert_allclose(fit.coef[["intercept", "lineafm(kc)"]], [-0.553, 0.552], atol=0.01)


def test_coefficients_and_clustered_errors_agree_with_statsmodels(cloze):
    fit = lkt.fit(cloze, "logsuc(kc) + recency(kc, 0.25)", ridge=0)
    data = lkt.compute_features(cloze, fit.formula).set_axis(["a", "b"], axis=1)
    groups = {"groups": pd.factorize(cloze["student"])[0]}
    model = smf.logit("y ~ a + b", data.assign(y=cloze["correct"]))
    theirs, summary = model.fit(disp=0, cov_type="cluster", cov_kwds=groups), fit.summary()
    np.testing.assert_allclose(summary["coefficient"], theirs.params, atol=1e-7)
    m = summary["students"].to_numpy()  # we correct for these, and statsmodels for all 478
    se = theirs.bse * np.sqrt(m / (m - 1) * 477 / 478)
    np.testing.assert_allclose(summary["se"], se, rtol=1e-6)
    ends = np.array(stats.t.interval(0.95, m - 1, theirs.params, se)).T
    np.testing.assert_allclose(summary[["odds_low", "odds_high"]], np.exp(ends), rtol=1e-6)
    assert (fit.bic, fit.aic, fit.r2) == pytest.approx((theirs.bic, theirs.aic, theirs.prsquared))


def test_to_statsmodels_drops_repeated_columns(log):
    fit = lkt.fit(log, "intercept(kc) + intercept(item) + logsuc$(kc)")
    theirs = fit.to_statsmodels()
    assert theirs.llf == pytest.approx(fit.loglik, abs=1e-3)
    slopes = fit.coef.filter(like="logsuc").index
    np.testing.assert_allclose(fit.summary()["se"][slopes], theirs.bse[slopes], rtol=2e-3)


def test_per_level_terms_with_several_kcs_agree_with_scikit_learn():
    log = messy_log(0, 400, blanks=False).sort_values("order")
    kcs = log["kc"].str.get_dummies("~~")
    successes = kcs.mul(log["correct"], axis=0)
    slopes = kcs * (successes.groupby(log["student"]).cumsum() - successes)
    pairs = [kcs.mul(log["item"] == item, axis=0) for item in "pqrst"]
    design = np.column_stack([np.ones(len(log)), pd.get_dummies(log["student"]), slopes, *pairs])
    theirs = LogisticRegression(C=2, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    expected = theirs.fit(design, log["correct"]).predict_proba(design)[:, 1]
    fit = lkt.fit(log, "student + linesuc$(kc) + kc:item", ridge=0.5)
    np.testing.assert_allclose(fit.predict(log), expected, atol=1e-8)


def test_recovers_the_simulated_truth():
    log = lkt.simulate(1500, 5, 5, ability_sd=0.8, forgetting=0.3)
    fit = lkt.fit(
        log, "intercept@(student) + intercept(kc) + logsuc(kc) + logfail(kc) + recency(kc)"
    )
    assert fit.parameters["recency(kc).d"] == pytest.approx(0.3, abs=0.05)
    assert fit.coef["logsuc(kc)"] == pytest.approx(0.8, abs=0.06)
    assert fit.random_sd.item() == pytest.approx(0.8, rel=0.1)


@pytest.mark.parametrize("name", lkt.MODELS)
def test_a_named_model_refits_from_its_formula_and_explains_itself(log, name):
    fit = lkt.fit(log, lkt.MODELS[name])
    predicted = fit.predict(log)
    np.testing.assert_allclose(lkt.fit(log, fit.formula).predict(log), predicted, atol=1e-6)
    explanation = fit.explain(log, row=700)
    assert explanation["contribution"].sum() == pytest.approx(logit(predicted[700]))
    assert f"{predicted[700]:.0%}" in explanation.sentence


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    y, p = rng.integers(0, 2, 500).astype(float), rng.uniform(0.1, 0.9, 500).round(1)
    assert metrics.auc(y, p) == pytest.approx(sk.roc_auc_score(y, p))
    assert metrics.log_loss(y, p) == pytest.approx(sk.log_loss(y, p))
    assert metrics.rmse(y, p) == pytest.approx(sk.root_mean_squared_error(y, p))


def test_users_text_stays_text_in_html(log):
    log = log.assign(kc="<b>$x$" + log["kc"])
    fit = lkt.fit(log.rename(columns={"kc": "<i>"}), "intercept(`<i>`)")
    for result in (fit, fit.summary(), fit.explain(log.rename(columns={"kc": "<i>"}), row=0)):
        html = result._repr_html_()
        assert "&lt;i&gt;" in html and "<b>" not in html and "$x$" not in html
