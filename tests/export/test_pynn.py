import numpy as np
import pytest

import spikefront as sf
from spikefront.export import to_pynn

LEAK = "dv/dt = (-60*mV - v{}) / (10*ms) : volt (unless refractory)\n"
FIRING = {"threshold": "v >= -50*mV", "refractory": "2*ms", "initial": {"v": "-60*mV"}}
JUMPS = sf.Neuron(
    equations=LEAK.format(""), on_input="v += w", weight_unit="mV", reset="v = -60*mV", **FIRING
)
TWO_CURRENTS = sf.Neuron(
    equations=LEAK.format(" + a - b") + "da/dt = -a / (3*ms) : volt\ndb/dt = -b / (7*ms) : volt",
    on_input="a += clip(w, 0*mV, inf*mV); b -= clip(w, -inf*mV, 0*mV)",
    weight_unit="mV",
    reset="v = -63*mV",
    **FIRING,
)
CONDUCTANCES = sf.Neuron(
    equations=LEAK.format(" - ge*v + gi*(-80*mV - v)")
    + "dge/dt = -ge / (3*ms) : 1\ndgi/dt = -gi / (7*ms) : 1",
    on_input="ge += w * int(w > 0); gi -= w * int(w < 0)",
    reset="v = -60*mV",
    method="rk4",
    **FIRING,
)
IZHIKEVICH = sf.Neuron(
    equations="dv/dt = (0.04*v**2 + 5*v + 140 - u) / ms : 1\ndu/dt = 0.02 * (0.2*v - u) / ms : 1",
    on_input="v += w",
    threshold="v >= 30",
    reset="v = -65; u += 8",
    method="euler",
    initial={"v": -70, "u": -14},
)


ALPHA_CURRENT = sf.Neuron(
    equations=LEAK.format(" + a") + "da/dt = (b - a) / (2*ms) : volt\ndb/dt = -b / (2*ms) : volt",
    on_input="b += w",
    weight_unit="mV",
    reset="v = -60*mV",
    **FIRING,
)


def share(script, samples, wanted):
    return np.mean([label for label, _ in script["classify"](samples)] == wanted)


@pytest.mark.nest
@pytest.mark.filterwarnings("ignore:PyNN's simulators step IF_cond_exp")
@pytest.mark.parametrize(
    ("neuron", "cell", "dt_ms"),
    [
        ("srm_alpha", "IF_curr_exp", 0.1),
        ("lif", "IF_curr_exp", 0.1),
        (JUMPS, "IF_curr_delta", 0.1),
        (ALPHA_CURRENT, "IF_curr_alpha", 0.1),
        (TWO_CURRENTS, "IF_curr_exp", 0.1),
        (CONDUCTANCES, "IF_cond_exp", 0.1),
        # Each of these steps, times its inverse, rounds to less than 1.
        ("lif", "IF_curr_exp", 0.013),
        ("lif", "IF_curr_exp", 0.09),
    ],
)
def test_nest_gives_the_classes_of_a_table(
    awkward_table, random_classifier, imported, tmp_path, neuron, cell, dt_ms
):
    X, y = awkward_table
    classifier = random_classifier(X, y, 24, neuron).replace(dt_ms=dt_ms)
    X.to_csv(table := tmp_path / "rows.csv", index=False)
    script, wanted = imported(classifier, to_pynn), classifier.decide(X).label
    assert script["CELL"].__name__ == cell
    assert len(set(wanted)) > 1
    assert share(script, script["read"](table)[0], wanted) >= 0.99


@pytest.mark.nest
@pytest.mark.filterwarnings("ignore:PyNN's simulators step Izhikevich")
@pytest.mark.parametrize(
    ("kind", "neuron", "dt_ms"),
    [
        ("spiking", "lif", 1.0),
        ("events", "lif", 7.5),
        ("events", TWO_CURRENTS, 1 / 3),
        ("merged", JUMPS, 1.0),
        ("merged", IZHIKEVICH, 0.5),
    ],
)
def test_nest_gives_the_classes_of_signals(signal_classifier, imported, kind, neuron, dt_ms):
    classifier, samples = signal_classifier(kind, neuron, dt_ms)
    if kind == "spiking":
        given = [samples.sample(place) for place in range(len(samples))]
    else:
        columns = np.array(samples.names)[samples.channel], samples.time_ms
        given = list(zip(*(np.split(one, samples.starts[1:-1]) for one in columns), strict=True))
    assert share(imported(classifier, to_pynn), given, classifier.decide(samples).label) >= 0.99


def test_the_cell_is_told_from_the_equations_whatever_their_names(race):
    neuron = sf.Neuron(
        equations="dq/dt = -q / (4*ms) : amp\ndy/dt = (q - y*leak) / (0.25*nF) : volt\n"
        "leak = 25*nS : siemens",
        on_input="q = q + w",
        weight_unit="pA",
        threshold="12*mV < y",
    )
    script = to_pynn(race[0].replace(neuron=neuron))
    for part in ("sim.IF_curr_exp", "'tau_m': 10.0", "'tau_syn_I': 4.0", "'v_thresh': 12.0"):
        assert part in script
    assert "GAINS = [0.004, 0.004]" in script


@pytest.mark.parametrize(
    ("neuron", "reason"),
    [
        ("adex", "'adex', since it has the term"),
        ("izhikevich", "'izhikevich', since its potential does not follow a standard equation"),
        (JUMPS.to_dict() | {"on_input": "v += w * rand()"}, "has noise"),
        (JUMPS.to_dict() | {"initial": {"v": "-55*mV"}}, "does not start at rest"),
    ],
)
def test_other_neurons_are_refused_by_name(race, neuron, reason):
    with pytest.raises(sf.SpikefrontError, match=reason):
        to_pynn(race[0].replace(neuron=neuron))


def test_what_else_pynn_cannot_express(signal_classifier, awkward_fuzzy_front, race):
    events = signal_classifier("events")[0]
    deep = sf.Network(2, 1, 2, [0, 2], [2, 3], [30.0, 30.0], [1, 1])
    for classifier, reason in (
        (signal_classifier("graded")[0], "graded inputs"),
        (events.replace(neuron="srm_alpha"), "its reset of g"),
        (awkward_fuzzy_front.chosen, "the synapse model"),
        (race[0].replace(neuron=IZHIKEVICH, network=deep), "fires only once"),
    ):
        with pytest.raises(sf.SpikefrontError, match=reason):
            to_pynn(classifier)
