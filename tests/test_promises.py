"""The six promises that every model keeps."""

import joblib
import numpy as np
import pandas as pd
import pytest
from support import MODELS, each_model, messy_log

import lkt_helpers as lkt
from lkt_helpers.solvers import newton

LOG = messy_log(0, 240)
TRAIN, TEST = LOG[LOG["order"] % 3 > 0], LOG[LOG["order"] % 3 == 0]


def flipped(log, rows):
    return log.assign(correct=log["correct"].mask(rows, 1 - log["correct"]))


@each_model
def test_1_an_outcome_changes_no_prediction_up_to_its_own(model):
    fit = lkt.fit(TRAIN, model)
    for cut in (0, 77, 200):
        known = LOG["order"] <= cut
        changed = fit.predict(flipped(LOG, LOG["order"] >= cut))
        np.testing.assert_allclose(changed[known], fit.predict(LOG)[known], atol=1e-12)


@each_model
def test_1_held_out_outcomes_change_no_fit(model):
    """The first held-out row has no held-out history, so only a changed fit could move it."""
    before = lkt.out_of_fold(LOG, {"m": model}, folds=2)
    held_out = before["fold"] == 1
    after = lkt.out_of_fold(flipped(LOG, held_out), {"m": model}, folds=2)
    first = LOG["order"][held_out].idxmin()
    assert after["m"][first] == before["m"][first]


def test_1_columns_known_afterwards_are_never_used():
    log = lkt.simulate(20).assign(hints=lambda log: 1 - log["correct"])
    assert not lkt.fit(log, lkt.Stepwise()).candidates["term"].str.contains("hints|duration").any()
    for use in (
        lambda: lkt.fit(log, "numer(duration)"),
        lambda: lkt.Stepwise(["hints"]),
        lambda: lkt.Elo(component="hints"),
    ):
        with pytest.raises(lkt.LKTError, match="known only after the response"):
            use()


@each_model
def test_2_order_does_not_matter_and_input_is_left_alone(model):
    shuffled, copy = LOG.sample(frac=1, random_state=1), LOG.copy()
    predicted = lkt.fit(shuffled, model).predict(shuffled)
    assert predicted.index.equals(shuffled.index)
    pd.testing.assert_series_equal(predicted[LOG.index], lkt.fit(LOG, model).predict(LOG))
    pd.testing.assert_frame_equal(LOG, copy)


@pytest.mark.parametrize("by", ["student", "row", "time", "kc"])
def test_2_folds_ignore_row_order(by):
    shuffled = lkt.assign_folds(LOG.sample(frac=1, random_state=1), 3, by)
    assert shuffled[LOG.index].equals(lkt.assign_folds(LOG, 3, by))


def test_2_an_integer_index_or_a_numbering_per_student_serves_as_order():
    log = LOG.sort_values("order").reset_index(drop=True)[["student", "kc", "correct"]]
    for rows in (log, log.assign(order=log.groupby("student").cumcount())):
        fits = [lkt.fit(r, lkt.Elo()) for r in (rows, rows.sample(frac=1, random_state=0))]
        np.testing.assert_allclose(fits[0].predict(rows[::2]), fits[1].predict(rows)[::2])


@each_model
def test_3_the_past_stays_known(model):
    fit = lkt.fit(TRAIN, model)
    whole = fit.predict(LOG, history=None)
    for rows in (TEST, LOG, pd.concat([TEST, TRAIN[:50]])):
        np.testing.assert_allclose(fit.predict(rows), whole[rows.index], atol=1e-12)
    alone = fit.predict(TEST, history=None)
    np.testing.assert_allclose(fit.predict(TEST, history=TEST[:9]), alone, atol=1e-12)


def test_3_another_file_comes_after_the_training_rows():
    log = LOG.sort_values("order").drop(columns=["time", "order"])
    first, second = (part.reset_index(drop=True) for part in (log[:150], log[150:]))
    fit = lkt.fit(first, "logitdec(kc, 0.7)")
    np.testing.assert_allclose(
        fit.predict(second, later=True), fit.predict(log, history=None)[150:]
    )


