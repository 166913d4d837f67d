import numpy as np
import pandas as pd


def time_folds(log, folds):
    return pd.Series(folds * np.arange(len(log)) // len(log), log.index)


def safe_size(curves, model, target):
    good = curves[(curves["model"] == model) & (curves["auc"] >= target)]
    return good["n_train"].min() if len(good) else None
