"""Ordinary models that label made-up rows, and help to calibrate. No classifier holds them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from spikefront import thread_warnings
from spikefront.arrays import Floats, Places
from spikefront.classifier.training import TrainingSet, place_in_class
from spikefront.coding import fit_coding
from spikefront.coding.readouts import softmin

#: From inputs to log-odds, up to a factor: (rows, classes).
Member = Callable[[Any], Floats]

_FOLDS = 4
#: The most rows that the models learn from, and of these the kernel machine.
_MOST_ROWS, _MOST_KERNEL_ROWS = 3000, 1200


class Committee:
    """Extra trees, a linear model, a kernel machine and an MLP, mixed by cross-validation."""

    def __init__(self, rows: TrainingSet, rng: np.random.Generator):
        rows = rows.resampled().thinned(_MOST_ROWS, rng)
        #: The rows that it learns from.
        self.rows = rows = rows.take(rng.permutation(len(rows)))
        # The first row of each class is never held out, so that every fit knows every class.
        place = place_in_class(rows.labels, rng)
        #: The fold in which each row is held out, or -1.
        self.folds = np.where(place > 0, (place + rows.labels) % _FOLDS, -1)
        self._coding = fit_coding(rows.samples, ["latency", "quantile"])
        self._seed = int(rng.integers(2**31))
        coded = self._coding.apply(rows.samples)
        self._centre, self._scale = coded.mean(axis=0), coded.std(axis=0) + 1e-9
        known = self._inputs(rows.samples)
        self._members = self._fitted(known, rows.labels, n_trees=80)
        opinions = _opinions(self._members, known)
        for fold in np.unique(self.folds[self.folds >= 0]):
            held = self.folds == fold
            members = self._fitted(known[~held], rows.labels[~held], n_trees=25)
            opinions[held] = _opinions(members, known[held])
        held = self.folds >= 0
        self._shares = shares(opinions[held], rows.labels[held])
        #: (rows, classes): the probabilities of each row from models that did not see it.
        self.held_out = mixed(opinions, self._shares)

    def probabilities(self, table: pd.DataFrame) -> Floats:
        """Return (rows, classes)."""
        return mixed(_opinions(self._members, self._inputs(table)), self._shares)

    def _inputs(self, table: pd.DataFrame) -> NDArray[np.float32]:
        return np.asarray((self._coding.apply(table) - self._centre) / self._scale, np.float32)

    def _fitted(self, known: Any, labels: Places, n_trees: int) -> list[Member]:
        # Slow to import, and prediction needs none.
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.kernel_ridge import KernelRidge
        from sklearn.linear_model import LogisticRegression
        from sklearn.neural_network import MLPClassifier

        n_classes, width = len(self.rows.classes), known.shape[1]
        tried = int(max(1, width**0.5, min(0.3 * width, 30)))
        forest = ExtraTreesClassifier(n_trees, max_features=tried, random_state=self._seed)
        linear = LogisticRegression(max_iter=200)
        mlp = MLPClassifier(24, solver="lbfgs", alpha=1, max_iter=80, random_state=self._seed)
        # Their iterations are a budget: cross-validation judges them as they then are.
        with (
            thread_warnings.filtered("ignore", category=ConvergenceWarning),
            thread_warnings.filtered("ignore", "The number of unique classes"),
        ):
            forest.fit(known, labels)
            linear.fit(known, labels, sample_weight=np.full(len(labels), 0.5))  # twice the penalty
            mlp.fit(known, labels)
        truth = np.eye(n_classes)[labels[:_MOST_KERNEL_ROWS]] - 1 / n_classes
        kernel = KernelRidge(alpha=0.2, kernel="rbf").fit(known[:_MOST_KERNEL_ROWS], 5 * truth)
        return [
            lambda asked: np.log(forest.predict_proba(asked) + 0.03),
            lambda asked: np.log(linear.predict_proba(asked) + 1e-4),
            lambda asked: np.log(mlp.predict_proba(asked) + 1e-4),
            kernel.predict,
        ]


def _opinions(members: list[Member], asked: Any) -> Floats:
    return np.stack([member(asked) for member in members], axis=-1).astype(float)


def mixed(opinions: Floats, share: Floats) -> Floats:
    """Return (rows, classes) probabilities from (rows, classes, members) log-odds."""
    return np.asarray(softmin(-(opinions @ share).T).T, float)


def shares(opinions: Floats, labels: Places) -> Floats:
    """Return the factors for `mixed` with the least cross-entropy, drawn a little towards 0."""
    from scipy.optimize import minimize

    n_rows, n_classes, n_members = opinions.shape
    if not n_rows:
        return np.full(n_members, 1 / n_members)
    truth = (np.eye(n_classes)[labels] * n_rows + 1 / n_classes) / (n_rows + 1)

    def loss(share: Floats) -> tuple[float, Floats]:
        found = mixed(opinions, share)
        slope = np.tensordot(found - truth, opinions) + 2 * share
        return (share @ share - np.sum(truth * np.log(found + 1e-300))) / n_rows, slope / n_rows

    start = np.full(n_members, 1 / n_members)
    return np.asarray(minimize(loss, start, jac=True, bounds=[(0.01, None)] * n_members).x)
