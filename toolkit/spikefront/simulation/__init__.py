"""One simulator with two backends: C++ compiled from the equations, and stock Brian2."""

from spikefront.simulation.probes import Response, random_networks
from spikefront.simulation.simulator import Simulator

__all__ = ["Response", "Simulator", "random_networks"]
