import numpy as np


def update_belief(m, v, y, drift):
    c = 1 / np.sqrt(1 + np.pi * v / 8)
    p = 1 / (1 + np.exp(-c * m))
    return m + v * c * (y - p), v - (v * c) ** 2 * p * (1 - p) + drift


def nearest_to(tracker, student, kcs, time, target):
    return min(kcs, key=lambda kc: tracker.predict(student, kc=kc, time=time) - target)
