"""One sample's course through a network, as the numbers that the page's script draws."""

import base64
from typing import Any

import numpy as np

from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.plots.activity import EVIDENCE, Activity, evidence_chart, spread
from spikefront.plots.layout import targets
from spikefront.plots.style import number

#: More hidden neurons show only their spikes. So do the last to fire of more outputs.
_MOST_HIDDEN, _MOST_OUTPUTS = 12, 40
#: The fewest and the most points of a curve.
_POINTS_OF_ONE = (100, 2000)


def lanes(
    classifier: Classifier, shown: Activity, neurons: list[int], points: int
) -> dict[str, Any]:
    """Return the signal, the course of `neurons` and the evidence, in about this many points."""
    network, dt_ms = classifier.network, classifier.dt_ms
    first_output = network.n_inputs + network.n_hidden
    hidden = [n for n in neurons if network.n_inputs <= n < first_output]
    outputs = [n for n in shown.spikes_ms if n >= first_output]
    outputs.sort(key=lambda n: shown.spikes_ms[n].min(initial=np.inf))
    traced = hidden * (len(hidden) <= _MOST_HIDDEN) + outputs[:_MOST_OUTPUTS]
    n_curves = len(traced) + len(shown.signal) + len(shown.evidence)
    points = int(np.clip(points // max(1, n_curves), *_POINTS_OF_ONE))
    key = ["Bars are spikes.", classifier.coding.timing(classifier.clock)]
    found: dict[str, Any] = {
        "ends_ms": shown.time.ends,
        "dt_ms": dt_ms,
        "ticks": shown.time.ticks(most=6),
        "targets": [(shown.time.place(ms), name) for name, ms in targets(classifier, 14)],
        "signal": [
            {"name": one.name, **_curve(spread(one.values), one.step_ms, points, peaks=False)}
            for one in shown.signal
        ],
        # The steps from each spike to the next, which are shorter to write than times.
        "spikes": [
            np.diff(np.rint(shown.spikes_ms[n] / dt_ms).astype(int), prepend=0).tolist()
            if n in shown.spikes_ms
            else None
            for n in neurons
        ],
        "potentials": {},
        "evidence": [],
    }
    if shown.signal:
        key.insert(0, "Each channel of the signal, at the top, fills its own height.")
    if traced:
        values, level = (
            shown.values[np.subtract(traced, network.n_inputs)],
            shown.potential.threshold,
        )
        low, high, words = _range(values, level)
        for neuron, own in zip(traced, (values - low) / (high - low or 1), strict=True):
            found["potentials"][neurons.index(neuron)] = _curve(own, dt_ms, points)
        if level is not None:
            found["threshold"] = round(1 + 254 * (level - low) / (high - low or 1))
        key.append(f"A neuron's curve shows {shown.potential.title} {words}")
    if len(shown.evidence):
        chart = evidence_chart(classifier, shown)
        found["evidence"] = [
            {"name": one.name, "colour": one.colour}
            | _curve(chart.y.place(one.y) / 100, dt_ms, points, peaks=False)
            for one in chart.series
        ]
        found["evidence_ticks"] = chart.y.ticks(most=4)
        key.append(f"The last curves show each class's {EVIDENCE}.")
    return found | {"key": " ".join(filter(None, key))}


def _range(values: Floats, threshold: float | None) -> tuple[float, float, str]:
    """Return the lowest and the highest potential that are drawn, and the same in words."""
    known = np.append(values[np.isfinite(values)], [] if threshold is None else threshold)
    low, high = known.min(), known.max()
    if threshold is not None and threshold > (rest := values[0, 0]):
        # Deep inhibition would flatten all that happens between rest and threshold.
        low = max(low, rest - (threshold - rest))
    words = f"from {number(low)} to {number(high)}" + ", cut off below" * bool(low > known.min())
    return low, high, words + ("." if threshold is None else "; the dashed line is its threshold.")


def _curve(shares: Floats, step_ms: float, points: int, peaks: bool = True) -> dict[str, Any]:
    """Encode values from 0 to 1 as the page reads them. Thinning can keep the `peaks`."""
    stride = -(-len(shares) // points)
    starts = np.arange(-(stride // 2), len(shares), stride).clip(0)
    kept = np.fmax.reduceat(shares, starts) if peaks else shares[::stride]
    levels = np.where(np.isfinite(kept), 1.5 + 254 * kept.clip(0), 0).astype(np.uint8)
    encoded = base64.b64encode(levels.tobytes().rstrip(b"\0")).decode()
    return {"step_ms": round(stride * step_ms, 9), "levels": encoded}
