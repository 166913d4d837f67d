import numpy as np


def soft_threshold(w, lam):
    return np.where(np.abs(w) > lam, w, 0)


def find_elbow(size, auc):
    return size[np.argmax(auc - size)]
