"""Classifiers as files that run without spikefront."""

from spikefront.export.c import to_c, to_integer_c
from spikefront.export.integer.checking import IntegerC
from spikefront.export.script import to_brian2

__all__ = ["IntegerC", "to_brian2", "to_c", "to_integer_c"]
