"""Tables as they come: files and built-in tables, read into features and labels."""

from spikefront.data.builtin import BUILT_IN
from spikefront.data.cells import MISSING
from spikefront.data.dataset import Dataset, load_dataset
from spikefront.data.features import na_columns, read_features

__all__ = ["BUILT_IN", "MISSING", "Dataset", "load_dataset", "na_columns", "read_features"]
