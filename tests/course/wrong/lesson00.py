import lkt_helpers as lkt


def share_correct(log):
    return log.groupby("kc")["correct"].mean().sort_values(ascending=False)


def auc_gain(log, formula, term):
    return lkt.fit(log, term).auc - lkt.fit(log, formula).auc
