"""Models as researchers write them."""

import subprocess
import sys

import numpy as np
import pytest

import spikefront as sf
from spikefront.codegen.program import first_spike_program
from spikefront.errors import DivergenceError, ModelError
from spikefront.simulation import build

HODGKIN_HUXLEY = '''
equations = """
# Traub and Miles; a comment may hold anything: */ system("x") : volt
dv/dt = (g_L*(E_L - v) - g_Na*m**3*h*(v - E_Na)   # the line goes on
         - g_K*n**4*(v - E_K) + I) / C : volt
dm/dt = phi * (alpha_m*(1 - m) - beta_m*m) : 1
dn/dt = phi * (alpha_n*(1 - n) - beta_n*n) : 1
dh/dt = phi * (alpha_h*(1 - h) - beta_h*h) : 1
dI/dt = -I / (5*ms) : amp
u = (v - V_T) / mV : 1
phi = 3**((celsius - 36) / 10) : 1
alpha_m = 1.28 / exprel((13 - u) / 4) / ms : Hz
beta_m = 1.4 / exprel((u - 40) / 5) / ms : Hz
alpha_h = 0.128 * exp((17 - u) / 18) / ms : Hz
beta_h = 4 / (1 + exp((40 - u) / 5)) / ms : Hz
alpha_n = 0.16 / exprel((15 - u) / 5) / ms : Hz
beta_n = 0.5 * exp((10 - u) / 40) / ms : Hz
"""
on_input = "I += w"
weight_unit = "nA"
threshold = "v > -20*mV"
refractory = "v > -40*mV"
method = "exponential_euler"

[parameters]
area = "20000*um**2"
C = "1*uF/cm**2 * area"
g_L = "0.05*mS/cm**2 * area"
g_Na = "100*mS/cm**2 * area"
g_K = "30*mS/cm**2 * area"
E_L = "-65*mV"
E_K = "-90*mV"
E_Na = "50*mV"
V_T = "-63*mV"
celsius = 35

[initial]
v = "E_L"
h = 1
'''
SINGLE_INPUT = sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])


def spike_ms(simulator, weights):
    networks = [SINGLE_INPUT.replace(weight=[weight]) for weight in weights]
    return simulator.first_spikes(networks, [[0.0]]).ravel()


def leaky(**keys):
    equations = "dv/dt = (g - v) / (8*ms) : 1\ndg/dt = -g / (3*ms) : 1"
    return sf.Neuron(**{"equations": equations, "on_input": "g += w", "threshold": "v >= 1"} | keys)


