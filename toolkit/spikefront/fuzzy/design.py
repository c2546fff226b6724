"""From a rule base to a network, with weights that are measured for the models in use."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Annotated, Literal, Self

import numpy as np
import pydantic
from numpy.typing import ArrayLike, NDArray

from spikefront.arrays import Bools, Floats
from spikefront.classifier.stored import StoredChain, StoredNeuron
from spikefront.coding.rates import regular_trains
from spikefront.equations import Model, Neuron, Synapse
from spikefront.errors import ModelError, SpikefrontError
from spikefront.fuzzy.network import FIELD, FuzzyNetwork
from spikefront.network import Network
from spikefront.records import Record
from spikefront.simulation import Pathway, Simulator
from spikefront.simulation.clock import Clock
from spikefront.simulation.simulator import shared_simulator


def with_field(models: tuple[Synapse, ...]) -> tuple[Synapse, ...]:
    """Return the models of a condition, of which one must be a receptive field."""
    if not any(model.parameters.keys() >= set(FIELD) for model in models):
        raise ValueError(f"one of them must have the parameters {', '.join(FIELD)}")
    return models


FieldChain = Annotated[StoredChain, pydantic.AfterValidator(with_field)]

#: Trains that drive a neuron, out of phase, while its weight is measured.
_PROBE_TRAINS = 8
_PROBE_WEIGHTS = 16


@dataclass(frozen=True, eq=False)
class RuleBase:
    """A Gaussian condition on each input for each rule, as (rules, inputs)."""

    centre_hz: Floats
    width_hz: Floats
    #: Which conditions are in use.
    kept: Bools

    @classmethod
    def of(cls, centre_hz: ArrayLike, width_hz: ArrayLike, kept: ArrayLike = True) -> Self:
        """Return a rule base; one width, or one for each input, may stand for all rules."""
        centres, widths, marks = np.broadcast_arrays(centre_hz, width_hz, kept)
        if centres.ndim != 2 or not (widths > 0).all() or not marks.any(axis=1).all():
            raise SpikefrontError(
                "A rule base needs (rules, inputs) centres, widths above 0, and a condition in "
                "each rule."
            )
        return cls(centres.astype(float), widths.astype(float), marks.astype(bool))


@cache
def built_in[Kind: Model](kind: type[Kind], name: str) -> Kind:
    """Return a built-in model, which is read only once."""
    return kind.load(name)


@cache
def _usual_synapses() -> tuple[Synapse, ...]:
    # Strong depression makes the drive nearly the same at every rate, so only the field selects.
    depressing = Synapse.load("tsodyks_markram").with_parameters(U=0.8, tau_rec="100*ms")
    return depressing, Synapse.load("receptive_field")


class Design(Record):
    """The models and the rates of a fuzzy network."""

    neuron: StoredNeuron = pydantic.Field(default_factory=lambda: built_in(Neuron, "lif"))
    #: The models on each condition. One must have the parameters centre, width and inhibition.
    synapses: FieldChain = pydantic.Field(default_factory=_usual_synapses)
    #: Whether a condition that fails inhibits its rule, which makes the rule an AND and not an OR.
    inhibitory: bool = True
    #: The input rates for a feature's least and greatest value.
    input_hz: tuple[pydantic.PositiveFloat, pydantic.PositiveFloat] = (60.0, 100.0)
    #: The rate of a rule whose conditions all hold, and of an output that it drives with weight 1.
    rule_hz: pydantic.PositiveFloat = 140.0
    output_hz: pydantic.PositiveFloat = 250.0
    duration_ms: pydantic.PositiveFloat = 200.0
    dt_ms: pydantic.PositiveFloat = 0.1

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        Clock(self.duration_ms, self.dt_ms)
        slowest, fastest = self.input_hz
        if not 2000 / self.duration_ms <= slowest < fastest <= 500 / self.dt_ms:
            raise ValueError(
                "input_hz must rise, from two or more spikes a sample to one in two steps at most"
            )
        return self

    def simulator(
        self, backend: Literal["compiled", "brian2"] = "compiled", n_threads: int = 1
    ) -> Simulator:
        """Return a simulator with this neuron and clock."""
        return shared_simulator(self.neuron, self.duration_ms, self.dt_ms, backend, n_threads)

    @property
    def gain(self) -> float:
        """The weight, in the neuron's unit, that an output weight of 1 stands for."""
        return float(_weights_for(self, (self.rule_hz,), self.output_hz, conditions=False)[0])

    def wire(
        self, rules: RuleBase, weights: ArrayLike | None = None, simulator: Simulator | None = None
    ) -> FuzzyNetwork:
        """Return the network of `rules`, with (rules, classes) output `weights` from 0 to 1.

        Without `weights`, the rules themselves are the outputs.
        """
        (rule, source), (n_rules, n_inputs) = rules.kept.nonzero(), rules.kept.shape
        size, centre = rules.kept.sum(axis=1)[rule], rules.centre_hz[rules.kept]
        # A faster input brings more spikes, each more depressed, so a weight depends on its centre.
        rates = tuple(np.linspace(*self.input_hz, 3).tolist())
        weight = np.interp(centre, rates, _weights_for(self, rates, self.rule_hz, True)) / size
        fields = np.array([centre, rules.width_hz[rules.kept], (size - 1) * self.inhibitory])
        layers, target = (0, n_rules), n_inputs + rule
        if weights is not None:
            outputs = self._output_terminals(np.asarray(weights, dtype=float), n_inputs)
            source, target = np.append(source, outputs[0]), np.append(target, outputs[1])
            weight = np.append(weight, outputs[2])
            layers = np.shape(weights)
        network = Network(n_inputs, *layers, source, target, weight, np.zeros(len(source)))
        return FuzzyNetwork(simulator or self.simulator(), network, self.synapses, fields)

    def output_layer(self, weights: Floats, simulator: Simulator | None = None) -> FuzzyNetwork:
        """Return the outputs alone, with the rules as their inputs."""
        terminals = self._output_terminals(weights, 0)
        network = Network(len(weights), 0, weights.shape[1], *terminals, np.zeros(weights.size))
        return FuzzyNetwork(simulator or self.simulator(), network, self.synapses, np.empty((3, 0)))

    def _output_terminals(
        self, weights: Floats, first: int
    ) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
        rule, output = np.indices(weights.shape).reshape(2, -1) + first
        return rule, output + len(weights), weights.ravel() * self.gain


