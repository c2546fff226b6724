"""What a search can minimise."""

from collections.abc import Callable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spikefront.classifier.trial import Trial, network_sizes
from spikefront.errors import SpikefrontError, suggestion
from spikefront.network import Network

#: A name, or a function of a network.
Objective = str | Callable[[Network], float]

#: Each objective's measure. Those of `Trial` appear in a front's table after ``train_``.
FITS = {"loss": "loss", "error": "error", "rmse": "rmse_ms"}
_ACTIVITY = {"spikes": "spikes", "decision_time": "decision_ms"}
_SIZES = {
    "connections": "connections",
    "terminals": "terminals",
    "delays": "delays_ms",
    "neurons": "neurons",
    "features": "features",
}
OBJECTIVES = (*FITS, *_SIZES, *_ACTIVITY)


def complete(objectives: Any, fit: str) -> tuple[Objective, ...]:
    """Return checked objectives: a measure of fit, by default `fit`, then one that is not."""
    several = isinstance(objectives, Iterable) and not isinstance(objectives, str)
    given: list[Any] = list(objectives) if several else [objectives]
    for objective in given:
        if not callable(objective) and objective not in OBJECTIVES:
            raise SpikefrontError(
                f"unknown objective {objective!r}. {suggestion(str(objective), OBJECTIVES)}"
            )
    fits = [objective for objective in given if objective in tuple(FITS)] or [fit]
    others = [objective for objective in given if objective not in fits] or ["connections"]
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
            while name in (*names, *_SIZES.values(), "run", "criterion"):
                name += "_"
        else:
            name = _SIZES.get(objective) or f"{prefix}_{(FITS | _ACTIVITY)[objective]}"
        names.append(name)
    return tuple(names)


def score(trial: Trial, objectives: Sequence[Objective]) -> NDArray[np.float64]:
    """Return (networks, objectives) for pruned networks; NaN where one is empty or diverged."""
    sizes = network_sizes(trial.population, trial.task.features)

    def values(objective: Objective) -> NDArray[np.floating]:
        if callable(objective):
            return np.array([_own(objective, network) for network in trial.population])
        if objective in _SIZES:
            return sizes[_SIZES[objective]]
        return np.asarray(getattr(trial, (FITS | _ACTIVITY)[objective]))

    scores = np.column_stack([values(objective) for objective in objectives]).astype(float)
    scores[trial.diverged | (sizes["connections"] == 0)] = np.nan
    return scores


def _own(objective: Callable[[Network], float], network: Network) -> float:
    if not len(network.source):  # Such a network is unusable, and `weight.max()` would fail on it.
        return np.nan
    value = objective(network)
    if not isinstance(value, Real | np.bool_) or np.isnan(float(value)):
        name = getattr(objective, "__name__", objective)
        raise SpikefrontError(f"The objective {name} must return a number, not {value!r:.60}.")
    return float(value)
