"""Checks for the lesson on stepwise search."""

import numpy as np

from lkt_helpers.course.checks import Answer, checks, expect


@checks("bic_gain")
def _(answer: Answer) -> None:
    free = answer(-100.0, -90.0, 0, 50)
    expect(free > 0, "A term that fits better at no cost should have a positive gain.")
    expect(np.isclose(free, 20), "Look again at how much the log-likelihood counts in BIC.")
    idle = answer(-100.0, -100.0, 1, 50)
    expect(idle < 0, "A parameter that does not improve the fit should have a negative gain.")
    expect(np.isclose(idle, -3.912, atol=0.001), "A parameter costs the natural logarithm of n.")
    several = answer(-700.0, -650.0, 4, 1000)
    expect(np.isclose(several, 72.369, atol=0.001), "Charge for each parameter that is added.")


@checks("forward_search")
def _(answer: Answer) -> None:
    explains = {"weak": {1}, "twin": {2, 3, 4, 5}, "best": {2, 3, 4, 5, 6}, "other": {7, 8}}

    def search(threshold: float, candidates: list[str]) -> list[str]:
        def score(terms: list[str]) -> float:
            return 100 - 10 * len({fact for term in terms for fact in explains[term]})

        return list(answer(score, candidates, threshold))

    found = search(15, list(explains))
    expect(found[:1] == ["best"], "Begin with the candidate whose score is lowest.")
    expect("twin" not in found, "Score each candidate beside the terms that are already chosen.")
    expect("other" in found, "Go on with more rounds for as long as a candidate gains enough.")
    expect(found == ["best", "other"], "Measure each gain from the present model's score.")
    expect(search(20, list(explains)) == ["best"], "A gain must be more than the threshold.")
    expect(search(60, list(explains)) == [], "If nothing gains enough, choose nothing.")
    expect(search(5, ["weak", "other"]) == ["other", "weak"], "Stop when no candidate is left.")
