"""Threads and a dask cluster change no result."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from joblib import parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

from asdsubtype import GapStatisticSelector
from asdsubtype._core import Resampler, interruptibly
from asdsubtype.datasets import make_subtypes

LOOPBACK = "127.0.0.1"


@pytest.fixture(scope="module")
def client():
    addresses = {"dashboard_address": f"{LOOPBACK}:0", "worker_dashboard_address": f"{LOOPBACK}:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host=LOOPBACK,
            scheduler_kwargs={"dashboard": False},
            **addresses,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_dask_and_concurrent_threads_change_nothing(loop, client, assert_identical):
    alone = loop(None)
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(loop, (1, 2)):
            assert_identical(alone, result)
    with parallel_config(backend="dask", client=client):
        assert_identical(alone, loop(None))


def test_data_reach_each_worker_once(client, tmp_path):
    class Cohort:
        def __reduce__(self):
            return arrive, ()

    def arrive():
        (tmp_path / f"{os.getpid()}-{time.perf_counter_ns()}").touch()
        return Cohort()

    def block(cohort, *, size, rng):
        time.sleep(0.05)
        return os.getpid()

    with parallel_config(backend="dask", client=client):
        workers = set(Resampler(0).map("loop", block, Cohort(), n_resamples=40, block_size=1))
    arrivals = [int(path.name.split("-")[0]) for path in tmp_path.iterdir()]
    assert max(arrivals.count(worker) for worker in workers) == 1


@pytest.mark.parametrize("victim", [0, 1])
def test_a_worker_that_dies_changes_nothing(client, victim):
    X = make_subtypes(n_samples=200, random_state=0)[0]
    model = GapStatisticSelector(n_subsamples=600, require=None, random_state=0)
    expected, killed, finished = model.fit(X).dominance_, [], threading.Event()
    client.wait_for_workers(2)
    address, pid = sorted(client.run(os.getpid).items())[victim]

    def kill_when_busy():
        while not killed and not finished.wait(0.01):
            if any("batch_of" in str(key) for key in client.processing()[address]):
                killed.append(os.kill(pid, signal.SIGKILL))

    threading.Thread(target=kill_when_busy, daemon=True).start()
    try:
        with parallel_config(backend="dask", client=client):
            assert model.fit(X).dominance_.equals(expected)
    finally:
        finished.set()
    assert killed


def blas_threads(*, size=None, rng=None):
    return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_blas_has_one_thread_only_while_ours_run():
    with threadpool_limits(2):
        before = blas_threads()
        inside = Resampler(0, n_jobs=2).map("loop", blas_threads, n_resamples=4, block_size=1)
        assert (set(inside), blas_threads()) == ({1}, before)


def test_a_long_call_passes_on_its_result_and_its_errors():
    assert interruptibly(np.add, 1, 2) == 3
    with pytest.raises(ValueError, match="negative"):
        interruptibly(np.zeros, -1)
