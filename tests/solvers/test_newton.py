import numpy as np
import pandas as pd
import pytest
from support import messy_log

import lkt_helpers as lkt
from lkt_helpers.solvers import estimate, hessian


def test_conjugate_gradients_reach_the_direct_solution(small_log, monkeypatch):
    direct = lkt.fit(small_log, lkt.MODELS["bestlr_2023"])
    monkeypatch.setattr(hessian, "MOST_DENSE", 12)
    np.testing.assert_allclose(
        lkt.fit(small_log, lkt.MODELS["bestlr_2023"]).coef, direct.coef, atol=1e-4
    )


def test_working_in_pieces_changes_nothing(monkeypatch):
    log, formula = messy_log(0, 400), "student + item + linesuc$(kc) + recency(kc, 0.3)"
    whole = lkt.fit(log, formula)
    monkeypatch.setattr("lkt_helpers.solvers.design.PIECE", 37)
    np.testing.assert_allclose(lkt.fit(log, formula).coef, whole.coef, atol=1e-7)
    monkeypatch.setattr(hessian, "MOST_DENSE", 2)
    np.testing.assert_allclose(lkt.fit(log, formula).coef, whole.coef, atol=1e-4)


def test_estimated_parameters_beat_a_grid(small_log):
    log = small_log
    fit = lkt.fit(log, "logitdec(student) + ppe(kc, 0.35, ?, 0.1, 0.6)")
    grid = [
        f"logitdec(student, {d}) + ppe(kc, 0.35, {b}, 0.1, 0.6)"
        for d in (0.8, 0.95, 0.99)
        for b in (0.02, 0.1, 0.3)
    ]
    assert fit.loglik >= max(lkt.fit(log, formula).loglik for formula in grid)
    assert fit.n_params == 5


def test_a_huge_model_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(estimate, "MOST_COEFFICIENTS", 2000)
    log = pd.DataFrame({"student": range(3000), "item": range(3000), "correct": [0, 1] * 1500})
    with pytest.raises(lkt.LKTError, match="student:item has 3,000"):
        lkt.fit(log, "student:item")
