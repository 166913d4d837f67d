import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lkt_helpers as lkt
from lkt_helpers.rows.patterns import far_beyond_chance

FORMULA = "lineafm(student)"


def passes(table):
    """Whether both the gate and the reader take a table as it stands."""
    lkt.compute_features(table, FORMULA)
    return lkt.read_log(table, quiet=True)["correct"].tolist() == table["correct"].tolist()


@pytest.mark.parametrize("pairs", [10, 60, 100, 1000, 10_000])
@pytest.mark.parametrize("rate", [0.05, 0.5])
def test_chance_alone_raises_an_alarm_under_once_in_a_million(pairs, rate):
    alarms = [k for k in range(pairs) if far_beyond_chance(k, pairs * rate)]
    assert stats.binom.pmf(alarms, pairs, rate / 2).sum() < 1e-6  # even at half the rate


def test_toys_pass():
    assert passes(pd.DataFrame({"student": "a", "kc": "add", "correct": [0] * 5 + [1] * 5}))
    assert passes(pd.DataFrame({"student": "a", "kc": list("xyxy"), "item": "q", "correct": 1}))


@pytest.mark.parametrize("columns", [["kc"], ["item"], ["kc", "item"], ["kc", "item", "time"]])
@pytest.mark.parametrize("questions", [1, 5])
def test_trying_until_it_is_right_passes(columns, questions):
    rng = np.random.default_rng(0)
    rows = [
        (f"s{student}", f"k{question}", f"q{question}", 1e9 + student, int(left == 0))
        for student in range(400)
        for question in range(questions)
        for left in reversed(range(rng.geometric(0.4)))
    ]
    table = pd.DataFrame(rows, columns=["student", "kc", "item", "time", "correct"])
    assert passes(table[["student", *columns, "correct"]])


@pytest.mark.parametrize("options", [{}, {"success_rate": 0.97}, {"ability_sd": 3, "kc_sd": 2}])
def test_simulated_logs_pass_when_most_times_tie(options):
    log = lkt.simulate(200, 3, 3, kcs_per_item=2, **options)
    assert passes(log.assign(time=log["time"].dt.floor("D"))) and passes(log.drop(columns="time"))


@pytest.mark.parametrize("name", ["cloze", "forget_se", "spanish"])
def test_real_logs_pass_whatever_their_times(name, request):
    log = request.getfixturevalue(name).filter(
        ["student", "kc", "item", "correct", "time", "order"]
    )
    assert passes(log) and passes(log.drop(columns="time", errors="ignore"))
    if name == "cloze":
        assert passes(log.assign(time=log["time"].dt.floor("D")))


def test_as_is_takes_the_rows_as_they_stand():
    table = pd.DataFrame({"student": np.repeat(range(40), 10), "correct": ([0] * 5 + [1] * 5) * 40})
    for refuses in (lambda: lkt.fit(table, FORMULA), lambda: lkt.read_log(table)):
        with pytest.raises(lkt.LKTError, match="sorted by their outcomes.*as_is=True"):
            refuses()
    assert lkt.fit(lkt.read_log(table, as_is=True, quiet=True), FORMULA, ridge=1).auc == 1


def test_the_reader_mends_and_counts():
    log = lkt.simulate(30, kcs_per_item=3).drop(columns="order")
    by_kc = log.assign(kc=log["kc"].str.split("~~")).explode("kc")
    mended = lkt.read_log(pd.concat([by_kc, by_kc[:500]]), quiet=True)
    assert mended["kc"].tolist() == log["kc"].tolist()
    assert sum(lkt.read_report(mended).dropped.values()) == len(by_kc) + 500 - len(log)


def test_times_under_another_name_are_pointed_out():
    table = pd.DataFrame({"student": "a", "timestamp": [1e9, 2e9, 3e9], "correct": [1, 0, 1]})
    with pytest.warns(lkt.LKTWarning, match="'timestamp' is not used.*read_log"):
        lkt.fit(table, FORMULA)
    with pytest.raises(lkt.LKTError, match="'timestamp' is not used.*read_log"):
        lkt.fit(table[::-1].reset_index(drop=True), FORMULA)
    assert lkt.fit(lkt.read_log(table, time=False, quiet=True), FORMULA).n == 3
