"""Classifiers as files that run without spikefront."""

from spikefront.export.c import to_c
from spikefront.export.script import to_brian2

__all__ = ["to_brian2", "to_c"]
