"""The parts of a fuzzy network (Raza et al., section 2), each measured on the simulator.

A dynamic synapse's efficacy at each rate, the receptive fields, and the learning windows.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from common import Claim, Experiment, Floats, options
from matplotlib.figure import Figure

import spikefront as sf
from spikefront import plots
from spikefront.coding import regular_trains
from spikefront.plots import BLUE, GREEN, GREY, ORANGE

#: Keeps the efficacy of the latest spike, where a script can read it.
METER = {"equations": "passed : 1", "on_pre": "passed = efficacy"}
DYNAMICS = {
    "depressing": {"U": 0.5, "tau_rec": "200*ms", "tau_facil": "1*ms"},
    "facilitating": {"U": 0.03, "tau_rec": "2*ms", "tau_facil": "150*ms"},
    "both": {"U": 0.05, "tau_rec": "50*ms", "tau_facil": "300*ms"},
}


def settled_efficacy(model: sf.Synapse, rates_hz: Floats) -> Floats:
    simulator, wire = sf.Simulator("lif", 4000), sf.Network(1, 0, 1, [0], [1], [1.0], [0.0])
    trains = regular_trains(rates_hz[:, None], 4000)
    pathway = sf.Pathway([model, sf.Synapse.from_dict(METER)])
    return simulator.spike_trains(wire, trains, [pathway]).state[0]["passed"][:, 0]


def window(name: str, lags_ms: Floats) -> tuple[Floats, Floats]:
    """Return the time from a presynaptic spike to the one postsynaptic spike, and the change."""
    network = sf.Network(2, 0, 1, [0, 1], [2, 2], [0.5, 30.0], [0.0, 0.0])
    inputs = np.column_stack([100 - lags_ms, np.full(len(lags_ms), 100)])
    trains = sf.Simulator("srm_alpha", 200).spike_trains(network, inputs, [sf.Pathway(name, [0])])
    return trains.spikes_ms[:, 0, 0] - inputs[:, 0], trains.weights[:, 0] - 0.5


def measure(n_points: int) -> dict[str, pd.DataFrame]:
    def curve(name: str, x: Floats, y: Floats) -> pd.DataFrame:
        return pd.DataFrame({"curve": name, "x": x, "y": y})

    # Rates whose intervals are whole steps, so that rounding adds no jitter.
    wide, near = (
        1000 / np.unique(np.geomspace(*ends, n_points).round(1)) for ends in ((5, 500), (7, 30))
    )
    dynamic = sf.Synapse.load("tsodyks_markram")
    fields = {
        f"{centre} Hz{words}": sf.Synapse.load(name).with_parameters(centre=f"{centre}*Hz")
        for name, words in (("receptive_field", ""), ("receptive_field_inhibitory", ", inhibitory"))
        for centre in (60, 100)
    }
    lags_ms = np.linspace(-80, 80, 2 * n_points).round(1)
    return {
        "dynamics": pd.concat(
            curve(name, wide, settled_efficacy(dynamic.with_parameters(**values), wide))
            for name, values in DYNAMICS.items()
        ),
        "fields": pd.concat(curve(n, near, settled_efficacy(m, near)) for n, m in fields.items()),
        "windows": pd.concat(
            curve(name, *window(name, lags_ms))
            for name in ("stdp", "anti_stdp", "stdp_multiplicative")
        ),
    }


def draw(curves: dict[str, pd.DataFrame]) -> Figure:
    figure = plots.new_figure(figsize=(10, 3.4))
    words = [
        ("dynamic synapses", "rate (Hz)", "settled efficacy"),
        ("receptive fields", "rate (Hz)", "efficacy"),
        ("learning windows", "post minus pre (ms)", "change of a weight of 0.5"),
    ]
    panels = figure.subplots(1, 3)
    for ax, table, (title, x, y) in zip(panels, curves.values(), words, strict=True):
        colours = [BLUE, ORANGE, GREEN] if table["curve"].nunique() == 3 else [BLUE, ORANGE] * 2
        for (name, own), colour in zip(table.groupby("curve", sort=False), colours, strict=True):
            ax.plot(own["x"], own["y"], "--" if "inhib" in str(name) else "-", c=colour, label=name)
        ax.axhline(0, color=GREY, lw=0.5)
        ax.set(title=title, xlabel=x, ylabel=y)
        ax.legend(
            fontsize=8, frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2
        )
    panels[0].set_xscale("log")
    return figure


def claims(curves: dict[str, pd.DataFrame]) -> Iterator[Claim]:
    both = curves["dynamics"].query("curve == 'both'")
    best, ends = both.iloc[both["y"].argmax()], both["y"].iloc[[0, -1]].max()
    yield Claim(
        "A synapse with depression and facilitation is over 1.5 times as strong at its best rate",
        "it has a best frequency",
        f"{best['x']:.0f} Hz, with {best['y'] / ends:.1f} times the efficacy at 2 or 200 Hz",
        best["y"] > 1.5 * ends,
    )
    fields = curves["fields"]
    peaks = fields.reset_index().loc[lambda t: t.groupby("curve", sort=False)["y"].idxmax(), "x"]
    yield Claim(
        "Each receptive field peaks within 3% of its centre",
        "60 and 100 Hz",
        ", ".join(f"{peak:.1f}" for peak in peaks),
        np.allclose(peaks, [60, 100, 60, 100], rtol=0.03),
    )
    stdp, anti = (curves["windows"].query(f"curve == '{name}'") for name in ("stdp", "anti_stdp"))
    apart = float(np.abs(stdp["y"] + anti["y"]).max())
    yield Claim(
        "STDP strengthens a synapse that fires first, else weakens it; anti-STDP is its negation",
        "figure 6",
        f"the windows sum to {apart:.1g} at most",
        bool(((stdp["y"] > 0) == (stdp["x"] >= 0)).all()) and apart < 1e-12,
    )


if __name__ == "__main__":
    with Experiment(options(__doc__, neuron=None, jobs=False).parse_args()) as experiment:
        curves = measure(30 if experiment.quick else 120)
        for name, table in curves.items():
            experiment.table(name, table)
        experiment.figure("synapses", draw(curves))
        experiment.claims(claims(curves))
