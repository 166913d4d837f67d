import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt
from lkt_helpers.rows.levels import pair_up

LOG = lkt.simulate(40, 4)
POPULATION_MODELS = {
    "evolving": "logitdecevol(kc, 0.9) + logsuc(kc)",
    "elo": lkt.Elo(0.3),
    "online": lkt.Online(),
}


def renumbered(log):
    return log.assign(order=range(len(log))).reset_index(drop=True)


def test_rows_pair_up_as_a_slow_search_pairs_them():
    rng = np.random.default_rng(0)
    for size in rng.integers(60, size=50):
        keys = list(rng.integers(3, size=(2, size)))
        old, new = np.split(np.arange(size), [size // 3])
        left, expected = list(old), []
        for row in new:
            alike = [other for other in left if all(key[other] == key[row] for key in keys)]
            expected.append(left.pop(left.index(alike[0])) if alike else -1)
        assert pair_up(keys, old, new).tolist() == expected


@pytest.mark.parametrize("column", ["item", "unit", "hours"])
def test_a_column_that_stands_twice_is_refused_when_predicting(column):
    log = LOG.assign(unit=LOG["kc"], hours=LOG.index / 100)
    fit = lkt.fit(log[:2000], "intercept(item) + intercept(unit) + numer(hours)")
    twice = pd.concat([log, log[[column]]], axis=1)
    for rows, history in [(twice[2000:], "training"), (log[2000:], twice[:2000])]:
        with pytest.raises(lkt.LKTError, match=f"several columns called '{column}'"):
            fit.predict(rows, history)


def test_combine_goes_by_time_counts_a_response_once_and_keeps_attrs():
    first, second = renumbered(LOG[:1500]), renumbered(LOG[1000:])
    second.attrs["kc_models"] = ["item"]
    both = lkt.combine([second, first])
    pd.testing.assert_frame_equal(both, LOG)
    assert both.attrs == LOG.attrs | {"kc_models": ["item"]}


def test_combine_loses_no_retry_on_the_same_day():
    log = LOG.drop(columns="item").assign(time=LOG["time"].dt.floor("D"))
    pd.testing.assert_frame_equal(lkt.combine([log[::2], log[1::2]]), log)


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (LOG.drop(columns="time"), "Only some of these logs have times"),
        (LOG.assign(time=np.arange(len(LOG))), "seconds"),
        (renumbered(LOG[5:]).assign(correct=0), "two outcomes"),
    ],
)
def test_combine_asks_when_logs_disagree(other, message):
    with pytest.raises(lkt.LKTError, match=message):
        lkt.combine([LOG, other])


def test_read_log_takes_several_files_or_sheets(tmp_path):
    parts = {"one": LOG[:1500].drop(columns="order"), "two": LOG[1000:].drop(columns="order")}
    with pd.ExcelWriter(tmp_path / "terms.xlsx") as book:
        for name, part in parts.items():
            part.to_excel(book, sheet_name=name, index=False)
    files = [part.to_csv(index=False).encode() for part in parts.values()]
    for source, table in [(files, None), (tmp_path / "terms.xlsx", ["one", "two"])]:
        log = lkt.read_log(source, table=table, quiet=True)
        pd.testing.assert_frame_equal(log, LOG)
        assert lkt.read_report(log).dropped == {"dropped: also in another file": 500}


@pytest.mark.parametrize("saved", [False, True])
def test_a_history_teaches_the_population_nothing_twice(saved, tmp_path):
    train, test = LOG[:2000], LOG[2000:]
    own = train[train["student"] == test["student"].iloc[0]]
    fit = lkt.fit(train, "logitdecevol(kc, 0.9) + logsuc(kc)")
    expected = fit.predict(test[:1])
    if saved:
        fit.save(tmp_path / "fit.json")
        fit = lkt.load_fit(tmp_path / "fit.json")
    np.testing.assert_allclose(fit.predict(test[:1], history=own), expected)


