"""Read model files, check them, and have Brian2 write their statements."""

from spikefront.equations.model import Model, built_in_models, read_model_file
from spikefront.equations.neuron import Neuron
from spikefront.equations.parameters import ParameterSets
from spikefront.equations.synapse import Synapse

__all__ = ["Model", "Neuron", "ParameterSets", "Synapse", "built_in_models", "read_model_file"]
