"""Tables as they come: files and built-in tables, read into features and labels."""

from spikefront.data.builtin import BUILT_IN
from spikefront.data.cells import MISSING
from spikefront.data.dataset import Dataset, load_dataset
from spikefront.data.features import known_categories, read_features

__all__ = ["BUILT_IN", "MISSING", "Dataset", "known_categories", "load_dataset", "read_features"]
