"""Supervised Hebbian learning of the output weights (Raza et al., section 4)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike

from spikefront.arrays import Bools, Floats, Places
from spikefront.classifier.stored import StoredSynapse
from spikefront.equations import Synapse
from spikefront.errors import SpikefrontError
from spikefront.fuzzy.clustering import thinned_classes
from spikefront.fuzzy.design import Design, RuleBase, built_in
from spikefront.fuzzy.network import input_steps
from spikefront.fuzzy.output_layer import OutputLayer
from spikefront.records import Record
from spikefront.simulation import Simulator

#: How much of the change that all of an output's weights have in common a balanced step leaves out.
_COMMON = 0.9
#: A balanced step of a rule that always fires at its full rate, in plain steps.
_BALANCED_GAIN = 37.5
#: The least activity, as a share of the full rate, by which a rule's changes are divided.
_LEAST_ACTIVITY = 1e-3
#: The least share of the presentations that a class gets.
_LEAST_SHARE = 1 / 64


@dataclass(frozen=True, eq=False)
class WeightHistory:
    """The output weights during a training, and how far it was from its goal."""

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


class _Hebbian(Record, ABC):
    #: The learning window. It keeps weights from 0 to 1, and its ``polarity`` of -1 negates it.
    window: StoredSynapse = pydantic.Field(default_factory=lambda: built_in(Synapse, "stdp"))
    #: The goal: the right output leads each other by this many spikes.
    margin: pydantic.PositiveFloat = 3.0
    #: Whether samples that have reached the goal leave the weights alone.
    stops: bool = True
    #: The number of updates, each from one batch of samples.
    updates: pydantic.NonNegativeInt = 40
    batch_size: pydantic.PositiveInt = 128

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
        *,
        balanced: bool = False,
    ) -> WeightHistory:
        """Learn from (samples, inputs) rates and class numbers, from (rules, classes) weights.

        `balanced` suits rules that overlap, or of which some fire seldom, as on tables. It divides
        a rule's changes by its mean activity, and leaves out most of the change that an output's
        weights have in common. It makes no use of the classes.
        """
        rates, classes = np.asarray(rates_hz, dtype=float), np.asarray(labels)
        history = [_checked(rules, rates, classes, np.array(weights, dtype=float))]
        # No sample is simulated that no batch would hold.
        rng = np.random.default_rng(seed)
        most = max(1, self.updates) * self.batch_size
        order = _presentation_order(classes, most, rng)
        layer = OutputLayer(design, rules, rates[order], classes[order], history[0], simulator)
        batches = np.array_split(np.arange(len(order)), -(-len(order) // self.batch_size))
        unmet, depression, settled = [], [], 0
        for update in range(self.updates):
            batch = batches[update % len(batches)]
            # Weights that have not moved since a batch was last seen would give the same again.
            if settled < len(batches):
                rivals, lead = layer.race(batch, history[-1])
                taught = (lead < self.margin) | (not self.stops)
                settled = 0 if taught.any() else settled + 1
            changes = np.empty((0, *history[0].shape))
            if not settled:
                changes = self._changes(layer, batch[taught], rivals[taught], history[-1], update)
                changes /= len(batch)
            step = changes.sum(axis=0)
            step = _balance(step, layer.activity) if balanced else step
            history.append((history[-1] + step).clip(0, 1))
            unmet.append((lead < self.margin).mean())
            depression.append(changes.clip(max=0).sum())
        return WeightHistory(np.array(history), np.array(unmet), np.array(depression))

    @abstractmethod
    def _changes(
        self, layer: OutputLayer, batch: Places, rivals: Bools, weights: Floats, update: int
    ) -> Floats:
        """Return the change that each sample asks for, as (samples, rules, classes)."""


class ModifiedHebbian(_Hebbian):
    """The paper's rule, with no teacher: STDP for the right output and anti-STDP for its rival.

    The rival is the wrong output with the most spikes. If it `stops`, updates end once all samples
    have reached the goal.
    """

    #: What revives a right output that is silent, as far as its parameter ``rescue`` says.
    rescue: StoredSynapse | None = pydantic.Field(
        default_factory=lambda: built_in(Synapse, "silence_rescue")
    )
    #: Scales the mean change for each output spike.
    rate: pydantic.PositiveFloat = 8.0
    #: Whether the rate falls to 0 over the updates, which settles weights where classes overlap.
    fading: bool = True

    @pydantic.model_validator(mode="after")
    def _check_rescue(self) -> Self:
        if self.rescue is not None and "rescue" not in self.rescue.parameters:
            raise ValueError(f"{self.rescue.name} needs the parameter rescue")
        return self

    def _changes(
        self, layer: OutputLayer, batch: Places, rivals: Bools, weights: Floats, update: int
    ) -> Floats:
        right = layer.right[batch]
        # Equal rivals share the anti-STDP, or with many classes it would silence all outputs.
        polarity = right - rivals / rivals.sum(axis=1, keepdims=True).clip(1)
        models, values = [self.window], {"polarity": polarity}
        if self.rescue is not None:
            models.append(self.rescue)
            values["rescue"] = right * self.rescue.code.constants["rescue"]
        changes, counts = layer.plastic(layer.spikes[batch], weights, models, values)
        # A window acts once for each output spike, which would make the busiest output the most
        # plastic. A silent output's change grows with the length of the sample instead.
        spikes = np.where(counts > 0, counts, layer.peak_count)
        rate = self.rate * (1 - self.fading * update / self.updates)
        return np.asarray(changes * (rate / spikes)[:, None])


class TeacherHebbian(_Hebbian):
    """Plain supervised Hebbian learning: a teacher train makes the right output fire, under STDP.

    Unless it `stops`, its weights drift on, and `margin` only measures its progress.
    """

    stops: bool = False
    teacher_hz: pydantic.PositiveFloat = 50.0
    #: The teacher's weight, in output weights.
    teacher_weight: pydantic.PositiveFloat = 4.0
    #: Scales the mean change of a sample.
    rate: pydantic.PositiveFloat = 1.0

    def _changes(
        self, layer: OutputLayer, batch: Places, rivals: Bools, weights: Floats, update: int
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
        return changes * self.rate


def _presentation_order(labels: Places, most: int, rng: np.random.Generator) -> Places:
    """Return about `most` rows or fewer. A class that most batches would miss is repeated."""
    groups = thinned_classes(labels, most, rng)
    least = int(_LEAST_SHARE * sum(map(len, groups)))
    return rng.permutation(np.concatenate([np.resize(g, max(len(g), least)) for g in groups]))


def _balance(step: Floats, activity: Floats) -> Floats:
    """Return a (rules, classes) step in which the differences between the rules count most.

    Where rules overlap, a plain step moves all of an output's weights up or down together. A rate
    that is low enough to keep this from swinging takes hundreds of updates to tell the rules apart.
    """
    activity = np.maximum(activity, _LEAST_ACTIVITY)[:, None]
    common = step.sum(axis=0) / activity.sum()
    return np.asarray(_BALANCED_GAIN * (step / activity - _COMMON * common))


def _checked(rules: RuleBase, rates: Floats, labels: Places, weights: Floats) -> Floats:
    n_rules, n_inputs = rules.kept.shape
    if weights.ndim != 2 or len(weights) != n_rules or not ((weights >= 0) & (weights <= 1)).all():
        raise SpikefrontError(f"weights must be ({n_rules}, classes) numbers from 0 to 1.")
    if not len(rates) or rates.shape != (*labels.shape, n_inputs):
        raise SpikefrontError(f"rates_hz must be (samples, {n_inputs}), with a label for each.")
    if not np.isin(labels, np.arange(weights.shape[1])).all():
        raise SpikefrontError(f"labels must be class numbers from 0 to {weights.shape[1] - 1}.")
    return weights
