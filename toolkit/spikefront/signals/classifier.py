"""A trained signal network, whose outputs add up the spikes of its neurons."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
import pydantic

from spikefront.arrays import Floats
from spikefront.classifier import Classifier
from spikefront.coding import Readout
from spikefront.coding.readouts import Priority, Values
from spikefront.records import held_as
from spikefront.signals.encoders import SignalEncoder
from spikefront.simulation import Traces
from spikefront.simulation.spikes import SummedSpikes, firing_part


class MostEvidence(Readout):
    """One output a class, which does not fire: it adds a terminal's weight for each spike.

    The largest sum at the end of a sample wins.
    """

    SUMS = True
    WORDS = (
        "Each class has an output that never fires: it adds up evidence, a weight for each spike "
        "that reaches it. The class with the most evidence at the end is the answer."
    )

    kind: Literal["most_evidence"] = "most_evidence"
    priority: Priority
    #: A lead of this much for each step of the sample makes a class e times as probable.
    temperature: pydantic.PositiveFloat

    def account(self, names: Sequence[str], outputs: Sequence[Floats], winner: int) -> str:
        others = [(own[-1], place) for place, own in enumerate(outputs) if place != winner]
        most, second = max(others, default=(0.0, winner))
        return (
            f"The output “{names[winner]}” ends with the most evidence, "
            f"{outputs[winner][-1] - most:.3g} more than “{names[second]}”."
        )

    def cost(self, spikes: SummedSpikes) -> Values:
        sums = spikes.outputs.round(9)  # Equal sums tie, however they were rounded.
        return np.asarray(sums / (-self.temperature * spikes.inputs.lengths.clip(1)))


class SignalClassifier(Classifier):
    """A network for signals or events. `duration_ms` is the length of a usual sample."""

    kind: str = "signal"
    coding: Annotated[SignalEncoder, held_as(SignalEncoder.of, SignalEncoder.to_dict)]
    readout: Annotated[MostEvidence, held_as(MostEvidence.of, MostEvidence.to_dict)]

    @pydantic.model_validator(mode="after")
    def _check_readout(self) -> Self:
        network = self.network
        first_output = network.n_inputs + network.n_hidden
        if self.pathways:
            raise ValueError("a signal network takes no synapse models")
        if (
            network.delay_ms[network.target >= first_output].any()
            or (network.source >= first_output).any()
        ):
            raise ValueError("its outputs must add up hidden neurons and inputs, with no delay")
        return self

    def traces(self, X: Any) -> Iterator[tuple[Floats, Traces]]:
        """Yield, for each of a few samples, the inputs' spike times and the hidden neurons' state.

        ``coding.drive`` has the values of graded inputs, and `evidence` those of the outputs.
        """
        samples, hidden = self.coding.samples(X), slice(self.network.n_hidden)
        for place in range(len(samples)):
            sample = samples[place : place + 1]
            found = self.simulator().traces(
                firing_part(self.network), self.coding.drive(sample), variation=self.noise(sample)
            )
            state = {name: values[hidden] for name, values in found.state.items()}
            traces = Traces(found.time_ms, state, found.spikes_ms[hidden])
            yield self.coding.spikes_ms(sample, self.clock)[0], traces

    def evidence(self, X: Any) -> Iterator[Floats]:
        """Yield, for each of a few samples, each class's sum after each step: (classes, steps)."""
        network, samples = self.network, self.coding.samples(X)
        first_output = network.n_inputs + network.n_hidden
        reads = network.target >= first_output
        weights = np.zeros((network.n_outputs, first_output))
        ends = network.target[reads] - first_output, network.source[reads]
        np.add.at(weights, ends, network.weight[reads])
        for place, (_, traces) in enumerate(self.traces(samples)):
            fired = np.zeros((network.n_hidden, len(traces.time_ms)))
            neuron, spike = np.nonzero(~np.isnan(traces.spikes_ms))
            fired[neuron, self.clock.steps(traces.spikes_ms[neuron, spike]).astype(int)] = 1
            inputs = self.coding.drive(samples[place : place + 1]).dense()[0].T
            yield (weights @ np.vstack([inputs, fired])).cumsum(axis=1)
