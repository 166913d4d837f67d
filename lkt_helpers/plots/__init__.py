"""Figures from tidy results. Each function takes ``ax=`` and returns what it drew on."""

from lkt_helpers.plots.coldstart import cold_start, newcomer_start
from lkt_helpers.plots.curves import forgetting_curve, learning_curve, student_timeline
from lkt_helpers.plots.explaining import coefficients, waterfall
from lkt_helpers.plots.features import feature_accuracy, feature_history
from lkt_helpers.plots.judging import calibration, scores, split
from lkt_helpers.plots.online import belief, mastery
from lkt_helpers.plots.search import candidates, importance, lasso_path, trace

__all__ = [
    "belief",
    "calibration",
    "candidates",
    "coefficients",
    "cold_start",
    "feature_accuracy",
    "feature_history",
    "forgetting_curve",
    "importance",
    "lasso_path",
    "learning_curve",
    "mastery",
    "newcomer_start",
    "scores",
    "split",
    "student_timeline",
    "trace",
    "waterfall",
]
