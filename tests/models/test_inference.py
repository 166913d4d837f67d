import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

import lkt_helpers as lkt

LOG = lkt.simulate(80, 3, 6, times=False)
LOG["arm"] = np.where(LOG["student"] > "s40", "T", "C")
LOG["n"] = lkt.compute_features(LOG, "lineafm(kc)").iloc[:, 0]


def clustered(formula):
    groups = {"groups": pd.factorize(LOG["student"])[0]}
    return smf.logit(f"correct ~ {formula}", LOG).fit(disp=0, cov_type="cluster", cov_kwds=groups)


@pytest.mark.parametrize("ridge", [0, 1 / 512])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("kc + lineafm(kc) * arm", "kc + n * arm"),
        ("kc * arm", "kc * arm"),
        ("0 + kc + arm", "0 + kc + arm"),
        ("kc + lineafm$(kc)", "kc + n:kc"),
        ("kc + kc:arm", "kc + kc:arm"),
    ],
)
def test_references_are_coded_as_statsmodels_codes_them(ours, theirs, ridge):
    table = lkt.fit(LOG, ours, ridge=ridge).summary().dropna().sort_values("coefficient")
    expected = clustered(theirs)
    order = expected.params.sort_values().index
    np.testing.assert_allclose(table["coefficient"], expected.params[order], atol=1e-3)
    np.testing.assert_allclose(table["se"], expected.bse[order], rtol=0.01)


def test_notes_name_the_reference_and_the_alias():
    notes = lkt.fit(LOG, "student + arm + kc + lineafm(kc) * arm").summary()["note"]
    assert notes["intercept(kc)[kc1]"] == "reference level"
    assert notes["intercept(kc)[kc2]"] == "minus intercept(kc)[kc1]"
    assert notes["lineafm(kc)"] == "plus lineafm(kc):arm[C]"
    assert "intercept(student)" in notes["intercept(arm)[T]"]
    assert "Use intercept@(student)" in notes["intercept(arm)[T]"]


def test_counts_that_add_up_are_aliased():
    table = lkt.fit(LOG, "lineafm(kc) + linesuc(kc) + linefail(kc)").summary()
    assert table["p_value"].isna().tolist() == [False, True, True, True]


def test_contrasts_and_covariance_agree_with_statsmodels():
    fit, theirs = lkt.fit(LOG, "kc + lineafm(kc)", ridge=0), clustered("kc + n")
    np.testing.assert_allclose(fit.covariance(), theirs.cov_params(), rtol=1e-5)
    ours = fit.contrast({"intercept(kc)[kc3]": 1, "intercept(kc)[kc2]": -1}).iloc[0]
    test = theirs.t_test([0, -1, 1, 0], use_t=True)
    assert [ours["coefficient"], ours["se"]] == pytest.approx([test.effect.item(), test.sd.item()])
    assert [ours["low"], ours["high"]] == pytest.approx(test.conf_int()[0])


def test_a_contrast_must_be_estimable():
    fit = lkt.fit(LOG, "kc + item")  # q1 and q4 are kc1's
    assert fit.contrast({"intercept(item)[q4]": 1, "intercept(item)[q1]": -1})["se"].item() < 1
    with pytest.raises(lkt.LKTError, match="cannot estimate.*aliased"):
        fit.contrast({"intercept(item)[q2]": 1, "intercept(item)[q1]": -1})
    with pytest.raises(lkt.LKTError, match="Did you mean"):
        fit.contrast({"intercept(item)[q]": 1})


