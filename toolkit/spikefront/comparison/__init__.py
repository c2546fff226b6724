"""Cross-validated comparisons of neurons, hardware and methods, beside ordinary baselines."""

from spikefront.comparison.running import compare
from spikefront.comparison.summary import Comparison

__all__ = ["Comparison", "compare"]
