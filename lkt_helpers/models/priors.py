"""The online model's default terms, and what it believes about them before any data.

One set serves all logs. It was chosen on Cloze, FORGET-SE and varied simulations together.
No term reads the time spent on the present question: see `History.time`.
"""

from collections.abc import Collection
from typing import NamedTuple

from lkt_helpers.formulas.terms import GLOBAL, Term, column_text


class Prior(NamedTuple):
    mean: float
    sd: float
    drift: float = 0.0  # the SD of a per-level coefficient's change at each of its responses


# Each term, with the columns that it needs beside the student.
DEFAULT: dict[str, tuple[str, Prior]] = {
    "intercept(student)": ("", Prior(0, 0.75, 0.03)),
    "propdec(student, 0.7)": ("", Prior(0.3, 0.3)),
    "propdec(student, 0.98)": ("", Prior(0, 0.7)),
    "logafm(student)": ("", Prior(0, 0.1)),
    "intercept(kc)": ("kc", Prior(0, 0.6, 0.002)),
    "student:kc": ("kc", Prior(0, 0.4, 0.05)),
    "powafm$(kc, 0)": ("kc", Prior(0, 0.2)),  # n^0: whether the KC has been tried before
    "logsuc(kc)": ("kc", Prior(0.4, 0.3)),
    "logfail(kc)": ("kc", Prior(0, 0.3)),
    "propdec(kc, 0.6)": ("kc", Prior(0.3, 0.5)),
    'recency(kc, 0.15, ignore_gap="10min")': ("kc time", Prior(0.7, 1)),
    'recency(kc, 0.5, ignore_gap="10min")': ("kc time", Prior(0.7, 4.5)),
    'recency$(kc, 0.3, ignore_gap="10min")': ("kc time", Prior(0, 1)),
    "intercept(item)": ("item", Prior(0, 0.7, 0.005)),
    "logsuc(item)": ("item", Prior(0.2, 0.3)),
}

# What `recommended` adds: once, and then for each further KC model.
RICHER: dict[str, tuple[str, Prior]] = {
    'dashafm(student, 0.02, ignore_gap="10min")': ("time", Prior(0, 0.1)),
    'dashsuc(student, 0.02, ignore_gap="10min")': ("time", Prior(0, 0.1)),
    'dashafm(kc, 0.01, ignore_gap="10min")': ("kc time", Prior(0, 0.3)),
    'base(kc, 0.3, ignore_gap="10min")': ("kc time", Prior(0, 1)),
    "baseratepropdec(kc, 0.95)": ("kc", Prior(0, 1)),
    "propdec2(kc, 0.5)": ("kc", Prior(0, 0.5)),
    "powafm(kc, 0)": ("kc", Prior(0, 0.3)),
    "powafm(kc, 0):propdec(student, 0.98)": ("kc", Prior(0, 1)),
    "logfail(item)": ("item", Prior(0, 0.3)),
    'recency(item, 0.3, ignore_gap="10min")': ("item time", Prior(0, 1.5)),
    "logitdecevol(item, 0.995)": ("item time", Prior(0, 0.3)),
}
PER_KC_MODEL: dict[str, tuple[str, Prior]] = {
    "student:{}": ("", Prior(0, 0.35)),
    "logsuc({})": ("", Prior(0, 0.3)),
    "logfail({})": ("", Prior(0, 0.3)),
    "powafm$({}, 0)": ("", Prior(0, 0.3)),
    "baseratepropdec({}, 0.8)": ("", Prior(0, 1)),
    'recency({}, 0.15, ignore_gap="10min")': ("time", Prior(0, 1.5)),
    'recency({}, 0.5, ignore_gap="10min")': ("time", Prior(0, 2)),
    'recency$({}, 0.3, ignore_gap="10min")': ("time", Prior(0, 1)),
    'base({}, 0.3, ignore_gap="10min")': ("time", Prior(0, 1)),
}


def usable(
    table: dict[str, tuple[str, Prior]], columns: Collection[str], component: str = ""
) -> dict[str, Prior]:
    """The terms of a table that a log with these columns can have."""
    return {
        text.format(column_text(component)): prior
        for text, (needs, prior) in table.items()
        if all(name in columns for name in needs.split())
    }


def vague_prior(term: Term) -> Prior:
    """For a term of the user's own formula: centred on 0, and as wide as its values suggest."""
    if term == GLOBAL:
        return Prior(0, 1)
    if term.is_intercept:
        drift = 0.02 if "student" in term.grouped_by else 0.0
        return Prior(0, 0.8 if len(term.factors) == 1 else 0.4, drift)
    sd = 0.3 if term.grouped_by else 1.0
    for factor in term.factors:
        sd *= factor.feature.prior_sd
    return Prior(0, sd)
