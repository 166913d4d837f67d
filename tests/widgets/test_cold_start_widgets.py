import pytest

import lkt_helpers as lkt


@pytest.fixture(scope="module")
def curves():
    models = {"<b>counts": "logsuc(kc)", "Elo": lkt.Elo()}
    return [
        lkt.cold_start(lkt.simulate(students=30, seed=seed), models, sizes)
        for seed, sizes in enumerate([[5, 10, 20], [5, 10]])
    ]


def test_every_control_changes_the_figure(curves, assert_redraws):
    widget = lkt.widgets.cold_start_explorer(*curves)
    changes = [
        ("size", 10),
        ("metric", "rmse"),
        ("data", 1),
        ("chosen", ("Elo",)),
        ("size", 20),
        ("chosen", ()),
    ]
    for name, value in changes:
        assert_redraws(widget, name, value)


@pytest.mark.parametrize(("metric", "best"), [("auc", max), ("log_loss", min)])
def test_the_caption_ranks_the_models(curves, metric, best):
    widget = lkt.widgets.cold_start_explorer(curves[0])
    widget.controls["metric"].value, widget.controls["size"].value = metric, 10
    scores = curves[0].query("train_folds == 10")[metric]
    assert f"({best(scores):.3f}), " in widget.caption.value
    assert "Elo *" in widget.caption.value
    assert "&lt;b&gt;counts" in widget.caption.value


def test_a_list_of_tables_is_refused(curves):
    with pytest.raises(lkt.LKTError, match="its own argument"):
        lkt.widgets.cold_start_explorer(curves)
