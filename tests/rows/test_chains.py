"""Random chains of what users do to a table: harmful ones are refused, harmless ones do nothing."""

import numpy as np
import pandas as pd
import pytest
from support import MODELS

import lkt_helpers as lkt

pytestmark = pytest.mark.filterwarnings("ignore::lkt_helpers.LKTWarning")
# These would show a leak from the student's, the item's or everyone's rows. None has a coefficient
# per student or item, which would rightly fit its own training rows better than chance.
EVERY_MODEL = MODELS | {
    "logistic": "logitdec(student, 0.5) + logitdec(item, 0.5) + logitdecevol(kc, 0.5)",
    "random": "intercept@(kc) + logitdec@(kc, 0.5)",
    "stepwise": lkt.Stepwise(features=["logsuc"], threshold=-9, drop_threshold=-99),
    "lasso": lkt.Lasso(features=["logsuc", "logfail"], lambdas=[0.002]),
    "recommended": lkt.recommended(lkt.simulate(1)),
}
each_model = pytest.mark.parametrize("name", EVERY_MODEL)


def coin_flips(rng):
    student, turn = np.divmod(np.arange(3000), 30)
    seconds = turn // 10 * 604_800 + student * 60 + turn % 10 * rng.choice([0, 20])
    log = pd.DataFrame({"student": student, "kc": turn % 3, "item": turn}).astype(str)
    log["time"] = pd.Timestamp("2024-03-01") + pd.to_timedelta(seconds, "s")
    log["correct"] = rng.integers(2, size=len(log))
    return log if rng.random() < 0.5 else export_and_read(log, rng)


def keep_some_rows(log, rng):
    return log[rng.random(len(log)) < 0.7]


def keep_some_levels(log, rng):
    column = log[rng.choice(["student", "kc", "item"])]
    return log[column != rng.choice(column.unique())]


def sort(log, rng):
    return log.sort_values(rng.choice(log.columns), ascending=rng.random() < 0.5, kind="stable")


def sort_by_score(log, rng):
    return log.sort_values("correct", kind="stable", ignore_index=True)


def shuffle(log, rng):
    return log.sample(frac=1, random_state=rng)


def reset_index(log, rng):
    return log.reset_index(drop=True)


def rename_a_level(log, rng):
    name = rng.choice(["student", "kc", "item"])
    return log.assign(**{name: log[name].replace(rng.choice(log[name].unique()), "renamed")})


def rename_all_levels(log, rng):
    name = rng.choice(["student", "kc", "item"])
    return log.assign(**{name: "new " + log[name]})


def round_times(log, rng):
    unit = rng.choice(["min", "h", "D"])
    return log.assign(time=log["time"].dt.round(unit)) if "time" in log else log


def drop_times(log, rng):
    return log.drop(columns="time", errors="ignore")


def drop_order(log, rng):
    return log.drop(columns="order", errors="ignore")


def stack(log, rng):
    return pd.concat([log, log[: len(log) // rng.integers(1, 3)]], ignore_index=rng.random() < 0.5)


def combine_halves(log, rng):
    log = log.sort_values("order")
    overlap = 100 if "time" in log else 0
    return lkt.combine([log[: len(log) // 2 + overlap], log[len(log) // 2 :]])


def export_and_read(log, rng):
    return lkt.read_log(log.to_csv(index=False).encode(), quiet=True)


def reopened(fit, folder):
    fit.save(folder / "fit.json")
    return lkt.load_fit(folder / "fit.json")


ANY_STEP = [
    *(keep_some_rows, keep_some_levels, sort, sort_by_score, reset_index, rename_a_level),
    *(rename_all_levels, round_times, drop_times, drop_order, stack, export_and_read),
]


def chain(log, rng, steps, done):
    for step in rng.choice(steps, rng.integers(1, 5)):
        done.append(step.__name__)
        log = step(log, rng)
    return log


def distance_from_chance(name, seed, folder, done):
    """How many standard errors the AUC is from 0.5, after one random chain."""
    rng, model = np.random.default_rng(seed), EVERY_MODEL[name]
    log = coin_flips(rng)
    if rng.random() < 0.3:
        log = drop_times(log, rng)
    rows = chain(log, rng, ANY_STEP, done)
    if rng.random() < 0.4:
        scores = lkt.cross_validate(rows, model, folds=2)
        auc = scores["auc"].mean()
    else:
        fit = lkt.fit(log, model)
        if rng.random() < 0.3:
            done.append("reopened")
            fit = reopened(fit, folder)
        history = [("training", "training"), ("None", None), ("the log", log)][rng.integers(3)]
        done.append(f"predict with history={history[0]}")
        auc = lkt.score(rows, fit.predict(rows, history[1]))["auc"].item()
    return abs(auc - 0.5) * np.sqrt(3 * min(len(rows), len(log)))


@each_model
@pytest.mark.parametrize("seeds", [range(6), pytest.param(range(6, 40), marks=pytest.mark.slow)])
def test_coin_flips_stay_unpredictable_or_are_refused(name, seeds, tmp_path):
    answered = 0
    for seed in seeds:
        done = []
        try:
            distance = distance_from_chance(name, [seed, len(name)], tmp_path, done)
        except lkt.LKTError:
            continue
        assert distance < 4.5, (seed, done)
        answered += 1
    assert answered


@each_model
@pytest.mark.parametrize("timed", [True, False])
def test_harmless_chains_raise_nothing_and_change_no_prediction(name, timed, tmp_path):
    log = lkt.simulate(20, 4, responses=30, times=timed, kcs_per_item=2).assign(row=range(600))
    model = lkt.recommended(log) if name == "recommended" else EVERY_MODEL[name]
    expected = lkt.fit(log[:400], model).predict(log).to_numpy()
    for seed in range(3):
        rng, done = np.random.default_rng([seed, len(name)]), []
        steps = [sort, sort_by_score, shuffle, reset_index, export_and_read]
        train = chain(log[:400], rng, [*steps, combine_halves], done)
        rows = chain(log, rng, [*steps, keep_some_rows], done)
        rows = pd.concat([rows[rows["row"] < 400], chain(log[400:], rng, steps, done)])
        fit = lkt.fit(train, model)
        for predicted in (fit.predict(rows), reopened(fit, tmp_path).predict(rows, history=train)):
            np.testing.assert_allclose(predicted, expected[rows["row"]], atol=1e-7, err_msg=done)
