"""Every feature, as one entry in one table.

An entry's function takes the row's history ``h`` and the feature's parameters, whose defaults
are where estimation starts. Keyword-only arguments are options, which are never estimated.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from lkt_helpers.features import arithmetic as a
from lkt_helpers.features import kernels
from lkt_helpers.features.history import Value

BOUNDS = (0.00001, 0.99999)  # of an estimated parameter
DECAY = (kernels.TINY, 1.0)  # of a fixed decay


@dataclass(frozen=True)
class Feature:
    name: str
    formula: str
    meaning: str
    value: Callable[..., Value]
    limits: tuple[float, float] = (0.0, math.inf)  # of a fixed parameter
    proportion: bool = False  # averaged over a row's KCs, where the others are summed
    everyone: bool = False  # its history holds every student's rows

    @cached_property
    def parameters(self) -> dict[str, float]:
        return self._defaults(inspect.Parameter.POSITIONAL_OR_KEYWORD)

    @cached_property
    def options(self) -> dict[str, Any]:
        return self._defaults(inspect.Parameter.KEYWORD_ONLY)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A built-in feature travels to another process by name."""
        return (_named, (self.name,)) if self.name in BUILT_IN else super().__reduce_ex__(protocol)

    def _defaults(self, kind: object) -> dict[str, Any]:
        _, *arguments = inspect.signature(self.value).parameters.values()
        return {argument.name: argument.default for argument in arguments if argument.kind is kind}


FEATURES: dict[str, Feature] = {}


def _named(name: str) -> Feature:
    return FEATURES[name]


def add(name: str, formula: str, meaning: str, value: Callable[..., Value], **more: Any) -> None:
    FEATURES[name] = Feature(name, formula, meaning, value, **more)


def feature_table() -> pd.DataFrame:
    """The features that a formula can use, with their parameters, options and meanings.

    >>> feature_table().loc["logsuc", "formula"]
    'ln(1 + s)'
    """
    rows = {
        name: (", ".join(f.parameters), ", ".join(f.options), f.formula, f.meaning)
        for name, f in FEATURES.items()
    }
    columns = ["parameters", "options", "formula", "meaning"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="feature"), columns)


# fmt: off
def _add_family(part: str, n: str, decayed: str, tries: str) -> None:
    """The features that come in three kinds: on all rows, on successes and on failures."""
    afm = part or "afm"
    last = {"": "", "suc": " v_n", "fail": " (1 - v_n)"}[part]
    among = f" over {tries}" if part else ""
    add(
        f"line{afm}", n, f"number of earlier {tries}",
        lambda h, *, within=None: a.count(h, part, within),
    )
    add(
        f"log{afm}", f"ln(1 + {n})", f"earlier {tries}, with diminishing returns",
        lambda h, *, within=None: np.log1p(a.count(h, part, within)),
    )
    add(
        f"expdec{afm}", decayed, f"{tries}, older ones counting less",
        lambda h, d=0.8: a.pick(a.decayed(h, d), part), limits=DECAY,
    )
    add(
        f"recency{part}", f"(t - t_n)^-d{last}",
        "how recent the last try was" + (f", if it was one of the {tries}" if part else ""),
        lambda h, d=0.3: a.recency(h, d, part),
    )
    add(
        f"dash{afm}", f"ln(1 + sum of exp(-(t - t_i) / (d days)){among})",
        f"{tries}, fading with time",
        lambda h, d=0.1: np.log1p(a.faded(h, "time", 1 / (d * a.DAY), part)),
        limits=(kernels.TINY, math.inf),
    )
    add(
        f"base{part}", f"ln(1 + {n}) (t - t_1)^-d", f"{tries}, forgotten since the first try",
        lambda h, d=0.3: np.log1p(a.count(h, part)) * a.age(h) ** -d,
    )
    add(
        f"base2{part}", f"ln(1 + {n}) A^-d", f"base{part}, forgetting less between sessions",
        lambda h, d=0.3, b=0.3: np.log1p(a.count(h, part)) * a.age(h, b) ** -d,
    )
    add(
        f"ppe{part[:1]}", f"{n}^c T^-(b + m Z)", f"{tries}, forgotten more slowly when spaced",
        lambda h, c=0.3, b=0.2, m=0.1, x=0.6: a.ppe(h, part, c, b, m, x),
    )
    diff = "diff" + {"": "all", "suc": "cor", "fail": "incor"}[part]
    add(
        f"{diff}1", f"sum of w_i{among}", f"{tries}, weighted by a column",
        lambda h, *, weight: a.weight_sum(h, weight, part, 1),
    )
    add(
        f"{diff}2", f"sum of w_i^2{among}", f"{tries}, weighted by a column's square",
        lambda h, *, weight: a.weight_sum(h, weight, part, 2),
    )
    add(
        f"{diff}Comp", f"sum of w_i - w_i^2{among}", f"{tries}, most for middling difficulty",
        lambda h, *, weight: a.weight_sum(h, weight, part, 1) - a.weight_sum(h, weight, part, 2),
    )
    if part:
        add(
            f"base5{part}", f"ln(10 g + {n}) A^-d M^c", f"base4 on {tries}, with a head start",
            lambda h, d=0.2, b=0.5, c=0.1, e=0.3, g=0.2: (
                np.log(10 * g + a.count(h, part)) * a.spaced(h, d, b, c, 10 * e)
            ),
        )


