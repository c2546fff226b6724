import numpy as np
import pytest

import spikefront as sf
from spikefront.coding.rates import regular_trains
from spikefront.errors import ModelError

BACKENDS = ["compiled", "brian2"]
WIRE = sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])


def last_efficacy(model, trains, backend, **values):
    meter = sf.Synapse(equations="passed : 1", on_pre="passed = efficacy")
    simulator = sf.Simulator("srm_alpha", 1000, 2, backend)
    pathway = sf.Pathway([model, meter], values=values)
    return simulator.spike_trains(WIRE, trains, [pathway]).state[0]["passed"][:, 0]


@pytest.mark.parametrize("backend", BACKENDS)
def test_tsodyks_markram_settles_at_its_closed_form(backend):
    rates, U, recovery, facilitation = np.array([25.0, 50.0, 125.0]), 0.3, 0.06, 0.04
    values = {"U": U, "tau_rec": recovery, "tau_facil": facilitation}
    found = last_efficacy(
        "tsodyks_markram", regular_trains(rates[:, None], 1000), backend, **values
    )
    u = U / (1 - (1 - U) * np.exp(-1 / (rates * facilitation)))
    decay = np.exp(-1 / (rates * recovery))
    np.testing.assert_allclose(found, u * (1 - decay) / (1 - (1 - u) * decay), rtol=1e-9)


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(("name", "B"), [("receptive_field", 0), ("receptive_field_inhibitory", 1)])
def test_a_receptive_field_is_a_gaussian_of_the_interval(name, B, backend):
    intervals = np.array([10.0, 14.0, 16.0, 20.0, np.nan])
    found = last_efficacy(name, np.column_stack([intervals, [0] * 5])[:, None], backend)
    g = np.exp(-((1000 / intervals[:-1] - 60) ** 2) / (2 * 8**2))
    np.testing.assert_allclose(found, [*((1 + B) * g - B), 0], atol=1e-12)  # A first spike is mute.


@pytest.mark.parametrize("backend", BACKENDS)
@pytest.mark.parametrize(
    ("name", "up", "down"),
    [("stdp", 1, 1), ("anti_stdp", -1, -1), ("stdp_multiplicative", 0.7, 0.3)],
)
def test_each_window_follows_its_formula(name, up, down, backend):
    network = sf.Network(2, 0, 1, [0, 1], [2, 2], [0.3, 30.0], [0.0, 0.0])
    inputs = np.column_stack([np.arange(0.0, 60), np.full(60, 28)])
    simulator = sf.Simulator("srm_alpha", 61, 1, backend)
    trains = simulator.spike_trains(network, inputs, [sf.Pathway(name, [0])])
    assert (trains.counts == 1).all()
    lag = trains.spikes_ms[:, 0, 0] - inputs[:, 0]
    window = np.where(lag >= 0, 0.002 * up, -0.001 * down) * np.exp(-np.abs(lag) / 20)
    np.testing.assert_allclose(trains.weights[:, 0] - 0.3, window, rtol=1e-9)


def test_a_file_based_on_a_built_in_model_holds_only_what_differs(tmp_path):
    path = tmp_path / "slow.toml"
    path.write_text('kind = "synapse"\nbased_on = "anti_stdp"\n[parameters]\ntau_plus = "40*ms"')
    constants = sf.Synapse.load(path).code.constants
    assert (constants["tau_plus"], constants["tau_minus"], constants["polarity"]) == (
        0.04,
        0.02,
        -1,
    )
    with pytest.raises(ModelError, match="not a built-in"):
        sf.Synapse.from_dict({"based_on": str(path)})


def test_the_same_model_may_stand_twice_in_a_pathway():
    pathway = sf.Pathway(["tsodyks_markram"] * 2)
    state = sf.Simulator("srm_alpha").spike_trains(WIRE, [[0.0]], [pathway]).state[0]
    assert {name: value.item() for name, value in state.items()} == {
        "x": 0.8,
        "u": 0.2,
        "x'": 0.8,
        "u'": 0.2,
    }


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "on_pre: it is empty"),
        ({"equations": "dx/dt = -x/ms : 1", "on_pre": "x += 1"}, r"write \(event-driven\)"),
        ({"equations": "dx/dt = -x**2/ms : 1 (event-driven)", "on_pre": "x += 1"}, "linear"),
        ({"equations": "w : 1", "on_pre": "w += 1"}, "connection's weight"),
        ({"on_post": "w += efficacy"}, "on_post: unknown name 'efficacy'"),
        ({"on_teacher": "w += 1*mV"}, "on_teacher: wrong unit"),
        ({"on_pre": "w += exp('1')"}, "not a finite number"),
        ({"on_pre": "w += v_post"}, "unknown name"),
    ],
)
def test_mistakes_are_laid_at_their_key(keys, message):
    with pytest.raises(ModelError, match=message):
        sf.Synapse(**keys)
