import threading

import joblib

from lkt_helpers.parallel import Workers


def test_jobs_run_side_by_side_by_default(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 2)
    both_running = threading.Barrier(2, timeout=60)
    assert sorted(Workers(both_running).map(lambda barrier, _: barrier.wait(), "ab")) == [0, 1]


def test_users_can_limit_the_threads():
    with joblib.parallel_config(n_jobs=1):
        threads = Workers(None).map(lambda *_: threading.get_ident(), "abcd")
    assert set(threads) == {threading.get_ident()}
