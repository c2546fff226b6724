"""Classifiers as files that run without spikefront."""

from spikefront.export.c import to_c, to_integer_c
from spikefront.export.graph import nir_inputs, to_nir
from spikefront.export.integer.checking import IntegerC
from spikefront.export.script import to_brian2, to_pynn

__all__ = ["IntegerC", "nir_inputs", "to_brian2", "to_c", "to_integer_c", "to_nir", "to_pynn"]
