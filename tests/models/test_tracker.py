import numpy as np
import pandas as pd
import pytest
from support import every_term, messy_log

import lkt_helpers as lkt


@lkt.feature
def newest_success(history):
    return 1 / min([*history.age[history.correct == 1], np.inf])


MODELS = {
    "shared": lkt.Logistic(" + ".join([*every_term(), "newest_success(item)"]), ridge=1),
    "per level": lkt.Logistic(" + ".join(every_term("$")), ridge=1),
    "products": "student * logsuc$(kc) + logsuc(student):kc:item + logitdecevol(student, 0.5)",
    "bkt": lkt.BKT(forgets=True),
    "elo": lkt.Elo(0.3),
    "online": lkt.Online(),
    "recommended": lkt.recommended(messy_log(0)),
}


def follow(tracker, rows):
    predicted = []
    for response in rows.drop(columns="order").to_dict("records"):
        correct = response.pop("correct")
        predicted.append(tracker.predict(**response))
        if correct >= 0:
            tracker.update(correct=correct, **response)
    return predicted


@pytest.mark.parametrize("name", MODELS)
def test_agrees_with_the_batch_path_across_a_save(name, tmp_path):
    log = messy_log(1, 200).sort_values("order")
    log.loc[log["order"].between(150, 160), ["student", "kc"]] = "new"
    fit = lkt.fit(log[:100], MODELS[name])
    tracker = fit.tracker()
    live = follow(tracker, log[100:155])
    tracker.save(tmp_path / "tracker.json")
    live += follow(lkt.load_tracker(tmp_path / "tracker.json"), log[155:])
    np.testing.assert_allclose(live, fit.predict(log[100:]), atol=1e-9)
    np.testing.assert_allclose(follow(fit.tracker(None), log), fit.predict(log), atol=1e-9)


@pytest.fixture(scope="module")
def log():
    return lkt.simulate(40, 3)


def test_what_if_and_refused_updates_change_nothing(log):
    tracker = lkt.fit(log, lkt.Online()).tracker()
    student, response = log["student"][0], {"kc": log["kc"][0], "time": "2100-01-01"}
    before = tracker.predict(student, **response)
    right, wrong = (tracker.what_if(student, correct=y, **response) for y in (1, 0))
    assert right.predict(student, **response) > wrong.predict(student, **response)
    for bad, message in [
        (response | {"correct": 0.5}, "1 or 0"),
        (response | {"correct": 1, "time": "1990-01-01"}, "only moves forward"),
        ({"kc": "a", "correct": 1}, "needs time="),
        ({"time": "2100-01-01", "correct": 1}, "needs kc="),
        (response | {"correct": 1, "items": "a"}, "Did you mean 'item'"),
    ]:
        with pytest.raises(lkt.LKTError, match=message):
            tracker.update(student, **bad)
    assert tracker.predict(student, **response) == before
    low, high = tracker.interval(student, **response)
    assert low < before < high


def test_mastery_is_what_the_fit_says_of_a_next_row(log):
    student, later = log["student"][0], log["time"].max() + pd.Timedelta(days=1)
    rows = pd.DataFrame({"student": student, "kc": sorted(set(log["kc"])), "time": later})
    bkt, logistic = lkt.fit(log, lkt.BKT()), lkt.fit(log, lkt.MODELS["cold_start"])
    np.testing.assert_allclose(bkt.tracker().mastery(student), bkt.mastery(rows))
    table = logistic.tracker().mastery(time=later)
    assert table.shape == (40, 3)
    assert logistic.tracker().mastery(kc=log["kc"][0], time=later).equals(table[[log["kc"][0]]])
    np.testing.assert_allclose(table.loc[student], logistic.predict(rows))


def test_falls_below_solves_the_forgetting_curve(log):
    fit = lkt.fit(log, "recency(kc, 0.3)")
    tracker, now = fit.tracker(), pd.Timestamp("2100-01-01")
    tracker.update("new", kc="a", time=now, correct=1)
    target = 1 / (1 + np.exp(-fit.coef @ [1, 5000.5**-0.3]))
    assert tracker.falls_below("new", target, kc="a") == now + pd.Timedelta(seconds=5001)
    assert tracker.falls_below("new", 0.01, kc="a") is None
