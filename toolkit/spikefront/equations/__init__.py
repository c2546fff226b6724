"""Read model files, check them, and turn them into statements."""

from spikefront.equations.model import Model, built_in_models, read_model_file
from spikefront.equations.neuron import Neuron

__all__ = ["Model", "Neuron", "built_in_models", "read_model_file"]
