"""Logistic Knowledge Tracing: predict a student's next answer from their past practice.

>>> import lkt_helpers as lkt
>>> log = lkt.simulate(students=50)
>>> fit = lkt.fit(log, "logitdec(student) + intercept(kc) + logsuc(kc) + recency(kc)")
>>> len(fit.predict(log)) == len(log)
True
"""

import importlib
from typing import Any

from lkt_helpers.errors import FormulaError, LKTError, LKTWarning
from lkt_helpers.evaluation.bootstrap import bootstrap
from lkt_helpers.evaluation.coldstart import COLD_START_MODELS, cold_start, newcomer_start
from lkt_helpers.evaluation.compare import compare_fits, compare_kc_models
from lkt_helpers.evaluation.crossval import cross_validate, out_of_fold
from lkt_helpers.evaluation.curves import calibration, forgetting_curve, learning_curve
from lkt_helpers.evaluation.diagnosis import diagnose
from lkt_helpers.evaluation.paired import paired_difference
from lkt_helpers.evaluation.scoring import score
from lkt_helpers.evaluation.splits import assign_folds
from lkt_helpers.features.columns import compute_features
from lkt_helpers.features.custom import feature
from lkt_helpers.formulas.catalogue import MODELS
from lkt_helpers.formulas.vocabulary import feature_table
from lkt_helpers.logs.datasets import available, load
from lkt_helpers.logs.read import read_log
from lkt_helpers.logs.read.report import read_report
from lkt_helpers.logs.simulate import simulate
from lkt_helpers.models.base import load_fit, load_tracker
from lkt_helpers.models.bkt import BKT
from lkt_helpers.models.elo import Elo
from lkt_helpers.models.fitting import fit
from lkt_helpers.models.logistic import Logistic
from lkt_helpers.models.matrix import design_matrix
from lkt_helpers.models.online import Online, recommended
from lkt_helpers.models.two_stage import TwoStage
from lkt_helpers.practice import policies
from lkt_helpers.practice.latency import Latency, latency
from lkt_helpers.practice.simulation import simulate_practice
from lkt_helpers.rows.combining import combine
from lkt_helpers.search.candidates import PRESETS
from lkt_helpers.search.interruption import SearchInterrupted
from lkt_helpers.search.kcs import FoundKCs, find_kcs
from lkt_helpers.search.lasso import Lasso
from lkt_helpers.search.stepwise import Stepwise

__all__ = [
    "BKT",
    "COLD_START_MODELS",
    "MODELS",
    "PRESETS",
    "Elo",
    "FormulaError",
    "FoundKCs",
    "LKTError",
    "LKTWarning",
    "Lasso",
    "Latency",
    "Logistic",
    "Online",
    "SearchInterrupted",
    "Stepwise",
    "TwoStage",
    "assign_folds",
    "available",
    "bootstrap",
    "calibration",
    "cold_start",
    "combine",
    "compare_fits",
    "compare_kc_models",
    "compute_features",
    "cross_validate",
    "design_matrix",
    "diagnose",
    "feature",
    "feature_table",
    "find_kcs",
    "fit",
    "forgetting_curve",
    "latency",
    "learning_curve",
    "load",
    "load_fit",
    "load_tracker",
    "newcomer_start",
    "out_of_fold",
    "paired_difference",
    "policies",
    "read_log",
    "read_report",
    "recommended",
    "score",
    "simulate",
    "simulate_practice",
]


def __getattr__(name: str) -> Any:
    """What needs seaborn or scikit-learn is imported on first use: they are slow to load."""
    if name in ("plots", "reports", "widgets", "course"):
        return importlib.import_module(f"{__name__}.{name}")
    if name in ("Classifier", "FeatureTransformer"):
        return getattr(importlib.import_module(f"{__name__}.scikit"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