@pytest.mark.parametrize("model", [lkt.Elo(0.3), lkt.Online()], ids=str)
def test_another_students_history_changes_nothing_for_a_newcomer(model):
    fit, rows = lkt.fit(LOG[:2000], model), LOG[2000:].assign(student="new")
    for history in (None, LOG[:700]):
        np.testing.assert_allclose(fit.predict(rows, history), fit.predict(rows), atol=1e-12)


@pytest.mark.parametrize("model", POPULATION_MODELS.values(), ids=POPULATION_MODELS)
def test_a_training_row_is_not_predicted_from_its_own_answer(model):
    flipped = LOG.assign(correct=LOG["correct"].mask(LOG.index == 2399, lambda y: 1 - y))
    if isinstance(model, lkt.Online):
        model = lkt.Online(learn=False)  # learned priors are in-sample
    fits = [lkt.fit(log, model) for log in (LOG, flipped)]
    if isinstance(model, str):  # the coefficients are in-sample, so compare the feature
        first, second = (fit.explain(LOG[-1:], history=None)["value"] for fit in fits)
    else:
        first, second = (fit.predict(LOG[-1:], history=None) for fit in fits)
    pd.testing.assert_series_equal(first, second)


@pytest.mark.parametrize("model", POPULATION_MODELS.values(), ids=POPULATION_MODELS)
def test_a_saved_fit_is_not_taught_twice_by_a_history_with_dates(model, tmp_path):
    log = lkt.simulate(30)
    fit = lkt.fit(log[:1500], model)
    fit.save(tmp_path / "fit.json")
    own = log[log["student"] == log["student"][1500]]
    history, rows = own.loc[:1499], own.loc[1500:]
    saved = lkt.load_fit(tmp_path / "fit.json")
    assert len(history) > 20
    np.testing.assert_allclose(saved.predict(rows, history), fit.predict(rows, history))


def test_combine_asks_about_the_same_answers_under_other_names():
    log = lkt.simulate(10)
    logs = [log, log.assign(student="other " + log["student"])]
    with pytest.raises(lkt.LKTError, match="other names"):
        lkt.combine(logs)
    assert len(lkt.combine(logs, later=True)) == 2 * len(log)


def test_a_saved_fits_tracker_asks_for_the_students_that_it_names(tmp_path):
    lkt.fit(LOG, "intercept(student) + logsuc(kc)").save(tmp_path / "fit.json")
    lkt.load_fit(tmp_path / "fit.json").tracker().save(tmp_path / "tracker.json")
    tracker = lkt.load_tracker(tmp_path / "tracker.json")
    with pytest.raises(lkt.LKTError, match="history="):
        tracker.predict("s01", kc="kc1")
    assert 0 < tracker.predict("new", kc="kc1") < 1


def test_kc_models_are_named_and_checked():
    log = LOG.assign(cluster=LOG["item"].str[:2])
    assert "logsuc(cluster)" in lkt.recommended(log, kc_models=["cluster"]).formula
    search = lkt.fit(log, lkt.Stepwise(features="static", kc_models=["cluster"]))
    assert "intercept(cluster)" in set(search.candidates["term"])
    misspelt = log.copy()
    misspelt.attrs["kc_models"] = ["clustre"]
    for call in (
        lambda: lkt.recommended(misspelt),
        lambda: lkt.recommended(log, kc_models=["clustre"]),
        lambda: lkt.fit(log, lkt.Lasso(kc_models="clustre")),
        lambda: lkt.compare_kc_models(log, "logsuc(kc)", ["kc", "clustre"]),
        lambda: lkt.reports.analyse(log, kc_models=["clustre"]),
    ):
        with pytest.raises(lkt.LKTError, match="Did you mean 'cluster'"):
            call()


def test_a_datashop_files_other_kc_models_are_compared():
    table = LOG.rename(columns={"kc": "KC (Default)"}).assign(**{"KC (Fine)": LOG["item"]})
    scores = lkt.compare_kc_models(lkt.read_log(table, quiet=True), "logsuc(kc)", folds=2)
    assert scores["model"].unique().tolist() == ["kc", "KC (Fine)"]
