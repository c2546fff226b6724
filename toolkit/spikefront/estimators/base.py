"""What the scikit-learn classifiers share: checking input, running a search, using its front."""

import copy
import inspect
from collections.abc import Mapping
from numbers import Integral, Number
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from spikefront.coding.columns import from_any_frame
from spikefront.coding.labels import class_numbers
from spikefront.coding.timed import refuse_timed
from spikefront.errors import SpikefrontError
from spikefront.evolution import Method, evolve
from spikefront.network import Network
from spikefront.settings import documented, settings_of, shared_default

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The parameters that are no settings of a method: their default and their meaning.
_OF_THE_RUN = {
    "random_state": (0, "The same number gives the same front."),
    "n_jobs": (1, "The most cores to use; -1 for all. The result does not depend on it."),
    "verbose": (False, "Whether `fit` shows its progress on standard error."),
}


class FrontClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that searches for a front of networks and predicts with one of them.

    Attributes
    ----------
    front_ : DataFrame
        A row for each network, from the smallest to the largest.
    result_ : Front
        That table with its classifiers and the history of the search.
    chosen_ : int
        The row of the network that predicts.
    classifier_ : Classifier
        That network with its coding and readout, as `save` stores it.
    """

    #: The methods whose settings are its parameters. It runs the first, unless `_method` differs.
    _METHODS: ClassVar[tuple[type[Method], ...]]

    random_state: Any
    n_jobs: int | None
    verbose: bool

    def __init_subclass__(
        cls, methods: tuple[type[Method], ...] = (), own: Mapping[str, str] = {}, **more: Any
    ):
        """Write the constructor and its documentation, from `methods` and its `own` parameters."""
        if methods:
            parameters = {
                name: (shared_default(name, *methods), field.description)
                for name, field in settings_of(*methods).items()
            }
            parameters = {"neuron": parameters.pop("neuron"), **parameters}
            parameters |= {name: (None, meaning) for name, meaning in own.items()} | _OF_THE_RUN
            cls._METHODS = methods
            cls.__doc__ = documented(cls.__doc__, {name: p[1] for name, p in parameters.items()})
            cls.__init__ = _constructor({name: p[0] for name, p in parameters.items()})  # type: ignore[method-assign]
        super().__init_subclass__(**more)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Search on training samples. A table may hold text, and values may be missing."""
        method = self._settings()
        X = self._checked(X, reset=True, y=y)
        y = column_or_1d(np.asarray(y), warn=True)  # It would make floats of pandas' Int64.
        if y.dtype == object and not pd.isna(y).any():
            y = pd.Series(y, dtype=object).infer_objects().to_numpy()
        if y.dtype.kind not in "OS" and not pd.isna(y).any():  # The search names a missing label.
            check_classification_targets(y)
        n_threads = joblib.effective_n_jobs(self.n_jobs)
        self.result_ = evolve(X, y, method, self._seed(), n_threads, sample_weight, self.verbose)
        self.front_ = self.result_.table
        numbers = class_numbers(y, self.result_.classifiers[0].classes, len(y))
        found, first = np.unique(numbers, return_index=True)
        self.classes_ = y[first[found >= 0]]  # A class whose weights are all 0 is none.
        return self._using(self.result_.choose())

    @property
    def network_(self) -> Network:
        """The chosen network. ``classifier_.names`` says what each neuron stands for."""
        check_is_fitted(self)
        return self.classifier_.network

    def select(self, row: int | None = None, **most: float) -> Self:
        """Return a fitted copy that predicts with another network of the front.

        Give its `row` in `front_`, or limits on columns such as ``max_connections=10``.
        """
        check_is_fitted(self)
        rows = range(-len(self.front_), len(self.front_))
        if row is not None and (most or not isinstance(row, int | np.integer) or row not in rows):
            raise SpikefrontError(
                f"Give either a row of front_, from 0 to {len(self.front_) - 1}, or limits such "
                "as max_connections=10."
            )
        return copy.copy(self)._using(self.result_.choose(**most) if row is None else int(row))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the class of each sample."""
        check_is_fitted(self)
        return np.asarray(self.classes_[self.classifier_.decide(self._checked(X)).label])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probability of each class for each sample."""
        check_is_fitted(self)
        return self.classifier_.predict_proba(self._checked(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return 1 minus the error, in which silence counts as it does on the front."""
        check_is_fitted(self)
        samples, y = self.classifier_.coding.checked(self._checked(X)), column_or_1d(np.asarray(y))
        return 1 - self.classifier_.measure(samples, y, sample_weight)["error"]

    def save(self, path: str | Path) -> None:
        """Write the chosen network to a JSON file for `spikefront.load` and the command line."""
        check_is_fitted(self)
        self.classifier_.save(path)

    def plot_front(self, ax: Axes | None = None) -> Axes:
        """Draw error against size for the whole front."""
        from spikefront import plots

        check_is_fitted(self)
        return plots.plot_front(self.result_, ax, self.chosen_)

    def plot_network(self, ax: Axes | None = None) -> Axes:
        """Draw the chosen network."""
        from spikefront import plots

        check_is_fitted(self)
        return plots.plot_network(self.classifier_, ax)

    def _repr_html_inner(self) -> str:
        """Show the front once there is one, and until then scikit-learn's own diagram."""
        from spikefront.plots.notebook import front_card

        if not hasattr(self, "result_"):
            return str(super()._repr_html_inner())
        return front_card(self.result_, self.chosen_, repr(self))

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        shown = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self), **shown}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _method(self) -> type[Method]:
        return self._METHODS[0]

    def _settings(self) -> Method:
        method = self._method()
        values = {name: getattr(self, name) for name in settings_of(*self._METHODS)}
        given = {name: value for name, value in values.items() if value is not None}
        for name in [name for name in given if name not in method.model_fields]:
            raise SpikefrontError(f"{method.__name__} has no setting {name}. Leave out {name}.")
        return method(**given)

    def _using(self, row: int) -> Self:
        self.classifier_ = self.result_.classifiers[row]
        self.chosen_ = int(self.front_.index[row])
        return self

    def _checked(self, X: Any, reset: bool = False, y: Any = "no_validation") -> Any:
        if y is None:
            validate_data(self, X, y)  # raises scikit-learn's own words for this
        refuse_timed(X)
        X = from_any_frame(X)
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            named = hasattr(self, "feature_names_in_")
            return X if named else X.set_axis(range(X.shape[1]), axis="columns")
        if isinstance(X, list | tuple | np.ndarray) and np.asarray(X).dtype.kind in "OSTU":
            X = np.asarray(X, dtype=object)  # so that the numbers beside the text stay numbers
        objects = isinstance(X, np.ndarray) and X.dtype == object
        # scikit-learn has its own words for cells that are neither numbers nor text.
        text = objects and not all(isinstance(value, Number | dict) for value in X.flat)
        dtype = None if text else "numeric"
        return validate_data(
            self, X, reset=reset, dtype=dtype, ensure_all_finite=False if text else "allow-nan"
        )

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            check_random_state(self.random_state)
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31))


def _constructor(defaults: dict[str, Any]) -> Any:
    """Return an ``__init__`` that only stores its arguments. The first may be given by place."""
    kinds = inspect.Parameter
    first, *others = (kinds(name, kinds.KEYWORD_ONLY, default=v) for name, v in defaults.items())
    placed = [kinds("self", kinds.POSITIONAL_ONLY), first.replace(kind=kinds.POSITIONAL_OR_KEYWORD)]
    signature = inspect.Signature([*placed, *others])

    def __init__(self: Any, /, *given: Any, **named: Any) -> None:
        _, *values = signature.bind(self, *given, **named).arguments.items()
        vars(self).update(defaults | dict(values))

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__
