import numpy as np


def pfa_chance(outcomes, start, per_success, per_failure):
    logit = start + per_success * sum(outcomes) - per_failure * outcomes.count(0)
    return 1 / (1 + np.exp(-logit))


def degenerate_kcs(slopes):
    return slopes.index[(slopes < 0).any(axis=1)].tolist()
