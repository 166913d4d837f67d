"""A p-value, a baseline or a mastery figure means what its reader takes it to mean."""

import numpy as np
import pandas as pd
import pytest

import lkt_helpers as lkt

pytestmark = pytest.mark.filterwarnings("ignore::lkt_helpers.LKTWarning")


def false_findings(formula, label, make, runs=60):
    """How often a row whose label holds this text is significant, when nothing is there."""
    found = 0
    for seed in range(runs):
        p = lkt.fit(make(seed), formula).summary()["p_value"]
        found += (p[p.index.str.contains(label, regex=False)] < 0.05).any()
    return found / runs


def no_effect(seed):
    log = lkt.simulate(students=60, seed=seed)
    treated = pd.factorize(log["student"], sort=True)[0] % 2
    return log.assign(treated=treated, arm=np.where(treated, "T", "C"))


@pytest.mark.slow
def test_a_condition_beside_student_intercepts():
    assert false_findings(lkt.MODELS["afm"] + " + numer(treated)", "treated", no_effect) < 0.14


def test_an_interaction_with_a_condition():
    assert false_findings("intercept(kc) + lineafm(kc) * arm", ":arm", no_effect) < 0.14


@pytest.mark.parametrize("students", [1, 2, 3])
def test_a_kc_that_few_students_met(students):
    base = lkt.simulate(times=False)[["student", "kc", "correct"]]

    def make(seed):
        flips = np.random.default_rng(seed).integers(0, 2, 10 * students)
        rare = pd.DataFrame(
            {
                "student": np.repeat(base["student"].unique()[:students], 10),
                "kc": "rare",
                "correct": flips,
            }
        )
        return pd.concat([base, rare], ignore_index=True)

    assert false_findings("intercept(kc) + lineafm$(kc)", "lineafm$(kc)[rare]", make) < 0.14


def test_a_column_of_measurements_is_not_a_hundred_factors():
    log = lkt.simulate()
    log["pretest"] = np.random.default_rng(0).normal(size=100)[pd.factorize(log["student"])[0]]
    assert lkt.fit(log, "logsuc(kc) + pretest").n_params == 3


@pytest.mark.parametrize(
    ("more", "loglik", "n_params"),
    [
        ("", -28479.7, 4),
        (" + lineafm@(kc)", -28249.6, 5),
        (" + lineafm@(kc) + lineafm(kc):intercept@(student)", -27984.6, 6),
    ],
)
def test_random_effects_have_lme4s_likelihood(cloze, more, loglik, n_params):
    fit = lkt.fit(cloze, "lineafm(kc) + intercept@(student) + intercept@(kc)" + more)
    assert fit.loglik == pytest.approx(loglik, abs=5)
    assert fit.n_params == n_params


def test_bestlr_is_no_straw_man():
    log = lkt.simulate(students=25, kcs=5, items=60, responses=20)
    loss = (
        lkt.cross_validate(log, {"average": "1", "BestLR": lkt.MODELS["bestlr"]})
        .groupby("model")["log_loss"]
        .mean()
    )
    assert loss["BestLR"] < loss["average"] - 0.03


@pytest.mark.slow
def test_the_reports_models_all_beat_the_average():
    log = lkt.simulate(students=25, kcs=5, items=60, responses=20)
    loss = (
        lkt.cross_validate(log, lkt.reports.standard_models(log, search=False))
        .groupby("model")["log_loss"]
        .mean()
    )
    assert loss.max() < loss["Average"] + 0.01


@pytest.mark.parametrize("hard_first", [True, False])
@pytest.mark.slow
def test_mastery_from_a_sheet_with_dates_and_no_clock_times(hard_first):
    topics = {"fractions": -1.3, "decimals": 0.3, "area": 0.5, "angles": 1.0, "tables": 2.6}
    errors = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        ability = rng.normal(0, 0.7, 25)
        rows = [
            (
                f"p{s}",
                topic,
                pd.Timestamp("2025-09-08") + pd.Timedelta(weeks=w),
                1 / (1 + np.exp(-ability[s] - ease - 0.15 * w)),
            )
            for w in range(6)
            for s in range(25)
            for topic, ease in list(topics.items())[:: 1 if hard_first else -1]
        ]
        log = pd.DataFrame(rows, columns=["student", "kc", "time", "true"])
        log["correct"] = (rng.random(len(log)) < log["true"]).astype(int)
        mastery = lkt.reports.analyse(log.drop(columns="true"), search=False).mastery
        errors.append(
            mastery.groupby("kc")["mastery"].mean() - log.tail(125).groupby("kc")["true"].mean()
        )
    assert pd.concat(errors, axis=1).mean(axis=1).abs().max() < 0.06


def test_mastery_uses_the_students_own_levels(cloze):
    log = cloze
    tracker = lkt.fit(
        log, "logitdec(student, 0.98) + intercept(kc) + logsuc(cluster) + recency(answer, 0.3)"
    ).tracker()
    own = log[log["student"] == log["student"].iloc[0]]
    time = own["time"].max() + pd.Timedelta(days=1)
    mastery = tracker.mastery(own["student"].iloc[0], time=time)
    for row in own.drop_duplicates("kc").itertuples():
        asked = tracker.predict(
            row.student, kc=row.kc, item=row.item, cluster=row.cluster, answer=row.answer, time=time
        )
        assert mastery[row.kc] == pytest.approx(asked, abs=0.01)


def test_only_the_pairs_that_occur_count_toward_the_size_limit():
    log = pd.DataFrame(
        {
            "student": np.arange(4000) // 2,
            "kc": np.arange(4000) // 2 % 1100,
            "correct": np.arange(4000) % 2,
        }
    )
    assert len(lkt.fit(log, "student:kc").coef) == 2001


def test_a_reloaded_online_fit_keeps_its_coefficients(tmp_path):
    fit = lkt.fit(lkt.simulate(), lkt.Online())
    fit.save(tmp_path / "model.json")
    saved = lkt.load_fit(tmp_path / "model.json")
    labels = fit.coef.index[fit.coef.index.str.startswith("intercept(kc)")]
    assert saved.coef.reindex(labels).to_numpy() == pytest.approx(fit.coef[labels].to_numpy())
    assert len(saved.tracker().mastery("new")) == len(labels)