add("intercept", "1", "one coefficient per level", lambda h: 1.0)
add("numer", "the column", "a numeric column as it is", lambda h: h.now(h.component))
add(
    "logitdec", "ln((d^n + S) / (d^n + F))", "log-odds of recent success",
    lambda h, d=0.9, *, ghosts=1.0, window=None: a.logitdec(h, d, ghosts, window), limits=DECAY,
)
add(
    "logitdecevol", "logitdec over everyone's rows", "how easy this level has been lately",
    lambda h, d=0.98, *, ghosts=1.0: a.logitdec(h, d, ghosts), limits=DECAY, everyone=True,
)
add(
    "propdec", "(d^n + S) / (2 d^n + S + F)", "share of recent successes, from one half",
    lambda h, d=0.9, *, ghosts=1.0: a.propdec(h, d, ghosts), limits=DECAY, proportion=True,
)
add(
    "propdec2", "S / G(n + 2)", "share of recent successes, from zero",
    lambda h, d=0.8: a.decayed(h, d)[0] / a.geometric(d, h.n + 2), limits=DECAY, proportion=True,
)
_add_family("", "n", "S + F", "tries")
_add_family("suc", "s", "S", "successes")
_add_family("fail", "f", "F", "failures")
add("linecomp", "s - f", "successes less failures", lambda h: h.s - h.f)
add(
    "prop", "s / n", "share of successes; one half at first",
    lambda h: (h.s + 0.5 * (h.n == 0)) / np.maximum(h.n, 1), proportion=True,
)
add("powafm", "n^d", "tries, with diminishing returns", lambda h, d=0.4: (h.n > 0) * h.n**d)
add(
    "logit", "ln((0.1 + 30 d + s) / (0.1 + 30 d + f))", "smoothed log-odds of success",
    lambda h, d=0.1: np.log((0.1 + 30 * d + h.s) / (0.1 + 30 * d + h.f)),
)
add(
    "logsucadj", "ln(1 + s) / (20 d + ln(1 + s))", "successes, levelling off",
    lambda h, d=0.1: np.log1p(h.s) / (20 * d + np.log1p(h.s)), limits=(kernels.TINY, math.inf),
)
add(
    "baseratepropdec", "sum of d^(m - i) at this level / G(m + 2)",
    "this level's share of the student's recent practice",
    lambda h, d=0.9: a.base_rate(h, d), limits=DECAY, proportion=True,
)
add(
    "base4", "ln(1 + n) A^-d M^c", "base2, with a gain from spacing",
    lambda h, d=0.2, b=0.5, c=0.1, e=0.5: np.log1p(h.n) * a.spaced(h, d, b, c, e),
)
add(
    "errordec", "sum of (w_i - v_i) d^(n - i) / G(n + 1)", "an earlier model's recent error",
    lambda h, d=0.8, *, weight: (
        h.run(kernels.errors, (0.0,), weight, d)[0] / a.geometric(d, h.n + 1)
    ),
    limits=DECAY,
)
# fmt: on

BUILT_IN = frozenset(FEATURES)
