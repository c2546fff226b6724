"""A trained classifier: an encoder, a network with its models, and a readout."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront import documents
from spikefront.arrays import Floats
from spikefront.classifier.sizes import SIZES
from spikefront.classifier.stored import StoredNetwork, StoredNeuron, StoredPathway
from spikefront.classifier.task import Task
from spikefront.classifier.tolerance import tolerance
from spikefront.coding import Decisions, Encoder, Readout
from spikefront.coding.labels import Label, class_numbers, sample_weights
from spikefront.coding.readouts import FAR, lowest, softmin
from spikefront.equations import Model
from spikefront.errors import DivergenceError, SpikefrontError
from spikefront.hardware import Chips, StoredHardware
from spikefront.network import Population
from spikefront.records import Part, held_as
from spikefront.simulation import Simulator, Traces
from spikefront.simulation.clock import Clock
from spikefront.simulation.simulator import shared_simulator
from spikefront.simulation.spikes import Spikes
from spikefront.simulation.variation import NO_VARIATION, Variation

#: The most samples, and input spikes, that are simulated at once. This bounds the memory.
_CHUNK_SAMPLES, _CHUNK_SPIKES = 32_768, 1 << 22
#: The measures that also count samples of a class that was not in training.
_OF_ALL_SAMPLES = ("error", "tied", "silent")


def from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """Return a classifier as version 2 stores it. The kind of its coding went without saying."""
    kind = "rate" if stored["kind"] == "fuzzy" else "latency"
    return {**stored, "coding": {**stored["coding"], "kind": kind}}


NETWORK_FILE = documents.Format("spikefront network", (from_version_1,))


class Classifier(Part):
    """A trained network with all that it needs to classify samples.

    For a table, `X` is a DataFrame, whose columns are found by name, or an array with the training
    columns in their order.
    """

    #: What the hidden neurons are called, before their number.
    HIDDEN: ClassVar[str] = "h"

    kind: str = "classifier"
    classes: tuple[Label, ...]
    #: The encoder, which turns samples into input spikes.
    coding: Annotated[Encoder, held_as(Encoder.of, Encoder.to_dict)]
    duration_ms: pydantic.PositiveFloat
    dt_ms: pydantic.PositiveFloat
    neuron: StoredNeuron
    network: StoredNetwork
    #: The synapse models. Terminals in no pathway deliver their plain weight.
    pathways: tuple[StoredPathway, ...] = ()
    readout: Annotated[Readout, held_as(Readout.of, Readout.to_dict)]
    #: The limits that it was found within.
    hardware: StoredHardware | None = None
    #: The share of probability that is spread evenly over the classes, for what it has not seen.
    doubt: Annotated[float, pydantic.Field(ge=0, lt=1)] = 0.0
    #: With a sample's own inputs, it decides the noise of a neuron that has any.
    seed: pydantic.NonNegativeInt = 0

    @pydantic.model_validator(mode="after")
    def _check_parts(self) -> Self:
        Clock(self.duration_ms, self.dt_ms)
        has = self.network.n_inputs, self.network.n_outputs, len(self.classes)
        outputs = self.readout.output_names([""] * len(self.priority))
        needs = len(self.coding.names), len(outputs), len(self.priority)
        if has != needs:
            raise ValueError(f"it has {has} inputs, outputs and classes, but needs {needs}")
        if self.pathways and self.readout.ONCE:
            raise ValueError("a readout of first spikes takes no synapse models")
        return self

    @property
    def priority(self) -> tuple[int, ...]:
        """The class numbers in the order in which they win ties. The first is given to silence."""
        return self.readout.priority

    @property
    def silence_is_error(self) -> bool:
        """Whether a silent sample counts as wrong whatever class it is given."""
        return self.readout.SILENCE_IS_ERROR

    @property
    def clock(self) -> Clock:
        """The length of a sample and of its steps."""
        return Clock(self.duration_ms, self.dt_ms)

    @property
    def names(self) -> list[str]:
        """A name for each neuron: inputs, hidden neurons and outputs."""
        hidden = [f"{self.HIDDEN}{place + 1}" for place in range(self.network.n_hidden)]
        return [*self.coding.names, *hidden, *self.readout.output_names([*map(str, self.classes)])]

    @property
    def models(self) -> list[Model]:
        """The neuron model, then the synapse models."""
        return [self.neuron, *(model for pathway in self.pathways for model in pathway.models)]

    @property
    def rules(self) -> Sequence[Any]:
        """The network as IF-THEN rules, if it can be read so."""
        return ()

    def simulator(self, backend: str = "compiled") -> Simulator:
        """Return a simulator with this classifier's neuron and clock."""
        return shared_simulator(self.neuron, self.duration_ms, self.dt_ms, backend)

    def sizes(self) -> dict[str, float]:
        """Return the measures that need no data, ``connections`` among them."""
        live, features = Population.of([self.network]).pruned(), self.coding.features
        return {name: size(live, features)[0].item() for name, size in SIZES.items()}

    def costs(self, table: Any) -> Floats:
        """Simulate samples. Return (classes, samples): the lowest wins; all infinite is silence.

        A difference of 1 makes a class e times as probable.
        """
        return np.hstack(list(self._costs(table)))

    def decide(self, X: Any) -> Decisions:
        """Return each sample's class number, and which samples were tied or silent."""
        parts = [lowest(cost, self.priority) for cost in self._costs(X)]
        return Decisions(*map(np.concatenate, zip(*parts, strict=True)))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each sample."""
        mixed = len({type(label) for label in self.classes}) > 1
        text = isinstance(self.classes[0], str)
        classes = np.array(self.classes, dtype=object if mixed or text else None)
        return np.asarray(classes[self.decide(X).label])

    def predict_proba(self, X: Any) -> Floats:
        """Return (samples, classes) scores that sum to 1, the highest for the prediction."""
        tie_break = np.argsort(self.priority)[:, None] * 1e-7
        parts = [softmin(np.minimum(cost, FAR) + tie_break) for cost in self._costs(X)]
        return np.hstack(parts).T * (1 - self.doubt) + self.doubt / len(self.classes)

    def measure(self, X: Any, y: Any, sample_weight: Any = None) -> dict[str, float]:
        """Return the measures that need data: at least ``error``, ``tied`` and ``silent``."""
        samples = self.coding.samples(X)
        labels = class_numbers(y, self.classes, len(samples))
        parts = [
            {
                name: of()[0]
                for name, of in self.readout.measures(spikes, labels[part].clip(0)).items()
            }
            for part, spikes in self._simulated(samples, hidden=True)
        ]
        values = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        values["error"] |= labels < 0
        every = sample_weights(sample_weight, len(labels))
        known = every * (labels >= 0)  # A class that is new has no target or output.
        every, known = every / every.mean(), known / (known.mean() or 1)
        return {
            name: float(self.readout.mean(name, own, every if name in _OF_ALL_SAMPLES else known))
            for name, own in values.items()
        }

    def tolerance(self, X: Any, y: Any, seed: int = 0) -> pd.DataFrame:
        """Return the ``error`` at each ``level`` of each ``perturbation``, which acts alone.

        ``"bits"`` rounds the weights, and ``"mismatch"`` and ``"jitter"`` are as in `Hardware`.
        ``"none"`` is the network as it is. ``"hardware"``, if it was found for chips that differ,
        is its error on such chips. Each decision is made on a new chip, and with new noise, that no
        search has seen.
        """
        return tolerance(self, X, y, seed)

    def task(self, samples: Any, labels: Any = None, weights: Floats | None = None) -> Task:
        """Return checked samples, encoded for this classifier, with their class numbers."""
        task = Task.of(self.simulator(), self.coding, self.readout, samples, labels, weights)
        return replace(task, chips=Chips(self.noise(samples)))

    def noise(self, samples: Any) -> Variation:
        """Return the noise that checked samples meet, whatever other samples come with them."""
        if not self.neuron.is_noisy:
            return NO_VARIATION
        return Variation(seed=self.seed, stream=self.coding.fingerprints(samples, self.clock))

    def traces(self, X: Any) -> Iterator[tuple[Floats, Traces]]:
        """Yield, for each of a few samples, the inputs' spike times and the others' state."""
        pathways, once = [stored.pathway for stored in self.pathways], self.readout.ONCE
        samples, simulator = self.coding.samples(X), self.simulator()
        for place, input_ms in enumerate(self.coding.spikes_ms(samples, self.clock)):
            noise = self.noise(samples[place : place + 1])
            traces = simulator.traces(self.network, input_ms, pathways, once=once, variation=noise)
            yield self.clock.milliseconds(self.clock.spike_steps(input_ms)), traces

    def evidence(self, X: Any) -> Iterator[Floats]:
        """Yield, for each sample, the sums of those outputs that add up: (outputs, steps)."""
        return (np.empty((0, 0)) for _ in range(len(self.coding.samples(X))))

    def save(self, path: str | Path) -> None:
        """Write this classifier, whole, to a JSON file that `spikefront.load` reads."""
        NETWORK_FILE.write(path, self.to_dict())

    def __repr__(self) -> str:
        return (
            f"<{type(self).__name__}: {len(self.classes)} classes, {self.network.n_inputs} inputs, "
            f"{self.network.n_connections} connections, neuron {self.neuron.name}>"
        )

    __str__ = __repr__

    def _repr_html_(self) -> str:
        from spikefront.plots.notebook import classifier_card

        return classifier_card(self)

    def _costs(self, X: Any) -> Iterator[Floats]:
        for _, spikes in self._simulated(self.coding.checked(X)):
            yield self.readout.cost(spikes)[0].astype(float, copy=False)

    def _simulated(self, samples: Any, hidden: bool = False) -> Iterator[tuple[slice, Spikes]]:
        size = int(
            np.clip(_CHUNK_SPIKES // self.coding.most_spikes(self.clock), 32, _CHUNK_SAMPLES)
        )
        population = Population.of([self.network])
        for first in range(0, max(1, len(samples)), size):
            part = slice(first, first + size)
            spikes = self.task(samples[part]).spikes(population, [self.pathways], hidden)
            if spikes.diverged.any():
                raise DivergenceError(
                    f"{self.neuron.origin}: a neuron's state became NaN or infinite before it "
                    "fired. Check the equations and weights, or choose a shorter time step."
                )
            yield part, spikes


class FirstSpikeClassifier(Classifier):
    """A network of neurons that fire at most once, with latency-coded inputs."""

    kind: str = "first_spike"


def as_classifier(given: Any) -> Classifier:
    """Return what a user gave as a classifier, or say what to give instead."""
    if not isinstance(given, Classifier):
        raise SpikefrontError(
            f"Give a classifier, such as front.chosen, not a {type(given).__name__}."
        )
    return given
