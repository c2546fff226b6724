"""What the scikit-learn classifiers share: checking input, running a search, using its front."""

import copy
from abc import ABC, abstractmethod
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import joblib
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from spikefront.errors import SpikefrontError
from spikefront.evolution import Method, evolve

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FrontClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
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

    random_state: Any
    n_jobs: int | None

    @abstractmethod
    def _method(self) -> Method:
        """Return the settings of the search, checked."""

    def fit(self, X: Any, y: Any) -> Self:
        """Search on a table, in which columns may hold text and values may be missing."""
        method = self._method()
        X = self._checked(X, reset=True, y=y)
        y = column_or_1d(np.asarray(y), warn=True)  # It would make floats of pandas' Int64.
        if not pd.isna(y).any():  # The search names the row that lacks its label.
            check_classification_targets(y)
        self.result_ = evolve(X, y, method, self._seed(), joblib.effective_n_jobs(self.n_jobs))
        self.front_ = self.result_.table
        self.classes_ = np.unique(y)
        return self._using(self.result_.choose())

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
        """Return the class of each row."""
        check_is_fitted(self)
        return np.asarray(self.classes_[self.classifier_.decide(self._checked(X)).label])

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probability of each class for each row."""
        check_is_fitted(self)
        return self.classifier_.predict_proba(self._checked(X))

    def save(self, path: str | Path) -> None:
        """Write the chosen network to a JSON file for `spikefront.load` and the command line."""
        check_is_fitted(self)
        self.classifier_.save(path)

    def plot_front(self, ax: "Axes | None" = None) -> "Axes":
        """Draw error against size for the whole front."""
        from spikefront import plots

        check_is_fitted(self)
        return plots.plot_front(self.result_, ax, self.chosen_)

    def plot_network(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the chosen network."""
        from spikefront import plots

        check_is_fitted(self)
        return plots.plot_network(self.classifier_, ax)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _using(self, row: int) -> Self:
        self.classifier_ = self.result_.classifiers[row]
        self.chosen_ = int(self.front_.index[row])
        return self

    def _checked(self, X: Any, reset: bool = False, y: Any = "no_validation") -> Any:
        if y is None:
            validate_data(self, X, y)  # raises scikit-learn's own words for this
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            named = hasattr(self, "feature_names_in_")
            return X if named else X.set_axis(range(X.shape[1]), axis="columns")
        if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # so that the numbers beside the text stay numbers
        if reset:
            objects = isinstance(X, np.ndarray) and X.dtype.kind in "OU"
            text = objects and any(isinstance(value, str) for value in X.flat)
        else:
            text = bool(self.classifier_.coding.text_columns)
        dtype = None if text else "numeric"
        return validate_data(
            self, X, reset=reset, dtype=dtype, ensure_all_finite=False if text else "allow-nan"
        )

    def _seed(self) -> int:
        if isinstance(self.random_state, Integral):
            check_random_state(self.random_state)
            return int(self.random_state)
        if self.random_state is None:  # not from NumPy's global state, which is the user's
            return int(np.random.default_rng().integers(2**31))
        return int(check_random_state(self.random_state).randint(2**31))
