"""A signal network as a stream in C: where its inputs and neurons keep what they have sent."""

from typing import Any

from spikefront.export.c_source import Columns
from spikefront.export.deployed import Deployed
from spikefront.signals import SignalEncoder
from spikefront.signals.encoders import GRADED

#: Single precision counts steps so far.
MOST_STEPS = 2**24


class Rings:
    """Two rings hold the past: one of values, then one of spikes. Both turn by a place a step.

    A source has a stretch as long as its longest delay needs. Its latest stands at its `place`, and
    a terminal reads at its `tap`, which lies its delay further on.
    """

    def __init__(self, deployed: Deployed):
        network, coding = deployed.classifier.network, SignalEncoder.of(deployed.classifier.coding)
        lengths = [1] * (network.n_inputs + network.n_hidden)
        for source, _, delay, _ in deployed.plain:
            lengths[source] = max(lengths[source], delay + 1)
        counted = () if getattr(coding, "merged", False) else ("events",)
        valued = [kind in (*GRADED, *counted) for _, kind in coding.inputs]
        valued += [False] * network.n_hidden
        self.n_values = sum(length * own for length, own in zip(lengths, valued, strict=True))
        self.n_spikes = sum(lengths) - self.n_values
        ends, places = [self.n_values, 0], []
        for length, own in zip(lengths, valued, strict=True):
            places.append(ends[own])
            ends[own] += length
        self.graded = coding.graded
        #: The channels that any input reads, and the kinds of input.
        self.channels = sorted({channel for channel, _ in coding.inputs} - {-1})
        #: The `Peak` of those that have one.
        peaks = getattr(coding, "peaks", ())
        self.peaks = {peak.channel: peak for peak in peaks if peak.channel in self.channels}
        self.kinds = list(dict.fromkeys(kind for _, kind in coding.inputs))
        numbers = {channel: number for number, channel in enumerate(self.channels)}
        self.inputs: Columns = {
            "place": places[: network.n_inputs],
            "channel": [numbers.get(channel, 0) for channel, _ in coding.inputs],
            "kind": [self.kinds.index(kind) for _, kind in coding.inputs],
        }
        self.neuron_places = places[network.n_inputs :]
        self.taps = [places[source] + delay for source, _, delay, _ in deployed.plain]
        #: Whether each terminal carries other values than 0 and 1.
        self.valued = [valued[terminal[0]] for terminal in deployed.plain]
        self._largest = 2 * max(sum(lengths), len(self.taps), network.n_neurons)

    def values(self, cell: str) -> dict[str, Any]:
        """Return what the template of a stream needs, whose readings are of the type `cell`."""
        return {
            "rings": self,
            "cell": cell,
            "state_type": "predict_sum" if cell == "double" else cell,
            "index": "int16_t" if self._largest < 2**15 else "int32_t",
        }
