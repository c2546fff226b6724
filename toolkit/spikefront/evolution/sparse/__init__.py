"""The default search: sparse graphs for any number of classes, refined as they evolve."""

from spikefront.evolution.sparse.method import SparseSearch

__all__ = ["SparseSearch"]
