"""Helper processes take jobs, and change no result."""

import os
import time

import pandas as pd
import pytest
from sklearn.datasets import load_wine

import spikefront as sf
from spikefront import processes
from spikefront.evolution.crew import Crew


@pytest.fixture
def crew():
    crew = Crew(2)
    processes.ask_helper(0, int).result()
    return crew


def test_results_keep_their_order_and_come_from_both_processes(crew):
    def job(owner, number):
        time.sleep(0.05)
        return owner + number, os.getpid()

    sums, workers = zip(*crew.map(job, 100, range(8)), strict=True)
    assert sums == tuple(range(100, 108))
    assert len(set(workers)) == 2


def test_a_helper_that_dies_is_reported_and_replaced(crew):
    def job(parent, _):
        time.sleep(0.1) if os.getpid() == parent else os._exit(1)

    with pytest.raises(sf.SpikefrontError, match="worker process died"):
        crew.map(job, os.getpid(), range(8))
    assert processes.ask_helper(0, abs, -1).result() == 1


def test_the_front_is_the_same_and_progress_is_shown(crew, capsys):
    hardware = sf.Hardware(weight_mismatch=0.05, parameter_mismatch={"theta": 0.05})
    model = sf.ParetoSpikingClassifier(hardware=hardware, generations=3, augment=False)
    alone = model.fit(*load_wine(return_X_y=True)).front_
    assert not capsys.readouterr().err
    model.set_params(n_jobs=2, verbose=True).fit(*load_wine(return_X_y=True))
    pd.testing.assert_frame_equal(model.front_, alone, check_exact=True)
    assert "4/4" in capsys.readouterr().err
