def chance_after(p, odds_ratio):
    return p * odds_ratio


def tries_to_mastery(chances, threshold):
    return sum(chance < threshold for chance in chances)
