import pandas as pd
import pytest

import lkt_helpers as lkt

FORMULA = "intercept(student) + logitdecevol(kc, 0.9) + logsuc$(kc) + recency(kc, 0.3)"


@pytest.fixture(scope="module")
def log():
    return lkt.simulate(students=20, kcs=4, kcs_per_item=2).sample(frac=0.9, random_state=0)


@pytest.fixture
def drawn(monkeypatch):
    """The explanations that the widget draws."""
    seen = []
    monkeypatch.setattr(lkt.plots, "waterfall", lambda explanation, ax: seen.append(explanation))
    return seen


def test_every_control_changes_the_figure(log, assert_redraws):
    widget = lkt.widgets.what_if(lkt.fit(log, FORMULA), log)
    for name, value in [("response", 1000), ("wait", 86_400), ("student", 3), ("response", 2)]:
        assert_redraws(widget, name, value)
    assert widget.controls["response"].max == (log["student"] == "s04").sum()


def test_it_explains_what_predict_predicts_and_a_wait_only_moves_time(log, drawn):
    fit = lkt.fit(log, FORMULA)
    for row in log.index[:5]:
        widget = lkt.widgets.what_if(fit, log, row)
        assert drawn[-1].probability == pytest.approx(fit.predict(log)[row])
        widget.controls["wait"].value = 86_400
        later = log.loc[[row]].assign(time=log.loc[row, "time"] + pd.Timedelta(days=1))
        values = lkt.compute_features(pd.concat([log[log["order"] < row], later]), fit.formula)
        values = values.select_dtypes("number").loc[row]
        shown = drawn[-1]["value"].groupby("term").sum()
        assert shown[values.index].tolist() == pytest.approx(values.tolist())


def test_a_log_without_times_has_no_wait(log):
    untimed = log.drop(columns="time")
    assert "wait" not in lkt.widgets.what_if(lkt.fit(untimed, "logsuc(kc)"), untimed).controls


def test_a_fit_without_terms_is_refused(log):
    with pytest.raises(lkt.LKTError, match="no terms to explain"):
        lkt.widgets.what_if(lkt.fit(log, lkt.BKT()), log)
