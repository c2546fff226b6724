"""Supervised Hebbian learning of the output weights (Raza et al., section 4)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray

from spikefront.equations import Synapse
from spikefront.errors import SpikefrontError
from spikefront.fuzzy.design import Design, RuleBase, StoredSynapse, built_in
from spikefront.fuzzy.network import input_steps
from spikefront.network import Bools, Floats, Ints, Network
from spikefront.records import Record
from spikefront.simulation import Pathway, Simulator
from spikefront.simulation.circuit import Circuit
from spikefront.simulation.trains import TrainJob

Labels = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Learning:
    """The course of a training."""

    #: At the start and after each update: (updates + 1, rules, classes).
    history: Floats
    #: For each update, the share of its samples that had not reached the goal.
    unmet: Floats
    #: For each update, the sum of its samples' negative changes.
    depression: Floats

    @property
    def weights(self) -> Floats:
        """The weights at the end: (rules, classes)."""
        return np.asarray(self.history[-1])


class _Hebbian(Record):
    #: The learning window. It keeps weights from 0 to 1, and its ``polarity`` of -1 negates it.
    window: StoredSynapse = pydantic.Field(default_factory=lambda: built_in(Synapse, "stdp"))
    #: The goal: the right output leads each other by this many spikes.
    margin: pydantic.PositiveFloat = 4.0
    #: The number of updates, each from one batch of samples.
    updates: pydantic.NonNegativeInt = 20
    batch_size: pydantic.PositiveInt = 256

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        if "polarity" not in self.window.parameters:
            raise ValueError(f"the window {self.window.name} needs the parameter polarity")
        return self

    def train(
        self,
        design: Design,
        rules: RuleBase,
        rates_hz: ArrayLike,
        labels: ArrayLike,
        weights: ArrayLike,
        seed: int = 0,
        simulator: Simulator | None = None,
    ) -> Learning:
        """Learn from (samples, inputs) rates and class numbers, starting at (rules, classes) weights."""
        rates, classes = np.asarray(rates_hz, dtype=float), np.asarray(labels)
        history = [_checked(rules, rates, classes, np.array(weights, dtype=float))]
        # No sample is simulated that no batch would hold.
        order = np.random.default_rng(seed).permutation(len(rates))
        order = order[: max(1, self.updates) * self.batch_size]
        layer = _OutputLayer(design, rules, rates[order], classes[order], history[0], simulator)
        batches = np.array_split(np.arange(len(order)), -(-len(order) // self.batch_size))
        unmet, depression, settled = [], [], 0
        for update in range(self.updates):
            batch = batches[update % len(batches)]
            # Weights that have not moved since a batch was last seen would give the same again.
            if settled < len(batches):
                rivals = layer.rivals(batch, history[-1], self.margin)
                changes = self._changes(layer, batch, rivals, history[-1], update)
                settled = 0 if len(changes) else settled + 1
            history.append((history[-1] + changes.sum(axis=0)).clip(0, 1))
            unmet.append(rivals.any(axis=1).mean())
            depression.append(changes.clip(max=0).sum())
        return Learning(np.array(history), np.array(unmet), np.array(depression))

    def _changes(
        self, layer: "_OutputLayer", batch: Labels, rivals: Bools, weights: Floats, update: int
    ) -> Floats:
        """Return the change that each sample asks for, as (samples, rules, classes)."""
        raise NotImplementedError


class ModifiedHebbian(_Hebbian):
    """The paper's rule, with no teacher: STDP for the right output and anti-STDP for its rivals.

    Only samples that have not reached the goal change the weights, so updates end once all have.
    """

    #: What revives a right output that is silent, as far as its parameter ``rescue`` says.
    rescue: StoredSynapse | None = pydantic.Field(
        default_factory=lambda: built_in(Synapse, "silence_rescue")
    )
    #: Scales the mean change for each output spike.
    rate: pydantic.PositiveFloat = 8.0
    #: Whether the rate falls to 0 over the updates, which settles weights where classes overlap.
    fading: bool = True

    def _changes(
        self, layer: "_OutputLayer", batch: Labels, rivals: Bools, weights: Floats, update: int
    ) -> Floats:
        unmet = rivals.any(axis=1)
        if not unmet.any():
            return np.empty((0, *weights.shape))
        batch, rivals = batch[unmet], rivals[unmet]
        right = layer.right[batch]
        models, values = [self.window], {"polarity": right - rivals * 1.0}
        if self.rescue is not None:
            models.append(self.rescue)
            values["rescue"] = right * self.rescue.code.constants.get("rescue", 0.0)
        changes, counts = layer.plastic(layer.spikes[batch], weights, models, values)
        # A window acts once for each output spike, which would make the busiest output the most
        # plastic. A silent output's change grows with the length of the sample instead.
        spikes = np.where(counts > 0, counts, layer.peak_count)
        rate = self.rate * (1 - self.fading * update / self.updates) / len(batch)
        return np.asarray(changes * (rate / spikes)[:, None])


class TeacherHebbian(_Hebbian):
    """Plain supervised Hebbian learning: a teacher train makes the right output fire, under STDP.

    It knows no goal, so its weights drift on. `margin` only measures its progress.
    """

    teacher_hz: pydantic.PositiveFloat = 50.0
    #: The teacher's weight, in output weights.
    teacher_weight: pydantic.PositiveFloat = 4.0
    #: Scales the mean change of a sample.
    rate: pydantic.PositiveFloat = 1.0

    def _changes(
        self, layer: "_OutputLayer", batch: Labels, rivals: Bools, weights: Floats, update: int
    ) -> Floats:
        right, clock = layer.right[batch], layer.simulator.clock
        trains = [layer.spikes[batch], input_steps(layer.simulator, right * self.teacher_hz)]
        longest = max(train.shape[2] for train in trains)
        for place, train in enumerate(trains):
            room = (0, 0), (0, 0), (0, longest - train.shape[2])
            trains[place] = np.pad(train, room, constant_values=clock.n_steps)
        changes, _ = layer.plastic(
            np.hstack(trains),
            weights,
            [self.window],
            {"polarity": right * 1.0},
            self.teacher_weight,
        )
        return changes * (self.rate / len(batch))


class _OutputLayer:
    """The outputs on the rules' spikes, which learning does not change and so are made once."""

    def __init__(
        self,
        design: Design,
        rules: RuleBase,
        rates_hz: Floats,
        labels: Labels,
        weights: Floats,
        simulator: Simulator | None,
    ):
        hidden = design.wire(rules, simulator=simulator)
        self.simulator, self._gain = hidden.simulator, design.gain
        self.spikes = hidden.run(rates_hz).padded(self.simulator.clock.n_steps)
        self.right = labels[:, None] == np.arange(weights.shape[1])
        self.peak_count = design.output_hz * design.duration_ms / 1000
        self._frozen = design.output_layer(weights, simulator).circuit
        self._plastic: Circuit | None = None

    def rivals(self, batch: Labels, weights: Floats, margin: float) -> Bools:
        """Mark the outputs that the right one does not lead by `margin`: (samples, classes)."""
        fields = self._frozen.fields.copy()
        fields[..., 0] = weights.ravel() * self._gain
        counts = self.simulator.run_trains(
            TrainJob(self._frozen, self.spikes[batch], None, fields)
        ).counts
        right = self.right[batch]
        return np.asarray((counts > counts[right][:, None] - margin) & ~right)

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


def _checked(rules: RuleBase, rates: Floats, labels: Labels, weights: Floats) -> Floats:
    n_rules, n_inputs = rules.kept.shape
    if weights.ndim != 2 or len(weights) != n_rules or not ((weights >= 0) & (weights <= 1)).all():
        raise SpikefrontError(f"weights must be ({n_rules}, classes) numbers from 0 to 1.")
    if not len(rates) or rates.shape != (*labels.shape, n_inputs):
        raise SpikefrontError(f"rates_hz must be (samples, {n_inputs}), with a label for each.")
    if not np.isin(labels, np.arange(weights.shape[1])).all():
        raise SpikefrontError(f"labels must be class numbers from 0 to {weights.shape[1] - 1}.")
    return weights
