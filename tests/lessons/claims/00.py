# ruff: noqa: F821
import numpy as np

assert (len(log), log["student"].nunique()) == (55_122, 478)
assert (fit.coef.iloc[1:] > 0).all() and len(fit.coef) == 5 and round(fit.auc, 3) == 0.848

by_delay = forgetting.set_index("delay")
assert by_delay["observed"]["under 15 s"] > 0.95
assert by_delay["observed"]["15 to 60 min"] < 0.5 < by_delay["observed"]["12 to 48 h"]
too_high = by_delay["predicted"] - by_delay["observed"]
assert too_high["30 to 60 s"] < 0 and too_high["1 to 2 min"] < 0 < too_high["5 to 15 min"]
estimated = lkt.fit(log, formula.replace(", 0.25", "")).parameters["recency(kc).d"]
assert abs(estimated - 0.4) < 0.025

assert len(curves) == 240 and (auc.idxmax(axis=1) == "Model 6").all()
assert round(auc.loc[552, "Model 6"], 3) == 0.830
assert auc.drop(columns="Model 6").max().max() < auc.loc[552, "Model 6"]

papers_terms = ["logsuc$(answer)", "recency(kc)", "intercept(kc)", "propdec(student)"]
assert search.trace["term"].tolist()[1:] == papers_terms and search.n_params == 140
held_out = scores.groupby("model")["auc"].mean()
assert held_out.idxmax() == "Searched" and round(held_out.max() - held_out["Model 6"], 2) == 0.01

value, part = explanation["value"], explanation["contribution"]
assert abs(value.iloc[1]) < 0.15 and -0.5 < value.iloc[2] < 0
assert np.isclose(value.iloc[3], np.log(3)) and value.iloc[4] ** -4 < 60
assert part.argmax() == 4 and round(part.iloc[4], 1) == 2.3
assert round(explanation.probability, 2) == 0.87 and round(explanation.logit, 1) == 1.9
assert round(86_400**-0.25, 2) == 0.06 and round(fit.coef.iloc[4], 1) == 5.8
assert abs(explanation.logit - part.iloc[4] + 0.35) < 0.1

assert share_correct(log).iloc[0] < 0.2 and share_correct(log).iloc[-1] > 0.85
assert round(auc_gain(log, "logsuc(kc)", "recency(kc, 0.25)"), 2) == 0.04
