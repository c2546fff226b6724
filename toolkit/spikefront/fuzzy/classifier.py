"""The classifier of a fuzzy network, which can be read as rules."""

from typing import Any, Self

import numpy as np
import pydantic

from spikefront.classifier import Classifier
from spikefront.coding import MostSpikes, RateCoding
from spikefront.equations import Synapse
from spikefront.fuzzy.design import with_field
from spikefront.fuzzy.network import FIELD, FuzzyNetwork
from spikefront.fuzzy.rules import Condition, Rule, Rules

_FIELDS = dict(zip(("centre_hz", "width_hz", "inhibition"), FIELD, strict=True))


class FuzzyClassifier(Classifier):
    """Rate-coded inputs, a hidden neuron for each rule, and an output for each class.

    The first terminals of its network are the conditions, from inputs to rules, and make its one
    pathway. The others run on to the outputs, of which the one with the most spikes wins.
    """

    HIDDEN = "r"

    kind: str = "fuzzy"
    #: The weight in `network` that stands for an output weight of 1.
    gain: pydantic.PositiveFloat

    @pydantic.model_validator(mode="before")
    @classmethod
    def _from_fuzzy_terms(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Let the names of the properties below set the parts, as version 1 of the file does."""
        parts = dict(given)
        if parts.keys() & {"synapses", *_FIELDS}:
            old = dict(next(iter(parts.get("pathways", ())), {}))
            values = {new: parts.pop(name) for name, new in _FIELDS.items() if name in parts}
            values = old.get("values", {}) | values
            models = parts.pop("synapses", old.get("models"))
            terminals = 0, len(values.get("centre", ()))
            parts["pathways"] = [{"models": models, "terminals": terminals, "values": values}]
        for name, new in {"tie_order": "priority", "temperature": "temperature"}.items():
            if name in parts:
                old = dict(parts.get("readout", {"kind": "most_spikes"}))
                parts["readout"] = old | {new: parts.pop(name)}
        coding: Any = parts.get("coding")
        if getattr(coding, "kind", None) == "latency":  # as fit_coding makes it
            parts["coding"] = RateCoding.like(coding)
        return parts

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        parts = type(self.coding), type(self.readout), [set(one.values) for one in self.pathways]
        if parts != (RateCoding, MostSpikes, [set(FIELD)]):
            raise ValueError("it needs a rate coding, one pathway of fields and the most spikes")
        with_field(self.synapses)
        network, size = self.network, len(self.centre_hz)
        layer = np.searchsorted(
            [network.n_inputs, network.n_inputs + network.n_hidden],
            [network.source, network.target],
            side="right",
        )
        expected = np.arange(len(network.source)) >= size
        whole = size == len(self.width_hz) == len(self.inhibition) <= len(expected)
        whole &= self.pathways[0].terminals == (0, size) and min(self.width_hz, default=1) > 0
        if not whole or (layer != [expected, expected + 1]).any():
            raise ValueError("each condition needs a centre, a width, an inhibition and a terminal")
        if any(len(c.values) != 2 or c.values[0] >= c.values[1] for c in self._rates.channels):
            raise ValueError("each input must be coded by one rising line")
        if self._rates.fastest_hz > 500 / self.dt_ms:
            raise ValueError("an input fires more than once in two steps")
        return self

    @property
    def _rates(self) -> RateCoding:
        return RateCoding.of(self.coding)

    @property
    def synapses(self) -> tuple[Synapse, ...]:
        """The models on each condition."""
        return self.pathways[0].models

    @property
    def centre_hz(self) -> tuple[float, ...]:
        """The centre of each condition's receptive field."""
        return self.pathways[0].values["centre"]

    @property
    def width_hz(self) -> tuple[float, ...]:
        """Its width."""
        return self.pathways[0].values["width"]

    @property
    def inhibition(self) -> tuple[float, ...]:
        """How strongly each condition inhibits its rule where it fails."""
        return self.pathways[0].values["inhibition"]

    @property
    def tie_order(self) -> tuple[int, ...]:
        """The class numbers in the order in which they win exact ties."""
        return self.priority

    @property
    def temperature(self) -> float:
        """A lead of this many spikes makes a class e times as probable."""
        return MostSpikes.of(self.readout).temperature

    def wired(self, backend: str = "compiled") -> FuzzyNetwork:
        """Return the network ready to run on rates from ``coding.apply``, for spikes and traces."""
        fields = np.array([self.centre_hz, self.width_hz, self.inhibition])
        return FuzzyNetwork(self.simulator(backend), self.network, self.synapses, fields)

    @property
    def rules(self) -> Rules:
        """The hidden neurons as IF-THEN rules."""
        network, size = self.network, len(self.centre_hz)
        weights = np.zeros((network.n_hidden, network.n_outputs))
        rule, output = network.source[size:] - network.n_inputs, network.target[size:]
        weights[rule, output - network.n_neurons] = network.weight[size:] / self.gain
        conditions: list[list[Condition]] = [[] for _ in weights]
        for terminal, field in enumerate(zip(self.centre_hz, self.width_hz, strict=True)):
            channel = self._rates.channels[network.source[terminal]]
            conditions[network.target[terminal] - network.n_inputs].append(
                Condition.on(channel, *field)
            )
        joint = "AND" if any(self.inhibition) else "OR"
        return Rules(
            Rule(tuple(own), joint, dict(zip(self.classes, weight.tolist(), strict=True)))
            for own, weight in zip(conditions, weights, strict=True)
        )

    def sizes(self) -> dict[str, float]:
        shared = super().sizes()
        own = {"conditions": len(self.centre_hz), "rules": self.network.n_hidden}
        return own | {name: shared[name] for name in ("connections", "features")}
