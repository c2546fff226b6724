"""The classifier that a search evolves: one spike an input, and a class from spike times."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pydantic
from numpy.typing import NDArray

from spikefront.classifier.base import Classifier, StoredNetwork, StoredNeuron
from spikefront.classifier.trial import Task, Trial, network_sizes
from spikefront.coding import FirstToFire, NearestTarget
from spikefront.coding.labels import class_numbers
from spikefront.network import Population
from spikefront.simulation import Simulator
from spikefront.simulation.clock import Clock


class FirstSpikeClassifier(Classifier):
    """A network of neurons that fire at most once, with latency-coded inputs."""

    kind: Literal["first_spike"] = "first_spike"
    neuron: StoredNeuron
    network: StoredNetwork
    readout: FirstToFire | NearestTarget = pydantic.Field(discriminator="kind")

    @pydantic.model_validator(mode="after")
    def _check(self) -> Self:
        Clock(self.duration_ms, self.dt_ms)
        has = self.network.n_inputs, self.network.n_outputs, len(self.classes)
        needs = len(self.coding.channels), self.readout.n_outputs, len(self.priority)
        if has != needs:
            raise ValueError(f"it has {has} inputs, outputs and classes, but needs {needs}")
        return self

    @property
    def priority(self) -> tuple[int, ...]:
        return self.readout.priority

    @property
    def silence_is_error(self) -> bool:
        return self.readout.silence_is_error

    def simulator(self, backend: str = "compiled") -> Simulator:
        """Return a simulator with this classifier's neuron and clock."""
        return Simulator(self.neuron, self.duration_ms, self.dt_ms, backend)

    def costs(self, table: pd.DataFrame) -> NDArray[np.floating]:
        time_ms = self.simulator().first_spikes([self.network], self.coding.apply(table))[0].T
        steps = Clock(self.duration_ms, self.dt_ms).spike_steps(time_ms)
        cost = self.readout.cost(steps, self.dt_ms)
        return np.multiply(cost, self.dt_ms / self.readout.temperature_ms, dtype=float)

    def sizes(self) -> dict[str, float]:
        sizes = network_sizes(Population.of([self.network]).pruned(), self.coding.features)
        return {name: values[0].item() for name, values in sizes.items()}

    def measure(self, X: Any, y: Any) -> dict[str, float]:
        simulator, labels = self.simulator(), class_numbers(y, self.classes, len(X))
        fit = "rmse_ms" if isinstance(self.readout, NearestTarget) else "loss"
        totals = dict.fromkeys([fit, "spikes", "decision_ms"], 0.0)
        power, first = {name: 2 if name == "rmse_ms" else 1 for name in totals}, 0
        for rows in self._chunks(X):
            inputs = simulator.clock.spike_steps(self.coding.apply(rows).T)
            own, first = labels[first : first + len(rows)], first + len(rows)
            known = (own >= 0).astype(np.float32)  # A class that is new has no target or output.
            task = Task(simulator, self.readout, inputs, own.clip(0), known, self.coding.features)
            trial = Trial(task, Population.of([self.network]))
            for name in totals:
                totals[name] += getattr(trial, name)[0] ** power[name] * len(rows)
        n_known = max(1, int((labels >= 0).sum()))
        means = {
            name: float(total / n_known) ** (1 / power[name]) for name, total in totals.items()
        }
        return {**super().measure(X, y), **means}
