"""What the methods share that search freely for networks of one neuron model."""

from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pydantic

from spikefront.arrays import Floats
from spikefront.classifier import Task, TrainingSet
from spikefront.classifier.stored import StoredNeuron
from spikefront.coding.labels import Label, class_weights
from spikefront.evolution import objectives
from spikefront.evolution.genome import Genome
from spikefront.evolution.method import Method
from spikefront.evolution.search import Search
from spikefront.evolution.starting import StartFrom, fitted_to
from spikefront.hardware import Constraints
from spikefront.settings import setting

NeuronSetting = Annotated[
    StoredNeuron,
    setting("A built-in name, a model file or a Neuron.", "NAME_OR_FILE", validate_default=True),
]
TimeStep = Annotated[
    float | None, setting("The time step. By default it follows from the neuron.", "MS", gt=0)
]
Objectives = Annotated[
    tuple[str | Callable[..., float], ...],
    setting(
        f"What to minimise: any of {', '.join(objectives.OBJECTIVES)}, or in Python functions of "
        "a Network. One of the first three replaces the method's own measure of fit.",
        "NAME,NAME",
        validate_default=True,
    ),
]


class NetworkMethod(Method):
    """The settings that all searches for networks of one neuron model have."""

    #: The measures of fit and of size, if `objectives` names none.
    FIT: ClassVar[str]
    SIZE: ClassVar[str] = "connections"
    # All seeds get one task, or their fronts could not be merged.
    PREPARES_ALIKE: ClassVar[bool] = True

    neuron: NeuronSetting = "srm_alpha"  # type: ignore[assignment]
    objectives: Objectives = "connections"  # type: ignore[assignment]
    max_connections: Annotated[int | None, setting("No larger network is made.", "N", ge=1)] = None
    class_weight: Annotated[
        Literal["balanced"] | dict[Label, float] | None,
        setting("'balanced', or a weight for each class, as in rare=5,common=1.", "WEIGHTS"),
    ] = None
    start_from: StartFrom = ()

    @pydantic.field_validator("objectives", mode="before")
    @classmethod
    def _complete(cls, given: Any) -> Any:
        return objectives.complete(given, cls.FIT, cls.SIZE)

    @pydantic.field_validator("class_weight", mode="wrap")
    @classmethod
    def _name_both_forms(cls, given: Any, check: Callable[[Any], Any]) -> Any:
        try:
            return check(given)
        except pydantic.ValidationError:
            raise ValueError(
                f"give 'balanced' or a dict from classes to finite numbers, not {given!r:.60}"
            ) from None

    @property
    def varies(self) -> bool:
        """Whether a sample's spikes differ from trial to trial, by chip or by noise."""
        return self.chip.varies or self.neuron.is_noisy

    def class_weights(self, training: TrainingSet) -> Floats:
        """Return the weight of each class."""
        return class_weights(training.resampled().labels, training.classes, self.class_weight)


class NetworkSearch[Genes](Search[Genes]):
    """A search with the objectives, sizes and limits of a `NetworkMethod`."""

    def __init__(
        self,
        method: NetworkMethod,
        training: TrainingSet,
        task: Task,
        genome: Genome[Genes],
        seed: int,
        **more: Any,
    ):
        limits = Constraints.of(task.simulator, method.chip, method.max_connections)
        more = {"constraints": limits, "class_weights": method.class_weights(training), **more}
        sizes = method.population_size, method.generations
        super().__init__(training, task, genome, method.objectives, *sizes, seed, **more)
        self._starts = method.start_from
        self._adopted()  # What does not fit is refused before any training.

    def initial(self, size: int, rng: np.random.Generator) -> list[Genes]:
        """Networks to start from, and children of theirs, take the place of new ones."""
        if not (given := self._adopted()):
            return super().initial(size, rng)
        order = np.resize(rng.permutation(len(given)), size)
        return given + self.vary([given[place] for place in order], rng)

    def _adopted(self) -> list[Genes]:
        networks = (fitted_to(self.task, self.training.classes, one) for one in self._starts)
        return list(map(self.genome.adopt, networks))
