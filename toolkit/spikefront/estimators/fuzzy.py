"""The scikit-learn face of fuzzy spiking networks."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sklearn.utils.validation import check_is_fitted

from spikefront.equations import Neuron
from spikefront.estimators.base import FrontClassifier
from spikefront.fuzzy import (
    Clustering,
    Design,
    FuzzyClassifier,
    FuzzyMethod,
    ModifiedHebbian,
    Rules,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FuzzySpikingClassifier(FrontClassifier):
    """A spiking network that reads as IF-THEN rules (Raza et al.).

    Each feature sets the rate of an input. Each rule is a hidden neuron with a receptive field on
    each of its inputs. Each class has an output, and the one with the most spikes wins.

    Parameters
    ----------
    neuron
        A built-in name, a model file or a `Neuron`. None for that of `design`.
    rules_per_class
        The clusters that fuzzy c-means finds in each class. None for that of `clustering`.
    generations
        With 0, each rule reads each feature. With more, such as 20, NSGA-II evolves a front of
        smaller rule bases and one is chosen from the training rows alone.
    population_size
        None for the method's own.
    design, clustering, learning
        All further settings: a `Design`, a `Clustering` and a `ModifiedHebbian`.
    backend
        ``"compiled"`` or ``"brian2"``, for the search. Prediction is compiled wherever it can be.
    random_state
        The same number gives the same rules.
    n_jobs
        Threads; -1 for all cores. The result does not depend on it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> model = FuzzySpikingClassifier(rules_per_class=1).fit(X, y)
    >>> model.score(X, y) > 0.9
    True
    >>> model.rules_[0].conditions[2].column
    'petal length (cm)'
    """

    def __init__(
        self,
        neuron: str | Path | Neuron | None = None,
        *,
        rules_per_class: int | None = None,
        generations: int = 0,
        population_size: int | None = None,
        design: Design | None = None,
        clustering: Clustering | None = None,
        learning: ModifiedHebbian | None = None,
        backend: str = "compiled",
        random_state: Any = 0,
        n_jobs: int | None = 1,
    ):
        self.neuron = neuron
        self.rules_per_class = rules_per_class
        self.generations = generations
        self.population_size = population_size
        self.design = design
        self.clustering = clustering
        self.learning = learning
        self.backend = backend
        self.random_state = random_state
        self.n_jobs = n_jobs

    @property
    def rules_(self) -> Rules:
        """The chosen network as rules, which print in the table's own names and units."""
        return self._chosen().rules

    def plot_memberships(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the membership functions of the chosen rules."""
        from spikefront import plots

        return plots.plot_memberships(self._chosen(), ax)

    def _chosen(self) -> FuzzyClassifier:
        check_is_fitted(self)
        assert isinstance(self.classifier_, FuzzyClassifier)
        return self.classifier_

    def _method(self) -> FuzzyMethod:
        given = {name: v for name, v in self.get_params(deep=False).items() if v is not None}
        method = FuzzyMethod(**{k: v for k, v in given.items() if k in FuzzyMethod.model_fields})
        return method.adjusted(self.neuron, self.rules_per_class)
