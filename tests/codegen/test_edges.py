"""Where the last bit of a time or a whole number decides, it falls as it does in Brian2."""

import numpy as np

import spikefront as sf

EDGES = [
    "int(t/dt)",
    "t % (5*ms) / ms",
    "floor(t / period)",
    "ceil(3*t / (0.7*ms))",
    "(t/ms) // 0.3",
    "int(t > 2.9*ms) + int(t <= period * 7) + int(t == 0.6*ms)",
    "int((t - 0.3*ms) % period < period / 3)",
    "sign(t - 4.2*ms + dt)",
    "int(phase) + int(abs(t - 20*ms) / ms * 10)",
    "floor(49 * timestep(t, dt) / 49 / 7) + int(timestep(t, dt) * dt / (0.1*ms))",
    "(-t) % period / ms",
]
WIRE = sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])


def test_times_fall_on_the_same_side_in_equations_and_in_statements():
    equations = [f"dx{i}/dt = ({edge}) / ms : 1\ny{i} : 1" for i, edge in enumerate(EDGES)]
    neuron = sf.Neuron(
        equations="\n".join([*equations, "phase = t / (0.2*ms) : 1", "z : 1"]),
        on_input="\n".join(
            [*(f"y{i} = {e}" for i, e in enumerate(EDGES)), "u = t/dt; z = int(u)*w"]
        ),
        threshold="z < 0",
        method="euler",
        parameters={"period": "0.9*ms"},
    )
    compiled, stock = (
        sf.Simulator(neuron, backend=name).traces(WIRE, [np.arange(500) / 10]).state
        for name in ("compiled", "brian2")
    )
    assert (np.diff(stock["z"]) != 1).sum() > 10  # Brian2's int(t/dt) does skip steps.
    for name, expected in stock.items():
        np.testing.assert_allclose(compiled[name], expected, 1e-12, 1e-9, err_msg=name)


def test_first_spikes_wait_for_the_same_steps():
    gate = "int(t/dt) % 2 == 0 and t % (0.5*ms) < 0.1*ms"
    neuron = sf.Neuron(equations="v : 1", on_input="v += w", threshold=f"v > 0 and {gate}")
    compiled, stock = (
        sf.Simulator(neuron, backend=name).first_spikes([WIRE], np.arange(500)[:, None] / 10)
        for name in ("compiled", "brian2")
    )
    assert len(np.unique(stock)) > 30
    np.testing.assert_array_equal(compiled, stock)
