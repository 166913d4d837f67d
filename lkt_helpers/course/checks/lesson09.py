"""Checks for the exercises on the online model and the tracker."""

from types import SimpleNamespace

import numpy as np

from lkt_helpers.course.checks import Answer, checks, expect


@checks("update_belief")
def _(answer: Answer) -> None:
    found = answer(0.0, 1.0, 1, 0.0)
    expect(np.shape(found) == (2,), "Return two numbers: the mean and the variance.")
    expect(not np.isclose(found[0], 0.5), "The step is too long. Did you leave out the caution?")
    expect(
        np.allclose(
            [found, answer(1.0, 2.0, 0, 0.0)], [[0.4237, 0.8205], [-0.016, 1.5117]], 0, 1e-3
        ),
        "Without drift this should be the lesson's loop. Use the old variance in all three steps.",
    )
    expect(
        np.allclose(answer(0.0, 1.0, 1, 0.5), [found[0], found[1] + 0.25]),
        "The drift is a standard deviation. It widens the variance after the update, and no more.",
    )


@checks("nearest_to")
def _(answer: Answer) -> None:
    chances = {"add": 0.2, "carry": 0.62, "borrow": 0.75, "halve": 0.95}

    def predict(student: str, *, kc: str, time: object = None) -> float:
        expect((student, time) == ("Ada", 60), "Ask about the given student, at the given time.")
        return chances[kc]

    tracker = SimpleNamespace(predict=predict)
    found = [answer(tracker, "Ada", list(chances), 60, target) for target in (0.7, 0.65, 0.0)]
    expect(all(isinstance(kc, str) for kc in found), "Return the KC, not its chance or position.")
    expect(
        found == ["borrow", "carry", "add"],
        "A chance can miss the target from above or from below. Find the smallest distance.",
    )
