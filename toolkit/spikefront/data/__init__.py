"""Tables as they come: files and built-in tables, read into features and labels."""

from spikefront.data.builtin import BUILT_IN
from spikefront.data.dataset import Dataset, load_dataset
from spikefront.data.features import read_features

__all__ = ["BUILT_IN", "Dataset", "load_dataset", "read_features"]
