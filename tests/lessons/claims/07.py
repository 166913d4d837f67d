# ruff: noqa: F821
def near(value, stated, within):
    return np.allclose(value, stated, rtol=0, atol=within)


assert near(cost.idxmin(), [1.39, 0.85, 0.41, 0], 0.0051)
assert near((log_loss[500] - log_loss[501]) / 0.001, 0.3, 0.001)

if log.attrs["name"] != "MATHia":  # the text's numbers are Cloze's
    # Of two identical columns a solver may keep either or both, so larger sizes have some slack.
    path = lasso.path
    assert near(sizes["nonzero"], [10, 72, 145], [0, 3, 3])
    assert near(sizes["auc"], [0.818, 0.855, 0.867], 0.0006)
    assert path["nonzero"].iloc[-1] > 1710
    assert sizes["auc"]["small"] - 0.5 > path["auc"].iloc[-1] - sizes["auc"]["small"]
    size, auc = path["nonzero"].to_numpy(), path["auc"].to_numpy()
    assert find_elbow(size, auc) == sizes["nonzero"]["medium"]
    assert near(find_elbow(size[:50], auc[:50]), 10, 2)

    ideas = {term.split("(")[0] for term in families(sized["small"])}
    assert ideas == {"recency", "propdec", "logsuc"}
    assert {"logsuc(kc)", "propdec(answer)"} <= set(families(sized["small"]))
    assert not any("[" in label for label in sized["small"].importance.index)
    assert families(sized["small"]).has_duplicates
    assert sized["small"].importance.index[0] == "recency(answer, 0.2)"
    assert families(sized["medium"])[0] == families(sized["large"])[0] == "recency(kc)"
    difficulties = counts.loc[["intercept(kc)", "intercept(answer)", "intercept(cluster)"]].sum()
    assert (difficulties > sizes["nonzero"] / 2)[["medium", "large"]].all()
    assert 0 < counts["large"]["intercept(student)"] < 10
    assert 72 - counts["large"]["intercept(kc)"] >= 24
    assert (log.groupby("answer")["kc"].nunique() == 1).sum() == 54

    shared = agreement.reindex(chosen).fillna(0)
    assert chosen == ["logsuc$(answer)", "recency(kc)", "intercept(kc)", "propdec(student)"]
    assert list(shared["small"] > 0) == [False, True, False, True]
    assert list(shared["medium"] > 0.05) == [False, True, True, True]
    assert shared.loc["logsuc$(answer)"].max() < 0.02

    whole = {str(p.term): np.count_nonzero(p.coef) for p in grouped.parts if p.levels is not None}
    assert whole == {"intercept(kc)": 72, "intercept(answer)": 64}
    assert near(len(grouped.importance), 157, 2)
    assert near(grouped.auc, 0.867, 0.0006)

    curve, at_bic = checked.path, checked.select("bic").selected
    assert (curve["auc"] - curve["cv_auc"])[2 : at_bic + 1].abs().max() < 0.004
    assert near(curve["cv_auc"].max(), 0.867, 0.0006)
    assert curve["cv_auc"].iloc[-1] < curve["cv_auc"].max() - 0.005
    assert personal > len(last) / 2
    assert round(len(checked.importance) / sizes["nonzero"]["large"]) == 3
    assert near(curve["cv_auc"][checked.selected] - curve["cv_auc"][at_bic], 0.002, 0.0006)

    means = scores.groupby("model", sort=False)[["auc", "log_loss"]].mean()
    assert near(means["auc"], [0.813, 0.864, 0.859, 0.834], 0.0006)
    assert near(means["log_loss"][["LASSO, ten features", "BestLR"]], [0.552, 0.501], 0.0006)
    assert sized["small"].predict(log).std() < refit.predict(log).std()
    assert refit.rmse < sized["small"].rmse - 0.003
    assert near(refit.auc, sized["small"].auc, 0.005)
