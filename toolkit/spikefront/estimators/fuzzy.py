"""The scikit-learn face of fuzzy spiking networks."""

from typing import TYPE_CHECKING

from sklearn.utils.validation import check_is_fitted

from spikefront.estimators.base import FrontClassifier
from spikefront.fuzzy import FuzzyClassifier, FuzzyMethod, Rules

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FuzzySpikingClassifier(FrontClassifier, methods=(FuzzyMethod,)):
    """A spiking network that reads as IF-THEN rules (Raza et al.).

    Each feature sets the rate of an input. Each rule is a hidden neuron with a receptive field on
    each of its inputs. Each class has an output, and the one with the most spikes wins.
    With `generations`, such as 20, NSGA-II evolves a front of smaller rule bases. The parameters
    are the settings of `FuzzyMethod`.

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

    @property
    def rules_(self) -> Rules:
        """The chosen network as rules, which print in the table's own names and units."""
        return self._chosen().rules

    def plot_memberships(self, ax: Axes | None = None) -> Axes:
        """Draw the membership functions of the chosen rules."""
        from spikefront import plots

        return plots.plot_memberships(self._chosen(), ax)

    def _chosen(self) -> FuzzyClassifier:
        check_is_fitted(self)
        return FuzzyClassifier.of(self.classifier_)
