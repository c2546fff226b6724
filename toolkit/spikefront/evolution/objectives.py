"""What a search can minimise."""

from collections.abc import Callable, Sequence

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


def complete(objectives: Objective | Sequence[Objective], fit: str) -> tuple[Objective, ...]:
    """Return checked objectives that begin with a measure of fit, which is `fit` if none is given."""
    given = (
        [objectives] if isinstance(objectives, str) or callable(objectives) else list(objectives)
    )
    for objective in given:
        if not callable(objective) and objective not in OBJECTIVES:
            raise SpikefrontError(
                f"unknown objective {objective!r}. {suggestion(str(objective), OBJECTIVES)}"
            )
    fits = [objective for objective in given if objective in FITS] or [fit]
    others = [objective for objective in given if objective not in FITS] or ["connections"]
    return tuple(dict.fromkeys([*fits, *others]))


def columns(objectives: Sequence[Objective], prefix: str) -> tuple[str, ...]:
    """Return the name of each objective in a front's table; `prefix` opens those that need data."""
    names: list[str] = []
    for objective in objectives:
        if callable(objective):
            name = getattr(objective, "__name__", type(objective).__name__).strip("<>")
            while name in (*names, *_SIZES.values(), "run", "criterion"):
                name += "_"
        else:
            name = _SIZES.get(objective) or f"{prefix}_{(FITS | _ACTIVITY)[objective]}"
        names.append(name)
    return tuple(names)


def score(trial: Trial, objectives: Sequence[Objective]) -> NDArray[np.float64]:
    """Return (networks, objectives) for pruned networks; NaN for those that are empty or diverged."""
    sizes = network_sizes(trial.population, trial.task.features)

    def values(objective: Objective) -> NDArray[np.floating]:
        if callable(objective):
            own = np.array([float(objective(network)) for network in trial.population])
            if np.isnan(own).any():
                raise SpikefrontError(f"The objective {objective!r} returned NaN.")
            return own
        if objective in _SIZES:
            return sizes[_SIZES[objective]]
        return np.asarray(getattr(trial, (FITS | _ACTIVITY)[objective]))

    scores = np.column_stack([values(objective) for objective in objectives]).astype(float)
    scores[trial.diverged | (sizes["connections"] == 0)] = np.nan
    return scores
