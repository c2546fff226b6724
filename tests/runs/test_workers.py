import os
import signal
import subprocess
import sys
import warnings

import joblib
import pytest

from spikefront.errors import DataError, SpikefrontError
from spikefront.runs import Workers, run_jobs


def test_one_job_runs_in_this_process():
    assert run_jobs(lambda task: (task, os.getpid()), "ab", jobs=1) == [
        ("a", os.getpid()),
        ("b", os.getpid()),
    ]
    assert run_jobs(abs, []) == []


def test_processes_return_results_in_order_and_each_warning_once():
    def job(base, power):
        warnings.warn("from a worker", stacklevel=1)
        return base**power, os.getpid(), signal.getsignal(signal.SIGINT)

    before = signal.getsignal(signal.SIGINT)
    with Workers(jobs=2) as workers, pytest.warns(RuntimeWarning, match="from a worker") as raised:
        powers, pids, handlers = zip(*workers.map(job, range(6), shared=[2]), strict=True)
    assert powers == (1, 2, 4, 8, 16, 32)
    assert os.getpid() not in pids
    assert set(handlers) == {signal.SIG_IGN}
    assert signal.getsignal(signal.SIGINT) == before
    assert len(raised) == 1


def test_an_error_in_a_worker_keeps_its_message():
    def job(task):
        raise DataError("the cause")

    with pytest.raises(DataError, match=r"^the cause$"):
        run_jobs(job, range(2), jobs=2)


def test_workers_end_when_their_parent_is_killed():
    script = (
        "import os, time; from spikefront.runs import run_jobs; parent = os.getpid()\n"
        "run_jobs(lambda _: (os.kill(parent, 9), time.sleep(200)), range(2), jobs=2)"
    )
    # Capturing waits for every process that holds the pipes.
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=100)
    assert done.returncode == -signal.SIGKILL


def test_a_dead_worker_is_explained():
    with pytest.raises(SpikefrontError, match="worker process died"):
        run_jobs(os._exit, [1, 1], jobs=2)


@pytest.mark.parametrize(
    ("jobs", "n_tasks", "threads"),
    [(None, 1, 8), (None, 3, 2), (None, 8, 1), (None, 20, 1), (4, 2, 2), (1, 1, 1), (99, 1, 8)],
)
def test_processes_times_threads_fit_the_cores(monkeypatch, jobs, n_tasks, threads):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 8)
    assert Workers(jobs).threads(n_tasks) == threads


def test_a_round_of_slices_fills_the_cores():
    assert [Workers(jobs=4).evenly(n) for n in (2, 4, 5, 11)] == [2, 4, 4, 8]


def test_jobs_below_one_are_refused():
    with pytest.raises(SpikefrontError, match="from 1"):
        Workers(jobs=0)
