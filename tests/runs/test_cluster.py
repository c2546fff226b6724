"""A real scheduler and two worker processes on loopback."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest

import spikefront as sf
from spikefront.errors import SpikefrontError
from spikefront.runs import Searches, Workers

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """The address, and the workers. The second has no kernel, and must compile its own."""
    processes = []

    def start(name, program, *arguments, **env):
        (tmp_path / name).mkdir()
        command = [sys.executable, "-m", f"distributed.cli.{program}", *LOOPBACK, *arguments]
        with (tmp_path / f"{name}.log").open("w") as log:
            env = {**os.environ, "DASK_TEMPORARY_DIRECTORY": ".", **env}
            processes.append(subprocess.Popen(command, cwd=tmp_path / name, env=env, stderr=log))

    try:
        file = tmp_path / "scheduler.json"
        start("scheduler", "dask_scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.read_text().strip().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        options = [address, "--no-nanny", "--nthreads", "1"]
        start("first", "dask_worker", *options)
        start("second", "dask_worker", *options, SPIKEFRONT_CACHE="cache")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.usefixtures("short_slices")
def test_fronts_equal_the_local_ones_though_a_worker_is_killed(
    cluster, cancer, method, tmp_path, assert_same
):
    address, (_, first, second) = cluster
    X, y, seeds, saved = cancer.X_train, cancer.y_train, range(3), []

    def checkpoint(seed, state):
        saved.append(seed)
        first.kill()

    with Workers(scheduler=address) as workers:
        pids = workers.map(lambda _: time.sleep(0.02) or os.getpid(), range(8))
        fronts = Searches(X, y, method, seeds, checkpoint=checkpoint).run(workers)
    assert set(pids) == {first.pid, second.pid}
    assert first.wait() == -9
    assert list(tmp_path.glob("second/cache/kernel-*"))
    assert min(map(saved.count, seeds)) > 1  # Each went on from a state after the kill.
    for front, seed in zip(fronts, seeds, strict=True):
        assert_same(front, sf.evolve(X, y, method, seed))


def test_a_wrong_address_leaves_no_client_open():
    with pytest.raises(SpikefrontError, match="unknown address scheme") as raised:
        Workers(scheduler="nonsense://127.0.0.1")
    failed = raised.value.__context__.__traceback__.tb_next.tb_frame.f_locals["client"]
    assert failed.status == "closed"


def test_a_scheduler_that_does_not_answer_is_named():
    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.1s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.raises(SpikefrontError, match=f"Cannot reach a Dask scheduler at {address}"):
            Workers(scheduler=address)