def test_a_kc_with_one_student_or_no_data():
    rare = pd.DataFrame({"student": "s01", "kc": "rare", "correct": [1, 0, 0, 1, 1, 0, 1, 0, 1, 1]})
    once = pd.DataFrame({"student": ["s01", "s02"], "kc": "once", "correct": [1, 0]})
    log = pd.concat([LOG[["student", "kc", "correct"]], rare, once], ignore_index=True)
    fit = lkt.fit(log, "kc + lineafm$(kc)")
    alone = smf.logit("correct ~ n", rare.assign(n=range(10))).fit(disp=0).bse["n"]
    for table in (fit.summary(), lkt.bootstrap(fit, resamples=10)):
        assert table.loc["lineafm$(kc)[rare]", "se"] == pytest.approx(alone, rel=0.01)
        assert table.loc["lineafm$(kc)[rare]", "students"] == 1
        assert table.loc["lineafm$(kc)[once]", ["se", "low", "high"]].isna().all()
        assert "no data" in table.loc["lineafm$(kc)[once]", "note"]


def test_the_bootstrap_reports_what_summary_does_and_keeps_its_draws():
    fit = lkt.fit(LOG, "student + arm + kc")
    table, summary = lkt.bootstrap(fit, resamples=40), fit.summary()
    label = "intercept(kc)[kc2]"
    assert table.loc[label, "estimate"] == pytest.approx(summary.loc[label, "coefficient"])
    assert table.loc[label, "se"] == pytest.approx(table.draws[label].std())
    assert table.loc[label, "se"] == pytest.approx(summary.loc[label, "se"], rel=0.35)
    assert table.loc["intercept(arm)[T]", ["low", "high"]].isna().all()


@pytest.mark.parametrize(
    ("more", "se"),
    [
        ("", 0.0074),
        (" + lineafm@(kc)", 0.0249),
        (" + lineafm@(kc) + lineafm(kc):intercept@(student)", 0.0286),
    ],
)
def test_errors_with_random_effects_are_lme4s(cloze, more, se):
    fit = lkt.fit(cloze, "lineafm(kc) + intercept@(student) + intercept@(kc)" + more)
    assert fit.summary().loc["lineafm(kc)", "se"] == pytest.approx(se, rel=0.03)


def experiment(seed, effect=0.0, gain=0.0, sd=0.8):
    """60 students of differing ability, in two arms, try each of 4 KCs 10 times."""
    rng = np.random.default_rng(seed)
    student, turn = np.divmod(np.arange(2400), 40)
    kc, n, treated = turn % 4, turn // 4, student % 2
    logit = rng.normal(0, sd, 60)[student] + effect * treated - 0.3 * kc
    logit += n * (0.1 + 0.03 * kc + gain * treated)
    log = pd.DataFrame({"student": student, "kc": kc, "arm": np.where(treated, "T", "C")})
    return log.assign(correct=(rng.logistic(size=len(log)) < logit).astype(int))


@pytest.mark.slow
@pytest.mark.parametrize("students", ["", " + intercept@(student)"])
def test_intervals_cover_91_to_98_percent(students):
    formula = "kc + lineafm$(kc) + arm + lineafm(kc):arm" + students
    labels = ["intercept(arm)[T]", "lineafm(kc):arm[T]", "lineafm$(kc)[2]"]
    truth = np.array([0.4, 0.05, 0.16])
    if not students:  # then the coefficients are the population's, which are smaller
        logs = [experiment(1000 + i, 0.4, 0.05).assign(cohort=i) for i in range(200)]
        everyone = pd.concat(logs, ignore_index=True).eval("student = student + 60 * cohort")
        truth = lkt.fit(everyone, formula).summary().loc[labels, "coefficient"].to_numpy()
    tables = [lkt.fit(experiment(i, 0.4, 0.05), formula).summary().loc[labels] for i in range(300)]
    covered = np.mean([(t["low"] <= truth) & (truth <= t["high"]) for t in tables], axis=0)
    assert ((covered >= 0.91) & (covered <= 0.98)).all()


def ratio_test(log, small, large):
    return lkt.compare_fits([lkt.fit(log, small), lkt.fit(log, large)], test=True).iloc[1]


def test_the_likelihood_ratio_counts_only_what_can_be_estimated():
    row = ratio_test(LOG, "kc + lineafm(kc)", "kc + lineafm$(kc)")
    lr = 2 * (clustered("kc + n:kc").llf - clustered("kc + n").llf)
    assert (row["lr"], row["df"]) == (pytest.approx(lr, abs=1e-3), 2)
    assert row["p_value"] == pytest.approx(stats.chi2.sf(row["lr"] / row["design_effect"], 2))
    assert "not nested" in ratio_test(LOG, "logsuc(kc)", "kc")["note"]
    assert "nothing" in ratio_test(LOG, "student", "student + arm")["note"]


