import lkt_helpers as lkt


def my_propdec(outcomes, d):
    right = wrong = 0
    for correct in outcomes:
        right, wrong = d * right + correct, d * wrong + (1 - correct)
    return (1 + right) / (2 + right + wrong)


def share_so_far(log):
    students = log.groupby("student")["correct"]
    return students.transform(lambda c: c.expanding().mean().shift()).fillna(0.5)


def try_streak(log):
    @lkt.feature
    def streak(history):
        return history.correct.cumprod().sum()

    search = lkt.Stepwise(components=["student", "kc"], features=["logsuc", "logfail", "streak"])
    return lkt.fit(log, "logsuc(kc) + streak(kc)"), lkt.fit(log, search)