@lru_cache(maxsize=32)
def _weights_for(
    design: Design, rates_hz: tuple[float, ...], wanted_hz: float, conditions: bool
) -> Floats:
    """Return, for inputs at each rate, the summed weight that makes the neuron fire as wanted."""
    n_rates, probes = len(rates_hz), np.arange(_PROBE_TRAINS)
    network = Network(_PROBE_TRAINS, 0, 1, probes, probes * 0 + _PROBE_TRAINS, probes, probes * 0)
    rates = np.repeat(rates_hz, _PROBE_WEIGHTS)[:, None]
    phases_ms = 1000 / rates * probes / _PROBE_TRAINS
    trains = regular_trains(rates, design.duration_ms) + phases_ms[..., None]
    values = dict(zip(FIELD, (rates, rates, np.zeros(1)), strict=True))
    pathway = Pathway(design.synapses, slice(None if conditions else 0), values)

    def enough(weights: Floats) -> Bools:
        each = weights.reshape(-1, 1) / _PROBE_TRAINS
        counts = design.simulator().spike_trains(network, trains, [pathway], weights=each).counts
        return counts.reshape(n_rates, -1) >= wanted_hz * design.duration_ms / 1000

    # Upwards in stages, because a weight that is far too strong may make the state overflow.
    for exponent in range(-16, 16, 4):
        grid = np.tile(np.logspace(exponent, exponent + 6, _PROBE_WEIGHTS), (n_rates, 1))
        if (reached := enough(grid)).any(axis=1).all():
            break
    if not reached.any(axis=1).all() or reached[:, 0].any():
        raise ModelError(
            f"{design.neuron.origin}: no weight brings it from below to {wanted_hz:g} Hz. "
            "Choose another rule_hz and output_hz."
        )
    for _ in range(2):
        low, high = (grid[np.arange(n_rates), reached.argmax(axis=1) - by] for by in (1, 0))
        grid = np.linspace(low, high, _PROBE_WEIGHTS, axis=1)
        reached = enough(grid)
    return np.asarray(grid[np.arange(n_rates), reached.argmax(axis=1)])
