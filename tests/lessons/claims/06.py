# ruff: noqa: F821
def near(value, stated, within):
    return np.allclose(value, stated, rtol=0, atol=within)


def terms_of(fit):
    return {str(part.written) for part in fit.parts[1:]}


def tried(search, step, action):
    rows = search.candidates.query(f"step == {step} and action == '{action}'")
    return rows.set_index("term")["gain"].sort_values(ascending=False)


assert near(by_hand, [16.17, 14.61], 0.005)
assert near(by_hand[0] - by_hand[1], 1.55, 0.005)
assert near(bic_gain(-6.93, -5.00, 1, 10), 1.56, 0.005)

if log.attrs["name"] != "MATHia":  # the text's numbers are Cloze's
    assert len(log) == 55_122
    assert len(components) * len(lkt.PRESETS["paper"]) == 48
    assert near(empty.trace["bic"].iloc[[0, -1]], [75_978, 52_538], 1)
    assert list(empty.trace["action"]) == ["start"] + ["add"] * 4
    assert tried(empty, 5, "add").index[0] == "recency(cluster)"
    assert near(tried(empty, 5, "add").max(), 354, 1)
    assert tried(empty, 5, "drop").max() < -1000
    assert near(tried(empty, 4, "add")[["propdec(student)", "logitdec(student)"]], [3438, 3423], 1)

    steps = searches["BestLR"].trace
    moved = steps[["bic", "aic", "r2", "auc", "rmse"]] * [-1, -1, 1, 1, -1]
    assert list(steps["action"]) == ["start", "add", *["drop"] * 6, "add"]
    assert steps["term"][1] == "recency(kc)"
    assert (moved.loc[1] > moved.loc[0]).all()
    assert list(moved.loc[7] > moved.loc[1]) == [True, False, False, False, False]
    assert list(steps["n_params"].iloc[[0, -1]]) == [849, 134]
    assert steps["auc"].iloc[-1] > steps["auc"][0]

    ours, paper = ({name: finals[name, who] for name in starts} for who in ("ours", "paper"))
    assert terms_of(ours["empty"]) == terms_of(paper["empty"])
    assert terms_of(ours["BestLR"]) - terms_of(paper["BestLR"]) == {"recency(cluster)"}
    assert terms_of(paper["BestLR"]) - terms_of(ours["BestLR"]) == {"recency(answer)"}
    assert ours["BestLR"].bic < paper["BestLR"].bic
    assert near(ours["AFM"].bic - paper["AFM"].bic, 2400, 50)
    for its in map(terms_of, finals.values()):
        assert "recency(kc)" in its
        assert its & {"logsuc(answer)", "logsuc$(answer)"}
        assert its & {"intercept(kc)", "intercept(answer)"}
        assert any(term.endswith("(student)") for term in its)

    assert near(tried(stuck, 5, "drop")["intercept(student)"], -585, 1)
    assert "propdec(student)" not in tried(stuck, 5, "add").index[:7]
    assert list(swapped.trace["action"]) == ["start", "swap", "drop"]
    assert swapped.trace["n_params"].diff()[1] == -475
    assert near(swapped.trace["bic"].diff()[1:], [-2700, 345], [50, 1])
    assert terms_of(swapped) == terms_of(paper["AFM"])
    assert "intercept(student) -> linesuc(student) + linefail(student)" in {*escaped.trace["term"]}
    assert near([escaped.bic, swapped.bic], [52_313, 52_302], 1)

    assert list(longer.trace["term"][:-2]) == list(empty.trace["term"])
    assert pd.Series([fit.bic for fit in [*presets.values(), empty]]).is_monotonic_decreasing
    assert "intercept(student)" in terms_of(presets["static"])
    assert "logafm$(student)" in terms_of(presets["afm"])
    of_student = {term for term in terms_of(presets["pfa"]) if "student" in term}
    assert of_student == {"logsuc(student)", "linefail(student)"}

    assert near(held_out["training auc"].iloc[[1, 3, 4, 5]], [0.856, 0.861, 0.861, 0.866], 0.0006)
    assert near(held_out["auc"], [0.780, 0.789, 0.834, 0.859, 0.859, 0.863], 0.0006)
    lead = held_out["auc"]["Searched"] - held_out["auc"]
    assert near(lead[["Fair BestLR", "BestLR start"]], [0.025, 0.070], 0.0006)