@pytest.mark.slow
def test_the_likelihood_ratio_finds_no_effect_of_an_arm_that_has_none():
    found = [ratio_test(experiment(i), "kc", "kc + arm")["p_value"] < 0.05 for i in range(200)]
    assert np.mean(found) < 0.09


def test_iafm_gives_each_students_start_and_learning_rate():
    rng = np.random.default_rng(0)
    start, rate = rng.normal(-0.5, 1, 150), rng.normal(0.2, 0.12, 150)
    student, turn = np.divmod(np.arange(30_000), 200)
    log = pd.DataFrame({"student": student + 100, "kc": turn % 20})
    log["correct"] = rng.logistic(size=len(log)) < start[student] + rate[student] * (turn // 20)
    fits = {name: lkt.fit(log, lkt.MODELS[name]) for name in ("afm", "iafm")}
    table = fits["iafm"].by_student()
    assert np.corrcoef(table["start"], start)[0, 1] > 0.9
    assert np.corrcoef(table["learning_rate"], rate)[0, 1] > 0.8
    assert table.mean().tolist() == pytest.approx([start.mean(), rate.mean()], abs=0.04)
    assert fits["iafm"].bic < fits["afm"].bic
    with pytest.warns(lkt.LKTWarning, match="iAFM"):
        lkt.fit(log, "lineafm(kc) + lineafm@(student)")


def test_a_bare_column_of_whole_numbers_is_asked_about(tmp_path):
    log = LOG.assign(week=LOG["order"] % 3)
    with pytest.raises(lkt.FormulaError, match=r"numer\(week\).*intercept\(week\)"):
        lkt.fit(log, "lineafm(kc):week")
    lkt.fit(log, "lineafm(kc):intercept(week)").save(tmp_path / "fit.json")
    assert lkt.fit(log, lkt.load_fit(tmp_path / "fit.json").formula).n_params == 4


def test_a_reloaded_search_can_be_compared_and_drawn(tmp_path):
    fit = lkt.fit(LOG, lkt.Stepwise(["kc"]))
    fit.save(tmp_path / "fit.json")
    saved = lkt.load_fit(tmp_path / "fit.json")
    assert lkt.compare_fits([fit, saved], coefficients=True)["bic"].nunique() == 1
    assert len(lkt.plots.trace(saved).get_yticklabels()) == len(fit.trace)


def test_cross_validation_notes_a_model_that_loses_to_a_constant():
    log = lkt.simulate(students=25, kcs=5, items=60, responses=20)
    models = {name: lkt.MODELS[name] for name in ("bestlr", "bestlr_2023")} | {"average": "1"}
    notes = lkt.cross_validate(log, models).groupby("model")["note"].first()
    assert "worse than a constant" in notes["bestlr_2023"]
    assert notes["bestlr"] == notes["average"] == ""


def test_the_bootstrap_gives_no_interval_to_one_students_bkt_parameters():
    rare = pd.DataFrame({"student": "s01", "kc": "rare", "correct": [0, 0, 1, 0, 1, 1]})
    log = pd.concat([LOG[["student", "kc", "correct"]], rare], ignore_index=True)
    table = lkt.bootstrap(lkt.fit(log, lkt.BKT()), resamples=10)
    assert table["se"].isna().tolist() == table.index.str.endswith("[rare]").tolist()


def test_bkt_with_known_parameters_knows_its_kcs():
    model = lkt.BKT({"add": 0.2, "carry": 0.4}, learn=0.1, guess=0.2, slip=0.1)
    mastery = lkt.fit(LOG[:0], model).tracker().mastery("new")
    assert mastery.to_dict() == pytest.approx({"add": 0.2, "carry": 0.4})
