from importlib import import_module

import numpy as np
import pandas as pd
import pytest

import spikefront as sf


@pytest.mark.parametrize("neuron", ["srm_alpha", "lif", "izhikevich", "adex"])
def test_batched_brian2_fires_once_as_the_simulator_does(neuron):
    baseline, rng = import_module("common.batched_brian2"), np.random.default_rng(0)
    simulator = sf.Simulator(neuron)
    networks = sf.random_networks(8, simulator.response.firing_weight, rng, 10, n_terminals=2)
    input_ms = rng.uniform(0, 6, (5, 10))

    timed = baseline.BatchedBrian2(simulator.neuron, simulator.clock, "numpy").run(
        networks, input_ms
    )

    assert np.isfinite(timed.spikes_ms).any()
    np.testing.assert_allclose(timed.spikes_ms, simulator.first_spikes(networks, input_ms))


def test_agreement_counts_spikes_and_not_shared_silence():
    agreement = import_module("common.batched_brian2").agreement
    ours, theirs = np.array([[1.0, 1.0, np.nan, np.nan], [1.0, 1.1, 2.0, np.nan]])
    assert agreement(ours, theirs) == pytest.approx(1 / 3)


def test_plain_deap_scores_its_children_as_the_preset_does(run_script, tmp_path):
    run_script("benchmark_run", "--quick", "--out", tmp_path)
    assert pd.read_csv(tmp_path / "generations.csv")["same_objectives"].tolist() == [1.0]
