import numpy as np


def bic_gain(before, after, added, n):
    return after - before - added * np.log(n)


def forward_search(score, candidates, threshold):
    ranked = sorted(candidates, key=lambda term: score([term]))
    return [term for term in ranked if score([]) - score([term]) > threshold]
