"""The settings of a search, and running one to its end."""

from abc import ABC, abstractmethod
from typing import Annotated, Any, ClassVar, Literal

from spikefront import limits
from spikefront.classifier import TrainingSet
from spikefront.errors import SpikefrontError, check_whole
from spikefront.evolution.front import Front
from spikefront.evolution.search import Search
from spikefront.hardware import Hardware, HardwareSetting
from spikefront.progress import progress_bar
from spikefront.records import Record
from spikefront.settings import documented, setting, settings_of

PopulationSize = Annotated[
    int,
    setting("The networks in a generation.", "N", "--population", ge=1, le=limits.POPULATION.most),
]
Generations = Annotated[int, setting("The most generations to breed.", "N", ge=0)]


class Method(Record, ABC):
    """The settings of a search. The estimators, the command line and run folders read them here."""

    #: What its samples are, as messages call them.
    TAKES: ClassVar[str] = "a table"
    #: Whether `search` only hands its seed on, so that what it prepares serves every seed.
    PREPARES_ALIKE: ClassVar[bool] = False

    #: Tells the methods apart in a file.
    name: str
    population_size: PopulationSize
    generations: Generations
    backend: Annotated[
        Literal["compiled", "brian2"],
        setting("The simulator of the search. Prediction is compiled wherever it can be."),
    ] = "compiled"
    hardware: HardwareSetting = None

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        meanings = {name: field.description for name, field in settings_of(cls).items()}
        cls.__doc__ = documented(cls.__doc__, meanings)

    @property
    def chip(self) -> Hardware:
        """The `hardware`, or one without limits."""
        return self.hardware or Hardware()

    def start(
        self, X: Any, y: Any, seed: int = 0, n_threads: int = 1, sample_weight: Any = None
    ) -> Search[Any]:
        """Return a search on these training samples that has not yet taken a step."""
        return self.search(self.training_set(X, y, sample_weight), seed, n_threads)

    def training_set(self, X: Any, y: Any, sample_weight: Any = None) -> TrainingSet:
        """Check what a user gave."""
        return TrainingSet.of_table(X, y, sample_weight)

    @abstractmethod
    def search(self, training: TrainingSet, seed: int, n_threads: int) -> Search[Any]:
        """Put a task, a genome and objectives together."""


def evolve(
    X: Any,
    y: Any,
    method: Method,
    seed: int = 0,
    n_threads: int = 1,
    sample_weight: Any = None,
    verbose: bool = False,
) -> Front:
    """Run `method` on training samples to its end, and if `verbose` show its progress.

    `n_threads` is the number of cores that it may use. The result does not depend on that.
    """
    if not isinstance(method, Method):
        raise SpikefrontError(
            f"method must be settings such as SparseSearch() or Jin2007(), not {method!r}."
        )
    check_whole("seed", seed)
    check_whole("n_threads", n_threads, least=1)
    with progress_bar("Preparing", "gen", method.generations + 1, 0, verbose) as bar:
        search = method.start(X, y, seed, n_threads, sample_weight)
        bar.set_description("Evolving")
        while not search.done:
            search.step()
            bar.set_postfix(fit=search.history[-1]["fit"], refresh=False)
            bar.update()
        bar.total = bar.n  # It may have ended early.
    return search.front()
