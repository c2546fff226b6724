"""The scikit-learn face of the searches for first-spike networks."""

from typing import Any

from spikefront.errors import SpikefrontError, suggestion
from spikefront.estimators.base import FrontClassifier
from spikefront.evolution import PRESETS, Method

_PRESET = {"preset": 'None for the default search, or "jin2007" for the method of Jin et al.'}


class ParetoSpikingClassifier(FrontClassifier, methods=tuple(PRESETS.values()), own=_PRESET):
    """The smallest spiking network that classifies a table well.

    `fit` evolves a front of networks that trade fit against size, and chooses one from the
    training rows alone. `select` gives any other. The parameters are the settings of
    `SparseSearch` and `Jin2007`. None stands for the method's own default, and a setting that the
    method lacks is refused.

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

    preset: str | None

    def _method(self) -> type[Method]:
        if self.preset not in list(PRESETS):
            hint = suggestion(str(self.preset), filter(None, PRESETS))
            raise SpikefrontError(f"Unknown preset {self.preset!r}. {hint}")
        return PRESETS[self.preset]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.preset is None
        return tags
