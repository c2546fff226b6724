"""One simulator with two backends: C++ compiled from the equations, and stock Brian2."""

from spikefront.simulation.circuit import Pathway
from spikefront.simulation.probes import Response, random_networks
from spikefront.simulation.simulator import Simulator
from spikefront.simulation.trains import Traces, Trains
from spikefront.simulation.variation import Variation

__all__ = ["Pathway", "Response", "Simulator", "Traces", "Trains", "Variation", "random_networks"]
