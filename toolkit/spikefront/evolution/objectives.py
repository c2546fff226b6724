"""What a search can minimise."""

from collections.abc import Callable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.classifier import Task
from spikefront.classifier.sizes import SIZES
from spikefront.errors import SpikefrontError, suggestion
from spikefront.network import Network
from spikefront.records import several
from spikefront.simulation.spikes import Spikes

#: A name in `OBJECTIVES`, or a function of a network.
Objective = str | Callable[[Network], float]

#: The measures of fit.
FITS = {"loss": "loss", "error": "error", "rmse": "rmse_ms"}
#: For each name, its function in `SIZES` or among the readout's measures.
OBJECTIVES = {
    **FITS,
    **{size.removesuffix("_ms"): size for size in SIZES},
    "spikes": "spikes",
    "decision_time": "decision_ms",
}


def complete(objectives: Any, fit: str, size: str) -> tuple[Objective, ...]:
    """Return checked objectives: a measure of fit, then others; by default `fit` and `size`."""
    given = list(several(objectives))
    for objective in given:
        if not callable(objective) and objective not in tuple(OBJECTIVES):
            raise SpikefrontError(
                f"unknown objective {objective!r}. {suggestion(str(objective), OBJECTIVES)}"
            )
    fits = [objective for objective in given if objective in tuple(FITS)] or [fit]
    others = [objective for objective in given if objective not in fits] or [size]
    ordered = [fits[0], *others, *fits[1:]]
    return tuple(one for place, one in enumerate(ordered) if one not in ordered[:place])


def columns(objectives: Sequence[Objective], prefix: str) -> tuple[str, ...]:
    """Return the name of each objective in a front's table; `prefix` opens those that need data."""
    names: list[str] = []
    for objective in objectives:
        if callable(objective):
            name = getattr(objective, "__name__", type(objective).__name__).strip("<>")
            if name.startswith(("train_", "test_", "search_")):  # as the measures on data do
                name = f"own_{name}"
            while name in (*names, *SIZES, "run", "criterion"):
                name += "_"
        elif (name := OBJECTIVES[objective]) not in SIZES:
            name = f"{prefix}_{name}"
        names.append(name)
    return tuple(names)


def score(objective: Objective, task: Task, spikes: Spikes) -> NDArray[np.number]:
    """Return an objective's value for each of the pruned networks that fired `spikes`."""
    if callable(objective):
        return np.array([_own(objective, network) for network in spikes.population])
    if (name := OBJECTIVES[objective]) in SIZES:
        return SIZES[name](spikes.population, task.features)
    return task.measure(name, spikes)


def _own(objective: Callable[[Network], float], network: Network) -> float:
    if not len(network.source):  # Such a network is unusable, and `weight.max()` would fail on it.
        return np.nan
    value = objective(network)
    if not isinstance(value, Real | np.bool_) or np.isnan(float(value)):
        name = getattr(objective, "__name__", objective)
        raise SpikefrontError(f"The objective {name} must return a number, not {value!r:.60}.")
    return float(value)
