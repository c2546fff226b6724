"""One simulator with two backends: C++ compiled from the equations, and stock Brian2."""

from spikefront.equations import ParameterSets
from spikefront.simulation.circuit import Pathway
from spikefront.simulation.clock import Clock
from spikefront.simulation.drive import Drive
from spikefront.simulation.gradients import BATCH, CountGradient
from spikefront.simulation.probes import Response, random_networks
from spikefront.simulation.simulator import Simulator
from spikefront.simulation.stock import stock_namespace
from spikefront.simulation.stock_trains import synapse_arguments
from spikefront.simulation.trains import Traces, TrainJob, Trains
from spikefront.simulation.variation import Variation

__all__ = [
    "BATCH",
    "Clock",
    "CountGradient",
    "Drive",
    "ParameterSets",
    "Pathway",
    "Response",
    "Simulator",
    "Traces",
    "TrainJob",
    "Trains",
    "Variation",
    "random_networks",
    "stock_namespace",
    "synapse_arguments",
]