@pytest.mark.parametrize(("method", "dt_ms"), [("exponential_euler", 0.1), ("rk4", 0.025)])
def test_hodgkin_huxley_from_a_windows_file_fires_as_in_brian2(tmp_path, method, dt_ms):
    text = HODGKIN_HUXLEY.replace("exponential_euler", method)
    (tmp_path / "hh.v2.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    neuron = sf.Neuron.load(tmp_path / "hh.v2.toml")
    assert neuron.name == "hh.v2"
    compiled, stock = (sf.Simulator(neuron, 8, dt_ms, name) for name in ("compiled", "brian2"))
    weights = compiled.response.firing_weight * np.linspace(-1, 4, 60)
    expected = spike_ms(stock, weights)
    assert 30 < np.isfinite(expected).sum() < 40
    np.testing.assert_array_equal(spike_ms(compiled, weights), expected)


def test_a_theta_neuron_fires_after_its_closed_form_time():
    neuron = sf.Neuron(
        equations="dtheta/dt = (1 - cos(theta) + (1 + cos(theta)) * I) / tau : 1\nI : 1",
        on_input="I += w",
        threshold="theta >= pi",
        method="rk4",
        parameters={"tau": "2*ms"},
    )
    weights = np.array([0.05, 0.3, 1.0, 5.0])
    spikes = spike_ms(sf.Simulator(neuron, 20, 0.01), weights)
    np.testing.assert_allclose(spikes, np.pi / np.sqrt(weights), atol=0.011)


def test_equal_time_constants_under_exact_give_the_alpha_function():
    neuron = leaky(
        equations="dv/dt = (g - v) / tau_m : 1\ndg/dt = -g / tau_s : 1",
        method="exact",
        parameters={"tau_m": "9*ms", "tau_s": "0.009*second"},
    )
    # The peak of w * (t/tau) * exp(-t/tau) is w/e.
    assert sf.Simulator(neuron).response.firing_weight == pytest.approx(np.e, rel=1e-4)
    weights = [2.7, 2.75, 9.0]
    np.testing.assert_array_equal(
        *(spike_ms(sf.Simulator(neuron, 20, 0.5, name), weights) for name in ("compiled", "brian2"))
    )


@pytest.mark.parametrize(
    ("equations", "method"),
    [
        ("dv/dt = (g - v) / tau : 1", "exact"),
        ("dv/dt = (g - v**2) / tau : 1", "euler"),
        ("dv/dt = (g - v) / (3*ms + 0*tau) : 1", "exact"),
        ("dv/dt = (g - v) / (0.375*tau) : 1", "exact"),
        ("dv/dt = (g - v - u) / tau : 1\ndu/dt = (a*v - u) / tau_u : 1", "exact"),
        ("dv/dt = (g - v + t/tau) / tau : 1", "rk4"),
    ],
)
def test_the_default_method_is_exact_for_linear_equations_without_t(equations, method):
    neuron = leaky(
        equations=f"{equations}\ndg/dt = -g / (3*ms) : 1",
        parameters={"tau": "8*ms", "tau_u": "10*ms", "a": 5},
    )
    assert neuron.code.method == method


def test_a_model_that_states_its_step_runs_at_no_other():
    ticked = leaky(dt="500*us")
    assert (ticked.dt_ms, leaky().dt_ms) == (0.5, None)
    assert sf.Simulator(ticked).clock == sf.Simulator(ticked, dt_ms=0.5).clock
    assert sf.Simulator(sf.Neuron.from_dict(ticked.to_dict())).clock.dt_ms == 0.5
    assert "dt" not in leaky().to_dict()  # as release 0.1 stored it
    with pytest.raises(ModelError, match=r"steps of 0\.5 ms, not 0\.1 ms"):
        sf.Simulator(ticked, dt_ms=0.1)
    with pytest.raises(ModelError, match="dt: it must be a time"):
        leaky(dt=1)
    with pytest.raises(ModelError, match="'dt' is a key of the model"):
        leaky(parameters={"dt": "1*ms"})


def test_weights_may_have_a_compound_unit():
    neuron = leaky(
        equations="dv/dt = g - v / (8*ms) : volt\ndg/dt = -g / (3*ms) : volt/(second)",
        threshold="v >= 8*mV",
        weight_unit="mV/ms",
    )
    expected = spike_ms(sf.Simulator(leaky(), 8), [4.0, 5.0, 9.0])
    for backend in ("compiled", "brian2"):
        actual = spike_ms(sf.Simulator(neuron, 8, backend=backend), [4.0, 5.0, 9.0])
        np.testing.assert_array_equal(actual, expected)


def test_no_name_or_comment_of_the_user_reaches_the_generated_code():
    neuron = sf.Neuron(
        equations="ddouble/dt = (class_ - double) / template : 1 # */ exit(1);\nclass_ : 1",
        on_input="new = 2*w; class_ += new  # system",
        threshold="double >= threshold",
        parameters={"template": "5*ms", "threshold": 1},
    )
    program = first_spike_program(neuron, 0.1)
    code = " ".join(program.integrate + program.threshold + program.receive)
    assert not any(word in code for word in ("double", "class", "new", "templ", "exit", "system"))
    assert spike_ms(sf.Simulator(neuron), [1.0]) == pytest.approx([5 * np.log(2)], abs=0.1)


def test_other_parameters_and_steps_use_the_same_library(monkeypatch):
    sources, load = [], build.load_library
    monkeypatch.setattr(build, "load_library", lambda text: sources.append(text) or load(text))
    neuron, used = sf.Neuron.load("srm_alpha"), []
    for tau, theta, dt_ms in (("7*ms", 3, 0.1), ("7.5*ms", 30, 0.05)):
        simulator = sf.Simulator(neuron.with_parameters(tau=tau, theta=theta), 41, dt_ms)
        assert simulator.response.firing_weight == pytest.approx(theta, rel=1e-4)
        used.append(set(sources))
        sources.clear()
    assert used[0] == used[1] != set()


def test_a_neuron_that_negative_weights_excite_has_a_negative_firing_weight():
    usual, turned = (sf.Simulator(leaky(on_input=f"g {sign}= w")).response for sign in "+-")
    assert (turned.firing_weight, turned.response_ms) == (-usual.firing_weight, usual.response_ms)


@pytest.mark.parametrize(
    ("keys", "error", "words"),
    [
        ({"on_input": "g += 0*w"}, ModelError, "no input can make it fire"),
        ({"initial": {"v": 2}}, ModelError, "fires at once by itself"),
        ({"on_input": "g += log(1 - w**2)"}, DivergenceError, "before the neuron fires"),
    ],
)
def test_a_search_refuses_a_neuron_without_a_firing_weight(keys, error, words):
    with pytest.raises(error, match=words):
        sf.evolve([[0.0], [1.0]], [0, 1], sf.Jin2007(neuron=leaky(**keys)))


def test_brian2_leaves_the_process_as_it_was_even_from_threads(tmp_path):
    script = """
import random, signal, sys
import joblib, numpy as np
import spikefront as sf

def state():
    hooks = signal.getsignal(signal.SIGINT), sys.excepthook
    return *hooks, random.getstate(), str(np.random.get_state()), np.geterr(), 5e-324 * 1

def spike(backend):
    net = sf.Network(1, 0, 1, [0], [1], [20.0], [1.0])
    return sf.Simulator("srm_alpha", 5, backend=backend).first_spikes([net], [[0.0]]).item()

before = state()
assert "brian2" not in sys.modules
jobs = map(joblib.delayed(spike), ["brian2", "compiled", "brian2"])
assert np.allclose(joblib.Parallel(3, prefer="threads")(jobs), 3.6)
try:
    sf.Synapse(equations="dx/dt = -x**2 / ms : 1 (event-driven)", on_pre="x += 1")
except sf.SpikefrontError:
    pass  # and nothing more is printed about it
assert state() == before and np.float32(1e-38) / np.float32(10) > 0
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, cwd=tmp_path)
    assert (done.returncode, done.stderr.decode()) == (0, "")


def test_the_users_own_brian2_settings_are_not_used_and_come_back():
    from spikefront.equations.brian import brian2_session

    with brian2_session() as b2:
        b2.prefs.codegen.target, b2.prefs.core.default_float_dtype = "cython", np.float32
        assert spike_ms(sf.Simulator("srm_alpha", 3, backend="brian2"), [20.0]) == pytest.approx(
            2.6
        )
        assert (b2.prefs.codegen.target, b2.prefs.core.default_float_dtype) == (
            "cython",
            np.float32,
        )


@pytest.mark.parametrize("backend", ["compiled", "brian2"])
@pytest.mark.parametrize(
    ("unit", "base"),
    [
        ("uA/cm**2", "amp/meter**2"),
        ("mS/cm**2", "siemens/meter**2"),
        ("mV/ms**2", "volt/second**2"),
    ],
)
def test_a_weight_may_be_a_density_as_in_hodgkin_and_huxley(unit, base, backend):
    neuron = sf.Neuron(
        equations=f"dv/dt = (g / ({unit}) - v) / (10*ms) : 1\ng : {base}",
        on_input="g += w",
        weight_unit=unit,
        threshold="v > 1",
    )
    network = sf.Network(1, 0, 1, [0], [1], [2.0], [0.0])
    spike_ms = sf.Simulator(neuron, 10, backend=backend).first_spikes([network], [[0.0]])
    assert spike_ms.item() == pytest.approx(10 * np.log(2), abs=0.1)
