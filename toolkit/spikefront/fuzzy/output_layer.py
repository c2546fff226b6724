"""The output layer of a fuzzy network while it learns."""

import numpy as np

from spikefront.arrays import Bools, Floats, Ints, Places
from spikefront.equations import Synapse
from spikefront.fuzzy.design import Design, RuleBase, built_in
from spikefront.network import Network
from spikefront.simulation import Pathway, Simulator
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.trains import TrainJob


class OutputLayer:
    """The outputs on the rules' spikes, which learning does not change and so are made once."""

    def __init__(
        self,
        design: Design,
        rules: RuleBase,
        rates_hz: Floats,
        labels: Places,
        weights: Floats,
        simulator: Simulator | None,
    ):
        hidden = design.wire(rules, simulator=simulator)
        self.simulator, self._gain = hidden.simulator, design.gain
        result = hidden.run(rates_hz)
        self.spikes = result.padded(self.simulator.clock.n_steps)
        #: Each rule's mean rate, as a share of its full rate.
        self.activity = result.counts.mean(axis=0) / (design.rule_hz * design.duration_ms / 1000)
        self.right = labels[:, None] == np.arange(weights.shape[1])
        self.peak_count = design.output_hz * design.duration_ms / 1000
        self._frozen = design.output_layer(weights, simulator).circuit
        self._plastic: Circuit | None = None

    def race(self, batch: Places, weights: Floats) -> tuple[Bools, Ints]:
        """Mark each sample's busiest wrong outputs, and return the right one's lead in spikes."""
        fields = self._frozen.fields.copy()
        fields[..., 0] = weights.ravel() * self._gain
        counts = self.simulator.run_trains(
            TrainJob(self._frozen, self.spikes[batch], None, fields)
        ).counts
        right = self.right[batch]
        busiest = np.where(right, -1, counts).max(axis=1, keepdims=True)
        return (counts == busiest) & ~right, counts[right] - busiest[:, 0]

    def plastic(
        self,
        inputs: Ints,
        weights: Floats,
        models: list[Synapse],
        values: dict[str, Floats],
        teacher_weight: float | None = None,
    ) -> tuple[Floats, Ints]:
        """Run samples with plasticity; return their changes and the outputs' spike counts.

        `values` holds parameters as (samples, classes). With a `teacher_weight`, an input for each
        class follows the rules.
        """
        if self._plastic is None:
            self._plastic = self._circuit(models, list(values), teacher_weight)
        circuit, size = self._plastic, weights.size
        fields = circuit.fields.repeat(len(inputs), axis=0)
        fields[:, :size, 0] = weights.ravel()
        for place, (name, _) in enumerate(circuit.chains[0].fields.values()):
            if name in values:
                fields[:, :size, place] = np.tile(values[name], len(weights))
        result = self.simulator.run_trains(
            TrainJob(circuit, inputs, None, fields, keep_fields=True)
        )
        return result.fields[:, :size, 0].reshape(-1, *weights.shape) - weights, result.counts

    def _circuit(
        self, models: list[Synapse], varied: list[str], teacher_weight: float | None
    ) -> Circuit:
        network = self._frozen.network
        values = {**dict.fromkeys(varied, 0.0), "gain": self._gain}
        pathway = Pathway([*models, built_in(Synapse, "gain")], slice(len(network.source)), values)
        if teacher_weight is not None:
            n_inputs, outputs = network.n_inputs, np.arange(network.n_outputs)
            network = Network(
                n_inputs + len(outputs),
                0,
                len(outputs),
                np.append(network.source, n_inputs + outputs),
                np.append(network.target, n_inputs + outputs) + len(outputs),
                np.append(network.weight, outputs * 0 + teacher_weight * self._gain),
                np.append(network.delay_ms, outputs * 0),
            )
        return Circuit.of(network, [pathway])
