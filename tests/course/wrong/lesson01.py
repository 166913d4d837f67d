def earlier_successes(log):
    return log.sort_values("time").groupby(["student", "kc"])["correct"].cumsum()


def stop_after_successes(log, needed):
    return log[log.groupby(["student", "kc"])["correct"].cumsum() <= needed]
