"""Tables, signals and events as they come in files, read into samples and labels."""

from spikefront.data.builtin import BUILT_IN
from spikefront.data.cells import MISSING
from spikefront.data.dataset import Dataset, load_dataset
from spikefront.data.features import known_categories, read_features, read_samples

__all__ = [
    "BUILT_IN",
    "MISSING",
    "Dataset",
    "known_categories",
    "load_dataset",
    "read_features",
    "read_samples",
]
