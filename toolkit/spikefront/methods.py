"""Which methods take which samples."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from spikefront.coding.columns import training_table
from spikefront.errors import DataError
from spikefront.evolution import Method, SparseSearch
from spikefront.samples import AnySamples
from spikefront.signals import Events, Signals, SignalSearch
from spikefront.signals.events import training_samples

#: The searches that need no name, as help and messages call them.
DEFAULTS: dict[str, type[Method]] = {
    "the default search": SparseSearch,
    "the search for signals": SignalSearch,
}


def checked(X: Any, methods: Sequence[Method]) -> AnySamples:
    """Return what a user gave as samples. Rows are series only if all `methods` take them so."""
    is_listed = isinstance(X, list | tuple) and len(set(map(np.shape, X))) > 1
    is_signals = isinstance(X, Signals | Events) or is_listed or _has_three_axes(X)
    if is_signals or {method.TAKES for method in methods} == {SignalSearch.TAKES}:
        return training_samples(X)
    return training_table(X)


def default_method(samples: AnySamples) -> type[SparseSearch | SignalSearch]:
    """Return the search that such samples get unless another is named."""
    return SparseSearch if isinstance(samples, pd.DataFrame) else SignalSearch


def check_method(method: type[Method], samples: AnySamples, name: str) -> None:
    """Refuse a method, which a user knows by this `name`, for samples of another kind."""
    if (given := default_method(samples).TAKES) != method.TAKES:
        raise DataError(f"{name} takes {method.TAKES}, but was given {given}.")


def _has_three_axes(X: Any) -> bool:
    return np.ndim(X[0]) == 2 if isinstance(X, list | tuple) and X else getattr(X, "ndim", 0) == 3
