"""The public functions on a small class, on Cloze, and on large logs of several shapes."""

import warnings

from measure import fresh, peak_gb, seconds

import lkt_helpers as lkt

SHAPES = {
    "many students": lambda n: lkt.simulate(n // 20, 20, 200, 20),
    "many items": lambda n: lkt.simulate(n // 500, 100, n // 20, 500),
    "one student": lambda n: lkt.simulate(
        1, 50, 500, n, sessions=1000, success_gain=0.1, failure_gain=0
    ),
    "several KCs": lambda n: lkt.simulate(n // 200, 50, 500, 200, kcs_per_item=3),
}
SIX = lkt.MODELS["cold_start"]


def times(log, everything):
    by, made = "student" if log["student"].nunique() > 1 else "time", {}
    jobs = {
        "compute_features": lambda: lkt.compute_features(log, SIX),
        "fit": lambda: made.update(fit=lkt.fit(log, SIX)),
        "predict": lambda: made.update(p=made["fit"].predict(log)),
        "score": lambda: lkt.score(log, made["p"], by="kc"),
        "BKT": lambda: lkt.fit(log, lkt.BKT()),
        "Elo": lambda: lkt.fit(log, lkt.Elo()),
        "Online": lambda: lkt.fit(log, lkt.Online()).loglik,
    }
    more = {
        "explain": lambda: made["fit"].explain(log, row=0),
        "summary": (lambda: made["fit"].summary()) if by == "student" else None,
        "tracker": lambda: made["fit"].tracker(),
        "cross_validate": lambda: lkt.cross_validate(log, SIX, by=by),
        "cold_start": lambda: lkt.cold_start(log, SIX),
        "learning_curve": lambda: lkt.learning_curve(log, made["p"]),
        "calibration": lambda: lkt.calibration(log, made["p"]),
        "diagnose": lambda: lkt.diagnose(log),
    }
    took = {name: seconds(job) for name, job in jobs.items()} | {"Peak GB so far": peak_gb()}
    return took | {name: seconds(job) if everything and job else None for name, job in more.items()}


def one_log(shape, rows):
    warnings.simplefilter("ignore", lkt.LKTWarning)
    times(lkt.simulate(25, responses=20), everything=True)  # compile first
    log = lkt.load("cloze") if shape == "Cloze" else SHAPES[shape](rows)
    return {"Log": shape, "Rows": len(log), **times(log, everything=rows <= 10**6)}


def every_function():
    logs = [("many students", 500), ("Cloze", 0), *((s, n) for s in SHAPES for n in (10**6, 10**7))]
    for shape, rows in logs:
        yield fresh(one_log, shape, rows)
