import os

import pytest

import qmclib as qm

pytestmark = pytest.mark.classroom


def test_a_sweep_on_a_dask_cluster_gives_identical_numbers():
    from distributed import Client, LocalCluster
    from joblib import parallel_config

    def experiment(noise, learner):
        score = qm.train(qm.maze("S...G", noise=noise), learner, steps=2000, runs=4).score
        return {"score": score, "process": [os.getpid()] * 4}

    learners = {"QMC": qm.QMC(), "mine": qm.QMC(credit=lambda x, w: 2**-x)}
    grid = {"noise": [0, 0.2, 0.4], "learner": learners}
    here = qm.sweep(experiment, grid, jobs=1)
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster), parallel_config(backend="dask"):
        there = qm.sweep(experiment, grid)
    assert os.getpid() not in set(there.pop("process"))
    assert there.equals(here.drop(columns="process"))
