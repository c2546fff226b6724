"""The measures of pruned networks that need no data."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from spikefront.network import Population

#: Takes networks and the feature that each input reads.
Size = Callable[[Population, NDArray[np.intp]], NDArray[np.number]]


def _features(population: Population, features: NDArray[np.intp]) -> NDArray[np.intp]:
    feature = np.append(features, -1)[np.minimum(population.source, population.n_inputs)]
    return population.count_distinct(feature + 1, feature >= 0)


SIZES: dict[str, Size] = {
    "connections": lambda population, _: population.n_connections,
    "terminals": lambda population, _: np.diff(population.starts),
    "delays_ms": lambda population, _: population.total_delay_ms,
    "neurons": lambda population, _: population.count_distinct(population.target),
    "features": _features,
}
