import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt

# For each KC, how many of 40 students err at each opportunity.
ERRORS = {
    "short": ([2, 1], "too little data"),
    "easy": ([4, 5, 6, 7], "low and flat"),  # it does not fall either, but this rule comes first
    "just not easy": ([8, 4, 2, 1], "good"),
    "rising": ([20, 22, 24, 28], "no learning"),  # it also ends high
    "hard": ([36, 30, 24, 16], "still high"),
    "just not hard": ([36, 30, 24, 15], "good"),
}


@pytest.fixture(scope="module")
def log():
    rng = np.random.default_rng(0)
    rows = [
        (student, kc, int(rank >= wrong))
        for kc, (errors, _) in ERRORS.items()
        for wrong in errors
        for student, rank in enumerate(rng.permutation(40))
    ]
    rows += [(student, "just not hard", 0) for student in range(9)]  # too few to count
    return pd.DataFrame(rows, columns=["student", "kc", "correct"])


def test_categories_follow_datashops_rules_in_order(log):
    table = lkt.diagnose(log).set_index("kc")
    assert table["category"].to_dict() == {kc: name for kc, (_, name) in ERRORS.items()}
    curve = table.loc["just not hard", ["points", "first_error", "last_error"]]
    assert curve.tolist() == [4, 0.9, 0.375]


@pytest.mark.parametrize(
    ("threshold", "kc", "category"),
    [
        ({"min_students": 9}, "just not hard", "still high"),
        ({"min_points": 2}, "short", "low and flat"),
        ({"low_error": 0.25}, "just not easy", "low and flat"),
        ({"high_error": 0.5}, "hard", "good"),
        ({"min_slope": -5}, "rising", "still high"),
    ],
)
def test_each_threshold_can_be_set(log, threshold, kc, category):
    table = lkt.diagnose(log, **{"min_slope": -5} | threshold).set_index("kc")
    assert table.loc[kc, "category"] == category


def test_a_percentage_is_not_taken_for_a_share(log):
    with pytest.raises(lkt.LKTError, match="shares"):
        lkt.diagnose(log, high_error=40)


def test_order_missing_outcomes_and_column_names_change_nothing(log):
    blank = log.head(50).assign(correct=np.nan).set_axis(range(-50, 0))
    other = pd.concat([log, blank]).sample(frac=1, random_state=0)
    other = other.rename(columns={"kc": "KC (Field)"})
    table = lkt.diagnose(other, component="KC (Field)").rename(columns={"KC (Field)": "kc"})
    pd.testing.assert_frame_equal(table, lkt.diagnose(log))


@pytest.mark.parametrize(
    ("success", "failure", "flag"),
    [
        (0.9, -0.3, ""),
        (-0.9, -1.5, "successes lower the prediction"),
        (0.4, 1.5, "failures count for more than successes"),
    ],
)
def test_degenerate_pfa_slopes_are_flagged(success, failure, flag):
    gains = {"success_gain": success, "failure_gain": failure}
    log = lkt.simulate(400, 2, 2, 16, times=False, ability_sd=0, kc_sd=0, success_rate=0.5, **gains)
    assert lkt.diagnose(log)["pfa_flag"].tolist() == [flag, flag]


def test_bkt_at_a_bound_is_flagged():
    coin = np.random.default_rng(0).integers(2, size=4000)
    log = pd.DataFrame({"student": np.arange(4000) // 20, "kc": "coin", "correct": coin})
    flagged = lkt.diagnose(log).loc[0, "bkt_at_bound"]
    assert "guess" in flagged or "slip" in flagged


def test_each_kc_of_a_row_is_diagnosed_and_so_is_one_without_answers():
    log = lkt.simulate(students=30, kcs=3, kcs_per_item=2)
    log.loc[0, ["kc", "correct"]] = ["unanswered", np.nan]
    table = lkt.diagnose(log).set_index("kc")
    assert table.index.tolist() == ["kc1", "kc2", "kc3", "unanswered"]
    assert (table["points"] > 3).tolist() == [True, True, True, False]
    assert table.loc["unanswered", "category"] == "too little data"
