import joblib
import pandas as pd
import pytest
from distributed import Client, LocalCluster

import lkt_helpers as lkt


def everything(log):
    return [
        lkt.cross_validate(log, [lkt.BKT(), lkt.Stepwise(features="static")], folds=3),
        lkt.cold_start(log, "logsuc(kc)", train_folds=[10, 20]),
        lkt.fit(log, lkt.Stepwise(["kc"], ["logsuc", "recency", "intercept"])).candidates,
        pd.DataFrame(lkt.bootstrap(lkt.fit(log, "recency(kc)"), resamples=20)),
    ]


@pytest.mark.slow
def test_a_cluster_gives_the_local_results_and_is_sent_the_data_once(monkeypatch):
    log, sent, scatter = lkt.simulate(30, 3), [], Client.scatter

    def counted(client, data, **options):
        sent.append(data)
        return scatter(client, data, **options)

    monkeypatch.setattr(Client, "scatter", counted)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        with joblib.parallel_config("dask"):
            remote = everything(log)
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())
    for theirs, ours in zip(remote, everything(log)):
        pd.testing.assert_frame_equal(theirs, ours, atol=1e-6, rtol=0)
    assert len(sent) == 4


@pytest.mark.slow
def test_a_cluster_of_one_worker():
    log, settings = lkt.simulate(10), {"host": "127.0.0.1", "dashboard_address": None}
    with Client(n_workers=1, threads_per_worker=1, **settings), joblib.parallel_config("dask"):
        remote = lkt.cross_validate(log, "logsuc(kc)")
    pd.testing.assert_frame_equal(remote, lkt.cross_validate(log, "logsuc(kc)"))
