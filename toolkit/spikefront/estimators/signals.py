"""The scikit-learn face of the search for signal networks."""

from typing import Any

from spikefront.errors import DataError
from spikefront.estimators.base import FrontClassifier
from spikefront.signals import SignalSearch


class SignalSpikingClassifier(FrontClassifier, methods=(SignalSearch,)):
    """The smallest spiking network that classifies signals or spike trains well.

    `X` is an array of (samples, channels, steps), a list of (channels, steps), `Signals`, `Events`
    or a list of Tonic's arrays. `fit` makes a front of networks that trade fit against terminals,
    and chooses one from the training samples alone. `select` gives any other.

    Examples
    --------
    >>> from spikefront import make_gestures
    >>> model = SignalSpikingClassifier(max_terminals=100, generations=2, effort=0.2)
    >>> model.fit(*make_gestures(200)).score(*make_gestures(200, seed=1)) > 0.9
    True
    >>> len(model.select(max_terminals=80).network_.weight) <= 80
    True
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _checked(self, X: Any, reset: bool = False, y: Any = "no_validation") -> Any:
        if y is None:
            raise DataError("fit requires y to be passed, but the target y is None.")
        return X
