"""Checks for the exercises on interpretation."""

import numpy as np

from lkt_helpers.course.checks import Answer, checks, expect


@checks("chance_after")
def _(answer: Answer) -> None:
    found = answer(0.5, 3.0)
    expect(found is not None, "Return the new chance.")
    expect(not np.isclose(found, 1.5), "You multiplied the chance. The ratio multiplies the odds.")
    expect(not np.isclose(found, 3.0), "These are the new odds. Turn them back into a chance.")
    expect(np.isclose(answer(0.2, 1.0), 0.2), "A ratio of 1 should leave the chance as it was.")
    expect(
        np.allclose([found, answer(0.8, 0.5)], [0.75, 2 / 3]),
        "Check the way there and back: a chance of 80% is odds of 4 to 1.",
    )


@checks("tries_to_mastery")
def _(answer: Answer) -> None:
    cases = [
        ([0.3, 0.6, 0.9, 0.95], 0.8, 2, "A prediction comes before its try. Is that try needed?"),
        ([0.9, 0.95], 0.8, 0, "A student who starts above the threshold needs no practice."),
        ([0.3, 0.4, 0.5], 0.8, 3, "What if the threshold is never reached?"),
        ([0.3, 0.9, 0.4, 0.9], 0.8, 1, "The tutor stops the first time, and sees no later fall."),
        ([0.3, 0.5, 0.9], 0.5, 1, "A chance equal to `threshold` has reached it."),
    ]
    for chances, threshold, expected, hint in cases:
        expect(answer(chances, threshold) == expected, hint)
