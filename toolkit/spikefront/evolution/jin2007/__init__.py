"""The method of Jin, Wen and Sendhoff (2007)."""

from spikefront.evolution.jin2007.genome import GrayGenome
from spikefront.evolution.jin2007.method import Jin2007

__all__ = ["GrayGenome", "Jin2007"]
