"""The one search and its NSGA-II loop, genomes, objectives and fronts."""

from spikefront.evolution.front import Front, hypervolume, knee
from spikefront.evolution.genome import Expressed, Genome, NetworkGenome
from spikefront.evolution.jin2007 import Jin2007
from spikefront.evolution.method import Method, evolve
from spikefront.evolution.networks import NetworkMethod, NetworkSearch
from spikefront.evolution.nsga2 import Nsga2, Problem, non_dominated
from spikefront.evolution.objectives import OBJECTIVES
from spikefront.evolution.search import Criterion, Search
from spikefront.evolution.sparse import SparseSearch

#: The methods that ``preset`` names; None is the default search.
PRESETS: dict[str | None, type[NetworkMethod]] = {None: SparseSearch, "jin2007": Jin2007}

__all__ = [
    "OBJECTIVES",
    "PRESETS",
    "Criterion",
    "Expressed",
    "Front",
    "Genome",
    "Jin2007",
    "Method",
    "NetworkGenome",
    "NetworkMethod",
    "NetworkSearch",
    "Nsga2",
    "Problem",
    "Search",
    "SparseSearch",
    "evolve",
    "hypervolume",
    "knee",
    "non_dominated",
]
