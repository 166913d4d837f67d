"""Features of forgetting, which read the times of a history's rows. All are 0 without a history.

`History.time` explains ``ignore_gap``.
"""

import numpy as np

from lkt_helpers.arrays import Value
from lkt_helpers.features.counts import logafm, logfail, logsuc, power
from lkt_helpers.features.history import PRACTICE_CLOCK, History, elapsed
from lkt_helpers.features.kernels import Ends, Spacing, power_ages
from lkt_helpers.formulas.vocabulary import POSITIVE, Family, built_in
from lkt_helpers.rows.cells import STUDY
from lkt_helpers.rows.clock import DAY


@built_in(Family.TIMING, prior_sd=3, momentary=True)
def recency(history: History, d: float = 0.3, *, ignore_gap: float | None = None) -> Value:
    """How recent the last try was: ``(t - t_n)^-d`` (the 2023 paper)."""
    ends = history.summary(Ends, "time")
    return ends.begun * elapsed(history.time(ignore_gap) - ends.last) ** -d


@built_in(Family.TIMING, prior_sd=3, momentary=True)
def recencysuc(history: History, d: float = 0.3) -> Value:
    """How recent the last try was, if it was one of the successes:
    ``(t - t_n)^-d v_n`` (the R package)."""
    return recency(history, d) * (history.summary(Ends, "time").last_outcome == 1)


@built_in(Family.TIMING, prior_sd=3, momentary=True)
def recencyfail(history: History, d: float = 0.3) -> Value:
    """How recent the last try was, if it was one of the failures:
    ``(t - t_n)^-d (1 - v_n)`` (the R package)."""
    return recency(history, d) * (history.summary(Ends, "time").last_outcome == 0)


@built_in(Family.TIMING, prior_sd=3, momentary=True)
def recencystudy(history: History, d: float = 0.3, *, ignore_gap: float | None = None) -> Value:
    """How recent the last try was, if it was a study trial: ``recency, or 0`` (the R package)."""
    return recency(history, d, ignore_gap=ignore_gap) * _last_was_study(history)


@built_in(Family.TIMING, prior_sd=3, momentary=True)
def recencytest(history: History, d: float = 0.3, *, ignore_gap: float | None = None) -> Value:
    """How recent the last try was, if it was answered: ``recency, or 0`` (the R package)."""
    return recency(history, d, ignore_gap=ignore_gap) * (1 - _last_was_study(history))


@built_in(Family.TIMING, limits=POSITIVE)
def dashafm(history: History, d: float = 0.1, *, ignore_gap: float | None = None) -> Value:
    """Tries, fading with time: ``ln(1 + sum of exp(-(t - t_i) / (d days)))`` (the R package)."""
    return np.log1p(history.faded("time", 1 / (d * DAY), history.time(ignore_gap)).tries)


@built_in(Family.TIMING, limits=POSITIVE)
def dashsuc(history: History, d: float = 0.1, *, ignore_gap: float | None = None) -> Value:
    """Successes, fading with time: ``dashafm over successes`` (the R package)."""
    return np.log1p(history.faded("time", 1 / (d * DAY), history.time(ignore_gap)).successes)


@built_in(Family.TIMING, limits=POSITIVE)
def dashfail(history: History, d: float = 0.1, *, ignore_gap: float | None = None) -> Value:
    """Failures, fading with time: ``dashafm over failures`` (the R package)."""
    return np.log1p(history.faded("time", 1 / (d * DAY), history.time(ignore_gap)).failures)


@built_in(Family.TIMING, prior_sd=3)
def base(history: History, d: float = 0.3, *, ignore_gap: float | None = None) -> Value:
    """Tries, forgotten since the first try: ``ln(1 + n) (t - t_1)^-d`` (the R package)."""
    return logafm(history) * _age(history, ignore_gap) ** -d


@built_in(Family.TIMING, prior_sd=3)
def basesuc(history: History, d: float = 0.3) -> Value:
    """Successes, forgotten since the first try: ``ln(1 + s) (t - t_1)^-d`` (the R package)."""
    return logsuc(history) * _age(history) ** -d


@built_in(Family.TIMING, prior_sd=3)
def basefail(history: History, d: float = 0.3) -> Value:
    """Failures, forgotten since the first try: ``ln(1 + f) (t - t_1)^-d`` (the R package)."""
    return logfail(history) * _age(history) ** -d


@built_in(Family.TIMING, prior_sd=3)
def base2(history: History, d: float = 0.3, b: float = 0.3) -> Value:
    """Base, forgetting less between sessions: ``ln(1 + n) A^-d`` (the R package)."""
    return logafm(history) * _mixed_age(history, b) ** -d


