"""The classifier of a fuzzy network: rates in, and a class from spike counts."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront.arrays import Floats
from spikefront.classifier.base import Classifier, StoredNetwork, StoredNeuron
from spikefront.coding.labels import class_numbers
from spikefront.coding.readouts import lowest, softmin
from spikefront.fuzzy.design import StoredChain
from spikefront.fuzzy.network import FuzzyNetwork, shared_simulator
from spikefront.fuzzy.rules import Condition, Rule, Rules
from spikefront.simulation.clock import Clock

#: The least probability that the loss credits, so that one wrong label cannot dominate it.
_LEAST_PROBABILITY = 1e-3


class FuzzyClassifier(Classifier):
    """Rate-coded inputs, a hidden neuron for each rule, and an output for each class.

    The output with the most spikes wins, and of equals the one whose last spike came first.
    """

    kind: Literal["fuzzy"] = "fuzzy"
    neuron: StoredNeuron
    #: Its first rows are the conditions, from inputs to rules. The others run on to the outputs.
    network: StoredNetwork
    #: The models on each condition, and the values that each gives them.
    synapses: StoredChain
    centre_hz: tuple[float, ...]
    width_hz: tuple[pydantic.PositiveFloat, ...]
    inhibition: tuple[float, ...]
    #: The weight in `network` that stands for an output weight of 1.
    gain: pydantic.PositiveFloat
    #: The class numbers in the order in which they win exact ties.
    tie_order: tuple[int, ...]
    #: A lead of this many spikes makes a class e times as probable.
    temperature: pydantic.PositiveFloat

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        Clock(self.duration_ms, self.dt_ms)
        network, size = self.network, len(self.centre_hz)
        has = network.n_inputs, network.n_outputs, sorted(self.tie_order)
        needs = len(self.coding.channels), len(self.classes), list(range(len(self.classes)))
        if has != needs:
            raise ValueError(f"it has {has} inputs, outputs and class numbers, but needs {needs}")
        layer = np.searchsorted(
            [network.n_inputs, network.n_inputs + network.n_hidden],
            [network.source, network.target],
            side="right",
        )
        expected = np.arange(len(network.source)) >= size
        whole = size == len(self.width_hz) == len(self.inhibition) <= len(expected)
        if not whole or (layer != [expected, expected + 1]).any():
            raise ValueError("each condition needs a centre, a width, an inhibition and its row")
        if any(len(c.values) != 2 or c.values[0] >= c.values[1] for c in self.coding.channels):
            raise ValueError("each input must be coded by one rising line")
        if max(max(c.values[1], c.missing) for c in self.coding.channels) > 500 / self.dt_ms:
            raise ValueError("an input fires more than once in two steps")
        return self

    @property
    def priority(self) -> tuple[int, ...]:
        return self.tie_order

    @property
    def silence_is_error(self) -> bool:
        return True

    def wired(self, backend: str = "compiled") -> FuzzyNetwork:
        """Return the network ready to run on rates from ``coding.apply``, for spikes and traces."""
        simulator = shared_simulator(self.neuron, self.duration_ms, self.dt_ms, backend)
        fields = np.array([self.centre_hz, self.width_hz, self.inhibition])
        return FuzzyNetwork(simulator, self.network, self.synapses, fields)

    @property
    def rules(self) -> Rules:
        """The hidden neurons as IF-THEN rules."""
        network, size = self.network, len(self.centre_hz)
        weights = np.zeros((network.n_hidden, network.n_outputs))
        rule, output = network.source[size:] - network.n_inputs, network.target[size:]
        weights[rule, output - network.n_neurons] = network.weight[size:] / self.gain
        conditions: list[list[Condition]] = [[] for _ in weights]
        for row, field in enumerate(zip(self.centre_hz, self.width_hz, strict=True)):
            channel = self.coding.channels[network.source[row]]
            conditions[network.target[row] - network.n_inputs].append(Condition.on(channel, *field))
        joint = "AND" if any(self.inhibition) else "OR"
        return Rules(
            Rule(tuple(own), joint, dict(zip(self.classes, weight.tolist(), strict=True)))
            for own, weight in zip(conditions, weights, strict=True)
        )

    def costs(self, table: pd.DataFrame) -> NDArray[np.floating]:
        wired = self.wired()
        scores = wired.scores(wired.run(self.coding.apply(table))).T
        return np.where(scores.any(axis=0), -scores / self.temperature, np.inf)

    def sizes(self) -> dict[str, float]:
        return {
            "conditions": len(self.centre_hz),
            "rules": self.network.n_hidden,
            "connections": self.network.n_connections,
            "features": len(set(self.coding.features)),
        }

    def measure(self, X: Any, y: Any) -> dict[str, float]:
        wired, labels = self.wired(), class_numbers(y, self.classes, len(X))
        scores, spikes = [], 0.0
        for rows in self._chunks(X):
            rates = self.coding.apply(rows)
            result = wired.run(rates)
            scores.append(wired.scores(result))
            spikes += result.counts.sum() + np.ceil(rates * self.duration_ms / 1000).sum()
        score = np.vstack(scores)
        label, tied, silent = lowest(np.where(score.any(axis=1), -score.T, np.inf), self.priority)
        known = labels >= 0
        return {
            "error": float(((label != labels) | silent).mean()),
            "tied": float(tied.mean()),
            "silent": float(silent.mean()),
            "loss": loss(score[known], labels[known], self.temperature),
            "spikes": float(spikes / len(labels)),
        }


def loss(scores: Floats, labels: NDArray[np.intp], temperature: float) -> float:
    """Return the cross-entropy of (samples, classes) scores, in which silence earns no credit."""
    credit = softmin(-scores.T / temperature)[labels, np.arange(len(labels))] * scores.any(axis=1)
    return float(-np.log(credit + _LEAST_PROBABILITY).sum() / max(1, len(labels)))
