"""Linear equations load in seconds, and their step is a matrix exponential."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm

import spikefront as sf
from spikefront.equations import integration, linear, synapse
from spikefront.errors import ModelError

RATES = {"k_vv": -0.05, "k_vu": 0.4, "k_uv": -0.3, "k_uu": -0.15}
PAIR = "dv/dt = k_vv*v + k_vu*u : 1{0}\ndu/dt = k_uv*v + k_uu*u : 1{1}"
PARAMETERS = {name: f"{rate}/ms" for name, rate in RATES.items()}
WIRE = sf.Network(1, 0, 1, [0], [1], [3.0], [0.0])


@pytest.mark.parametrize("backend", ["compiled", "brian2"])
def test_a_coupled_pair_follows_its_exponential_even_in_long_steps(backend):
    neuron = sf.Neuron(
        equations=PAIR.format(" (unless refractory)", ""),
        on_input="u += w",
        threshold="v > 1.2",
        refractory="6*ms",
        parameters=PARAMETERS,
    )
    traces = sf.Simulator(neuron, 40, 2.0, backend).traces(WIRE, [0.0])
    free = 2.0 * np.reshape([*RATES.values()], (2, 2))
    expected = [np.array([0.0, 3.0])]
    for step in range(1, 20):
        expected.append(expm(free * [[step not in (2, 3)], [1]]) @ expected[-1])
    assert traces.spikes_ms[0, 0] == 2.0
    # From step 4, v is free again, and fires at once if it is still above the threshold.
    last = 5 if len(traces.spikes_ms[0]) > 1 else 20
    actual = np.transpose([traces.state["v"][0], traces.state["u"][0]])
    np.testing.assert_allclose(actual[1:last], expected[1:last], atol=1e-13)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.integers(1, 6), st.integers(0, 1000), st.floats(-3, 2))
def test_the_exponential_keeps_its_digits_in_any_units(size, seed, decades):
    rng = np.random.default_rng(seed)
    a = 10**decades * (rng.normal(size=(size, size)) * (rng.random((size, size)) < 0.5))
    a -= np.eye(size) * np.abs(a).sum(axis=1)
    units = 10.0 ** rng.integers(-12, 3, size)
    names = [f"x{i}" for i in range(size)]
    scaled = (a * units[:, None] / units).tolist()
    rates = {
        name: {other: repr(rate) for other, rate in zip(names, row, strict=True) if rate}
        for name, row in zip(names, scaled, strict=True)
    }
    found = linear.step_constants(rates, [], {"dt": 1.0})
    integral = [[found.get(f"sf_free{i}_{j}", 0) for j in range(size)] for i in range(size)]
    step = np.eye(size) + (integral / units[:, None] * units) @ a
    np.testing.assert_allclose(step, expm(a), atol=1e-12)


def test_compartments_in_si_units_rest_exactly_and_keep_their_linear_form():
    neuron = sf.Neuron(
        equations="""dv/dt = (g*(E_L - v) + c*(u - v)) / C : volt
                     du/dt = (g*(E_L - u) + c*(v - u) + I) / C : volt
                     dI/dt = -I / (5*ms) : amp""",
        on_input="I += w",
        weight_unit="nA",
        threshold="v > -50*mV",
        parameters={"g": "10*nS", "c": "47*nS", "C": "130*pF", "E_L": "-70.3*mV"},
        initial={"v": "E_L", "u": "E_L"},
    )
    modes = np.sort(np.linalg.eigvals(sf.Simulator(neuron).linear.step))
    np.testing.assert_allclose(modes, np.exp(-0.1 * np.array([104 / 130, 0.2, 10 / 130])), 1e-13)


def test_variables_may_have_the_names_of_sympys_own_objects():
    neuron = sf.Neuron(
        equations="dE/dt = (exp(1)*S - E) / (11*ms) : 1\ndS/dt = -S / (11*ms) : 1",
        on_input="S += w",
        threshold="E >= 10",
        method="exact",
    )
    alpha = sf.Simulator("srm_alpha").linear.step
    np.testing.assert_allclose(sf.Simulator(neuron).linear.step, alpha, 1e-13)


def test_what_sympy_cannot_finish_is_given_up(monkeypatch, tmp_path):
    monkeypatch.setenv("SPIKEFRONT_CACHE", str(tmp_path))
    for module in (integration, synapse):
        monkeypatch.setattr(module, "PATIENT", 1_000_000)
    gated = PAIR.format("", "").replace("k_vv*v", "k_vv*v*g") + "\ng : 1"
    keys = {"on_input": "u += w", "threshold": "v > 1", "parameters": PARAMETERS}
    assert sf.Neuron(equations=gated, **keys).code.method == "rk4"
    equations = PAIR.format(*[" (event-driven)"] * 2)
    with pytest.raises(ModelError, match="too long to solve"):
        sf.Synapse(equations=equations, on_pre="u += w", parameters=PARAMETERS)
