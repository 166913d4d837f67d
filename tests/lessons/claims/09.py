# ruff: noqa: F821
assert train.duplicated(["student", "kc"]).sum() == 20
table = shrunk.join(scores.set_index("model"))
assert table["auc"].round(2).tolist()[:2] == [0.58, 0.72] and table["log_loss"].iloc[0] > 2 * 0.693
assert table["recency(kc, 0.25)"].round(1).tolist()[:2] == [24.0, 0.5]
assert (shrunk.iloc[1, 1:3] / shrunk.iloc[0, 1:3] > 0.85).all()
assert table["log_loss"].iloc[3] > table["log_loss"].iloc[2] + 0.05
assert afm["auc"].round(2).tolist() == [0.62, 0.75]

assert (ghosts["Cloze"].loc[1] - ghosts["Cloze"].loc[3]).between(0, 0.0055).all()
assert (ghosts["FORGET-SE"].idxmin() == 1).all()
assert (ghosts.xs(1, axis=1, level="train_folds").loc[30] > 0.7).all()
for data in logs.values():
    one, thirty = (lkt.fit(data[: len(data) // 100], with_ghosts(g)).coef for g in (1, 30))
    assert thirty.iloc[1:3].sum() > 3 * one.iloc[1:3].sum()

assert by_hand["move"].round(2).iloc[[0, -1]].tolist() == [0.42, 0.10]
size = by_hand["move"].abs()
assert all(size[i] > max(size[i - 1], size[i + 1]) for i in (2, 6))
ends = tiny.interval(toy).round(2).iloc[[0, -1]].to_numpy().tolist()
assert ends == [[0.5, 0.16, 0.84], [0.69, 0.47, 0.86]]

for name, curve in curves.items():
    auc, loss = (
        curve.pivot(index="train_folds", columns="model", values=v) for v in ("auc", "log_loss")
    )
    assert len(auc) == 30 and (auc.idxmax(axis=1) == "Online").all()
    assert (loss["Online"] < loss["Model 6"]).all()
    assert from_nothing.loc[name, "auc"].item() > auc["Model 6"].max()
hole = auc.loc[5:20].mean() - auc.loc[5:20, "Model 6"].mean()  # FORGET-SE came last
assert hole["Model 6, ridge 1"] > hole["Elo"] / 2 and hole["Model 6, online"] > 0.85 * hole["Elo"]

parts = why["contribution"]
assert parts["logsuc(kc)"] > 0 and parts.filter(like="(kc, 0.").filter(like="recency").sum() > 0
assert parts["uncertainty"] * why.logit < 0
assert widths.round(2).iloc[[0, -1]].tolist() == [0.68, 0.29]

you, chances = blank.tracker(), []
for n in range(5):
    chances.append(you.predict("you", kc="a", time=30 * n))
    you.update("you", kc="a", time=30 * n, correct=1)
chances.append(you.predict("you", kc="a", time=150))
assert (np.diff(chances, 2) < 0).all()
assert 0.01 < chances[-1] - you.predict("you", kc="a", time=86_550) < 0.06
assert you.predict("you", kc="b", time=150) > chances[0] + 0.15
width = {kc: np.ptp(you.interval("you", kc=kc, time=150)) for kc in "ab"}
assert width["b"] > 2 * width["a"]

best = contest.xs("auc", axis=1, level=1).round(3)
assert best.loc[["Recommended *", "Searched", "BestLR"], "Cloze"].tolist() == [0.870, 0.859, 0.790]
assert best.loc[["Searched", "Recommended *"], "FORGET-SE"].tolist() == [0.774, 0.769]
assert soon > 0.7 and due is not None

gain = gains.groupby("class", sort=False).mean()
assert gain["tracker"].round().tolist() == [2, 7, -9]
assert gains.loc["all start from nothing", "tracker"].std() > gain["tracker"].iloc[0]
assert (gains.loc["each knows a half", "tracker"] > 0).all()
assert (gain["fewest successes"] > gain["tracker"] - 0.5).all()
