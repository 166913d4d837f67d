import threading
from concurrent.futures import ThreadPoolExecutor

import joblib
import pandas as pd
import threadpoolctl

import lkt_helpers as lkt
from lkt_helpers.parallel import Workers


def test_jobs_run_side_by_side_by_default(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    both_running = threading.Barrier(2, timeout=60)
    assert sorted(Workers(both_running).map(lambda barrier, _: barrier.wait(), "ab")) == [0, 1]


def test_users_can_limit_the_threads():
    with joblib.parallel_config(n_jobs=1):
        threads = Workers(None).map(lambda *_: threading.get_ident(), "abcd")
    assert set(threads) == {threading.get_ident()}


def test_overlapping_fits_give_blas_its_threads_back():
    """The first fit to begin ends first, while the second is still running."""
    second_began, first_ended = threading.Event(), threading.Event()
    first_began, log = threading.Event(), pd.DataFrame({"student": "a", "correct": [0, 1]})

    class Waits:
        def __init__(self, signals):
            self.signals = signals

        def fit(self, log):
            began, go_on = self.signals()
            began.set()
            assert go_on.wait(20)

    def blas_threads():
        return {
            x["num_threads"] for x in threadpoolctl.threadpool_info() if x["user_api"] == "blas"
        }

    before = blas_threads()
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(lkt.fit, log, Waits(lambda: (first_began, second_began)))
        assert first_began.wait(20) and blas_threads() == {1}
        second = pool.submit(lkt.fit, log, Waits(lambda: (second_began, first_ended)))
        first.result()
        first_ended.set()
        second.result()
        assert blas_threads() == before
