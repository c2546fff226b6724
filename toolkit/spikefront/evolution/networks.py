"""What the searches for first-spike networks share: settings, scoring and classifiers."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Literal

import numpy as np
import pydantic

from spikefront.classifier import FirstSpikeClassifier
from spikefront.classifier.base import StoredNeuron
from spikefront.classifier.trial import Task, Trial
from spikefront.coding import Coding
from spikefront.coding.labels import Label, class_weights
from spikefront.evolution import objectives
from spikefront.evolution.nsga2 import Genome, Scores
from spikefront.evolution.search import Method, Search
from spikefront.network import Population

#: Spike times that one call of the simulator returns, which bounds the memory of a generation.
_MOST_SPIKES = 1 << 22


class NetworkMethod(Method):
    """The settings that all searches for first-spike networks have."""

    #: The measure of fit if `objectives` names none.
    FIT: ClassVar[str]

    #: A `Neuron`, a built-in name or a model file.
    neuron: StoredNeuron = pydantic.Field(default="srm_alpha", validate_default=True)
    #: Names in `OBJECTIVES`, or functions of a `Network`.
    objectives: tuple[str | Callable[..., float], ...] = pydantic.Field(
        default=("connections",), validate_default=True
    )
    #: No larger network enters the front.
    max_connections: pydantic.PositiveInt | None = None
    #: ``"balanced"``, or a weight for each class.
    class_weight: Literal["balanced"] | dict[Label, float] | None = None

    @pydantic.field_validator("objectives", mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        return objectives.complete(given, cls.FIT)

    @pydantic.field_validator("class_weight", mode="wrap")
    @classmethod
    def _name_both_forms(cls, given: Any, check: Callable[[Any], Any]) -> Any:
        try:
            return check(given)
        except pydantic.ValidationError:
            raise ValueError(
                f"give 'balanced' or a dict from classes to finite numbers, not {given!r:.60}"
            ) from None


class NetworkSearch(Search[Genome]):
    """A search whose genomes stand for networks. Subclasses also set `coding` and `task`."""

    coding: Coding
    task: Task

    def __init__(self, method: NetworkMethod, X: Any, y: Any, own_rows: bool = False):
        super().__init__(method, X, y)
        self._objectives, self._max_connections = method.objectives, method.max_connections
        # On reweighted or other rows, the objectives differ from the plain training measures.
        prefix = "search" if own_rows or method.class_weight else "train"
        self.objectives = objectives.columns(method.objectives, prefix)
        self.class_weights = class_weights(self.labels, self.classes, method.class_weight)
        self._warned = False

    @abstractmethod
    def express(self, genomes: list[Genome]) -> Population:
        """Return the pruned network of each genome."""

    def evaluate(self, genomes: list[Genome]) -> Scores:
        """See `Problem.evaluate`."""
        population = self.express(genomes)
        size = max(1, _MOST_SPIKES // (len(self.task.labels) * population.n_outputs))
        parts = []
        for first in range(0, len(population), size):
            trial = Trial(self.task, population.part(first, first + size))
            parts.append(objectives.score(trial, self._objectives))
            if trial.diverged.any() and not self._warned:
                self._warned = True
                warnings.warn(
                    f"{self.task.simulator.neuron.origin}: in some networks a neuron's state "
                    "became NaN or infinite before it fired. They are left out of the search.",
                    RuntimeWarning,
                    stacklevel=2,
                )
        scores = np.vstack(parts)
        if self._max_connections:
            scores[population.n_connections > self._max_connections] = np.nan
        return scores

    def classifier(self, genome: Genome) -> FirstSpikeClassifier:
        network, simulator = self.express([genome])[0], self.task.simulator
        # Only the inputs in use are kept, so that prediction codes no others.
        used = np.unique(network.source[network.source < network.n_inputs])
        numbers = np.concatenate([used, np.arange(network.n_inputs, network.n_neurons)])
        return FirstSpikeClassifier(
            classes=self.classes,
            coding=self.coding.keeping(used),
            duration_ms=simulator.clock.duration_ms,
            dt_ms=simulator.clock.dt_ms,
            neuron=simulator.neuron,
            network=network.replace(
                n_inputs=len(used),
                source=np.searchsorted(numbers, network.source),
                target=np.searchsorted(numbers, network.target),
            ),
            readout=self.task.readout,
        )
