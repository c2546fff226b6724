"""Move and resize clusters so that, read as rules, they tell the classes apart.

Fuzzy c-means sees one class at a time, so it cannot know which features matter. This is learning
vector quantisation with a relevance for each condition, held near its start. A cluster's support
for its class falls in a straight line with squared distance, as a rule's rate roughly does.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from spikefront.arrays import Floats

#: The squared distance at which support ends, and over how much of it that end is rounded.
_EDGE, _ROUNDING = 1.6, 0.2
#: The log odds that a unit of support is worth, and those of silence, which is always wrong.
_ODDS, _SILENCE = 10.0, 2.0
#: How far the logarithm of all precisions together is expected to move.
_OVERALL = 3.0
#: So that one wrong label cannot dominate the loss.
_LEAST_PROBABILITY = 1e-2
_ITERATIONS = 25


@dataclass(frozen=True, eq=False)
class Clusters:
    """Centres and precisions (inverse variances) as (clusters, features), and each one's class."""

    centres: Floats
    precisions: Floats
    classes: NDArray[np.intp]

    def distances(self, rows: Floats) -> Floats:
        """Return the squared distance of each row from each cluster: (clusters, rows)."""
        pulled = self.precisions * self.centres
        constant = (pulled * self.centres).sum(axis=1, keepdims=True)
        return np.asarray(self.precisions @ rows.T**2 - 2 * pulled @ rows.T + constant)


class Tuning:
    """A loss on moves of the clusters, each measured in the size that `freedom` expects of it."""

    def __init__(
        self,
        clusters: Clusters,
        rows: Floats,
        labels: NDArray[np.intp],
        freedom: tuple[float, float, float],
    ):
        self._start, self._rows = clusters, rows
        self._relevance, self._width, self._centre = freedom
        classes = np.arange(labels.max() + 1)[:, None]
        self._own, votes = classes == labels, classes == clusters.classes
        # A precision of 0 stays 0, and a cluster that has only those is left out.
        self._votes = _ODDS * votes / votes.sum(axis=1, keepdims=True) * clusters.precisions.any(1)
        #: Each centre, each precision, each feature's precisions, and all precisions.
        self.n_moves = 2 * clusters.centres.size + rows.shape[1] + 1

    def best(self) -> Clusters:
        """Return the clusters after the moves that lower the loss most."""
        from scipy.optimize import minimize  # Prediction need not wait for this import.

        options = {"maxiter": _ITERATIONS, "ftol": 1e-4}
        found = minimize(self.loss, np.zeros(self.n_moves), (), "L-BFGS-B", True, options=options)
        return self._moved(found.x)

    def loss(self, moves: Floats) -> tuple[float, Floats]:
        """Return the cross-entropy plus half the squared moves, and its gradient."""
        rows, clusters = self._rows, self._moved(moves)
        room = (_EDGE - clusters.distances(rows)) / _ROUNDING
        odds = np.exp(self._votes @ np.logaddexp(0, room) * _ROUNDING)
        share = odds / (odds.sum(axis=0) + np.exp(_SILENCE))
        right = (share * self._own).sum(axis=0)
        credit = right + _LEAST_PROBABILITY
        by_odds = share * (right - self._own) / credit
        by_distance = -(self._votes.T @ by_odds) * (1 + np.tanh(room / 2)) / 2
        total, first = by_distance.sum(axis=1, keepdims=True), by_distance @ rows
        centres, precisions = clusters.centres, clusters.precisions
        by_change = precisions * (by_distance @ rows**2 - 2 * centres * first + total * centres**2)
        gradient = [
            self._centre * (2 * precisions * (total * centres - first)).ravel(),
            self._width * by_change.ravel(),
            self._relevance * by_change.sum(axis=0),
            [_OVERALL * by_change.sum()],
        ]
        return moves @ moves / 2 - np.log(credit).sum(), moves + np.concatenate(gradient)

    def _moved(self, moves: Floats) -> Clusters:
        start, size = self._start, 2 * self._start.centres.size
        shift, each = moves[:size].reshape(2, *start.centres.shape)
        change = self._width * each + self._relevance * moves[size:-1] + _OVERALL * moves[-1]
        precisions = start.precisions * np.exp(change.clip(-20, 20))
        return Clusters(start.centres + self._centre * shift, precisions, start.classes)