@built_in(Family.TIMING, prior_sd=3)
def base2suc(history: History, d: float = 0.3, b: float = 0.3) -> Value:
    """Basesuc, forgetting less between sessions: ``ln(1 + s) A^-d`` (the R package)."""
    return logsuc(history) * _mixed_age(history, b) ** -d


@built_in(Family.TIMING, prior_sd=3)
def base2fail(history: History, d: float = 0.3, b: float = 0.3) -> Value:
    """Basefail, forgetting less between sessions: ``ln(1 + f) A^-d`` (the R package)."""
    return logfail(history) * _mixed_age(history, b) ** -d


@built_in(Family.TIMING, prior_sd=3)
def base4(
    history: History, d: float = 0.2, b: float = 0.5, c: float = 0.1, e: float = 0.5
) -> Value:
    """Base2, with a gain from spacing: ``ln(1 + n) A^-d M^c`` (the R package)."""
    return logafm(history) * _spaced_retention(history, d, b, c, e)


@built_in(Family.TIMING, prior_sd=3)
def base5suc(
    history: History, d: float = 0.2, b: float = 0.5, c: float = 0.1, e: float = 0.3, g: float = 0.2
) -> Value:
    """Base4 on successes, with a head start: ``ln(10 g + s) A^-d M^c`` (the R package)."""
    return np.log(10 * g + history.s) * _spaced_retention(history, d, b, c, 10 * e)


@built_in(Family.TIMING, prior_sd=3)
def base5fail(
    history: History, d: float = 0.2, b: float = 0.5, c: float = 0.1, e: float = 0.3, g: float = 0.2
) -> Value:
    """Base4 on failures, with a head start: ``ln(10 g + f) A^-d M^c`` (the R package)."""
    return np.log(10 * g + history.f) * _spaced_retention(history, d, b, c, 10 * e)


@built_in(Family.TIMING, prior_sd=3)
def ppe(history: History, c: float = 0.3, b: float = 0.2, m: float = 0.1, x: float = 0.6) -> Value:
    """Tries, forgotten more slowly when spaced: ``n^c T^-(b + m Z)`` (the R package)."""
    return power(history.n, c) * _ppe_retention(history, b, m, x)


@built_in(Family.TIMING, prior_sd=3)
def ppes(history: History, c: float = 0.3, b: float = 0.2, m: float = 0.1, x: float = 0.6) -> Value:
    """Successes, forgotten more slowly when spaced: ``s^c T^-(b + m Z)`` (the R package)."""
    return power(history.s, c) * _ppe_retention(history, b, m, x)


@built_in(Family.TIMING, prior_sd=3)
def ppef(history: History, c: float = 0.3, b: float = 0.2, m: float = 0.1, x: float = 0.6) -> Value:
    """Failures, forgotten more slowly when spaced: ``f^c T^-(b + m Z)`` (the R package)."""
    return power(history.f, c) * _ppe_retention(history, b, m, x)


def _last_was_study(history: History) -> Value:
    return history.summary(Ends, "time").last_outcome == STUDY


def _age(history: History, ignore_gap: float | None = None) -> Value:
    """t - t_1."""
    return elapsed(history.time(ignore_gap) - history.summary(Ends, "time").first)


def _mix(wall_time: Value, practice_time: Value, b: float) -> Value:
    """The length of an interval, if time away from practice counts b times."""
    return elapsed(practice_time + b * (wall_time - practice_time))


def _mixed_age(history: History, b: float) -> Value:
    """A = mix(t - t_1)."""
    wall, practice = history.summary(Ends, "time"), history.summary(Ends, PRACTICE_CLOCK)
    return _mix(history.now("time") - wall.first, history.now(PRACTICE_CLOCK) - practice.first, b)


def _spaced_retention(history: History, d: float, b: float, c: float, after_one: float) -> Value:
    """A^-d M^c, where M is the mean spacing. One row has no spacing: ``after_one`` is its M^c."""
    wall, practice = history.summary(Ends, "time"), history.summary(Ends, PRACTICE_CLOCK)
    span, n = _mix(wall.last - wall.first, practice.last - practice.first, b), history.n
    gain = np.where(n > 1, (span / np.maximum(n - 1, 1)) ** c, n * after_one)
    return _mixed_age(history, b) ** -d * gain


def _ppe_retention(history: History, b: float, m: float, x: float) -> Value:
    """T^-(b + m Z): T is a mean age that favours recent rows, and Z is high for massed practice."""
    mean_age = history.recall(power_ages, "time", x).value
    massing = history.summary(Spacing, "time").massing / np.maximum(history.n - 1, 1)
    return mean_age ** -(b + m * massing)
