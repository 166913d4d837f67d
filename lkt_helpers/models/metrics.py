"""How well probabilities fit outcomes."""

import math

import numpy as np

from lkt_helpers.arrays import Floats, Ints

CLIP = 1e-5  # probabilities are scored as if they were at least this far from 0 and 1


def clipped(p: Floats) -> Floats:
    return np.clip(p, CLIP, 1 - CLIP)


def row_losses(y: Floats, p: Floats) -> Floats:
    """Minus the log of the probability given to what happened."""
    return -np.log(np.abs(1 - y - clipped(p)))


def log_loss(y: Floats, p: Floats) -> float:
    return float(row_losses(y, p).mean()) if len(y) else math.nan


def rmse(y: Floats, p: Floats) -> float:
    return math.sqrt(np.square(y - clipped(p)).mean()) if len(y) else math.nan


def auc(y: Floats, p: Floats) -> float:
    """The chance that a right answer had a higher probability than a wrong one; ties count half."""
    p = clipped(p)
    right, wrong = np.sort(p.compress(y == 1)), np.sort(p.compress(y == 0))
    if not (len(right) and len(wrong)):
        return math.nan
    return float(Ranking(right, wrong).placements().mean())


class Ranking:
    """Where each right answer stands among the wrong ones, given both sets of p in rising order."""

    def __init__(self, right: Floats, wrong: Floats) -> None:
        self.below = wrong.searchsorted(right)
        self.not_above = self.below.copy()
        tied = np.append(wrong, np.inf)[self.below] == right
        self.not_above[tied] = wrong.searchsorted(right[tied], side="right")
        self.n_wrong = len(wrong)

    def placements(self) -> Floats:
        """The share of the wrong answers that each right one beats. Their mean is the AUC."""
        return (self.below + self.not_above) / (2 * self.n_wrong)

    def auc(self, right: Ints, wrong: Ints) -> float:
        """The AUC if each right answer, and each wrong one, counts so many times."""
        beaten = np.append(0, wrong.cumsum())
        pairs = right.sum() * beaten[-1]
        wins = right @ (beaten[self.below] + beaten[self.not_above]) / 2
        return float(wins / pairs) if pairs else math.nan


def null_loglik(y: Floats) -> float:
    """The log-likelihood of predicting the mean for every row."""
    return -float(row_losses(y, np.full(len(y), y.mean())).sum()) if len(y) else 0.0


def fit_scores(y: Floats, p: Floats, n_params: int, cost: float = 0.0) -> dict[str, float]:
    """The five metrics of the 2023 paper, and the log-likelihood less random effects' ``cost``."""
    loglik = -float(row_losses(y, p).sum()) - cost
    return {
        **likelihood_scores(loglik, n_params, len(y), null_loglik(y)),
        "auc": auc(y, p),
        "rmse": rmse(y, p),
    }


def likelihood_scores(loglik: float, n_params: int, n: int, null: float) -> dict[str, float]:
    return {
        "loglik": loglik,
        "bic": n_params * math.log(max(n, 1)) - 2 * loglik,
        "aic": 2 * n_params - 2 * loglik,
        "r2": 1 - loglik / null if null else math.nan,
    }
