"""Genomes, objectives, the one NSGA-II loop, and fronts."""

from spikefront.evolution.front import Front, hypervolume, knee
from spikefront.evolution.jin2007 import Jin2007
from spikefront.evolution.nsga2 import Nsga2, Problem, non_dominated
from spikefront.evolution.objectives import OBJECTIVES
from spikefront.evolution.search import Method, Search, evolve
from spikefront.evolution.sparse import SparseSearch

#: The methods that ``preset`` names; None is the default search.
PRESETS: dict[str | None, type[Jin2007 | SparseSearch]] = {None: SparseSearch, "jin2007": Jin2007}

__all__ = [
    "OBJECTIVES",
    "PRESETS",
    "Front",
    "Jin2007",
    "Method",
    "Nsga2",
    "Problem",
    "Search",
    "SparseSearch",
    "evolve",
    "hypervolume",
    "knee",
    "non_dominated",
]