@pytest.mark.parametrize("start", [0, 5000])
def test_3_a_renumbered_export_counts_shared_rows_once(start):
    log = lkt.simulate(10)
    fit = lkt.fit(log[:400], "logitdec(kc, 0.7)")
    renumbered = log[300:].assign(order=np.arange(300) + start)
    np.testing.assert_allclose(fit.predict(renumbered), fit.predict(log)[300:])


def test_3_a_fresh_table_of_questions_comes_next():
    log = pd.DataFrame({"student": "a", "kc": "add", "correct": [0, 1, 0, 1]})
    fit = lkt.fit(log, "lineafm(kc)")
    assert fit.explain(pd.DataFrame({"student": ["a"], "kc": ["add"]}))["value"].tolist() == [1, 4]


def test_3_an_edited_log_is_read_afresh():
    log = lkt.simulate(10)
    assert lkt.fit(log, "intercept(kc)").n_params == 10
    log.loc[0, "kc"] = "another"
    assert lkt.fit(log, "intercept(kc)").n_params == 11


def test_3_a_fit_keeps_its_own_copy_of_the_rows():
    log = lkt.simulate(10)
    train = log[:400].copy()
    fit = lkt.fit(train, "logsuc(kc)")
    before = fit.predict(log[400:])
    train.loc[:, "correct"] = 0
    assert fit.predict(log[400:]).equals(before)


@each_model
def test_4_new_levels_and_missing_outcomes_work(model):
    fit = lkt.fit(TRAIN, model)
    assert fit.predict(TEST.assign(student="new", kc="other")).between(0, 1).all()
    answered = LOG.dropna(subset="correct")
    np.testing.assert_allclose(fit.predict(LOG)[answered.index], fit.predict(answered), atol=1e-12)


def test_4_a_new_level_gets_zero_and_is_counted():
    fit = lkt.fit(TRAIN, "intercept(student)")
    predicted = fit.predict(TEST.assign(student=["new"] * 7 + ["x"] * (len(TEST) - 7)))
    assert predicted.iloc[0] == pytest.approx(1 / (1 + np.exp(-fit.coef["intercept"])))
    assert predicted.attrs["new_level_rows"] == 7
    scores = lkt.cross_validate(LOG, "intercept(student)", folds=2)
    assert scores["new_level_rows"].equals(scores["n"])


@pytest.mark.parametrize(
    ("log", "message"),
    [
        (LOG.drop(columns="time"), r"recency\(kc.*no 'time' column"),
        (LOG.rename(columns={"student": "Student"}), "Did you mean 'Student'"),
        (LOG.assign(correct=0.5), r"'correct' must be 0, 1 or missing.*0\.5"),
        (LOG.assign(correct="yes"), "'correct' must hold numbers"),
        (LOG.assign(time="noon"), "'time' must hold numbers"),
        (LOG.assign(time=LOG["time"].mask(LOG["order"] < 3)), "'time' is blank.* 3 rows"),
        (LOG.assign(student=None), "'student' is blank"),
        (LOG[:0], "no rows"),
        ("log.csv", "read_log"),
    ],
)
def test_5_bad_logs_get_an_error_that_names_the_cause(log, message):
    with pytest.raises(lkt.LKTError, match=message):
        lkt.fit(log, "recency(kc)")


@each_model
def test_5_one_outcome_is_announced(model):
    log = LOG.assign(correct=1)
    with pytest.warns(lkt.LKTWarning, match="AUC is missing"):
        fit = lkt.fit(log, model)
    assert fit.predict(log).mean() > 0.85


def test_5_an_unconverged_fit_is_announced(monkeypatch):
    monkeypatch.setattr(newton, "MOST_STEPS", 1)
    with pytest.warns(lkt.LKTWarning, match=r"logsuc\(kc\) did not converge"):
        assert "not converged" in repr(lkt.fit(LOG, "logsuc(kc)"))


def test_6_results_do_not_depend_on_the_number_of_cores():
    results = []
    for cores in (1, 3):
        with joblib.parallel_config("threading", n_jobs=cores):
            search = lkt.fit(lkt.simulate(30), lkt.Stepwise())
            results.append((lkt.cross_validate(LOG, MODELS, folds=2), search.candidates))
    for one, three in zip(*results):
        pd.testing.assert_frame_equal(one, three, atol=1e-6, rtol=0)
