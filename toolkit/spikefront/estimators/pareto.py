"""The scikit-learn face of the searches for first-spike networks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sklearn.utils.validation import check_is_fitted

from spikefront.classifier import FirstSpikeClassifier
from spikefront.coding.labels import ClassWeight
from spikefront.coding.schemes import Scheme
from spikefront.equations import Neuron
from spikefront.errors import SpikefrontError, suggestion
from spikefront.estimators.base import FrontClassifier
from spikefront.evolution import PRESETS, Method
from spikefront.evolution.objectives import Objective
from spikefront.network import Network


class ParetoSpikingClassifier(FrontClassifier):
    """The smallest spiking network that classifies a table well.

    `fit` evolves a front of networks that trade fit against size, and chooses one from the
    training rows alone. `select` gives any other.

    Parameters
    ----------
    neuron
        A built-in name, a model file or a `Neuron`.
    max_connections
        No larger network is made.
    objectives
        What to minimise beside the fit: ``"connections"``, ``"delays"``, ``"neurons"``,
        ``"features"``, ``"spikes"``, ``"decision_time"``, a function of a `Network`, or several.
        ``"loss"``, ``"error"`` or ``"rmse"`` among them replaces the method's measure of fit.
    class_weight
        ``"balanced"``, or a weight for each class.
    coding
        The inputs on offer for each feature: ``"latency"``, ``"mirror"``, ``"quantile"``,
        ``"quantile_mirror"``, ``"population"``, or functions. By default all of these; on a
        small table all but the last.
    augment
        Whether to fill up a small table with made-up rows, which guard against overfitting.
    preset
        None for the default search, or ``"jin2007"`` for the method of Jin et al.
    population_size, generations
        None for the method's own. The default search stops earlier once its front stops improving.
    backend
        ``"compiled"`` or ``"brian2"``, for the search. Prediction is compiled wherever it can be.
    random_state
        The same number gives the same front.
    n_jobs
        The most threads; -1 for all cores. The result does not depend on it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = ParetoSpikingClassifier(generations=5).fit(X, y)
    >>> model.score(X, y) > 0.9
    True
    >>> model.select(max_connections=6).network_.n_connections <= 6
    True
    """

    def __init__(
        self,
        neuron: str | Path | Neuron = "srm_alpha",
        *,
        max_connections: int | None = None,
        objectives: Objective | Sequence[Objective] = "connections",
        class_weight: ClassWeight = None,
        coding: str | Scheme | Sequence[str | Scheme] | None = None,
        augment: bool = True,
        preset: str | None = None,
        population_size: int | None = None,
        generations: int | None = None,
        backend: str = "compiled",
        random_state: Any = 0,
        n_jobs: int | None = 1,
    ):
        self.neuron = neuron
        self.max_connections = max_connections
        self.objectives = objectives
        self.class_weight = class_weight
        self.coding = coding
        self.augment = augment
        self.preset = preset
        self.population_size = population_size
        self.generations = generations
        self.backend = backend
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def network_(self) -> Network:
        """The chosen network. ``classifier_.coding.channels`` says what each input reads."""
        check_is_fitted(self)
        assert isinstance(self.classifier_, FirstSpikeClassifier)
        return self.classifier_.network

    def _method(self) -> Method:
        if self.preset not in list(PRESETS):
            hint = suggestion(str(self.preset), filter(None, PRESETS))
            raise SpikefrontError(f"Unknown preset {self.preset!r}. {hint}")
        method = PRESETS[self.preset]
        given = {name: v for name, v in self.get_params(deep=False).items() if v is not None}
        if "coding" in given and "coding" not in method.model_fields:
            raise SpikefrontError(f"The preset {self.preset} has its own coding. Leave out coding.")
        return method(**{name: v for name, v in given.items() if name in method.model_fields})

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.preset is None
        return tags
