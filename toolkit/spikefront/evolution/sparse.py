"""The default search."""

from typing import Annotated, Any, ClassVar, Literal

import pydantic

from spikefront import limits
from spikefront.evolution.networks import NetworkMethod


class SparseSearch(NetworkMethod):
    """The default search."""

    FIT: ClassVar[str] = "loss"

    name: Literal["sparse"] = "sparse"
    population_size: Annotated[int, pydantic.Field(ge=1, le=limits.POPULATION.most)] = 32
    generations: pydantic.NonNegativeInt = 300

    def start(self, X: Any, y: Any, seed: int = 0, n_threads: int = 1) -> Any:
        raise NotImplementedError
