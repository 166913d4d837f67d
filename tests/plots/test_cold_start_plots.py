import pandas as pd
import pytest

import lkt_helpers as lkt

MODELS = {"_slopes $1$": "lineafm$(kc)", "Elo": lkt.Elo()}


@pytest.fixture(scope="module")
def log():
    return lkt.simulate(students=30)


def test_each_model_is_a_line_through_its_scores(log, ax):
    curves = lkt.cold_start(log, MODELS, train_folds=[20, 5, 10])
    lkt.plots.cold_start(curves, "rmse", ax)
    for line, name in zip(ax.lines, MODELS, strict=True):
        rows = curves[curves["model"] == name].sort_values("train_folds")
        assert line.get_xydata().tolist() == rows[["train_folds", "rmse"]].to_numpy().tolist()
    assert [t.get_text() for t in ax.get_legend().texts] == ["\u200b_slopes \\$1\\$", "Elo *"]
    assert "* goes on learning" in ax.get_xlabel()
    assert f"about {len(log) / 100:.0f} responses" in ax.get_xlabel()
    assert "simulated" in ax.get_title("left").lower()


def test_newcomers_bins_are_evenly_spaced_and_named_by_their_edges(log, ax):
    scores = lkt.newcomer_start(log, MODELS, by="kc")
    lkt.plots.newcomer_start(scores, ax=ax)
    assert [t.get_text() for t in ax.get_xticklabels()][:5] == ["0", "1", "2", "4", "8"]
    assert ax.lines[1].get_ydata().tolist() == scores.query("model == 'Elo'")["log_loss"].tolist()
    assert ax.lines[1].get_label() == "Elo *"
    assert "new KC" in ax.get_xlabel()


@pytest.mark.parametrize("plot", ["cold_start", "newcomer_start"])
def test_other_tables_and_metrics_are_refused(plot):
    with pytest.raises(lkt.LKTError, match=f"lkt.{plot} returns"):
        getattr(lkt.plots, plot)(pd.DataFrame({"model": ["a"]}))
    with pytest.raises(lkt.LKTError, match="Did you mean 'log_loss'"):
        getattr(lkt.plots, plot)(pd.DataFrame(), "logloss")
