"""Controls around the figures. Each function returns a widget to display."""

from lkt_helpers.widgets.coldstart import cold_start_explorer
from lkt_helpers.widgets.curves import learning_curves
from lkt_helpers.widgets.explaining import what_if
from lkt_helpers.widgets.features import decay_explorer, feature_explorer
from lkt_helpers.widgets.judging import model_builder, split_explorer
from lkt_helpers.widgets.online import belief_explorer
from lkt_helpers.widgets.search import lasso_explorer, stepwise_explorer
from lkt_helpers.widgets.upload import upload

__all__ = [
    "belief_explorer",
    "cold_start_explorer",
    "decay_explorer",
    "feature_explorer",
    "lasso_explorer",
    "learning_curves",
    "model_builder",
    "split_explorer",
    "stepwise_explorer",
    "upload",
    "what_if",
]
